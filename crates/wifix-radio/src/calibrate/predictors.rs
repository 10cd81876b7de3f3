//! What is known about an answer before the truth is, as the regressions take it.

use wifix_core::{Answer, Decision};

use super::difficulty;
use super::quality::Quality;

pub(super) const PREDICTORS: usize = 17;
pub(super) type Predictors = [f32; PREDICTORS];

/// What a model's answer says of itself.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sureness {
    /// The log of 1 plus its spread, in the site's unit.
    pub spread: f32,
    pub difficulty: f32,
    /// Of its area, by its own probabilities.
    pub log_odds: f32,
}

impl Sureness {
    pub fn of(
        answer: &Answer,
        decision: &Decision,
        unit: Option<f32>,
        difficulties: &[f32],
    ) -> Self {
        Self {
            spread: unit.map_or(0.0, |unit| (decision.spread / unit).ln_1p()),
            difficulty: difficulty::of(answer, difficulties),
            log_odds: ((decision.probability + 0.002) / (1.002 - decision.probability)).ln(),
        }
    }
}

/// Stored models depend on this order.
pub(super) fn predictors(answer: Sureness, scan: Quality) -> Predictors {
    let (readings, residuals) = (scan.readings as f32, scan.residuals);
    [
        answer.spread,
        answer.difficulty,
        answer.log_odds,
        scan.novelty,
        (scan.loudness + 10.0).ln(),
        readings.ln_1p(),
        residuals.cosine_distance,
        // In tens of dB, so that all vary about as much.
        0.1 * residuals.weakest,
        0.1 * scan.mean_height,
        0.1 * residuals.offset.abs(),
        0.1 * residuals.loudest_expected,
        0.1 * residuals.mean,
        0.1 * residuals.root_mean_square,
        0.1 * residuals.shortfall,
        0.1 * residuals.heard_shortfall,
        0.1 * residuals.above_all,
        0.1 * residuals.below_all,
    ]
}
