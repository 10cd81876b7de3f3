//! Access points that were carried about, or moved during the survey.

use std::collections::BTreeMap;

use wifix_core::stats::quantile;
use wifix_core::{Xy, distance};

use super::fingerprints::usual_readings;
use super::{Fault, FaultKind, Fingerprints};
use crate::names::describe;

/// Readings within this many dB of an access point's strongest were taken close to it.
const CLOSE_DB: f32 = 8.0;
/// A moving one is close to points this many times as far apart as the others are.
const SPREADS: f32 = 5.0;
/// With fewer strong access points there is no telling what spread is usual.
const LEAST_TO_COMPARE: usize = 5;
/// The scans that a point needs before, and after, to show a change.
const LEAST_SCANS: usize = 4;
/// More than a turn of the body, a door or another phone accounts for.
const CHANGE_DB: f32 = 25.0;

pub(super) fn moving(fingerprints: &Fingerprints) -> Option<Fault> {
    let mut cases = changed_in_place(fingerprints);
    cases.extend(strong_far_apart(fingerprints).unwrap_or_default());
    let names = fingerprints.site.access_points();
    let named = |(column, case): (u32, String)| format!("{} {case}", names[column as usize]);
    Fault::among(FaultKind::MovingAccessPoints, cases.into_iter().map(named))
}

fn strong_far_apart(fingerprints: &Fingerprints) -> Option<Vec<(u32, String)>> {
    let (usual, points) = (&fingerprints.usual, fingerprints.site.points());
    let spacing = points.spacing(&Vec::from_iter(0..points.len() as u32), 2)?;
    let mut heard_at = vec![Vec::new(); usual.width()];
    for (row, point) in usual.rows().zip(points.iter()) {
        row.iter().for_each(|(column, dbm)| heard_at[column as usize].push((point.xy, dbm)));
    }
    // One that is never strong is far from every point, and about equally weak at many.
    let strongest = usual.rows().filter_map(|row| row.values.iter().copied().reduce(f32::max));
    let strong = quantile(strongest, 0.5)?;
    let spread = |(column, heard): (u32, &Vec<(Xy, f32)>)| {
        let &(source, peak) = heard.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let close = heard.iter().filter(|(_, dbm)| *dbm >= peak - CLOSE_DB);
        let spread = close.map(|&(xy, _)| distance(xy, source)).reduce(f32::max)?;
        (peak >= strong).then_some((column, spread, peak - CLOSE_DB))
    };
    let spreads: Vec<_> = (0..).zip(&heard_at).filter_map(spread).collect();
    let limit = SPREADS * quantile(spreads.iter().map(|entry| entry.1), 0.75)?.max(spacing);
    let movers = spreads.iter().filter(|entry| entry.1 > limit).map(|&(column, spread, dbm)| {
        (column, format!("is at {dbm:.0} dBm or more at points {spread:.0} m apart"))
    });
    (spreads.len() >= LEAST_TO_COMPARE).then(|| movers.collect())
}

/// Compares the earlier half of each point's scans with the later half.
fn changed_in_place(fingerprints: &Fingerprints) -> BTreeMap<u32, String> {
    let data = &fingerprints.data;
    let mut cases = BTreeMap::new();
    for (point, rows) in (0..).zip(&fingerprints.rows) {
        if rows.len() < 2 * LEAST_SCANS {
            continue;
        }
        let mut rows = rows.clone();
        let time = |row: &usize| data.origins()[*row].time.unwrap_or_default();
        rows.sort_by(|a, b| time(a).total_cmp(&time(b)));
        let (early, late) = rows.split_at(rows.len() / 2);
        let early = BTreeMap::from_iter(usual_readings(data.features(), early));
        let changes: Vec<(u32, f32)> = usual_readings(data.features(), late)
            .into_iter()
            .filter_map(|(column, dbm)| Some((column, dbm - early.get(&column)?)))
            .collect();
        // Another device shifts every reading alike.
        let shift = quantile(changes.iter().map(|change| change.1), 0.5).unwrap_or_default();
        let mut outliers = changes.iter().filter(|change| (change.1 - shift).abs() > CHANGE_DB);
        // If several change at once, it is the scanner that moved.
        if let (Some(&(column, change)), None) = (outliers.next(), outliers.next()) {
            let place = describe(&fingerprints.location(point));
            cases.insert(column, format!("changed by {change:+.0} dB over time at {place}"));
        }
    }
    cases
}
