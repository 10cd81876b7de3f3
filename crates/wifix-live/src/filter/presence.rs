//! Whether a device is on the survey at all: a Markov chain with two states.

use super::Filter;
use super::evidence::Evidence;
use super::transition::within;

/// The chance that a device is on the survey at a scan, if it was `before` at the last one.
pub(super) fn predicted(filter: &Filter, before: f32, scan: &Evidence<'_>) -> f32 {
    0.5 + (before - 0.5) * persistence(filter, scan)
}

/// The same, once that scan has been heard.
pub(super) fn updated(filter: &Filter, before: f32, scan: &Evidence<'_>) -> f32 {
    let (constants, doubt) = (&filter.constants, persistence(filter, scan));
    let prior = predicted(filter, before, scan);
    // With no recent scan to doubt it by, a scan is taken at its word.
    let (here, away) = (scan.here, (1.0 - scan.here) * constants.doubt_weight.powf(doubt));
    let on = prior * (here + doubt * constants.unknown_by_chance * away);
    let off = (1.0 - prior) * (away + doubt * constants.located_by_chance * here);
    on / (on + off)
}

/// The chance at the scan before `scan`, from its `filtered` one and the smoothed one at `scan`.
pub(super) fn smoothed(filter: &Filter, filtered: f32, later: f32, scan: &Evidence<'_>) -> f32 {
    let (prior, stays) = (predicted(filter, filtered, scan), predicted(filter, 1.0, scan));
    (filtered * (stays * later / prior + (1.0 - stays) * (1.0 - later) / (1.0 - prior))).min(1.0)
}

fn persistence(filter: &Filter, scan: &Evidence<'_>) -> f32 {
    1.0 - within(filter.constants.presence_seconds.recip(), scan.seconds)
}
