//! The weights under which the trials went best, by a coordinate search.
//!
//! The position's weights are tuned for the mean error, and the probabilities' for the Brier score
//! of the area. Both are pulled towards the weights that were given.

use rayon::prelude::*;
use wifix_core::{Answer, CrossFit, Point, Points, Result, Trial, distance};
use wifix_math::stats::quantile;

use super::estimates::Estimates;
use super::{CONSTANTS, Weight};

/// A weight is multiplied by one of these.
const FACTORS: [f32; 8] = [1.0, 0.5, 2.0, 0.2, 4.0, 0.03, 10.0, 40.0];
const PASSES: usize = 2;
/// Where scans have the weight 1, a weight moves by a factor of e only if that takes this share off
/// the loss. The position's is large, since the mix that places a survey's own scans best often does
/// worse on another day.
const POSITION_PENALTY: f32 = 0.015;
const PLACE_PENALTY: f32 = 0.001;
/// Where only floors are named, few trials miss, and the mix that suits those few fails when access
/// points move.
const FLOOR_PENALTY: f32 = 0.15;
/// An error counts as at most this quantile of them all, since the worst scans are off the survey.
const WORST_SHARE: f64 = 0.95;
/// Added to the Brier score, so that no share is taken of next to nothing.
const SCORE_SLACK: f32 = 0.02;

/// A held-out scan that counts.
struct Case<'a> {
    /// Each branch's.
    answers: Vec<&'a Answer>,
    truth: Point,
    weight: f32,
}

/// The weight of each branch. With no trials they are the `given` ones.
pub(super) fn weights(
    given: &[f32],
    fits: &[CrossFit],
    trials: &[Trial],
    points: &Points,
) -> Result<Vec<Weight>> {
    let mut cases = Vec::new();
    for (number, trial) in trials.iter().enumerate() {
        for (row, &weight) in trial.weights.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
            let answers = fits.iter().map(|fit| &fit.answers[number][row]).collect();
            cases.push(Case { answers, truth: trial.test.point(row), weight });
        }
    }
    let (mut positions, mut probabilities) = (given.to_vec(), given.to_vec());
    if !cases.is_empty() {
        let estimates = cases
            .par_iter()
            .map(|case| Estimates::new(case.answers.iter().copied(), points, CONSTANTS));
        let estimates: Vec<_> = estimates.collect::<Result<_>>()?;
        let total: f32 = cases.iter().map(|case| case.weight).sum();
        let scale = cases.len() as f32 / total;
        if points.has_coordinates() {
            positions =
                search(given, scale * POSITION_PENALTY, error_of(&cases, &estimates, given));
        }
        let products = miss_products(&cases, points);
        let penalty =
            if points.area_count() > points.level_count() { PLACE_PENALTY } else { FLOOR_PENALTY };
        probabilities = search(given, scale * penalty, |weights| {
            let pairs = weights.iter().flat_map(|a| weights.iter().map(move |b| a * b));
            let sum: f32 = pairs.zip(&products).map(|(weight, product)| weight * product).sum();
            SCORE_SLACK + sum / total / weights.iter().sum::<f32>().powi(2)
        });
    }
    let weight = |(position, probabilities)| Weight { probabilities, position };
    Ok(positions.into_iter().zip(probabilities).map(weight).collect())
}

/// The summed error, as a function of the weights.
fn error_of(
    cases: &[Case<'_>],
    estimates: &[Estimates<'_>],
    given: &[f32],
) -> impl Fn(&[f32]) -> f32 + Sync {
    let error = |at: usize, weights: &[f32]| {
        distance(estimates[at].position(weights.iter().copied()), cases[at].truth.xy)
    };
    let worst = quantile((0..cases.len()).map(|at| error(at, given)), WORST_SHARE).unwrap_or(0.0);
    move |weights| (0..cases.len()).map(|at| cases[at].weight * error(at, weights).min(worst)).sum()
}

/// For each pair of branches, the summed products of how far they miss each area's true chance.
///
/// The Brier score of any mix is a quadratic form in these.
fn miss_products(cases: &[Case<'_>], points: &Points) -> Vec<f32> {
    let mut products = vec![0.0; cases[0].answers.len().pow(2)];
    for case in cases {
        let misses =
            Vec::from_iter(case.answers.iter().map(|it| it.misses(case.truth.area, points)));
        let pairs = misses.iter().flat_map(|a| misses.iter().map(move |b| (a, b)));
        for (product, (ours, theirs)) in products.iter_mut().zip(pairs) {
            let shared = ours.iter().filter_map(|(area, miss)| {
                Some(miss * theirs[theirs.binary_search_by_key(area, |it| it.0).ok()?].1)
            });
            *product += case.weight * shared.sum::<f32>();
        }
    }
    products
}

/// Multiplies each weight in turn, the last first, by the factor with the least penalised loss.
fn search(given: &[f32], penalty: f32, loss: impl Fn(&[f32]) -> f32 + Sync) -> Vec<f32> {
    let mut weights = given.to_vec();
    for branch in (0..PASSES).flat_map(|_| (0..given.len()).rev()) {
        let tried = FACTORS.par_iter().map(|factor| {
            let mut weights = weights.clone();
            weights[branch] = given[branch] * factor;
            (loss(&weights) * (1.0 + penalty * factor.ln().powi(2)), weights)
        });
        let best = Vec::from_par_iter(tried).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        weights = best.map_or(weights, |best| best.1);
    }
    weights
}
