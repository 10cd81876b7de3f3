//! Where more surveying would help most.

use wifix_core::{Location, Position, Site};

use crate::evaluation::mean;
use crate::format::{metres, percent};
use crate::names::{Area, coordinates, grouped};
use crate::{Evaluation, Outcome, Page, Table};

const MOST_SPOTS: usize = 5;
/// A patch is this many median errors wide.
const PATCH_ERRORS: f64 = 4.0;

/// A patch of floor whose scans are placed worse than most.
pub(super) struct WeakSpot<'a> {
    /// Where its worst scan was taken.
    pub at: &'a Location,
    scans: usize,
    mean_error: f64,
}

/// The patches with the most error beyond the median, worst first, and no two adjacent.
pub(super) fn weak_spots(evaluation: &Evaluation) -> Vec<WeakSpot<'_>> {
    let scored = evaluation.outcomes().iter().filter(|scan| scan.error.is_some());
    let origin = scored.clone().find_map(|scan| scan.truth.position);
    let Some((origin, errors)) = origin.zip(evaluation.error) else { return Vec::new() };
    let width = (PATCH_ERRORS * errors.median).max(1.0);
    let patch = |scan: &&Outcome| {
        let offset = scan.truth.position.and_then(|at| at.offset_from(origin));
        (Area::level(&scan.truth), offset.map(|xy| xy.map(|along| (along / width).floor() as i64)))
    };
    let error = |scan: &&Outcome| scan.error.unwrap_or_default();
    let patches = grouped(scored, patch).into_values().filter_map(|scans| {
        let worst = scans.iter().max_by(|a, b| error(a).total_cmp(&error(b)))?;
        let mean_error = mean(scans.iter().map(error))?;
        Some(WeakSpot { at: &worst.truth, scans: scans.len(), mean_error })
    });
    let excess = |spot: &WeakSpot<'_>| (spot.mean_error - errors.median) * spot.scans as f64;
    let mut patches: Vec<_> = patches.filter(|spot| spot.mean_error > errors.mean).collect();
    patches.sort_by(|a, b| excess(b).total_cmp(&excess(a)));

    let mut chosen: Vec<WeakSpot<'_>> = Vec::new();
    for spot in patches {
        let is_adjacent =
            |other: &WeakSpot<'_>| apart(other.at, spot.at).is_some_and(|gap| gap < width);
        if chosen.len() < MOST_SPOTS && !chosen.iter().any(is_adjacent) {
            chosen.push(spot);
        }
    }
    chosen
}

/// The distance between two locations on one floor.
fn apart(a: &Location, b: &Location) -> Option<f64> {
    Position::distance(a.position?, b.position?).filter(|_| Area::level(a) == Area::level(b))
}

pub(super) fn section(page: Page, evaluation: &Evaluation, site: &Site) -> Page {
    let (table, advice) = match evaluation.error {
        Some(_) => (
            spots(evaluation, site),
            "Error gathers around these spots, which are numbered on the maps. Survey new points \
             where the nearest is far, and scan again with other devices where it is near.",
        ),
        None => (places(evaluation), "Record more scans in these places, in every part of each."),
    };
    if table.rows.is_empty() {
        return page;
    }
    page.heading("Where to survey next").text(advice).table(&table)
}

fn spots(evaluation: &Evaluation, site: &Site) -> Table {
    let surveyed: Vec<_> = site.points().iter().map(|&point| site.location(point)).collect();
    let spots = weak_spots(evaluation);
    let mut table = Table::new(["Spot", "Where", "Around", "Scans", "Mean error"]);
    for (number, WeakSpot { at, scans, mean_error }) in (1..).zip(&spots) {
        let around = at.position.map(coordinates).unwrap_or_default();
        let name = Area::of(at).name();
        table.push([u8::to_string(&number), name, around, scans.to_string(), metres(*mean_error)]);
    }
    let gap = |spot: &WeakSpot<'_>| {
        let others = surveyed.iter().filter(|point| *point != spot.at);
        others.filter_map(|point| apart(point, spot.at)).reduce(f64::min).map(metres)
    };
    table.push_column("Nearest surveyed point", spots.iter().map(gap));
    table
}

fn places(evaluation: &Evaluation) -> Table {
    let scored = evaluation.outcomes().iter().filter(|scan| scan.place_hit.is_some());
    let missed =
        grouped(scored, |scan| Area::of(&scan.truth)).into_iter().filter_map(|(area, scans)| {
            let right = mean(scans.iter().filter_map(|scan| scan.place_hit))?;
            (right < 1.0).then(|| (right, [area.name(), scans.len().to_string(), percent(right)]))
        });
    let mut missed: Vec<_> = missed.collect();
    missed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut table = Table::new(["Place", "Scans", "Place right"]);
    missed.into_iter().take(MOST_SPOTS).for_each(|place| table.push(place.1));
    table
}
