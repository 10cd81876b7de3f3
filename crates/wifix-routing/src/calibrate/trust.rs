//! From what can be known about an answer to how far it can be trusted.

use serde::{Deserialize, Serialize};
use wifix_core::stats::quantile;
use wifix_core::{Certainty, Decision, Row};

use super::regression::{Clues, Linear};

/// The share of scans that the radius should hold.
const COVERAGE: f32 = 0.95;
/// A scan is unknown if it is more novel than this share of the held-out scans.
const FAMILIAR_SHARE: f32 = 0.99;
/// The limit on novelty stays within these, however alike or unlike the survey's scans are.
const LEAST_LIMIT: f32 = 0.55;
const MOST_LIMIT: f32 = 0.9;
/// The least radius, against the spacing of the points: scans are taken between them too.
const LEAST_RADIUS: f32 = 0.5;
const RADIUS_CAUTION: f32 = 3.0;

/// What can be known about an answer without the truth.
#[derive(Debug, Clone, Copy)]
pub(super) struct Signs {
    spread: f32,
    probability: f32,
    novelty: f32,
    readings: usize,
}

impl Signs {
    pub fn new(decision: &Decision, novelty: f32, scan: Row<'_>) -> Self {
        let Decision { spread, probability, .. } = *decision;
        Self { spread, probability, novelty, readings: scan.values.len() }
    }

    /// `unit` is a length that is small for the site.
    fn clues(&self, unit: f32) -> Clues {
        let log_odds = ((self.probability + 0.002) / (1.002 - self.probability)).ln();
        [(1.0 + self.spread / unit).ln(), log_odds, self.novelty, (1.0 + self.readings as f32).ln()]
    }
}

/// How the answer to a held-out scan turned out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    pub signs: Signs,
    pub error: f32,
    pub is_area_right: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Trust {
    /// The least radius, and the unit of the others. `None` if the points have no distances.
    unit: Option<f32>,
    /// The log of the radius.
    radius: Linear,
    /// The log-odds that the area is right.
    area: Linear,
    /// Of the answers with the right area, the share within the radius.
    within: f32,
    novelty_limit: f32,
}

impl Trust {
    /// `spacing` is the usual distance between neighbouring points, where there is one.
    pub fn learn(outcomes: &[Outcome], spacing: Option<f32>) -> Self {
        let unit = spacing.map(|spacing| LEAST_RADIUS * spacing);
        let length = unit.unwrap_or(1.0);
        let clues: Vec<Clues> =
            outcomes.iter().map(|outcome| outcome.signs.clues(length)).collect();
        let sizes: Vec<f32> =
            outcomes.iter().map(|outcome| (outcome.error / length).max(0.5).ln()).collect();

        // The slope of the quantile loss.
        let mut radius = Linear::fit(&clues, 1.0, RADIUS_CAUTION, |row, size| {
            f32::from(size >= sizes[row]) - COVERAGE
        });
        let excesses = || sizes.iter().zip(&clues).map(|(size, clues)| size - radius.at(clues));
        radius.intercept += quantile(excesses(), COVERAGE.into()).unwrap_or(0.0);

        // A few trials that all went right do not prove certainty.
        let doubt = 1.0 / (outcomes.len() as f32 + 2.0);
        let area = Linear::fit(&clues, 2.0, 0.5, |row, log_odds| {
            logistic(log_odds) - if outcomes[row].is_area_right { 1.0 - doubt } else { doubt }
        });

        let right = || (0..outcomes.len()).filter(|&row| outcomes[row].is_area_right);
        let held = right().filter(|&row| sizes[row] <= radius.at(&clues[row]).max(0.0)).count();
        let novelties = outcomes.iter().map(|outcome| outcome.signs.novelty);
        let novelty_limit = quantile(novelties, FAMILIAR_SHARE.into()).unwrap_or(1.0);
        Self {
            unit,
            within: (held as f32 + COVERAGE) / (right().count() as f32 + 1.0),
            radius,
            area,
            novelty_limit: novelty_limit.clamp(LEAST_LIMIT, MOST_LIMIT),
        }
    }

    pub fn certainty(&self, signs: &Signs) -> Certainty {
        let clues = signs.clues(self.unit.unwrap_or(1.0));
        Certainty {
            confidence: self.within * logistic(self.area.at(&clues)),
            radius: self.unit.map(|unit| unit * self.radius.at(&clues).clamp(0.0, 20.0).exp()),
            unknown: signs.novelty > self.novelty_limit,
        }
    }

    pub fn is_sound(&self) -> bool {
        let shares = [self.within, self.novelty_limit];
        self.radius.is_sound()
            && self.area.is_sound()
            && self.unit.is_none_or(|unit| unit.is_finite() && unit > 0.0)
            && shares.iter().all(|share| (0.0..=1.0).contains(share))
    }
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
