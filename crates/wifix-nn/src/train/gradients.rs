//! Summing gradients in place, and off candle's threads.
//!
//! candle adds each gradient to a new tensor of zeros. It hands a large sum to a pool of spinning
//! threads, which take the cores from ours and can make a step twice as slow.

use std::cell::RefCell;
use std::collections::HashMap;

use candle_core::backprop::GradStore;
use candle_core::{Device, Result, Tensor, TensorId};
use wifix_math::simd::{add_scaled, vectorised};

use super::ops::{read, update};

/// candle sums tensors of up to this many values on the calling thread.
const MOST_VALUES: usize = (1 << 16) - 1;
/// Products of fewer rows than this lose more than candle's pool does.
const LEAST_ROWS: usize = 16;

thread_local! {
    /// The gradients that [`accumulate`] has summed, while [`backward`] runs on this thread.
    static SUMS: RefCell<Option<HashMap<TensorId, Tensor>>> = const { RefCell::new(None) };
}

/// [`Tensor::backward`], during which [`accumulate`] sums in place.
pub(super) fn backward(loss: &Tensor) -> Result<GradStore> {
    let outer = SUMS.replace(Some(HashMap::new()));
    let gradients = loss.backward();
    let sums = SUMS.replace(outer).unwrap_or_default();
    let mut gradients = gradients?;
    for (variable, sum) in sums {
        if let Some(more) = gradients.get_id(variable) {
            add_in_place(&sum, more)?;
        }
        gradients.insert_id(variable, sum);
    }
    Ok(gradients)
}

/// Lets `add` add to a variable's gradient, and gives what a `bwd` should return for it.
pub(super) fn accumulate(variable: &Tensor, add: impl FnMut(&mut [f32])) -> Result<Option<Tensor>> {
    SUMS.with_borrow_mut(|sums| {
        let zeros = || Tensor::zeros(variable.shape(), variable.dtype(), &Device::Cpu);
        let sum = sums.as_mut().and_then(|sums| sums.remove(&variable.id()));
        let sum = sum.map_or_else(zeros, Ok)?;
        update(&sum, add)?;
        let Some(sums) = sums else { return Ok(Some(sum)) };
        sums.insert(variable.id(), sum);
        Ok(None)
    })
}

/// How many of a batch's rows to pass at once through layers of up to this width.
pub(super) fn rows_at_once(rows: usize, width: usize) -> usize {
    let most = MOST_VALUES / width;
    if most < LEAST_ROWS { rows } else { rows.div_ceil(rows.div_ceil(most)) }
}

pub(super) fn add_in_place(total: &Tensor, more: &Tensor) -> Result<()> {
    read(more, |more| {
        update(total, |total| {
            vectorised(
                #[inline(always)]
                || add_scaled(total, 1.0, more),
            );
        })
    })
}
