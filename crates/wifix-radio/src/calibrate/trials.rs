//! Held-out scans that are as hard as those of real use.

use std::collections::HashSet;

use rand::seq::IndexedRandom;
use wifix_core::{Dataset, Features, Result, Rng, Run, Trial};

use super::conditions::{ANOTHER_DAY, Condition, Imitated, imitate, sample};
use super::folds::{Fold, folds};
use crate::Fingerprints;
use crate::disturbance::{Disturbance, Disturbed};

/// The trials have this many scans between them, at most.
const SCANS: usize = 5000;
/// A held-out scan is used up to this many times, under different conditions.
const MOST_USES: usize = 12;
/// No more trials are run once they have held out this many points.
const ENOUGH_POINTS: usize = 700;
/// Where there are both, this share of a trial's scans are from points that stay.
const REVISIT_SHARE: f32 = 0.45;
/// A scan that was trained on is mixed with one from the points that sound most like it. Under
/// noise alone, a model would know it by which access points it happened to hear.
const MOST_MIXED: f32 = 0.7;
const ALIKE: usize = 4;

/// How a held-out scan was made.
#[derive(Debug, Clone, Copy)]
pub(super) struct Kind {
    pub condition: Condition,
    /// Whether other scans of its point were trained on.
    pub is_revisit: bool,
}

impl Kind {
    /// That of a scan which the user gave.
    pub const REAL: Self = Self { condition: Condition::AsSurveyed, is_revisit: false };

    /// How much the scan counts when models are tuned.
    fn weight(self, has_coordinates: bool) -> f32 {
        match (self.condition, has_coordinates) {
            // A point's scans share its survey's errors, so only a new spot on another day is a fair test.
            (Condition::AnotherDay, true) => {
                if self.is_revisit {
                    0.05
                } else {
                    1.0
                }
            }
            (_, true) | (Condition::Short, false) => 0.0,
            // A place's scans are from all over it.
            (Condition::AsSurveyed, false) => 1.0,
            (_, false) => 0.5,
        }
    }
}

/// Up to `most` trials, and the kind of each of their scans.
pub(super) fn draw(data: &Dataset, most: usize, run: &Run) -> Result<(Vec<Trial>, Vec<Vec<Kind>>)> {
    let mut rng = run.rng();
    let mut folds = folds(data, &mut rng);
    if folds.is_empty() {
        let (rows, mixed) =
            (Vec::from_iter(0..data.len()), mixed_with_look_alikes(data, &mut rng)?);
        let drawn = Vec::from_iter(0..mixed.len());
        let imitated = imitate(&mixed, &drawn, &drawn, &mut rng)?;
        return Ok([trial(rows, imitated, |_| false)].into_iter().unzip());
    }
    let point_count =
        |rows: &[usize]| HashSet::<_>::from_iter(rows.iter().map(|&row| data.targets()[row])).len();
    folds.truncate(most.min(ENOUGH_POINTS.div_ceil(point_count(&folds[0].new).max(1))));
    let scans = SCANS / folds.len().max(2);
    let of_fold = |Fold { train, new, mut revisits }| {
        let mut rows = Vec::new();
        // A few points with repeats must not stand for the whole survey.
        let revisited = point_count(&revisits) as f32 / point_count(&train) as f32;
        let revisit_share =
            if new.is_empty() { 1.0 } else { REVISIT_SHARE * (2.0 * revisited).min(1.0) };
        let total = scans.min(MOST_USES * (new.len() + revisits.len()));
        for (part, share) in [(&new, 1.0 - revisit_share), (&revisits, revisit_share)] {
            rows.extend(sample(part, (share * total as f32) as usize, &mut rng));
        }
        let imitated = imitate(data, &rows, &train, &mut rng)?;
        revisits.sort_unstable();
        Ok(trial(train, imitated, |row| revisits.binary_search(&row).is_ok()))
    };
    folds.into_iter().map(of_fold).collect()
}

fn trial(
    train: Vec<usize>,
    imitated: Imitated,
    is_revisit: impl Fn(usize) -> bool,
) -> (Trial, Vec<Kind>) {
    let kind = |&(row, condition)| Kind { condition, is_revisit: is_revisit(row) };
    let kinds = Vec::from_iter(imitated.sources.iter().map(kind));
    let has_coordinates = imitated.scans.points().has_coordinates();
    let weights = kinds.iter().map(|kind| kind.weight(has_coordinates)).collect();
    (Trial { weights, ..Trial::new(train, imitated.scans) }, kinds)
}

/// Made-up scans, which have to stand for new ones when the survey can spare none.
fn mixed_with_look_alikes(data: &Dataset, rng: &mut Rng) -> Result<Dataset> {
    let firsts = data.select(&Vec::from_iter(data.classes().rows().iter().map(|rows| rows[0])));
    let (fingerprints, scans) = (Fingerprints::of_survey(&firsts)?, data.features());
    let (levels, mut searcher) = (fingerprints.scaler().apply(scans), fingerprints.searcher(&[]));
    let rows = sample(&Vec::from_iter(0..data.len()), SCANS.min(100 * data.len()), rng);
    let (mut mixed, mut scan) = (Features::sparse(scans.width()), Disturbed::default());

    for &row in &rows {
        let others = searcher.nearest(levels.row(row), 1 + ALIKE).get(1..).unwrap_or_default();
        let other =
            others.choose(rng).map_or(scans.row(row), |it| firsts.features().row(it.row as usize));
        Disturbance { most_mixed: MOST_MIXED, ..ANOTHER_DAY }.apply(
            &mut scan,
            [scans.row(row), other, other],
            rng,
        );
        mixed.push(scan.iter());
    }
    data.select(&rows).with_features(mixed)
}
