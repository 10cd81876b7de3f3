//! The weights under which the trials went best, by a coordinate search.
//!
//! The position's weights are tuned for the mean error, and the probabilities' for the Brier score
//! of the area. Both are pulled towards the weights that were given.

use rayon::prelude::*;
use wifix_core::{Answer, Point, Points, Result, Trial, distance};
use wifix_math::stats::totals;

use super::estimates::Estimates;
use super::{CONSTANTS, Member, Weight};

/// A weight is multiplied by one of these.
const FACTORS: [f32; 8] = [1.0, 0.5, 2.0, 0.2, 4.0, 0.03, 10.0, 40.0];
const PASSES: usize = 2;
/// A weight moves by a factor of e only if that takes this share off the error, or off the score.
/// The first is large, since what places a survey's own scans best often does worse on another day.
const REGULARISATIONS: [f32; 2] = [0.015, 0.001];
/// A branch with under this share of the weight is dropped, unless it takes these shares off.
const MINOR_SHARE: f32 = 0.08;
const LEAST_GAINS: [f32; 2] = [0.004, 0.012];
/// Added to each scan's Brier score, so that no share is taken of next to nothing.
const LEAST_SCORE: f32 = 0.02;

/// A held-out scan that counts.
struct Case {
    /// Each branch's answer, with its position settled.
    answers: Vec<Answer>,
    truth: Point,
    weight: f32,
}

/// Tunes the weights of the members, and drops those that add nothing.
pub(super) fn tune(members: &mut Vec<Member>, trials: &[Trial], points: &Points) -> Result<()> {
    let mut cases = Vec::new();
    for (number, trial) in trials.iter().enumerate() {
        for (row, &weight) in trial.weights.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
            let settled = |member: &Member| {
                let answer: &Answer = &member.fit.answers[number][row];
                Ok(Answer { position: Some(answer.decide(points)?.xy), ..answer.clone() })
            };
            let answers = members.iter().map(settled).collect::<Result<_>>()?;
            cases.push(Case { answers, truth: trial.test.point(row), weight });
        }
    }
    if cases.is_empty() {
        return Ok(());
    }
    let given = Vec::from_iter(members.iter().map(|member| member.weight));
    let mut kept = Vec::from_iter(0..members.len());
    let (mut weights, mut losses) = best(&cases, &kept, &given, points, PASSES)?;
    for branch in (0..members.len()).rev() {
        let rest = Vec::from_iter(kept.iter().copied().filter(|&other| other != branch));
        let say = |at: usize| {
            if points.has_coordinates() { weights[at].position } else { weights[at].probabilities }
        };
        if say(branch) >= MINOR_SHARE * kept.iter().copied().map(say).sum::<f32>() {
            continue;
        }
        let (_, without) = best(&cases, &rest, &weights, points, 0)?;
        if (0..2).all(|kind| without[kind] <= (1.0 + LEAST_GAINS[kind]) * losses[kind]) {
            kept = rest;
            losses = [0, 1].map(|kind| losses[kind].min(without[kind]));
        }
    }
    if kept.len() < members.len() {
        weights = best(&cases, &kept, &given, points, PASSES)?.0;
    }
    let numbered = members.drain(..).zip(weights).enumerate();
    let survivors = numbered.filter(|entry| kept.contains(&entry.0));
    *members = survivors.map(|(_, (member, weight))| Member { weight, ..member }).collect();
    Ok(())
}

/// The weights of all branches, with those of the `kept` ones tuned, and the two losses.
fn best(
    cases: &[Case],
    kept: &[usize],
    given: &[Weight],
    points: &Points,
    passes: usize,
) -> Result<(Vec<Weight>, [f32; 2])> {
    let estimates = cases
        .par_iter()
        .map(|case| Estimates::new(kept.iter().map(|&at| &case.answers[at]), points, CONSTANTS));
    let estimates: Vec<_> = estimates.collect::<Result<_>>()?;
    let error = |weights: &[f32]| {
        if !points.has_coordinates() {
            return 0.0;
        }
        let weights =
            Vec::from_iter(weights.iter().map(|&position| Weight { position, probabilities: 0.0 }));
        let errors = cases
            .iter()
            .zip(&estimates)
            .map(|(case, it)| case.weight * distance(it.position(&weights), case.truth.xy));
        errors.sum()
    };
    let products = miss_products(cases, kept, points);
    let least: f32 = cases.iter().map(|case| case.weight * LEAST_SCORE).sum();
    let score = |weights: &[f32]| {
        let pairs = weights.iter().flat_map(|a| weights.iter().map(move |b| a * b));
        let sum: f32 = pairs.zip(&products).map(|(weight, product)| weight * product).sum();
        least + sum / weights.iter().sum::<f32>().powi(2)
    };
    let start = |part: fn(&Weight) -> f32| Vec::from_iter(kept.iter().map(|&at| part(&given[at])));
    let positions = search(&start(|weight| weight.position), passes, REGULARISATIONS[0], error);
    let probabilities =
        search(&start(|weight| weight.probabilities), passes, REGULARISATIONS[1], score);
    let mut weights = given.to_vec();
    for (at, &branch) in kept.iter().enumerate() {
        weights[branch] = Weight { position: positions[at], probabilities: probabilities[at] };
    }
    Ok((weights, [error(&positions), score(&probabilities)]))
}

/// For each pair of branches, the summed products of how far they miss each area's true chance.
///
/// The Brier score of any mix is a quadratic form in these.
fn miss_products(cases: &[Case], kept: &[usize], points: &Points) -> Vec<f32> {
    let mut products = vec![0.0; kept.len() * kept.len()];
    for case in cases {
        let misses = |&branch: &usize| {
            let chances = case.answers[branch]
                .probabilities
                .iter()
                .map(|it| (points[it.0 as usize].area, it.1));
            totals(chances.chain([(case.truth.area, -1.0)]))
        };
        let misses = Vec::from_iter(kept.iter().map(misses));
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
fn search(
    given: &[f32],
    passes: usize,
    regularisation: f32,
    loss: impl Fn(&[f32]) -> f32 + Sync,
) -> Vec<f32> {
    let mut weights = given.to_vec();

    for branch in (0..passes).flat_map(|_| (0..given.len()).rev()) {
        let tried = FACTORS.par_iter().map(|factor| {
            let mut weights = weights.clone();
            weights[branch] = given[branch] * factor;
            (loss(&weights) * (1.0 + regularisation * factor.ln().powi(2)), weights)
        });
        let best = Vec::from_par_iter(tried).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        weights = best.map_or(weights, |best| best.1);
    }
    weights
}
