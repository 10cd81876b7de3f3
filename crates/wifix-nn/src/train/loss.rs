//! What training minimises, for outputs `z` and targets `t`.

use std::sync::{Mutex, PoisonError};

use candle_core::{CpuStorage, CustomOp1, Device, Layout, Result, Shape, Tensor, bail};
use wifix_core::{Features, Row};
use wifix_math::simd::{ln, softmax, vectorised};

use super::batch::tensor;
use super::ops::values;
use crate::Activation;

/// Keeps the logarithm of a probability finite.
const LEAST_PROBABILITY: f32 = 1e-20;
/// Keeps the slope of a distance finite at 0.
const LEAST_SQUARE: f64 = 1e-8;

/// A loss on one row of the last layer's outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// The cross-entropy `-Σ t ln softmax(z)`. A row's targets sum to 1.
    Softmax,
    /// The binary cross-entropy of `sigmoid(z)`, for targets of 0 and 1.
    Sigmoid,
    /// `Σ (z - t)² / 2`. An absent target is 0.
    Squared,
    /// The same, on the outputs that have a target only.
    MaskedSquared,
    /// The Euclidean distance `‖z - t‖`, which outliers pull on less.
    Distance,
}

impl Loss {
    /// The sum over the rows. Sparse targets must lie within the outputs' columns.
    pub fn sum(self, outputs: &Tensor, targets: Features) -> Result<Tensor> {
        let (rows, width) = outputs.dims2()?;
        if rows != targets.len()
            || targets.rows().any(|row| row.columns.iter().any(|&at| at as usize >= width))
        {
            bail!("{rows} x {width} outputs have {} x {} targets", targets.len(), targets.width());
        }
        let fused = |row_loss, targets| Fused { row_loss, targets, gradient: Mutex::default() };
        match self {
            Self::Squared => {
                candle_nn::loss::mse(outputs, &tensor(&targets)?)? * (0.5 * (rows * width) as f64)
            }
            Self::Distance => {
                ((outputs - tensor(&targets)?)?.sqr()?.sum(1)? + LEAST_SQUARE)?.sqrt()?.sum_all()
            }
            Self::Softmax => outputs.contiguous()?.apply_op1(fused(cross_entropy, targets)),
            Self::Sigmoid => outputs.contiguous()?.apply_op1(fused(binary_cross_entropy, targets)),
            Self::MaskedSquared => outputs.contiguous()?.apply_op1(fused(masked_squares, targets)),
        }
    }
}

/// A loss with sparse targets as one operation, which finds its gradient in the same pass.
struct Fused {
    /// Returns a row's loss, and replaces its outputs by their gradient.
    row_loss: fn(&mut [f32], Row<'_>) -> f32,
    targets: Features,
    gradient: Mutex<Vec<f32>>,
}

impl CustomOp1 for Fused {
    fn name(&self) -> &'static str {
        "loss"
    }

    fn cpu_fwd(&self, outputs: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let mut gradient = self.gradient.lock().unwrap_or_else(PoisonError::into_inner);
        *gradient = values(outputs, layout)?.to_vec();
        let rows = gradient.chunks_mut(layout.shape().dims2()?.1).zip(self.targets.rows());
        let total = rows.map(|(outputs, targets)| (self.row_loss)(outputs, targets)).sum();
        Ok((CpuStorage::F32(vec![total]), ().into()))
    }

    fn bwd(&self, outputs: &Tensor, _: &Tensor, factor: &Tensor) -> Result<Option<Tensor>> {
        let gradient = self.gradient.lock().unwrap_or_else(PoisonError::into_inner);
        let factor: f32 = factor.to_scalar()?;
        let scaled = vectorised(
            #[inline(always)]
            || gradient.iter().map(|slope| slope * factor).collect(),
        );
        Tensor::from_vec(scaled, outputs.shape(), &Device::Cpu).map(Some)
    }
}

/// To three digits, which is enough to report. No gradient rests on it.
fn negative_log(probability: f32) -> f32 {
    -ln(probability.max(LEAST_PROBABILITY))
}

fn subtract(outputs: &mut [f32], targets: Row<'_>) {
    targets.iter().for_each(|(column, target)| outputs[column as usize] -= target);
}

fn cross_entropy(outputs: &mut [f32], targets: Row<'_>) -> f32 {
    softmax(outputs);
    let terms =
        targets.iter().map(|(column, target)| target * negative_log(outputs[column as usize]));
    let loss = terms.sum();
    subtract(outputs, targets);
    loss
}

fn binary_cross_entropy(outputs: &mut [f32], targets: Row<'_>) -> f32 {
    Activation::Sigmoid.apply(outputs);
    subtract(outputs, targets);
    // Most errors are near 0, where the first term of the series will do.
    let loss = |error: f32| if error < 1e-3 { error } else { negative_log(1.0 - error) };
    outputs.iter().map(|error| loss(error.abs())).sum()
}

fn masked_squares(outputs: &mut [f32], targets: Row<'_>) -> f32 {
    let errors =
        Vec::from_iter(targets.iter().map(|(column, target)| outputs[column as usize] - target));
    Row { columns: targets.columns, values: &errors }.write_dense(outputs);
    errors.iter().map(|error| error * error).sum::<f32>() / 2.0
}
