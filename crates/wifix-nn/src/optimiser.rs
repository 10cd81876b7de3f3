//! Steps along the gradient, in place.

use candle_core::{Result, Tensor};
use serde::{Deserialize, Serialize};
use wifix_core::simd::{add_scaled, vectorised};

use crate::ops::{read, update};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Moments are kept above this, since arithmetic on subnormal numbers is slow.
const TINY: f32 = 1e-25;

/// How gradients change the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// Adam with its standard decay rates.
    Adam,
    /// Plain gradient descent on each batch.
    GradientDescent,
}

/// What one step does, to every tensor alike.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) optimiser: Optimiser,
    /// Counted from 1.
    pub(crate) number: usize,
    pub(crate) learning_rate: f32,
    /// The rows that the gradient was summed over.
    pub(crate) rows: usize,
}

/// One tensor of parameters, with Adam's running moments.
pub(crate) struct Parameters {
    values: Tensor,
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Parameters {
    pub(crate) fn new(values: &Tensor) -> Self {
        let zeros = vec![0.0; values.elem_count()];
        Self { values: values.clone(), means: zeros.clone(), squares: zeros }
    }

    /// Takes a step along the sum of the gradients from each thread.
    pub(crate) fn descend(&mut self, parts: &[&Tensor], step: Step) -> Result<()> {
        let Some((total, others)) = parts.split_first() else { return Ok(()) };
        for other in others {
            read(other, |other| update(total, |total| add_scaled(total, 1.0, other)))?;
        }
        let per_row = 1.0 / step.rows as f32;
        read(total, |gradients| {
            update(&self.values, |values| match step.optimiser {
                Optimiser::GradientDescent => {
                    add_scaled(values, -step.learning_rate * per_row, gradients)
                }
                Optimiser::Adam => {
                    adam(values, &mut self.means, &mut self.squares, gradients, step)
                }
            })
        })
    }
}

fn adam(values: &mut [f32], means: &mut [f32], squares: &mut [f32], gradients: &[f32], step: Step) {
    let unbiased = |decay: f32| 1.0 - decay.powf(step.number as f32);
    let rate = step.learning_rate * unbiased(SQUARE_DECAY).sqrt() / unbiased(MEAN_DECAY);
    let per_row = 1.0 / step.rows as f32;
    vectorised(
        #[inline(always)]
        || {
            for (((value, mean), square), gradient) in
                values.iter_mut().zip(means).zip(squares).zip(gradients)
            {
                let gradient = gradient * per_row;
                let moved = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient;
                *mean = if moved.abs() < TINY { 0.0 } else { moved };
                let size = gradient.abs() + 1e-15;
                *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * size * size + TINY;
                *value -= rate * *mean / (square.sqrt() + EPSILON);
            }
        },
    );
}
