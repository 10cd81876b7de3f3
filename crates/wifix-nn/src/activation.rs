//! The non-linearity after a layer.

use serde::{Deserialize, Serialize};
use wifix_math::simd::{exp, vectorised};

/// What a layer applies to its weighted sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// Nothing.
    Linear,
    /// `max(x, 0)`.
    Relu,
    /// `x * sigmoid(x)`.
    Silu,
    /// `1 / (1 + e^-x)`.
    Sigmoid,
}

#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x.max(-50.0)))
}

impl Activation {
    /// Applies the activation in place.
    pub fn apply(self, values: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || match self {
                Self::Linear => {}
                Self::Relu => values.iter_mut().for_each(|x| *x = x.max(0.0)),
                Self::Silu => values.iter_mut().for_each(|x| *x *= sigmoid(*x)),
                Self::Sigmoid => values.iter_mut().for_each(|x| *x = sigmoid(*x)),
            },
        );
    }

    /// Multiplies each gradient by the activation's slope at the matching weighted sum.
    #[cfg(feature = "train")]
    pub(crate) fn chain(self, gradients: &mut [f32], sums: &[f32]) {
        let pairs = gradients.iter_mut().zip(sums);
        vectorised(
            #[inline(always)]
            || match self {
                Self::Linear => {}
                Self::Relu => pairs
                    .for_each(|(gradient, &x)| *gradient = if x > 0.0 { *gradient } else { 0.0 }),
                Self::Silu => pairs.for_each(|(gradient, &x)| {
                    *gradient *= sigmoid(x) * (1.0 + x * (1.0 - sigmoid(x)))
                }),
                Self::Sigmoid => {
                    pairs.for_each(|(gradient, &x)| *gradient *= sigmoid(x) * (1.0 - sigmoid(x)))
                }
            },
        );
    }
}
