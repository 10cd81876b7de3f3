//! Held-out scans that are as hard as those of another day and device.
//!
//! A scan is easy to place while its repeats, or the next steps of the same walk, are in the
//! survey. So points are held out whole, along with those surveyed moments before and after.

use rand::seq::{IndexedRandom, SliceRandom};
use wifix_core::{Dataset, Features, Fold, Result, Rng, Run, Trial};

use super::quality::fingerprints;
use crate::disturbance::{Disturbance, Disturbed};

/// The survey is cut into this many parts, and each trial holds out one.
pub(super) const FOLDS: usize = 5;
/// A trial has this many scans at most. One with few disturbs each of them several times.
const MOST_SCANS: usize = 1000;
const LEAST_SCANS: usize = 100;
/// Points that were first surveyed within this many seconds are held out together.
const STRETCH_SECONDS: f32 = 30.0;
const STRETCH_POINTS: usize = 8;
/// Scans without a time are taken to follow each other this closely.
const UNTIMED_SECONDS: f32 = 3.0;
/// With fewer points than this, none is held out whole.
const LEAST_POINTS: usize = 4;
const DISTURBANCE: Disturbance =
    Disturbance { offset: 4.0, noise: 4.0, most_lost: 0.25, most_mixed: 0.0, stray_chance: 0.0 };
/// A scan that was trained on is also mixed with one from the points that sound most like it. Under
/// noise alone, a model would know it by which access points it happened to hear.
const MOST_MIXED: f32 = 0.7;
const ALIKE: usize = 4;

pub(super) fn draw(data: &Dataset, count: usize, run: &Run) -> Result<Vec<Trial>> {
    let mut rng = run.rng();
    let fold_of_row = folds(data, &mut rng);
    let folds: Vec<Fold> = (0..FOLDS)
        .map(|fold| Fold::new(data.len(), |row| fold_of_row[row] == Some(fold)))
        .filter(|fold| !fold.test.is_empty() && has_two_points(data, &fold.train))
        .take(count)
        .collect();
    if folds.is_empty() {
        // Nothing can be spared, so made-up scans have to stand for new ones.
        let train = Vec::from_iter(0..data.len());
        let rows = drawn(train.clone(), &mut rng);
        let (test, others) = (data.select(&rows), look_alikes(data, &rows, &mut rng)?);
        let mixed = Disturbance { most_mixed: MOST_MIXED, ..DISTURBANCE };
        let test = test.with_features(disturbed(test.features(), &others, mixed, &mut rng))?;
        return Ok(vec![Trial::new(train, test)]);
    }
    let trial = |Fold { train, test }| {
        let test = data.select(&drawn(test, &mut rng));
        let scans = disturbed(test.features(), test.features(), DISTURBANCE, &mut rng);
        Ok(Trial::new(train, test.with_features(scans)?))
    };
    folds.into_iter().map(trial).collect()
}

fn disturbed(scans: &Features, others: &Features, how: Disturbance, rng: &mut Rng) -> Features {
    let (mut disturbed, mut scan) = (Features::sparse(scans.width()), Disturbed::default());
    for (own, other) in scans.rows().zip(others.rows()) {
        how.apply(&mut scan, [own, other, other], rng);
        disturbed.push(scan.iter());
    }
    disturbed
}

/// For each of `rows`, a scan from another point that sounds like it.
fn look_alikes(data: &Dataset, rows: &[usize], rng: &mut Rng) -> Result<Features> {
    let (fingerprints, rows_by_point) = (fingerprints(data)?, data.classes().rows());
    let (levels, mut searcher) =
        (fingerprints.scaler().apply(data.features()), fingerprints.searcher(&[]));
    Ok(data.features().select(rows.iter().map(|&row| {
        let others = searcher.nearest(levels.row(row), 1 + ALIKE).get(1..).unwrap_or_default();
        others.choose(rng).map_or(row, |other| rows_by_point[other.row as usize][0])
    })))
}

/// As many of the rows as a trial has scans.
fn drawn(mut rows: Vec<usize>, rng: &mut Rng) -> Vec<usize> {
    rows.shuffle(rng);
    let scans = rows.len().clamp(LEAST_SCANS, MOST_SCANS);
    rows.into_iter().cycle().take(scans).collect()
}

fn has_two_points(data: &Dataset, rows: &[usize]) -> bool {
    rows.windows(2).any(|pair| data.targets()[pair[0]] != data.targets()[pair[1]])
}

/// The fold that holds out each row, if any does.
fn folds(data: &Dataset, rng: &mut Rng) -> Vec<Option<usize>> {
    let points = data.classes().rows();
    let area = |rows: &[usize]| data.point(rows[0]).area as usize;
    let mut points_in_area = vec![0; data.points().area_count()];
    points.iter().for_each(|rows| points_in_area[area(rows)] += 1);
    // An area whose only point is held out could never be named, so that point gives up scans instead.
    let (mut whole, shared): (Vec<_>, Vec<_>) = points
        .iter()
        .partition(|rows| points.len() >= LEAST_POINTS && points_in_area[area(rows)] > 1);

    let mut folds = vec![None; data.len()];
    // They all give up the same part, or those that kept more scans would outvote the rest.
    for rows in shared.iter().filter(|rows| rows.len() > 1) {
        for (index, &row) in rows.iter().enumerate() {
            folds[row] = Some(index * FOLDS / rows.len());
        }
    }
    let origin = |rows: &[usize]| data.origins()[rows[0]];
    let moment = |rows: &[usize]| {
        let seconds = origin(rows).time.unwrap_or(rows[0] as f64 * f64::from(UNTIMED_SECONDS));
        (origin(rows).device, (seconds / f64::from(STRETCH_SECONDS)).floor() as i64)
    };
    whole.sort_by_key(|rows| moment(rows));
    let longest = (whole.len() / (4 * FOLDS)).clamp(1, STRETCH_POINTS);
    let mut stretches: Vec<_> = whole
        .chunk_by(|a, b| moment(a) == moment(b))
        .flat_map(|stretch| stretch.chunks(longest))
        .collect();
    stretches.shuffle(rng);
    for (number, stretch) in stretches.iter().enumerate() {
        stretch.iter().copied().flatten().for_each(|&row| folds[row] = Some(number % FOLDS));
    }
    folds
}
