//! Linear discriminant analysis (Fisher, 1936; Rao, 1948).
//!
//! With the scatter between classes `B = Σ nₖ (μₖ - μ)(μₖ - μ)ᵀ` and that within them
//! `W = Σ (x - μₖ)(x - μₖ)ᵀ`, the axes `v` solve `B v = λ W v`, largest `λ` first.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, ArrayView1, Data, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Records, Scaling, classes};
use wifix_core::{Dataset, Error, Form, Result, Run, Shape, Transform, TransformLearner, Zones};
use wifix_math::linalg::{Mat, Scatter, eigen, product, solve, transposed_product};

use crate::{Fitted, FittedLda, Projection};

/// Always added to the scatter's diagonal, as a share of each entry, so that it is never singular.
const LEAST_RIDGE: f64 = 1e-9;
/// The eigenproblem has a row for each class.
const MAX_CLASSES: usize = 6144;

/// One projection for all classes, onto the axes that separate them best.
///
/// Within a class, the output has unit variance. There is at most one axis fewer than classes.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[0.0, 1.0], [0.2, 3.0], [4.0, 1.2], [4.1, 2.9]];
/// let data = Dataset::new(records, array!["lime", "lime", "plum", "plum"]);
/// let reduced = wifix_reduce::Lda::default().fit(&data)?.transform(data);
/// assert_eq!(reduced.records.dim(), (4, 1));
/// # Ok::<(), wifix_reduce::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Lda {
    /// How many axes to keep, if the classes give that many.
    pub components: usize,
    /// Above 0, more are kept until they explain this share of the variance between classes.
    pub variance: f64,
    /// Where the targets are positions, nearby ones are grouped into about this many classes.
    #[serde(alias = "zones")]
    pub groups: usize,
    /// Adds this share of its mean diagonal to the scatter within classes, against overfitting.
    pub shrinkage: f64,
}

impl Default for Lda {
    fn default() -> Self {
        Self { components: 32, variance: 0.0, groups: 10, shrinkage: 0.0 }
    }
}

impl Lda {
    /// As linfa's `fit`, on dense or sparse records.
    pub fn fit_records<F: Float, L: Label>(
        &self,
        records: Records<'_, F>,
        labels: ArrayView1<'_, L>,
    ) -> Result<FittedLda> {
        let (_, classes) = classes(labels);
        let project = |features| self.project(&Dataset::with_classes(features, classes)?);
        Encoded::fit(records, Scaling::Recentre, project).map(Fitted)
    }

    /// Fits the projection, which reports the variance that it explains.
    pub fn project(&self, data: &Dataset) -> Result<Projection> {
        self.check_settings()?;
        data.check_for_fit()?;
        let groups = Zones::of(data, self.groups).members;
        if groups.len() > MAX_CLASSES {
            let count = groups.len();
            return Err(Error::Data(format!("LDA takes up to {MAX_CLASSES} classes, not {count}")));
        }
        let Scatter { mean, matrix: mut within } = Scatter::of(data.features())?;
        let width = mean.len();

        let between = between_classes(data, &groups, &mean);
        let rows = data.len() as f64;
        // Each column has its own ridge, or one in small units would be drowned by the others'.
        let ridge = |column: usize| {
            let size = within[(column, column)] + LEAST_RIDGE.sqrt() * rows * mean[column].powi(2);
            if size > 0.0 { LEAST_RIDGE * size } else { 1.0 }
        };
        let ridges = Vec::from_iter((0..width).map(ridge));
        within -= product(&between, &between.transpose().to_owned());
        let shrinkage = self.shrinkage * within.diagonal().column_vector().sum() / width as f64;
        (0..width).for_each(|column| within[(column, column)] += ridges[column] + shrinkage);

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
        let axis = |number: usize| {
            axes.col_as_slice(number)
                .iter()
                .map(|weight| weight * (rows / separations[number]).sqrt())
                .collect()
        };
        Projection::new((0..kept).map(axis).collect(), &mean, ratios[..kept].to_vec())
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(self.components > 0, "lda", "needs `components` of at least 1")?;
        Error::require((2..=2000).contains(&self.groups), "lda", "needs from 2 to 2,000 `groups`")?;
        let are_shares =
            [self.variance, self.shrinkage].iter().all(|share| (0.0..=1.0).contains(share));
        Error::require(are_shares, "lda", "needs a `variance` and a `shrinkage` from 0 to 1")
    }
}

/// A column for each class: its mean less the overall mean, times the root of its size.
fn between_classes(data: &Dataset, groups: &[Vec<u32>], mean: &[f64]) -> Mat<f64> {
    let mut class_of = vec![0; data.points().len()];
    for (class, members) in groups.iter().enumerate() {
        members.iter().for_each(|&point| class_of[point as usize] = class);
    }
    let mut sums = Mat::<f64>::zeros(mean.len(), groups.len());
    let mut sizes = vec![0.0_f64; groups.len()];
    for (row, &point) in data.features().rows().zip(data.targets()) {
        sizes[class_of[point as usize]] += 1.0;
        let sums = sums.col_as_slice_mut(class_of[point as usize]);
        row.iter().for_each(|(column, value)| sums[column as usize] += f64::from(value));
    }
    Mat::from_fn(mean.len(), sizes.len(), |column, class| {
        (sums[(column, class)] / sizes[class] - mean[column]) * sizes[class].sqrt()
    })
}

impl<F: Float, D: Data<Elem = F>, L: Label, T: AsSingleTargets<Elem = L>>
    Fit<ArrayBase<D, Ix2>, T, Error> for Lda
{
    type Object = FittedLda;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<FittedLda> {
        self.fit_records(Records::of(data)?, data.targets.as_targets())
    }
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
