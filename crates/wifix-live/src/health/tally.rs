//! The evidence on one access point, kept apart by device, and the tests on it.

use super::devices::{DeviceGroup, GROUPS};
use super::evidence::Evidence;

/// An access point is missing when it is found by less than this share of the scans that expect it.
const LEAST_FOUND: f32 = 0.25;
/// It takes this many such scans, with none that finds it.
const MISSES_NEEDED: f32 = 5.0;
/// An access point is out of place when there are more strays than this for each scan that finds it.
const MOST_STRAYS: f32 = 0.5;
/// It takes this many strays, with no scan that finds it.
const STRAYS_NEEDED: f32 = 4.0;
/// A fault score must fall to this before trust returns, so that a borderline case does not flap.
const CLEARED: f32 = 0.25;

/// In a stream, about this many of the latest scans count.
const MEMORY: f32 = 64.0;
/// No more of them are one device's.
const MEMORY_OF_A_DEVICE: f32 = 16.0;
/// The evidence of a device that has left fades over this many scans by the others.
const FADING: f32 = 256.0;

/// The two fault scores. From 1 up the access point is faulty, and below 0 it is healthy.
const SCORES: [fn(Evidence) -> f32; 2] = [missing, misplaced];

fn missing(evidence: Evidence) -> f32 {
    (evidence.expected - evidence.found / LEAST_FOUND) / MISSES_NEEDED
}

fn misplaced(evidence: Evidence) -> f32 {
    (evidence.stray - evidence.found * MOST_STRAYS) / STRAYS_NEEDED
}

#[derive(Debug, Clone, Default)]
pub(super) struct Tally([Evidence; GROUPS]);

impl Tally {
    pub fn add(&mut self, group: DeviceGroup, evidence: Evidence) {
        self.0[group.0] = self.0[group.0].plus(evidence);
    }

    /// Adds evidence, and forgets as much of the old as it displaces.
    ///
    /// Only evidence makes it forget, so nothing changes while nobody is near the access point.
    pub fn add_recent(&mut self, group: DeviceGroup, evidence: Evidence) {
        self.add(group, evidence);
        let own = &mut self.0[group.0];
        *own = own.times((MEMORY_OF_A_DEVICE / own.weight()).min(1.0));
        let kept = (MEMORY / self.total().weight()).min(1.0 - evidence.weight() / FADING);
        // The floor keeps clear of subnormal numbers, whose arithmetic is very slow.
        let faded = |count: f32| if count > 1e-6 { count * kept } else { 0.0 };
        for Evidence { expected, found, stray, excused } in &mut self.0 {
            (*expected, *found, *stray) = (faded(*expected), faded(*found), faded(*stray));
            *excused = faded(excused.min(MEMORY_OF_A_DEVICE));
        }
    }

    pub fn total(&self) -> Evidence {
        self.0.iter().copied().fold(Evidence::default(), Evidence::plus)
    }

    /// Whether a score is 1 or more on all the evidence, whichever device gave it.
    pub fn is_suspect(&self) -> bool {
        let total = self.total();
        // Excused silence is worth a mention only while no device finds the access point.
        let excused = if total.found < 1.0 { total.excused } else { 0.0 };
        SCORES
            .iter()
            .any(|score| score(Evidence { expected: total.expected + excused, ..total }) >= 1.0)
    }

    /// Whether a score is 1 or more even without the device that adds most to it.
    pub fn is_faulty(&self) -> bool {
        let total = self.total();
        SCORES.iter().any(|&score| {
            score(total) >= 1.0
                && score(total) - self.0.map(score).into_iter().fold(0.0, f32::max) >= 1.0
        })
    }

    /// Whether it is being found, and both scores are low even without the device that lowers them most.
    pub fn has_recovered(&self) -> bool {
        let total = self.total();
        missing(total) < -1.0
            && SCORES.iter().all(|&score| {
                score(total) - self.0.map(score).into_iter().fold(0.0, f32::min) < CLEARED
            })
    }

    /// Whether it is heard in the wrong places, rather than not at all.
    pub fn has_moved(&self) -> bool {
        misplaced(self.total()) >= 0.5
    }

    /// Whether enough scans were near it to have noticed a fault.
    pub fn is_observed(&self) -> bool {
        self.total().weight() >= MISSES_NEEDED
    }
}
