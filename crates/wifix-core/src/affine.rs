//! A fitted linear map.

use serde::{Deserialize, Serialize};

use crate::simd::add_scaled;
use crate::store::packed;
use crate::{Error, Features, Result, Transform};

/// Weighted sums of a row's columns, plus offsets. Sparse rows are never made dense.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Affine {
    /// For each input column, its weight in each output.
    #[serde(with = "packed")]
    weights: Vec<f32>,
    offsets: Vec<f32>,
}

impl Affine {
    /// A map with one output for each of `weights`, that takes the row `from` to the row `to`.
    pub fn new(weights: &[Vec<f64>], from: &[f64], to: &[f64]) -> Self {
        let offset = |(weights, to): (&Vec<f64>, &f64)| {
            (to - weights.iter().zip(from).map(|(weight, from)| weight * from).sum::<f64>()) as f32
        };
        let of_column = |column: usize| weights.iter().map(move |weights| weights[column] as f32);
        Self {
            weights: (0..from.len()).flat_map(of_column).collect(),
            offsets: weights.iter().zip(to).map(offset).collect(),
        }
    }

    fn inputs(&self) -> usize {
        self.weights.len() / self.offsets.len().max(1)
    }
}

#[typetag::serde(name = "affine")]
impl Transform for Affine {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.inputs())?;
        let outputs = self.offsets.len();
        let mut mapped = self.offsets.repeat(features.len());
        for (row, sums) in features.rows().zip(mapped.chunks_mut(outputs.max(1))) {
            for (column, value) in row.iter() {
                add_scaled(sums, value, &self.weights[column as usize * outputs..][..outputs]);
            }
        }
        Features::dense(outputs, mapped)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        let is_sound = !self.offsets.is_empty() && inputs == self.inputs();
        Error::intact(is_sound, "linear map").map(|()| self.offsets.len())
    }
}
