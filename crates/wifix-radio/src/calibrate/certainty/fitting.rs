//! Fits the regressions to the outcomes of the trials.

use wifix_core::Dataset;
use wifix_math::simd;
use wifix_math::stats::quantile;

use super::{CertaintyModel, Group, Limits, Regressions};
use crate::calibrate::conditions::Condition;
use crate::calibrate::difficulty;
use crate::calibrate::outcome::Outcome;
use crate::calibrate::predictors::{Predictors, Sureness, predictors};
use crate::calibrate::quality::Quality;
use crate::calibrate::regression::{Example, Linear};
use crate::profiles::faint_reading;

// The groups.
/// A short scan has at most this many readings, and at most half of a usual scan's.
const MOST_SHORT: usize = 8;
/// A weak scan's mean reading is this many dB under that of all but this share of the survey's.
const WEAK_MARGIN: f32 = 2.0;
const WEAK_SHARE: f64 = 0.02;
/// A group with fewer scans than this learns from every scan.
const LEAST_SCANS: usize = 30;

// The radius.
/// It holds this share of the held-out scans, a little more than of new ones, which it never saw.
pub(super) const HELD_OUT_COVERAGE: f64 = 0.96;
/// The least radius, against the spacing of the points: scans are taken between them too.
const LEAST_RADIUS: f32 = 0.5;
/// A smaller error counts as this share of that.
const LEAST_ERROR: f32 = 0.3;

// `unknown`.
/// A scan is unknown only if it is stranger than this share of the held-out scans.
pub(super) const FAMILIAR_SHARE: f64 = 0.98;
/// And only if the log of its likelihood ratio is above this, for a full scan and for the others.
const LEAST_EVIDENCE: [f32; 2] = [1.5, 2.2];
/// Multiplies the log-odds around that limit, so that a scan that tells little is not doubted.
const STEEPNESS: f32 = 2.5;
/// A poor scan is also unknown if it hears this many other access points for each of the survey's.
const MOST_UNLISTED: f32 = 1.5;
/// A survey lists its neighbours' access points too if this share are never louder than this many dB
/// above a faint reading. An owner's are each loud somewhere.
const NEIGHBOURS_SHARE: f64 = 0.15;
const NEVER_LOUD: f32 = 15.0;

/// An outcome, with what the regressions take from it.
pub(super) struct Case<'a> {
    pub outcome: &'a Outcome<'a>,
    sureness: Sureness,
    /// The log of its error, in the site's unit.
    pub size: f32,
}

impl<'a> Case<'a> {
    fn new(outcome: &'a Outcome<'a>, unit: Option<f32>, difficulties: &[f32]) -> Self {
        let sureness = Sureness::of(outcome.answer, &outcome.decision, unit, difficulties);
        let size = (outcome.error / unit.unwrap_or(1.0)).max(LEAST_ERROR).ln();
        Self { outcome, sureness, size }
    }

    pub fn predictors(&self) -> Predictors {
        predictors(self.sureness, self.outcome.quality)
    }
}

impl CertaintyModel {
    /// Learns from the outcomes of each trial and from scans from `elsewhere`, and then adjusts to
    /// the outcomes of the scans that the user has `given`.
    pub(in crate::calibrate) fn learn(
        trials: &[Vec<Outcome<'_>>],
        elsewhere: &[(Quality, Condition)],
        given: &[Vec<Outcome<'_>>],
        data: &Dataset,
    ) -> Self {
        let points = data.points();
        let spacing = points.spacing(&Vec::from_iter(0..points.len() as u32), 1);
        // Points that are each alone on their level have no spacing.
        let unit = points.has_coordinates().then(|| LEAST_RADIUS * spacing.unwrap_or(2.0));
        let difficulties_without = |left_out: Option<usize>| {
            let others = trials.iter().enumerate().filter(move |trial| Some(trial.0) != left_out);
            let outcomes = others.flat_map(|trial| trial.1);
            difficulty::by_point(outcomes.filter(|it| it.kind.condition.is_ordinary()), points)
        };
        let mut cases = Vec::new();
        for (number, outcomes) in trials.iter().enumerate() {
            // A new scan has had no part in the difficulties, so neither may these.
            let difficulties = difficulties_without(Some(number));
            cases.extend(outcomes.iter().map(|outcome| Case::new(outcome, unit, &difficulties)));
        }
        let limits = limits(&cases, data);
        let regressions = [Group::Short, Group::Weak, Group::Full].map(|group| {
            let members = cases.iter().filter(|case| limits.group(&case.outcome.quality) == group);
            let is_rare = members.count() < LEAST_SCANS;
            let is_kept = |scan: &Quality| is_rare || limits.group(scan) == group;
            let cases = Vec::from_iter(cases.iter().filter(|case| is_kept(&case.outcome.quality)));
            let elsewhere = Vec::from_iter(elsewhere.iter().filter(|it| is_kept(&it.0)).copied());
            Regressions {
                radius: fit_radius(&cases, group),
                area: fit_area(&cases),
                elsewhere: fit_elsewhere(&cases, &elsewhere, group),
                unknown_above: 0.0,
            }
        });
        let difficulties = difficulties_without(None);
        let given = given.iter().flatten().map(|outcome| Case::new(outcome, unit, &difficulties));
        let given = Vec::from_iter(given);
        let mut model = Self { unit, difficulties, limits, regressions };
        if !given.is_empty() {
            model.adjust(&cases, &given);
        }
        model
    }
}

fn limits(cases: &[Case<'_>], data: &Dataset) -> Limits {
    let plain = cases.iter().filter(|case| case.outcome.kind.condition == Condition::AsSurveyed);
    let scans = plain.map(|case| case.outcome.quality);
    let usual = quantile(scans.clone().map(|scan| scan.readings as f32), 0.5).unwrap_or(0.0);
    let weakest = quantile(scans.map(|scan| scan.mean_height), WEAK_SHARE).unwrap_or(0.0);
    let by_column = data.features().transposed();
    let heard = by_column.rows().filter(|column| !column.values.is_empty());
    let quiet = quantile(heard.map(|column| simd::max(column.values)), NEIGHBOURS_SHARE);
    Limits {
        lists_all: quiet < Some(faint_reading(data.features()) + NEVER_LOUD),
        readings: MOST_SHORT.min(usual as usize / 2),
        mean_height: weakest - WEAK_MARGIN,
        unlisted: MOST_UNLISTED,
    }
}

/// The scans that set a group's limits. For full scans those are the ordinary ones.
fn typical<'a>(cases: &[&'a Case<'a>], group: Group) -> impl Iterator<Item = &'a Case<'a>> {
    let is_typical =
        move |case: &&Case<'_>| group != Group::Full || case.outcome.kind.condition.is_ordinary();
    cases.iter().copied().filter(is_typical)
}

/// Fits the expected error, which every scan informs, and scales it up to hold most of them.
fn fit_radius(cases: &[&Case<'_>], group: Group) -> Linear {
    let example = |case: &&Case<'_>| Example {
        predictors: predictors(Sureness { log_odds: 0.0, ..case.sureness }, case.outcome.quality),
        target: case.size,
        weight: if case.outcome.kind.is_revisit { 0.5 } else { 1.0 },
    };
    // Scans of one point err alike, so there is far less evidence than there are scans.
    let ridge = 20.0 + 0.12 * cases.len() as f32;
    let mut line = Linear::gamma(&Vec::from_iter(cases.iter().map(example)), ridge);
    let excesses = typical(cases, group).map(|case| case.size - line.at(&case.predictors()));
    line.intercept += quantile(excesses, HELD_OUT_COVERAGE).unwrap_or(0.0);
    line
}

fn fit_area(cases: &[&Case<'_>]) -> Linear {
    let example = |case: &&Case<'_>| {
        Some(Example {
            predictors: predictors(
                Sureness { difficulty: 0.0, ..case.sureness },
                case.outcome.quality,
            ),
            target: case.outcome.is_area_right?.into(),
            weight: match case.outcome.kind.condition {
                Condition::AsSurveyed => 1.0,
                Condition::AnotherDay => 0.4,
                _ => 0.6,
            },
        })
    };
    Linear::logistic(&Vec::from_iter(cases.iter().filter_map(example)), 3.0)
}

/// With both classes weighted alike, the log-odds are the log of a likelihood ratio.
fn fit_elsewhere(cases: &[&Case<'_>], elsewhere: &[(Quality, Condition)], group: Group) -> Linear {
    let example = |scan: Quality, condition: Condition, target: f32, weight: f32| Example {
        predictors: predictors(Sureness::default(), scan),
        target,
        weight: if group != Group::Full || condition.is_ordinary() { weight } else { 0.5 * weight },
    };
    let balance = cases.len() as f32 / elsewhere.len().max(1) as f32;
    let here =
        cases.iter().map(|it| example(it.outcome.quality, it.outcome.kind.condition, 0.0, 1.0));
    let away = elsewhere.iter().map(|&(scan, condition)| example(scan, condition, 1.0, balance));
    let mut line = Linear::logistic(&Vec::from_iter(here.chain(away)), 10.0);
    let familiar =
        quantile(typical(cases, group).map(|it| line.at(&it.predictors())), FAMILIAR_SHARE);
    line.intercept -=
        familiar.unwrap_or(0.0).max(LEAST_EVIDENCE[usize::from(group != Group::Full)]);
    line.scale(STEEPNESS);
    line
}
