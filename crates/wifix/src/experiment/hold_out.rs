//! Dividing a survey for each seed and fold.

use wifix_core::{Fold, Run, Split, Survey};

use crate::{Error, Result};

/// The most seeds times folds.
const MAX_DIVISIONS: usize = 1000;

/// Walks differ so much that a fifth of them can be a third off the truth, so all are tested.
const FOLDS_OF_WALKS: usize = 5;

/// How part of a survey is held out.
///
/// With neither a share nor folds, it is a fifth or, where `Auto` finds walks, each fifth in turn.
#[derive(Debug, Clone, Copy, Default)]
pub struct HoldOut {
    /// What is kept together.
    pub split: Split,
    /// The share that is held out, unless there are folds.
    pub share: Option<f64>,
    /// The survey is cut into this many parts, and each is held out in turn.
    pub folds: Option<usize>,
}

impl HoldOut {
    /// The share that is held out if none is given.
    pub const SHARE: f64 = 0.2;

    /// The split that `self.split` stands for, and its divisions.
    pub fn divide(
        self,
        survey: &Survey,
        seeds: impl IntoIterator<Item = u64>,
    ) -> Result<(Split, Vec<Division>)> {
        let (split, mut divisions) = (self.split.resolved(survey), Vec::new());
        let is_folded = self.split == Split::Auto
            && split == Split::Stretch
            && self.share.is_none()
            && split.folds(survey, FOLDS_OF_WALKS, &Run::default()).is_ok();
        let count = self.folds.or(is_folded.then_some(FOLDS_OF_WALKS));
        for seed in checked(seeds, count.unwrap_or(1))? {
            let run = &Run::seeded(seed);
            let folds = match count {
                Some(count) => split.folds(survey, count, run)?,
                None => vec![split.fold(survey, self.share.unwrap_or(Self::SHARE), run)?],
            };
            divisions.extend((1..).zip(folds).map(|(fold, rows)| Division { seed, fold, rows }));
        }
        Ok((split, divisions))
    }
}

/// The scans of one training and of its test.
#[derive(Debug, Clone)]
pub struct Division {
    /// The seed of the training.
    pub seed: u64,
    /// Its number among those of that seed, from 1.
    pub fold: usize,
    /// Indices of [`Task::scans`](super::Task::scans).
    pub rows: Fold,
}

/// This many seeds, counting up from the first.
pub fn seeds(first: u64, count: usize) -> impl Iterator<Item = u64> {
    (0..count as u64).map(move |step| first.wrapping_add(step))
}

/// The seeds, unless they would make too many divisions.
pub(super) fn checked(seeds: impl IntoIterator<Item = u64>, folds: usize) -> Result<Vec<u64>> {
    let seeds = Vec::from_iter(seeds.into_iter().take(MAX_DIVISIONS + 1));
    if seeds.is_empty() || seeds.len().saturating_mul(folds) > MAX_DIVISIONS {
        return Err(Error::Experiment(format!(
            "seeds times folds must be from 1 to {MAX_DIVISIONS}"
        )));
    }
    Ok(seeds)
}
