//! Principal component analysis, on linfa-reduction.

use linfa::DatasetBase;
use linfa::traits::Fit;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};

use crate::Projection;

/// linfa needs dense rows, so larger inputs are thinned evenly to this many cells (128 MB).
const MAX_CELLS: usize = 16 << 20;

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
        let step = (features.len() * features.width()).div_ceil(MAX_CELLS);
        let sample = features.select((0..features.len()).step_by(step));
        let cells = sample.to_dense().into_iter().map(f64::from).collect();
        let records = Array2::from_shape_vec((sample.len(), sample.width()), cells)
            .map_err(Error::training)?;
        let scatter = records.var_axis(ndarray::Axis(0), 0.0).sum() * sample.len() as f64;
        if scatter <= 0.0 {
            return Err(Error::Data("PCA needs rows that differ".into()));
        }
        let components = self.components.min(sample.width()).min(sample.len() - 1);
        let pca = linfa_reduction::Pca::params(components)
            .fit(&DatasetBase::from(records))
            .map_err(Error::training)?;
        // linfa's own ratios are shares of the kept axes, and always sum to 1.
        let ratios = pca.singular_values().iter().map(|value| value * value / scatter).collect();
        let axes = pca.components().rows().into_iter().map(|axis| axis.to_vec()).collect();
        Ok(Projection::new(axes, &pca.mean().to_vec(), ratios))
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(self.components > 0, "pca", "needs `components` of at least 1")
    }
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
