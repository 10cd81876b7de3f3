//! Points that must be held out together.
//!
//! A scan is easy to place while the next steps of its walk are in the survey. So walks, and blocks
//! of neighbouring points, are held out whole.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{groups, point_key};
use crate::{Dataset, Features, Labels, Origin, Point, Points, Result};

/// A point with more scans than this was a stop, not part of a walk.
pub(super) const MOST_SCANS_ON_THE_WAY: usize = 2;
/// Other points are held out in squares of this side.
const BLOCK_METRES: f32 = 5.0;
/// A walk that is too long is cut into pieces of at most this many points.
const LONGEST_PIECE: usize = 40;
/// A survey, and a usual area of it, has at least this many stretches if it has the points.
const STRETCHES_A_SURVEY: usize = 20;
const STRETCHES_AN_AREA: usize = 4;
/// With fewer points than this, none is held out whole.
const LEAST_POINTS: usize = 4;

/// Where a walk ends. The scans on each side of a cut leak a little into each other.
#[derive(Debug, Clone, Copy)]
pub struct Walks {
    /// A pause of more seconds ends it.
    pub pause: f64,
    /// One with more points is cut, and so is one that is a large part of the survey.
    pub longest: usize,
}

impl Walks {
    /// As few cuts as can be. The pause allows for Android, which scans about every 30 seconds.
    const WHOLE: Self = Self { pause: 40.0, longest: usize::MAX };
}

impl Dataset {
    /// The walks, and the blocks of other points, as numbers in [`Dataset::classes`].
    ///
    /// An area's only point is in none: if it were held out, the area could never be named.
    pub fn stretches(&self, Walks { pause, longest }: Walks) -> Vec<Vec<usize>> {
        let points = self.classes().rows();
        let area = |point: usize| self.point(points[point][0]).area as usize;
        let mut points_in_area = vec![0; self.points().area_count()];
        (0..points.len()).for_each(|point| points_in_area[area(point)] += 1);
        let can_go =
            |&point: &usize| points.len() >= LEAST_POINTS && points_in_area[area(point)] > 1;
        let mut order = Vec::from_iter((0..points.len()).filter(can_go));

        let (device, time) = (
            |point: usize| self.origins()[points[point][0]].device,
            |point: usize| self.origins()[points[point][0]].time.unwrap_or(0.0),
        );
        order.sort_by(|&a, &b| device(a).cmp(&device(b)).then(time(a).total_cmp(&time(b))));
        let follows = |&a: &usize, &b: &usize| {
            let is_brief = points[a].len().max(points[b].len()) <= MOST_SCANS_ON_THE_WAY;
            is_brief && device(a) == device(b) && time(b) - time(a) <= pause
        };
        let (walks, stops): (Vec<_>, Vec<_>) =
            order.chunk_by(follows).partition(|run| time(run[0]) < time(run[run.len() - 1]));

        let block = |&point: &usize| {
            let Point { xy, level, .. } = self.point(points[point][0]);
            (level, xy.map(|metres| (metres / BLOCK_METRES).floor() as i32))
        };
        let mut stops = stops.concat();
        stops.sort_by_key(block);
        let least = STRETCHES_A_SURVEY.max(STRETCHES_AN_AREA * points_in_area.len());
        let longest = (order.len() / least).min(longest).max(1);
        let groups = walks.into_iter().chain(stops.chunk_by(|a, b| block(a) == block(b)));
        let piece =
            |points: usize| if points > longest { longest.min(LONGEST_PIECE) } else { longest };
        groups.flat_map(|group| group.chunks(piece(group.len()))).map(Vec::from).collect()
    }
}

/// The scans of each stretch. It needs no readings, and no survey that could be trained on.
pub(super) fn of_scans(labels: &[Labels]) -> Result<Vec<Vec<usize>>> {
    let scans_at = groups(labels.len(), |scan| point_key(&labels[scan]));
    let origin = labels.iter().find_map(|labels| labels.position);
    let (mut levels, mut areas, mut devices) = Default::default();
    let (mut points, mut targets) = (Vec::new(), vec![0; labels.len()]);
    for (point, scans) in (0..).zip(&scans_at) {
        let Labels { position, building, floor, place, .. } = &labels[scans[0]];
        let offset = position.zip(origin).and_then(|(at, origin)| at.offset_from(origin));
        points.push(Point {
            xy: offset.unwrap_or_default().map(|metres| metres as f32),
            level: number(&mut levels, (building, floor)),
            area: number(&mut areas, (building, floor, place)),
        });
        scans.iter().for_each(|&scan| targets[scan] = point);
    }
    let origins = labels.iter().map(|labels| Origin {
        device: number(&mut devices, &labels.device),
        time: labels.time,
        moved: None,
    });
    let mut rows = Features::sparse(0);
    labels.iter().for_each(|_| rows.push([]));
    let data = Dataset::new(rows, targets, Arc::new(Points::new(points, true)))?;
    let scans =
        |stretch: Vec<usize>| stretch.iter().flat_map(|&at| &scans_at[at]).copied().collect();
    Ok(data.with_origins(origins).stretches(Walks::WHOLE).into_iter().map(scans).collect())
}

/// The number of a key, in the order in which keys are first met.
fn number<K: Ord>(numbers: &mut BTreeMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}
