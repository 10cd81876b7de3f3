//! From what can be known about an answer to how far it can be trusted.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Answer, Certainty, Decision, Points};
use wifix_math::stats::quantile;

use super::quality::Quality;
use super::regression::{Linear, Predictors};
use super::{Outcome, difficulty};

/// The share of new scans that the radius should hold.
const COVERAGE: f32 = 0.95;
/// It holds a little more of the held-out scans, which it was fitted to and which are easier.
const HELD_OUT_COVERAGE: f32 = 0.97;
/// The least radius, against the spacing of the points: scans are taken between them too.
const LEAST_RADIUS: f32 = 0.5;
/// A scan is unknown if it is more novel than this share of the held-out scans.
const FAMILIAR_SHARE: f32 = 0.98;
/// That limit stays within these, however alike or unlike the survey's scans are.
const LEAST_LIMIT: f32 = 0.64;
const MOST_LIMIT: f32 = 0.9;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CertaintyModel {
    /// The least radius, and the unit of the others. `None` if the points have no distances.
    unit: Option<f32>,
    #[serde(with = "packed")]
    difficulties: Vec<f32>,
    /// The log of the radius.
    radius: Linear,
    /// The log-odds that the area is right.
    area: Linear,
    novelty_limit: f32,
    /// The share of new scans that the radius should hold.
    coverage: f32,
}

impl CertaintyModel {
    /// Learns from the outcomes of each trial.
    pub fn learn(trials: &[Vec<Outcome<'_>>], points: &Points) -> Self {
        let outcomes = || trials.iter().flatten();
        let spacing = points.spacing(&Vec::from_iter(0..points.len() as u32), 1);
        // Points that are each alone on their level have no spacing.
        let unit = points.has_coordinates().then(|| LEAST_RADIUS * spacing.unwrap_or(2.0));
        let novelties = outcomes().map(|outcome| outcome.quality.novelty);
        let novelty_limit = quantile(novelties, FAMILIAR_SHARE.into()).unwrap_or(1.0);
        Self {
            unit,
            difficulties: difficulty::by_point(outcomes(), points),
            radius: unit.map(|unit| fit_radius(trials, points, unit)).unwrap_or_default(),
            area: fit_area(outcomes()),
            novelty_limit: novelty_limit.clamp(LEAST_LIMIT, MOST_LIMIT),
            coverage: COVERAGE,
        }
    }

    pub fn of(&self, answer: &Answer, decision: &Decision, quality: &Quality) -> Certainty {
        let radius = self.unit.map(|unit| {
            let difficulty = difficulty::of(answer, &self.difficulties);
            let predictors = radius_predictors(decision.spread / unit, difficulty, quality);
            unit * self.radius.at(&predictors).clamp(0.0, 20.0).exp()
        });
        let area_chance = logistic(self.area.at(&area_predictors(decision, quality)));
        Certainty {
            confidence: area_chance * radius.map_or(1.0, |_| self.coverage),
            other_areas: 1.0 - area_chance,
radius,
unknown: quality.novelty > self.novelty_limit,
        }
    }

    pub fn is_sound(&self, points: usize) -> bool {
        self.radius.is_sound()
            && self.area.is_sound()
            && self.unit.is_none_or(|unit| unit.is_finite() && unit > 0.0)
            && self.difficulties.len() == points
            && self.difficulties.iter().all(|difficulty| difficulty.is_finite())
            && self.novelty_limit.is_finite()
    }
}

fn radius_predictors(spread: f32, difficulty: f32, quality: &Quality) -> Predictors {
    with_signal([spread.ln_1p(), difficulty], quality)
}

fn area_predictors(decision: &Decision, quality: &Quality) -> Predictors {
    let log_odds = ((decision.probability + 0.002) / (1.002 - decision.probability)).ln();
    with_signal([log_odds, quality.novelty], quality)
}

/// Adds how strong and how many the scan's readings are.
fn with_signal([first, second]: [f32; 2], quality: &Quality) -> Predictors {
    [first, second, (quality.loudness + 10.0).ln(), (quality.readings as f32).ln_1p()]
}

/// Fits the expected error, which every scan informs, and scales it up to hold most of them.
fn fit_radius(trials: &[Vec<Outcome<'_>>], points: &Points, unit: f32) -> Linear {
    let (mut predictors, mut sizes) = (Vec::new(), Vec::new());
    for (number, outcomes) in trials.iter().enumerate() {
        // A new scan has had no part in the difficulties, so neither may these.
        let others = trials[..number].iter().chain(&trials[number + 1..]).flatten();
        let difficulties = difficulty::by_point(others, points);
        for outcome in outcomes {
            let difficulty = difficulty::of(outcome.answer, &difficulties);
            predictors.push(radius_predictors(
                outcome.decision.spread / unit,
                difficulty,
                &outcome.quality,
            ));
            sizes.push((outcome.error / unit).max(0.5).ln());
        }
    }
    // A gamma regression, in which a wild error has a bounded pull.
    let mut line =
        Linear::fit(&predictors, 0.3, 50.0, |row, size| 1.0 - (sizes[row] - size).min(2.0).exp());
    let excesses =
        sizes.iter().zip(&predictors).map(|(size, predictors)| size - line.at(predictors));
    line.intercept += quantile(excesses, HELD_OUT_COVERAGE.into()).unwrap_or(0.0);
    line
}

/// A logistic regression.
fn fit_area<'a>(outcomes: impl Iterator<Item = &'a Outcome<'a>>) -> Linear {
    let example = |outcome: &Outcome<'_>| {
        Some((area_predictors(&outcome.decision, &outcome.quality), outcome.is_area_right?))
    };
    let (predictors, are_right): (Vec<Predictors>, Vec<bool>) =
        outcomes.filter_map(example).unzip();
    // Trials that all went right do not prove certainty.
    let smoothing = 1.0 / (predictors.len() as f32 + 2.0);
    Linear::fit(&predictors, 2.0, 0.5, |row, log_odds| {
        logistic(log_odds) - if are_right[row] { 1.0 - smoothing } else { smoothing }
    })
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
