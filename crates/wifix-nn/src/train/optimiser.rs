//! Adam (Kingma and Ba, 2015), in place.
//!
//! `m = 0.9 m + 0.1 g`, `v = 0.999 v + 0.001 g²` and `w -= rate · m̂ / (√v̂ + ε)`, where the hats
//! undo the start from 0. Weight decay multiplies `w` by `1 - rate · decay` first (Loshchilov and
//! Hutter, 2019).

use candle_core::backprop::GradStore;
use candle_core::{Result, Var};
use candle_nn::Optimizer;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_math::simd::vectorised;

use super::ops::{read, update};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Moments are kept above this, since arithmetic on subnormal numbers is slow.
const TINY: f32 = 1e-25;
/// Fewer weights than this do not repay another thread.
const LEAST_SHARED: usize = 50_000;

/// How gradients change the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// [`Adam`].
    Adam,
    /// Plain gradient descent on each batch: `candle_nn::SGD`.
    GradientDescent,
}

/// `candle_nn::AdamW`, in one pass that allocates nothing.
///
/// Its configuration is the learning rate and the weight decay.
#[derive(Debug)]
pub struct Adam {
    variables: Vec<Moments>,
    learning_rate: f64,
    weight_decay: f64,
    steps: usize,
}

#[derive(Debug)]
struct Moments {
    variable: Var,
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Optimizer for Adam {
    type Config = (f64, f64);

    fn new(variables: Vec<Var>, (learning_rate, weight_decay): (f64, f64)) -> Result<Self> {
        let moments = |variable: Var| {
            let zeros = vec![0.0; variable.elem_count()];
            Moments { variable, means: zeros.clone(), squares: zeros }
        };
        Ok(Self {
            variables: variables.into_iter().map(moments).collect(),
            learning_rate,
            weight_decay,
            steps: 0,
        })
    }

    fn step(&mut self, gradients: &GradStore) -> Result<()> {
        self.steps += 1;
        let unbiased = |decay: f32| 1.0 - decay.powf(self.steps as f32);
        let rate = self.learning_rate as f32 * unbiased(SQUARE_DECAY).sqrt() / unbiased(MEAN_DECAY);
        let kept = (1.0 - self.learning_rate * self.weight_decay).max(0.0) as f32;
        let weights: usize = self.variables.iter().map(|moments| moments.means.len()).sum();
        let together = if weights < LEAST_SHARED { usize::MAX } else { 1 };
        self.variables.par_iter_mut().with_min_len(together).try_for_each(|moments| {
            let Some(gradient) = gradients.get(&moments.variable) else { return Ok(()) };
            let variable = moments.variable.clone();
            read(&gradient.contiguous()?, |gradient| {
                update(&variable, |weights| moments.descend(weights, gradient, rate, kept))
            })
        })
    }

    fn learning_rate(&self) -> f64 {
        self.learning_rate
    }

    fn set_learning_rate(&mut self, learning_rate: f64) {
        self.learning_rate = learning_rate;
    }
}

impl Moments {
    fn descend(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32, kept: f32) {
        let moments = self.means.iter_mut().zip(&mut self.squares);
        // Without `move`, the rates might alias the weights, and the loop would not vectorise.
        vectorised(
            #[inline(always)]
            move || {
                for ((weight, slope), (mean, square)) in
                    weights.iter_mut().zip(gradient).zip(moments)
                {
                    let moved = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope;
                    *mean = if moved.abs() < TINY { 0.0 } else { moved };
                    let size = slope.abs() + 1e-15;
                    *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * size * size + TINY;
                    let decayed = kept * if weight.abs() < TINY { 0.0 } else { *weight };
                    *weight = decayed - rate * *mean / (square.sqrt() + EPSILON);
                }
            },
        );
    }
}
