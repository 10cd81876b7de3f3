//! Places with too few scans, or too few access points.

use std::collections::BTreeSet;

use wifix_math::stats::quantile;

use super::{Case, Fault, FaultKind, Fingerprints};
use crate::names::{Area, describe, grouped};

/// A place is thin with less than this share of the median place's scans.
const THIN_SHARE: f32 = 0.2;
/// Without coordinates a place has no neighbours to lean on, and needs this many.
const LEAST_SCANS_BY_NAME: f32 = 5.0;
/// Fewer signals cannot fix a position in a plane.
const LEAST_ACCESS_POINTS: f32 = 3.0;

pub(super) fn few_scans(fingerprints: &Fingerprints) -> Option<Fault> {
    let data = &fingerprints.data;
    let areas = grouped(0..data.len(), |&row| data.point(row).area);
    let median = quantile(areas.values().map(|scans| scans.len() as f64), 0.5)?;
    let least = if data.points().has_coordinates() { 0.0 } else { LEAST_SCANS_BY_NAME };
    let least = least.max(THIN_SHARE * median);
    let mut thin: Vec<_> = areas.values().filter(|scans| (scans.len() as f32) < least).collect();
    thin.sort_by_key(|scans| scans.len());
    let case = |rows: &Vec<usize>| {
        let name = Area::of(&fingerprints.location(data.targets()[rows[0]])).name();
        let text =
            format!("{name}: {} of the {} scans that it should have", rows.len(), least.ceil());
        case(fingerprints, rows, text)
    };
    Fault::among(FaultKind::ThinPlaces, thin.into_iter().map(case))
}

pub(super) fn few_access_points(fingerprints: &Fingerprints) -> Option<Fault> {
    let heard = |row: &usize| fingerprints.data.features().row(*row).columns.len() as f64;
    let case = |(point, rows): (u32, &Vec<usize>)| {
        let usual = quantile(rows.iter().map(heard), 0.5)?.floor();
        (usual < LEAST_ACCESS_POINTS).then(|| {
            let name = describe(&fingerprints.location(point));
            case(fingerprints, rows, format!("{name} hears only {usual} of the access points"))
        })
    };
    Fault::among(FaultKind::WeakCoverage, (0..).zip(&fingerprints.rows).filter_map(case))
}

fn case(fingerprints: &Fingerprints, rows: &[usize], text: String) -> Case {
    let points = BTreeSet::from_iter(rows.iter().map(|&row| fingerprints.data.targets()[row]));
    Case {
        text,
        scans: rows.iter().map(|&row| fingerprints.sources[row].number).collect(),
        locations: points.into_iter().map(|point| fingerprints.location(point)).collect(),
    }
}
