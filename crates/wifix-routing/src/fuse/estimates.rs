//! What the branches say about one row, and their weighted sum.

use wifix_core::{Answer, Points, Result, Xy};
use wifix_math::plane::geometric_median;
use wifix_math::stats::mean_and_variance;

use super::{Constants, Weight};

/// What one branch says.
struct Estimate<'a> {
    probabilities: &'a [(u32, f32)],
    xy: Xy,
    /// Larger for a branch whose probabilities are closer together than the others' are.
    precision: f32,
}

pub(super) struct Estimates<'a> {
    estimates: Vec<Estimate<'a>>,
    /// The distance within which two of them agree.
    tolerance: f32,
}

impl<'a> Estimates<'a> {
    pub fn new(
        answers: impl Iterator<Item = &'a Answer> + Clone,
        points: &Points,
        constants: Constants,
    ) -> Result<Self> {
        let decisions: Vec<_> =
            answers.clone().map(|answer| answer.decide(points)).collect::<Result<_>>()?;
        let spreads = answers.clone().zip(&decisions).map(|(answer, decision)| {
            let is_regressed =
                answer.probabilities.len() < constants.least_points && decision.spread > 0.0;
            (!is_regressed).then_some(decision.spread)
        });
        let mean = mean_and_variance(spreads.clone().flatten()).0 as f32 + 1e-3;
        let estimates =
            answers.zip(&decisions).zip(spreads).map(|((answer, decision), spread)| Estimate {
                probabilities: &answer.probabilities,
                xy: decision.xy,
                precision: (1.0 + spread.unwrap_or(mean) / mean).powf(-constants.spread_power),
            });
        Ok(Self { estimates: estimates.collect(), tolerance: constants.agreed_spreads * mean })
    }

    pub fn position(&self, weights: impl Iterator<Item = f32>) -> Xy {
        let weighted =
            |(estimate, weight): (&Estimate<'_>, f32)| (estimate.xy, weight * estimate.precision);
        let spots = Vec::from_iter(self.estimates.iter().zip(weights).map(weighted));
        geometric_median(&spots, self.tolerance)
    }

    /// An answer with no position.
    pub fn probabilities(&self, weights: &[Weight]) -> Answer {
        Answer::from_weights(self.estimates.iter().zip(weights).flat_map(|(estimate, weight)| {
            estimate
                .probabilities
                .iter()
                .map(|&(point, chance)| (point, chance * weight.probabilities))
        }))
    }
}
