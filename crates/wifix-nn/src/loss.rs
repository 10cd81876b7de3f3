//! What training minimises.

use wifix_core::Row;
use wifix_core::simd::softmax;

use crate::Activation;

/// A loss on one row of the last layer's outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// Cross-entropy after a softmax. A row's targets sum to 1.
    Softmax,
    /// Binary cross-entropy after a sigmoid on each output.
    Sigmoid,
    /// Half the summed squared error. An absent target is 0.
    Squared,
    /// The same, on the outputs that have a target only.
    MaskedSquared,
    /// The Euclidean distance to the target, which outliers pull on less.
    Distance,
}

/// Keeps the logarithm of a probability finite.
const LEAST_PROBABILITY: f32 = 1e-20;

impl Loss {
    /// Returns the loss, and replaces the outputs by its gradient, in one pass.
    pub(crate) fn differentiate(self, outputs: &mut [f32], targets: Row<'_>) -> f32 {
        let surprise = |probability: f32| -probability.max(LEAST_PROBABILITY).ln();
        let subtract_targets = |outputs: &mut [f32]| {
            targets.iter().for_each(|(column, target)| outputs[column as usize] -= target)
        };
        let squares = |errors: &[f32]| errors.iter().map(|error| error * error).sum::<f32>();
        match self {
            Self::Softmax => {
                softmax(outputs);
                let loss = targets
                    .iter()
                    .map(|(column, target)| target * surprise(outputs[column as usize]))
                    .sum();
                subtract_targets(outputs);
                loss
            }
            Self::Sigmoid => {
                Activation::Sigmoid.apply(outputs);
                subtract_targets(outputs);
                // Exact for targets of 0 and 1. Most outputs are near 0, where the series will do.
                outputs
                    .iter()
                    .map(|error| error.abs())
                    .map(|miss| if miss < 1e-3 { miss } else { surprise(1.0 - miss) })
                    .sum()
            }
            Self::Squared => {
                subtract_targets(outputs);
                squares(outputs) / 2.0
            }
            Self::MaskedSquared => {
                let errors: Vec<f32> = targets
                    .iter()
                    .map(|(column, target)| outputs[column as usize] - target)
                    .collect();
                Row { columns: targets.columns, values: &errors }.write_dense(outputs);
                squares(&errors) / 2.0
            }
            Self::Distance => {
                subtract_targets(outputs);
                let distance = (squares(outputs) + 1e-8).sqrt();
                outputs.iter_mut().for_each(|error| *error /= distance);
                distance
            }
        }
    }
}
