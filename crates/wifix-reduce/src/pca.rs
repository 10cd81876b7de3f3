//! Principal component analysis, on linfa-reduction.

use linfa::DatasetBase;
use linfa::traits::Fit;
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};
use wifix_core::linalg::{Scatter, cholesky};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};

use crate::Projection;

/// The most cells of the data itself that are made dense (128 MB).
const MAX_CELLS: usize = 16 << 20;
/// Outweighs rounding, so that a singular scatter still has a factor. It moves no axis.
const RIDGE: f64 = 1e-12;

/// Projects onto the axes of greatest variance.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Pca {
    /// How many axes to keep, if the data has that many.
    pub components: usize,
}

impl Default for Pca {
    fn default() -> Self {
        Self { components: 32 }
    }
}

impl Pca {
    /// Fits the projection, which reports the variance that it explains.
    pub fn project(&self, features: &Features) -> Result<Projection> {
        self.check_settings()?;
        features.check_for_fit()?;
        let (records, mean) = records(features)?;
        let scatter = records.var_axis(Axis(0), 0.0).sum() * records.nrows() as f64;
        if scatter <= 0.0 {
            return Err(Error::Data("PCA needs rows that differ".into()));
        }
        let components = self.components.min(features.width()).min(features.len() - 1);
        let pca = linfa_reduction::Pca::params(components)
            .fit(&DatasetBase::from(records))
            .map_err(Error::training)?;
        // linfa's own ratios are shares of the kept axes, and always sum to 1.
        let ratios = pca.singular_values().iter().map(|value| value * value / scatter).collect();
        let axes = pca.components().rows().into_iter().map(|axis| axis.to_vec()).collect();
        Ok(Projection::new(axes, &mean.unwrap_or_else(|| pca.mean().to_vec()), ratios))
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(self.components > 0, "pca", "needs `components` of at least 1")
    }
}

/// Dense rows for linfa: the data itself if it is short, or else a stand-in and the data's mean.
///
/// The stand-in is the scatter's Cholesky factor and one row more, reflected so that its mean is 0.
/// It has the data's axes and variances, however many rows the data has.
fn records(features: &Features) -> Result<(Array2<f64>, Option<Vec<f64>>)> {
    let (rows, width) = (features.len(), features.width());
    if rows <= width && rows * width <= MAX_CELLS {
        let cells = features.to_dense();
        return Ok((
            Array2::from_shape_fn((rows, width), |(row, column)| {
                cells[row * width + column].into()
            }),
            None,
        ));
    }
    let Scatter { mean, mut matrix } = Scatter::of(features)?;
    let squares: f64 = features.values().iter().map(|&value| f64::from(value).powi(2)).sum();
    (0..width).for_each(|column| matrix[(column, column)] += RIDGE * squares + f64::MIN_POSITIVE);
    let factor = cholesky(&matrix)?;
    let sums = Vec::from_iter(factor.row_iter().map(|row| row.sum()));
    let root = (width as f64 + 1.0).sqrt();
    let cell = |(row, column): (usize, usize)| match row < width {
        true => factor[(column, row)] - sums[column] / (root * (root - 1.0)),
        false => sums[column] / root,
    };
    Ok((Array2::from_shape_fn((width + 1, width), cell), Some(mean)))
}

#[typetag::serde(name = "pca")]
impl TransformLearner for Pca {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_scaled("pca").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        Ok(Box::new(self.project(data.features())?))
    }
}
