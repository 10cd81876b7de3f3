//! Where on the site held-out scans were placed badly. A hall is harder than a row of offices.

use wifix_core::{Answer, Points};
use wifix_math::stats::mean_and_variance;

use super::outcome::Outcome;

/// A point's difficulty is taken over this many points around it.
const AROUND: usize = 24;
/// And over this many made-up scans with the site's mean error.
const PRIOR_SCANS: f32 = 5.0;
/// One wild answer counts as this many times the mean error, at most.
const WORST: f32 = 4.0;

/// For each point, the log of the error of the answers near it, against the site's mean error.
pub(super) fn by_point<'a>(
    outcomes: impl Iterator<Item = &'a Outcome<'a>> + Clone,
    points: &Points,
) -> Vec<f32> {
    let mean = mean_and_variance(outcomes.clone().map(|outcome| outcome.error)).0 as f32 + 1e-3;
    let mut tallies = vec![(0.0, 0.0); points.len()];
    for outcome in outcomes {
        if let Some(point) = outcome.answer.likeliest() {
            let (errors, scans) = &mut tallies[point as usize];
            (*errors, *scans) = (*errors + (outcome.error / mean).min(WORST), *scans + 1.0);
        }
    }
    let difficulty = |around: &Vec<(u32, f32)>| {
        let (mut errors, mut scans) = (PRIOR_SCANS, PRIOR_SCANS);
        for (more_errors, more_scans) in around.iter().map(|near| tallies[near.0 as usize]) {
            (errors, scans) = (errors + more_errors, scans + more_scans);
        }
        f32::ln(errors / scans)
    };
    points
        .neighbourhoods(&Vec::from_iter(0..points.len() as u32), AROUND)
        .iter()
        .map(difficulty)
        .collect()
}

/// The difficulty of the points that an answer finds likely.
pub(super) fn of(answer: &Answer, by_point: &[f32]) -> f32 {
    answer.probabilities.iter().map(|&(point, chance)| chance * by_point[point as usize]).sum()
}
