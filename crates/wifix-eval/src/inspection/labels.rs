//! Scans that sound like somewhere else.

use wifix_core::distance;
use wifix_math::Neighbour;
use wifix_math::stats::quantile;

use super::{Case, Fault, FaultKind, Fingerprints};
use crate::names::describe;

/// A label stands if a point near it is at most this many times as unlike the scan as the best.
const MARGIN: f32 = 2.5;
/// This many of a point's neighbours on its floor are near it, however far away they are.
const NEIGHBOURS: usize = 4;
/// So is any point within this many times the survey's median miss.
const MISSES: f32 = 5.0;
/// Only a match as good as this share of all matches can speak against a label.
const GOOD_MATCHES: f64 = 0.9;
/// A label stands if it is this close to the best match, however good that is.
const TYPICAL_MATCH: f64 = 0.5;

pub(super) fn doubtful(fingerprints: &Fingerprints) -> Option<Fault> {
    let Fingerprints { data, look_alikes, .. } = fingerprints;
    let points = data.points();
    let neighbours = points.neighbourhoods(&Vec::from_iter(0..points.len() as u32), NEIGHBOURS + 1);
    let reach = MISSES * quantile((0..data.len()).map(|row| fingerprints.miss(row)), 0.5)?;
    let matches = |share| quantile(look_alikes.iter().map(|best| best.distance), share);
    let (good, typical) = (matches(GOOD_MATCHES)?, matches(TYPICAL_MATCH)?);

    // With coordinates, a point cannot vouch for itself, as all its scans may be mislabelled.
    let vouches = |own: u32, other: &Neighbour| {
        if !points.has_coordinates() {
            return other.row == own;
        }
        let (here, there) = (points[own as usize], points[other.row as usize]);
        let reach = neighbours[own as usize].last().map_or(reach, |last| last.1.max(reach));
        other.row != own && here.level == there.level && distance(here.xy, there.xy) <= reach
    };
    let mut searcher = fingerprints.index.searcher(&[]);
    let is_doubtful = |&row: &usize| {
        let (own, best) = (data.targets()[row], look_alikes[row]);
        let radius = MARGIN * best.distance.max(typical);
        best.distance <= good
            && !vouches(own, &best)
            && !searcher
                .within(fingerprints.weighted.row(row), radius)
                .iter()
                .any(|other| vouches(own, other))
    };

    let case = |row: usize| {
        let (source, labelled) =
            (&fingerprints.sources[row], fingerprints.location(data.targets()[row]));
        let like = describe(&fingerprints.location(look_alikes[row].row));
        let text = format!("{source}: labelled {} but most like {like}", describe(&labelled));
        Case { text, scans: vec![source.number], locations: vec![labelled] }
    };
    Fault::among(FaultKind::DoubtfulLabels, (0..data.len()).filter(is_doubtful).map(case))
}
