//! A fitted linear map.

use serde::{Deserialize, Serialize};
use wifix_math::{Panels, simd};

use crate::store::packed;
use crate::{Error, Features, Result, Transform};

/// `x W + b`: weighted sums of a row's columns, plus biases. Sparse rows are never made dense.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Affine(Panels);

#[derive(Serialize, Deserialize)]
struct Stored {
    outputs: usize,
    #[serde(with = "packed")]
    parameters: Vec<f32>,
}

impl From<Affine> for Stored {
    fn from(map: Affine) -> Self {
        Self { outputs: map.outputs(), parameters: map.parameters() }
    }
}

impl TryFrom<Stored> for Affine {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        Self::new(stored.outputs, &stored.parameters)
    }
}

impl Affine {
    /// From a row of `outputs` weights for each input, and then a row of biases.
    pub fn new(outputs: usize, parameters: &[f32]) -> Result<Self> {
        if !simd::all_finite(parameters) {
            return Err(Error::training("the weights are not finite"));
        }
        let count = parameters.len();
        let misfit = || Error::Data(format!("{count} parameters do not make {outputs} outputs"));
        Panels::new(outputs, parameters).map(Self).ok_or_else(misfit)
    }

    /// The map with one output for each of `weights`, that takes the row `from` to the row `to`.
    pub fn through(weights: &[Vec<f64>], from: &[f64], to: &[f64]) -> Result<Self> {
        let bias = |(weights, to): (&Vec<f64>, &f64)| {
            (to - weights.iter().zip(from).map(|(weight, from)| weight * from).sum::<f64>()) as f32
        };
        let of_column = |column: usize| weights.iter().map(move |weights| weights[column] as f32);
        let parameters =
            (0..from.len()).flat_map(of_column).chain(weights.iter().zip(to).map(bias));
        Self::new(weights.len(), &Vec::from_iter(parameters))
    }

    /// The weights and biases, laid out as [`Affine::new`] takes them.
    pub fn parameters(&self) -> Vec<f32> {
        self.0.parameters()
    }

    /// The width that it takes.
    pub fn inputs(&self) -> usize {
        self.0.inputs()
    }

    /// The width that it gives.
    pub fn outputs(&self) -> usize {
        self.0.outputs()
    }

    /// The outputs, one row after another. Panics unless the rows have been checked.
    pub fn sums(&self, features: &Features) -> Vec<f32> {
        self.0.affine(features)
    }
}

#[typetag::serde(name = "affine")]
impl Transform for Affine {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.inputs())?;
        Features::dense(self.outputs(), self.sums(features))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(inputs == self.inputs(), "linear map").map(|()| self.outputs())
    }
}
