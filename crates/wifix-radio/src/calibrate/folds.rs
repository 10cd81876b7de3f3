//! Which scans each trial holds out.
//!
//! Walks, and blocks of neighbouring points, are held out whole. New scans are also taken at the
//! surveyed points, so each point that stays gives up the scans of one device, or else a run of scans.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use wifix_core::{Dataset, Rng, Walks};

/// The survey is cut into this many parts, and each trial holds out one.
pub(super) const FOLDS: usize = 5;
/// Short pieces, so that even a single trial is spread over the site.
const WALKS: Walks = Walks { pause: 6.0, longest: 40 };

/// The rows of one trial.
#[derive(Debug, Default)]
pub(super) struct Fold {
    pub train: Vec<usize>,
    /// Held out with their whole point.
    pub new: Vec<usize>,
    /// Held out from a point that stays.
    pub revisits: Vec<usize>,
}

/// The folds that hold something out, and keep enough to train on.
pub(super) fn folds(data: &Dataset, rng: &mut Rng) -> Vec<Fold> {
    let points = data.classes().rows();
    let fold_of_point = whole_points(data, points.len(), rng);
    let fold = |number: usize| {
        let mut fold = Fold::default();
        for (rows, &held_out_in) in points.iter().zip(&fold_of_point) {
            if held_out_in == Some(number) {
                fold.new.extend(rows);
            } else {
                give_up_scans(data, rows, number, &mut fold);
            }
        }
        fold.train.sort_unstable();
        fold
    };
    let is_usable = |fold: &Fold| {
        let point = |row: &usize| data.targets()[*row];
        fold.new.len() + fold.revisits.len() > 0
            && fold.train.windows(2).any(|pair| point(&pair[0]) != point(&pair[1]))
    };
    (0..FOLDS).map(fold).filter(is_usable).collect()
}

/// Divides the rows of a point that stays between training and revisits.
fn give_up_scans(data: &Dataset, rows: &[usize], number: usize, fold: &mut Fold) {
    let device = |row: usize| data.origins()[row].device;
    let mut devices = Vec::from_iter(rows.iter().map(|&row| device(row)));
    devices.sort_unstable();
    devices.dedup();
    // All points give up the same part, or those that kept more scans would outvote the rest.
    let is_kept = |&(index, &row): &(usize, &usize)| match devices.len() {
        1 => rows.len() == 1 || index * FOLDS / rows.len() != number,
        count => device(row) != devices[number % count],
    };
    let (kept, given_up): (Vec<_>, Vec<_>) = rows.iter().enumerate().partition(is_kept);
    // A scanner repeats a cached scan, and such a copy is no test.
    let readings = |row: usize| bytemuck::cast_slice::<_, u32>(data.features().row(row).values);
    let seen: HashSet<_> = kept.iter().map(|entry| readings(*entry.1)).collect();
    let given_up = given_up.into_iter().map(|entry| *entry.1);
    fold.revisits.extend(given_up.filter(|&row| !seen.contains(readings(row))));
    fold.train.extend(kept.into_iter().map(|entry| *entry.1));
}

/// The fold that holds out the whole of each point, if any does.
fn whole_points(data: &Dataset, points: usize, rng: &mut Rng) -> Vec<Option<usize>> {
    let mut stretches = data.stretches(WALKS);
    stretches.shuffle(rng);
    let mut folds = vec![None; points];
    for (number, stretch) in stretches.iter().enumerate() {
        stretch.iter().for_each(|&point| folds[point] = Some(number % FOLDS));
    }
    folds
}
