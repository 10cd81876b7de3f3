//! A fitted linear reducer.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use wifix_core::{Affine, Features, Result, Transform};

/// Centres rows and projects them onto a few axes. LDA and PCA both fit into one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Projection {
    map: Affine,
    explained_variance_ratio: Vec<f64>,
}

impl Projection {
    /// Each axis is turned so that its largest weight is positive.
    pub(crate) fn new(
        mut axes: Vec<Vec<f64>>,
        mean: &[f64],
        explained_variance_ratio: Vec<f64>,
    ) -> Result<Self> {
        for axis in &mut axes {
            let largest = axis.iter().copied().fold(0.0, |held: f64, weight| {
                if weight.abs() > held.abs() { weight } else { held }
            });
            axis.iter_mut().for_each(|weight| *weight *= largest.signum());
        }
        Ok(Self {
            map: Affine::through(&axes, mean, &vec![0.0; axes.len()])?,
            explained_variance_ratio,
        })
    }

    /// The number of axes.
    pub fn components(&self) -> usize {
        self.explained_variance_ratio.len()
    }

    /// A row for each axis, with the weight of each column.
    pub fn axes(&self) -> Array2<f64> {
        let (parameters, axes) = (self.map.parameters(), self.map.outputs());
        let weight = |(axis, column): (usize, usize)| parameters[column * axes + axis].into();
        Array2::from_shape_fn((axes, self.map.inputs()), weight)
    }

    /// The share of the whole variance on each axis. For LDA, of the variance between classes.
    pub fn explained_variance_ratio(&self) -> &[f64] {
        &self.explained_variance_ratio
    }
}

#[typetag::serde(name = "projection")]
impl Transform for Projection {
    fn apply(&self, features: &Features) -> Result<Features> {
        self.map.apply(features)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        self.map.validate(inputs)
    }
}
