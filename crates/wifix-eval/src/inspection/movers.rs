//! Access points that were carried about, or moved during the survey.

use std::collections::BTreeMap;

use wifix_core::{Dataset, Points, Row, distance};
use wifix_math::stats::quantile;

use super::fingerprints::usual_readings;
use super::{Case, Fault, FaultKind, Fingerprints};
use crate::names::{describe, grouped};

/// Readings within this many dB of an access point's strongest were taken close to it.
const CLOSE_DB: f32 = 8.0;
/// A moving one is close to points this many times as far apart as the others are.
const SPREADS: f32 = 5.0;
/// On a small site, it is close to that many times as many points, and to this share of them all.
const EVERYWHERE: f32 = 0.5;
/// With fewer strong access points there is no telling what spread is usual.
const LEAST_TO_COMPARE: usize = 5;
/// The scans that a point needs before, and after, to show a change.
const LEAST_SCANS: usize = 4;
/// A turn of the body or a door can do this at one point, but not at this share of them.
const CHANGE_DB: f32 = 25.0;
const CHANGED_SHARE: f32 = 0.2;

/// What an access point does, and the points that show it.
type Finding = (String, Vec<u32>);

pub(super) fn moving(fingerprints: &Fingerprints) -> Option<Fault> {
    let mut cases = changed_in_place(fingerprints);
    cases.extend(strong_far_apart(fingerprints).unwrap_or_default());
    let names = fingerprints.site.access_points();
    let named = |(column, (text, points)): (u32, Finding)| Case {
        text: format!("{} {text}", names[column as usize]),
        locations: points.into_iter().map(|point| fingerprints.location(point)).collect(),
        ..Case::default()
    };
    Fault::among(FaultKind::MovingAccessPoints, cases.into_iter().map(named))
}

fn strong_far_apart(fingerprints: &Fingerprints) -> Option<Vec<(u32, Finding)>> {
    let (usual, points) = (&fingerprints.usual, fingerprints.site.points());
    let spacing = points.spacing(&Vec::from_iter(0..points.len() as u32), 2)?;
    let mut heard_at = vec![Vec::new(); usual.width()];
    for (point, row) in (0..).zip(usual.rows()) {
        row.iter().for_each(|(column, dbm)| heard_at[column as usize].push((point, dbm)));
    }
    // One that is never strong is far from every point, and about equally weak at many. A hotspot
    // may be the strongest everywhere, so the second strongest sets the bar.
    let second = |row: Row<'_>| {
        let mut readings = row.values.to_vec();
        readings.sort_by(|a, b| b.total_cmp(a));
        readings.get(1).copied()
    };
    let strong = quantile(usual.rows().filter_map(second), 0.5)?;
    let reaches =
        (0..).zip(&heard_at).filter_map(|(column, heard)| Reach::of(column, heard, points));
    let reaches: Vec<_> = reaches.filter(|reach| reach.peak >= strong).collect();
    let usual_metres = quantile(reaches.iter().map(|reach| reach.metres), 0.75)?.max(spacing);
    let usual_points = quantile(reaches.iter().map(|reach| reach.points), 0.75)?;
    let everywhere = EVERYWHERE * points.len() as f32;
    let is_moving = |reach: &&Reach| {
        reach.metres > SPREADS * usual_metres
            || reach.points > everywhere.max(SPREADS * usual_points)
    };
    let movers =
        reaches.iter().filter(is_moving).map(|Reach { column, peak, metres, ends, .. }| {
            let text =
                format!("is at {:.0} dBm or more at points {metres:.0} m apart", peak - CLOSE_DB);
            (*column, (text, ends.to_vec()))
        });
    (reaches.len() >= LEAST_TO_COMPARE).then(|| movers.collect())
}

/// The points at which an access point is close to its strongest.
struct Reach {
    column: u32,
    peak: f32,
    /// How many they are, and how far the furthest is from the strongest.
    points: f32,
    metres: f32,
    /// Those two points.
    ends: [u32; 2],
}

impl Reach {
    fn of(column: u32, heard: &[(u32, f32)], points: &Points) -> Option<Self> {
        let &(source, peak) = heard.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let close = heard.iter().filter(|(_, dbm)| *dbm >= peak - CLOSE_DB);
        let gap = |point: u32| distance(points[point as usize].xy, points[source as usize].xy);
        let furthest = close.clone().map(|it| it.0).max_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
        Some(Self {
            column,
            peak,
            points: close.count() as f32,
            metres: gap(furthest),
            ends: [source, furthest],
        })
    }
}

/// Access points that changed over time at many of the points that hear them.
fn changed_in_place(fingerprints: &Fingerprints) -> BTreeMap<u32, Finding> {
    let at_point = |(point, rows): (u32, &Vec<usize>)| {
        changes(&fingerprints.data, rows).into_iter().map(move |(column, db)| (column, point, db))
    };
    let changes = (0..).zip(&fingerprints.rows).flat_map(at_point);
    let case = |(column, changes): (u32, Vec<(u32, u32, f32)>)| {
        let large: Vec<_> = changes.iter().filter(|change| change.2.abs() > CHANGE_DB).collect();
        let &&(_, point, db) = large.first()?;
        let place = describe(&fingerprints.location(point));
        (large.len() as f32 >= CHANGED_SHARE * changes.len() as f32).then(|| {
            (column, (format!("changed by {db:+.0} dB over time at {place}"), vec![point]))
        })
    };
    grouped(changes, |change| change.0).into_iter().filter_map(case).collect()
}

/// How many dB each access point gains from the earlier half of a point's rows to the later.
fn changes(data: &Dataset, rows: &[usize]) -> Vec<(u32, f32)> {
    if rows.len() < 2 * LEAST_SCANS {
        return Vec::new();
    }
    let mut rows = rows.to_vec();
    let time = |row: &usize| data.origins()[*row].time.unwrap_or_default();
    rows.sort_by(|a, b| time(a).total_cmp(&time(b)));
    let (early, late) = rows.split_at(rows.len() / 2);
    let early = BTreeMap::from_iter(usual_readings(data.features(), early));
    let late = usual_readings(data.features(), late).into_iter();
    let changes: Vec<_> =
        late.filter_map(|(column, dbm)| Some((column, dbm - early.get(&column)?))).collect();
    // Another device shifts every reading alike.
    let shift = quantile(changes.iter().map(|change| change.1), 0.5).unwrap_or_default();
    let changes: Vec<_> = changes.into_iter().map(|(column, db)| (column, db - shift)).collect();
    // If several change at once, it is the scanner that moved.
    let has_moved = changes.iter().filter(|change| change.1.abs() > CHANGE_DB).count() > 1;
    if has_moved { Vec::new() } else { changes }
}
