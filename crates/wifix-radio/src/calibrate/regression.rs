//! Generalised linear models, fitted by Newton's method with a ridge penalty.

use std::array::from_fn;

use serde::{Deserialize, Serialize};
use wifix_math::simd::{add_scaled, dot};
use wifix_math::stats::mean_and_variance;
use wifix_math::whiten;

use super::predictors::{PREDICTORS, Predictors};
/// The slopes, and last the intercept.
const TERMS: usize = PREDICTORS + 1;
const STEPS: usize = 12;
const HALVINGS: i32 = 6;

/// One row to fit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Example {
    pub predictors: Predictors,
    pub target: f32,
    pub weight: f32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Linear {
    pub intercept: f32,
    slopes: Predictors,
}

impl Linear {
    /// The log-odds that the target is 1.
    pub fn logistic(examples: &[Example], ridge: f32) -> Self {
        // Trials that all went one way do not prove certainty.
        let smoothing = 1.0 / (examples.len() as f32 + 2.0);
        Self::fit(examples, ridge, |target, log_odds| {
            let (chance, target) = (logistic(log_odds), target.clamp(smoothing, 1.0 - smoothing));
            let loss = log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p() - target * log_odds;
            [loss, chance - target, chance * (1.0 - chance)]
        })
    }

    /// A gamma regression: the log of the mean of what each target is the log of.
    pub fn gamma(examples: &[Example], ridge: f32) -> Self {
        Self::fit(examples, ridge, |target, log_mean| {
            // A wild target has a bounded pull. The curvature is its expected value, as in Fisher scoring.
            let (excess, bounded) = (target - log_mean, (target - log_mean).min(2.0));
            [bounded.exp() * (1.0 + excess - bounded) - excess, 1.0 - bounded.exp(), 1.0]
        })
    }

    /// `loss` gives its value, its slope and its curvature, from a target and a prediction.
    ///
    /// `ridge` pulls the slopes towards 0, with the weight of about that many rows.
    fn fit(examples: &[Example], ridge: f32, loss: impl Fn(f32, f32) -> [f32; 3]) -> Self {
        let moments: [_; PREDICTORS] =
            from_fn(|at| mean_and_variance(examples.iter().map(|row| row.predictors[at])));
        let means = moments.map(|(mean, _)| mean as f32);
        // A predictor that barely varies in the trials must not get a steep slope.
        let scales = moments.map(|(_, variance)| (variance as f32 + 0.003).sqrt());
        let standardised = |row: &Example| -> [f32; TERMS] {
            from_fn(|at| {
                row.predictors.get(at).map_or(1.0, |value| (value - means[at]) / scales[at])
            })
        };
        let rows = Vec::from_iter(examples.iter().map(standardised));

        let penalties: [f32; TERMS] = from_fn(|at| if at < PREDICTORS { ridge } else { 0.01 });
        let losses = |terms: [f32; TERMS]| {
            let loss = &loss;
            rows.iter().zip(examples).map(move |(row, example)| {
                loss(example.target, dot(row, &terms)).map(|part| example.weight * part)
            })
        };
        let total = |terms: [f32; TERMS]| {
            let penalty = dot(&penalties, &terms.map(|term| 0.5 * term * term));
            losses(terms).map(|loss| loss[0]).sum::<f32>() + penalty
        };
        let mut terms = [0.0; TERMS];
        for _ in 0..STEPS {
            // The Hessian, the gradient and the identity, side by side.
            let mut system = [[0.0; 2 * TERMS + 1]; TERMS];
            for (at, equation) in system.iter_mut().enumerate() {
                (equation[at], equation[TERMS]) = (penalties[at], penalties[at] * terms[at]);
                equation[TERMS + 1 + at] = 1.0;
            }
            for (row, [_, slope, curvature]) in rows.iter().zip(losses(terms)) {
                for (equation, value) in system.iter_mut().zip(row) {
                    add_scaled(&mut equation[..TERMS], curvature * value, row);
                    equation[TERMS] += slope * value;
                }
            }
            whiten(&mut system);
            let mut step = [0.0; TERMS];
            system.iter().for_each(|row| add_scaled(&mut step, row[TERMS], &row[TERMS + 1..]));
            // A whole step can overshoot, so it is halved until the loss falls.
            let mut tried =
                (0..HALVINGS).map(|times| from_fn(|at| terms[at] - step[at] * 0.5_f32.powi(times)));
            let before = total(terms);
            let Some(better) = tried.find(|&terms| total(terms) < before) else { break };
            terms = better;
        }
        let line =
            Self { intercept: terms[PREDICTORS], slopes: from_fn(|at| terms[at] / scales[at]) };
        Self { intercept: line.at(&means.map(|mean| -mean)), ..line }
    }

    pub fn scale(&mut self, factor: f32) {
        (self.intercept, self.slopes) =
            (factor * self.intercept, self.slopes.map(|slope| factor * slope));
    }

    pub fn at(&self, predictors: &Predictors) -> f32 {
        self.intercept + dot(&self.slopes, predictors)
    }

    pub fn is_sound(&self) -> bool {
        self.at(&[1.0; PREDICTORS]).is_finite()
    }
}

pub(super) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
