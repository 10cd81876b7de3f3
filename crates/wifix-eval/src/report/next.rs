//! Where more surveying would help most.

use wifix_core::{Location, Position, Status};

use super::map::Subject;
use crate::figure::mean;
use crate::format::{metres, percent};
use crate::names::{Area, coordinates, grouped};
use crate::{Evaluation, Outcome, Page, Table};

const MOST_SPOTS: usize = 5;
/// A patch is this many median errors wide.
const PATCH_ERRORS: f64 = 4.0;
/// A scan with no fix, or on the wrong floor, counts as this many times the 95th percentile of the
/// errors. No scan counts for more, so that one wild fix does not make a spot.
const MISS_ERRORS: f64 = 2.0;

/// A patch of floor whose scans are placed worse than most.
pub(super) struct WeakSpot<'a> {
    /// Where its worst scan was taken.
    pub at: &'a Location,
    scans: Vec<&'a Outcome>,
}

/// How badly each scan of an evaluation was placed, in metres.
pub(super) fn loss(evaluation: &Evaluation) -> impl Fn(&Outcome) -> f64 + use<> {
    let miss = MISS_ERRORS * evaluation.error.map_or(0.0, |errors| errors.p95).max(1.0);
    move |scan| match scan.error {
        Some(error) if scan.status == Status::Located && !scan.is_on_wrong_floor() => {
            error.min(miss)
        }
        _ => miss,
    }
}

/// The patches with the most loss beyond the mean, worst first, and no two adjacent.
pub(super) fn weak_spots(evaluation: &Evaluation) -> Vec<WeakSpot<'_>> {
    let scored = evaluation.outcomes().iter().filter(|scan| scan.has_position);
    let (origin, loss) = (scored.clone().find_map(|scan| scan.truth.position), loss(evaluation));
    let Some((origin, usual)) = origin.zip(mean(scored.clone().map(&loss))) else {
        return Vec::new();
    };
    let width = (PATCH_ERRORS * evaluation.error.map_or(0.0, |errors| errors.median)).max(1.0);
    let patch = |scan: &&Outcome| {
        let offset = scan.truth.position.and_then(|at| at.offset_from(origin));
        (Area::level(&scan.truth), offset.map(|xy| xy.map(|along| (along / width).floor() as i64)))
    };
    let patches = grouped(scored, patch).into_values().filter_map(|scans| {
        let worst = scans.iter().max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        let excess: f64 = scans.iter().map(|scan| loss(scan) - usual).sum();
        // Rounding leaves a trace of excess where all scans are alike.
        (excess > 1e-3).then_some((excess, WeakSpot { at: &worst.truth, scans }))
    });
    let mut patches = Vec::from_iter(patches);
    patches.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut chosen: Vec<WeakSpot<'_>> = Vec::new();
    for (_, spot) in patches {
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

pub(super) fn section(
    page: Page,
    evaluation: &Evaluation,
    surveyed: &[Location],
    subject: Subject,
) -> Page {
    let (table, advice) = if evaluation.outcomes().iter().any(|scan| scan.has_position) {
        (
            spots(evaluation, surveyed, subject),
            "Large errors, wrong floors and scans with no fix gather around these spots, which are \
             numbered on the maps. Survey new points where the nearest is far, and scan again with \
             other devices where it is near. Where nothing is heard, add an access point.",
        )
    } else {
        (places(evaluation), "Record more scans in these places, in every part of each.")
    };
    if table.rows.is_empty() {
        return page;
    }
    page.heading("Where to survey next").text(advice).table(&table)
}

fn spots(evaluation: &Evaluation, surveyed: &[Location], subject: Subject) -> Table {
    let is_of_points = subject == Subject::Points;
    let spots = weak_spots(evaluation);
    let mut table =
        Table::new(["Spot", "Where", "Around", if is_of_points { "Points" } else { "Scans" }]);
    for (number, WeakSpot { at, scans }) in (1..).zip(&spots) {
        let around = at.position.map(coordinates).unwrap_or_default();
        table.push([u8::to_string(&number), Area::of(at).name(), around, scans.len().to_string()]);
    }
    let mut count = |name, has: fn(&Outcome) -> bool| {
        let count = |spot: &WeakSpot<'_>| spot.scans.iter().filter(|scan| has(scan)).count();
        table.push_column(
            name,
            spots.iter().map(|spot| (count(spot) > 0).then(|| count(spot).to_string())),
        );
    };
    count("No signal", |scan| scan.status == Status::NoSignal);
    count("Unknown", |scan| scan.status == Status::Unknown);
    count("Wrong floor", Outcome::is_on_wrong_floor);
    let error =
        |spot: &WeakSpot<'_>| mean(spot.scans.iter().filter_map(|scan| scan.error)).map(metres);
    table.push_column(
        if is_of_points { "Mean distance" } else { "Mean error" },
        spots.iter().map(error),
    );
    let gap = |spot: &WeakSpot<'_>| {
        let others = surveyed.iter().filter(|point| !is_of_points || *point != spot.at);
        others.filter_map(|point| apart(point, spot.at)).reduce(f64::min).map(metres)
    };
    let nearest = if is_of_points { "Nearest other point" } else { "Nearest surveyed point" };
    table.push_column(nearest, spots.iter().map(gap));
    table
}

fn places(evaluation: &Evaluation) -> Table {
    let mut table = Table::new(["Place", "Scans", "Place right"]);
    for (right, WeakSpot { at, scans }) in weak_places(evaluation) {
        table.push([Area::of(at).name(), scans.len().to_string(), percent(right)]);
    }
    table
}

/// The places that are named wrongly most often, worst first, each with the share that is right.
fn weak_places(evaluation: &Evaluation) -> Vec<(f64, WeakSpot<'_>)> {
    let scored = evaluation.outcomes().iter().filter(|scan| scan.place_hit.is_some());
    let missed = grouped(scored, |scan| Area::of(&scan.truth)).into_values().filter_map(|scans| {
        let right = mean(scans.iter().filter_map(|scan| scan.place_hit))?;
        (right < 1.0).then(|| (right, WeakSpot { at: &scans[0].truth, scans }))
    });
    let mut missed: Vec<_> = missed.collect();
    missed.sort_by(|a, b| a.0.total_cmp(&b.0));
    missed.truncate(MOST_SPOTS);
    missed
}

impl Evaluation {
    /// Where more surveying would help most, worst first, each with the evaluation of its own scans.
    pub fn survey_next(&self) -> Vec<(Location, Evaluation)> {
        let mut spots = weak_spots(self);
        if !self.outcomes().iter().any(|scan| scan.has_position) {
            spots.extend(weak_places(self).into_iter().map(|place| place.1));
        }
        let evaluated = |WeakSpot { at, scans }| {
            (at.clone(), Evaluation::of(scans.into_iter().cloned().collect()))
        };
        spots.into_iter().map(evaluated).collect()
    }
}
