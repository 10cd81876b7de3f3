//! Which scans each trial holds out.
//!
//! A scan is easy to place while its repeats, or the next steps of its walk, are in the survey. So
//! walks, and blocks of neighbouring points, are held out whole. New scans are also taken at the
//! surveyed points, so each point that stays gives up the scans of one device, or else a run of scans.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use wifix_core::{Dataset, Point, Rng};

/// The survey is cut into this many parts, and each trial holds out one.
pub(super) const FOLDS: usize = 5;
/// A pause of this many seconds ends a walk.
const PAUSE: f64 = 6.0;
/// A point with more scans than this was a stop, not part of a walk.
const MOST_SCANS_ON_THE_WAY: usize = 2;
/// Other points are held out in squares of this side.
const BLOCK_METRES: f32 = 5.0;
/// The most points that are held out together.
const LONGEST_STRETCH: usize = 40;
/// With fewer points than this, none is held out whole.
const LEAST_POINTS: usize = 4;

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
    let fold_of_point = whole_points(data, &points, rng);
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
fn whole_points(data: &Dataset, points: &[Vec<usize>], rng: &mut Rng) -> Vec<Option<usize>> {
    let area = |point: usize| data.point(points[point][0]).area as usize;
    let mut points_in_area = vec![0; data.points().area_count()];
    (0..points.len()).for_each(|point| points_in_area[area(point)] += 1);
    // An area whose only point is held out could never be named.
    let can_go = |&point: &usize| points.len() >= LEAST_POINTS && points_in_area[area(point)] > 1;
    let mut order = Vec::from_iter((0..points.len()).filter(can_go));

    let (device, time) = (
        |point: usize| data.origins()[points[point][0]].device,
        |point: usize| data.origins()[points[point][0]].time.unwrap_or(0.0),
    );
    order.sort_by(|&a, &b| device(a).cmp(&device(b)).then(time(a).total_cmp(&time(b))));
    let follows = |&a: &usize, &b: &usize| {
        let is_brief = points[a].len().max(points[b].len()) <= MOST_SCANS_ON_THE_WAY;
        is_brief && device(a) == device(b) && time(b) - time(a) <= PAUSE
    };
    let (walks, stops): (Vec<_>, Vec<_>) =
        order.chunk_by(follows).partition(|run| time(run[0]) < time(run[run.len() - 1]));

    let block = |&point: &usize| {
        let Point { xy, level, .. } = data.point(points[point][0]);
        (level, xy.map(|metres| (metres / BLOCK_METRES).floor() as i32))
    };
    let mut stops = stops.concat();
    stops.sort_by_key(block);
    // A stretch takes a small part of the survey, and of a usual area.
    let longest = (order.len() / (4 * FOLDS.max(points_in_area.len()))).clamp(1, LONGEST_STRETCH);
    let groups = walks.into_iter().chain(stops.chunk_by(|a, b| block(a) == block(b)));
    let mut stretches = Vec::from_iter(groups.flat_map(|group| group.chunks(longest)));
    stretches.shuffle(rng);
    let mut folds = vec![None; points.len()];
    for (number, stretch) in stretches.iter().enumerate() {
        stretch.iter().for_each(|&point| folds[point] = Some(number % FOLDS));
    }
    folds
}
