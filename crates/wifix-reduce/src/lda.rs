//! Class-independent linear discriminant analysis.

use serde::{Deserialize, Serialize};
use wifix_core::linalg::{Mat, Scatter, eigen, product, solve, transposed_product};
use wifix_core::{Dataset, Error, Form, Result, Run, Shape, Transform, TransformLearner, Zones};

use crate::Projection;

/// Always added to the scatter's diagonal, as a share of its mean, so that it is never singular.
const LEAST_RIDGE: f64 = 1e-9;

/// One projection for all classes, onto the axes that separate them best.
///
/// The classes are the data's own or, where points have coordinates, zones of nearby points.
/// Within a class, the output has unit variance.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Lda {
    /// The least number of axes to keep, if the classes give that many.
    pub components: usize,
    /// More are kept until they explain this share of the variance between classes.
    pub variance: f64,
    /// About how many zones to divide a site into.
    pub zones: usize,
    /// Adds this share of its mean diagonal to the scatter within classes, against overfitting.
    pub shrinkage: f64,
}

impl Default for Lda {
    fn default() -> Self {
        Self { components: 5, variance: 0.9, zones: 10, shrinkage: 0.0 }
    }
}

impl Lda {
    /// Fits the projection, which reports the variance that it explains.
    pub fn project(&self, data: &Dataset) -> Result<Projection> {
        self.check_settings()?;
        data.check_for_fit()?;
        let zoned = Zones::of(data, self.zones).relabel(data)?;
        let Scatter { mean, matrix: mut within } = Scatter::of(data.features())?;
        let width = mean.len();

        let between = between_classes(&zoned, &mean);
        let spread = |matrix: &Mat<f64>| {
            (0..width).map(|column| matrix[(column, column)]).sum::<f64>() / width as f64
        };
        let total_spread = spread(&within);
        within -= product(&between, &between.transpose().to_owned());
        let ridge =
            self.shrinkage * spread(&within) + LEAST_RIDGE * total_spread + f64::MIN_POSITIVE;
        (0..width).for_each(|column| within[(column, column)] += ridge);

        // With `between` as B and `within` as W, the axes solve B B' v = k W v. They are W^-1 B u
        // for the eigenvectors u of B' W^-1 B, which has only a row for each class.
        let whitened = solve(&within, &between)?;
        let (mut separations, mixes) = eigen(&transposed_product(&between, &whitened))?;
        let largest = separations[0];
        separations.truncate(between.ncols() - 1);
        separations.retain(|&separation| separation > 1e-10 * largest.max(1e-6));
        if separations.is_empty() {
            return Err(Error::Data("LDA found nothing that tells the classes apart".into()));
        }
        let total: f64 = separations.iter().sum();
        let ratios: Vec<f64> = separations.iter().map(|separation| separation / total).collect();
        let kept = (self.components..ratios.len())
            .find(|&kept| ratios[..kept].iter().sum::<f64>() >= self.variance)
            .unwrap_or(ratios.len());

        let axes = product(&whitened, &mixes);
        let rows = data.len() as f64;
        let axis = |number: usize| {
            axes.col_as_slice(number)
                .iter()
                .map(|weight| weight * (rows / separations[number]).sqrt())
                .collect()
        };
        Ok(Projection::new((0..kept).map(axis).collect(), &mean, ratios[..kept].to_vec()))
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(self.components > 0, "lda", "needs `components` of at least 1")?;
        Error::require((2..=2000).contains(&self.zones), "lda", "needs from 2 to 2,000 `zones`")?;
        let are_shares =
            [self.variance, self.shrinkage].iter().all(|share| (0.0..=1.0).contains(share));
        Error::require(are_shares, "lda", "needs a `variance` and a `shrinkage` from 0 to 1")
    }
}

/// A column for each class: its mean less the overall mean, times the root of its size.
fn between_classes(data: &Dataset, mean: &[f64]) -> Mat<f64> {
    let mut sums = Mat::<f64>::zeros(mean.len(), data.points().len());
    let mut sizes = vec![0.0_f64; data.points().len()];
    for (row, &class) in data.features().rows().zip(data.targets()) {
        sizes[class as usize] += 1.0;
        row.iter().for_each(|(column, value)| {
            sums[(column as usize, class as usize)] += f64::from(value)
        });
    }
    Mat::from_fn(mean.len(), sizes.len(), |column, class| {
        (sums[(column, class)] / sizes[class] - mean[column]) * sizes[class].sqrt()
    })
}

#[typetag::serde(name = "lda")]
impl TransformLearner for Lda {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_scaled("lda").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        Ok(Box::new(self.project(data)?))
    }
}
