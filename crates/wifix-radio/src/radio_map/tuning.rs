//! The device offset and the temperature that suit a survey, by its trials.

use rayon::prelude::*;
use wifix_core::{Answer, CrossFit, Dataset, Model, Point, Points, Result, Trial, distance};

use super::{FittedMap, RadioMap};

/// What the offset and the temperature are multiplied by, in pairs that are tried in turn.
const STEPS: [[[f32; 2]; 2]; 2] = [[[0.55, 1.0], [1.6, 1.0]], [[1.0, 0.7], [1.0, 1.4]]];
/// A step is taken only if it takes this share off the loss. Smaller gains did not carry over
/// to new scans.
const LEAST_GAIN: f32 = 0.08;
/// About this many scans are compared, from all the trials.
const SCANS: usize = 1500;

pub(super) fn cross_fit(settings: &RadioMap, data: &Dataset, trials: &[Trial]) -> Result<CrossFit> {
    let fit = |trial: &Trial| {
        trial.holds_out(data).then(|| Ok(settings.map_of(&trial.training_set(data)?))).transpose()
    };
    let (whole, parts) = rayon::join(
        || settings.map_of(data),
        || trials.par_iter().map(fit).collect::<Result<Vec<_>>>(),
    );
    let (mut whole, mut parts) = (whole, parts?);

    let samples = Vec::from_iter(trials.iter().map(|trial| sample(trial, SCANS / trials.len())));
    let mut loss_with = |factors: [f32; 2]| -> Result<f32> {
        parts
            .iter_mut()
            .flatten()
            .chain([&mut whole])
            .for_each(|map| map.retune(settings, factors));
        let total = |(part, (scans, weights)): (&Option<FittedMap>, &(Dataset, Vec<f32>))| {
            let answers = part.as_ref().unwrap_or(&whole).predict(scans.features())?;
            let loss = |(row, answer): (usize, _)| {
                weights[row] * loss(answer, scans.point(row), data.points())
            };
            Ok(answers.iter().enumerate().map(loss).sum())
        };
        Ok(parts.par_iter().zip(&samples).map(total).collect::<Result<Vec<f32>>>()?.iter().sum())
    };
    let (mut best, mut least) = ([1.0; 2], loss_with([1.0; 2])?);
    for opposites in STEPS {
        for step in opposites {
            let tried = [best[0] * step[0], best[1] * step[1]];
            let loss = loss_with(tried)?;
            if loss < (1.0 - LEAST_GAIN) * least {
                (best, least) = (tried, loss);
                break;
            }
        }
    }

    parts.iter_mut().flatten().chain([&mut whole]).for_each(|map| map.retune(settings, best));
    let answer = |(part, trial): (&Option<FittedMap>, &Trial)| {
        part.as_ref().unwrap_or(&whole).predict(trial.test.features())
    };
    let answers = parts.par_iter().zip(trials).map(answer).collect::<Result<_>>()?;
    Ok(CrossFit { model: Box::new(whole), answers })
}

/// The error, or the Brier score where there are no coordinates.
fn loss(answer: &Answer, truth: Point, points: &Points) -> f32 {
    match answer.position.filter(|_| points.has_coordinates()) {
        Some(xy) => distance(xy, truth.xy),
        None => answer.misses(truth.area, points).iter().map(|miss| miss.1 * miss.1).sum(),
    }
}

/// At most `most` of the scans that count, with weights that make up for the rest.
fn sample(trial: &Trial, most: usize) -> (Dataset, Vec<f32>) {
    let counted = Vec::from_iter((0..trial.test.len()).filter(|&row| trial.weights[row] > 0.0));
    let kept = counted.len().min(most);
    let rows = Vec::from_iter((0..kept).map(|at| counted[at * counted.len() / kept]));
    let weights = rows.iter().map(|&row| trial.weights[row] * counted.len() as f32 / kept as f32);
    (trial.test.select(&rows), weights.collect())
}
