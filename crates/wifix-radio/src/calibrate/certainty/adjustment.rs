//! Moves the regressions' intercepts to suit the user's own scans. A few cannot settle the slopes.

use wifix_math::stats::{mean_and_variance, quantile};

use super::CertaintyModel;
use super::fitting::{Case, FAMILIAR_SHARE, HELD_OUT_COVERAGE};
use crate::calibrate::quality::Quality;
use crate::calibrate::regression::logistic;

/// What the survey says of the radius is worth this many of the user's scans.
const SURVEY_WORTH: f32 = 10.0;
/// With this many, their own largest errors count as much as their mean.
const SCANS_FOR_A_TAIL: f32 = 100.0;
const STEPS: usize = 30;

impl CertaintyModel {
    pub(super) fn adjust(&mut self, trials: &[Case<'_>], given: &[Case<'_>]) {
        let (widening, shift) = (self.widening(trials, given), self.area_shift(given));
        let odds = given
            .iter()
            .map(|it| self.regressions(&it.outcome.quality).elsewhere.at(&it.predictors()));
        // They can show that the limit is too strict, and are too few to show that it is too lax.
        let tolerance = quantile(odds, FAMILIAR_SHARE).unwrap_or(0.0).max(0.0);
        let scans = || given.iter().map(|case| &case.outcome.quality);
        let usual_unlisted = quantile(scans().map(Quality::unlisted_ratio), 0.5);
        self.limits.lists_all &= usual_unlisted < Some(0.5 * self.limits.unlisted);
        for (group, lines) in self.regressions.iter_mut().enumerate() {
            // Scans of one group are no reason to narrow the radius of another.
            let members = scans().filter(|scan| self.limits.group(scan) as usize == group).count();
            lines.radius.intercept +=
                if 2 * members > given.len() { widening } else { widening.max(0.0) };
            lines.area.intercept += shift;
            lines.elsewhere.intercept -= tolerance;
        }
    }

    /// The log of the factor on the radius.
    ///
    /// A quantile of few errors is noisy, so it is mixed with their mean, scaled as in the trials.
    fn widening(&self, trials: &[Case<'_>], given: &[Case<'_>]) -> f32 {
        let tail_and_mean = |cases: &mut dyn Iterator<Item = &Case<'_>>| {
            let excess = |it: &Case<'_>| {
                it.size - self.regressions(&it.outcome.quality).radius.at(&it.predictors())
            };
            let excesses = Vec::from_iter(cases.map(excess));
            let mean = mean_and_variance(excesses.iter().map(|excess| excess.min(0.5).exp())).0;
            Some((quantile(excesses, HELD_OUT_COVERAGE)?, mean.ln() as f32))
        };
        let ordinary = || trials.iter().filter(|case| case.outcome.kind.condition.is_ordinary());
        let usual = tail_and_mean(&mut ordinary().filter(|case| !case.outcome.kind.is_revisit));
        let Some((tail, mean)) = tail_and_mean(&mut given.iter()) else { return 0.0 };
        let by_mean = usual.map_or(tail, |(usual_tail, usual_mean)| mean + usual_tail - usual_mean);
        let count: f32 = given.iter().map(|case| case.outcome.independence).sum();
        let widening = by_mean + (tail - by_mean) * count / (count + SCANS_FOR_A_TAIL);
        widening * count / (count + SURVEY_WORTH)
    }

    /// The likeliest change in the area's log-odds, under a standard normal prior.
    fn area_shift(&self, given: &[Case<'_>]) -> f32 {
        (0..STEPS).fold(0.0, |shift, _| {
            let misses = given.iter().filter_map(|case| {
                let log_odds = self.regressions(&case.outcome.quality).area.at(&case.predictors());
                Some(f32::from(case.outcome.is_area_right?) - logistic(log_odds + shift))
            });
            // The greatest curvature that the loss can have makes each step a safe one.
            shift + (misses.sum::<f32>() - shift) / (0.25 * given.len() as f32 + 1.0)
        })
    }
}
