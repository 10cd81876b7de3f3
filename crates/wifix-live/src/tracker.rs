//! The tracks of many devices, in bounded memory.

use std::collections::BTreeMap;

use wifix_core::{
    Alternative, Answer, Decision, Fix, Label, Labels, Location, Point, Result, Site, Status,
    distance,
};

use crate::device_key;
use crate::track::{Observation, Track};

/// How much a [`Tracker`] remembers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackLimits {
    /// Past this many devices, those heard from least recently are forgotten.
    pub devices: usize,
    /// A device that is silent for longer than this starts a new track.
    pub idle_seconds: f64,
}

impl Default for TrackLimits {
    fn default() -> Self {
        Self { devices: 200_000, idle_seconds: 600.0 }
    }
}

/// Where a device was last located.
#[derive(Debug, Clone, PartialEq)]
pub struct Sighting {
    /// The device.
    pub device: Label,
    /// Its position, level and area in the site's frame.
    pub spot: Point,
    /// The 95% radius in metres.
    pub radius: Option<f32>,
    /// How many seconds ago, on the clock given to [`Tracker::set_clock`].
    pub age: f64,
}

#[derive(Debug)]
struct Device {
    name: Label,
    track: Track,
    radius: Option<f32>,
    /// By the device's own clock, which orders its scans and is trusted for nothing else.
    time: Option<f64>,
    /// By the tracker's clock.
    seen: f64,
    /// How many fixes, of any device, came before its last.
    turn: u64,
}

/// Turns a model's answers into fixes that are steady for each device.
#[derive(Debug)]
pub struct Tracker {
    site: Site,
    limits: TrackLimits,
    /// By [`device_key`].
    devices: BTreeMap<String, Device>,
    clock: f64,
    turns: u64,
}

impl Tracker {
    /// A tracker that knows no device yet.
    pub fn new(site: &Site, limits: TrackLimits) -> Self {
        Self { site: site.clone(), limits, devices: BTreeMap::new(), clock: 0.0, turns: 0 }
    }

    /// The fix of each scan in turn, from its labels and the model's answer; `None` is no signal.
    ///
    /// A scan gets its own fix unless it is located, has a device and a time, and follows another
    /// such scan of that device.
    pub fn fixes(&mut self, labels: &[Labels], answers: &[Option<Answer>]) -> Result<Vec<Fix>> {
        labels
            .iter()
            .zip(answers)
            .map(|(labels, answer)| self.fix(labels, answer.as_ref()))
            .collect()
    }

    fn fix(&mut self, labels: &Labels, answer: Option<&Answer>) -> Result<Fix> {
        let Some(answer) = answer else { return Ok(Fix::NO_SIGNAL) };
        let mut fix = self.site.fix(answer)?;
        let (Some(name), Status::Located) = (&labels.device, fix.status) else { return Ok(fix) };

        let scan = Observation { answer, decision: answer.decide(self.site.points())? };
        let key = device_key(name);
        let mut track = Track::start(&scan);
        if let Some(last) = self.devices.get(&key)
            && let Some(seconds) = labels.time.zip(last.time).map(|(now, then)| now - then)
            && (0.0..=self.limits.idle_seconds).contains(&seconds)
        {
            track = last.track;
            track.follow(&scan, seconds as f32, self.site.points());
            fix = steadied(fix, &scan.decision, &track, &self.site);
        }
        let (radius, time, seen, turn) = (fix.radius, labels.time, self.clock, self.turns);
        self.devices.insert(key, Device { name: name.clone(), track, radius, time, seen, turn });
        self.turns += 1;
        if self.devices.len() > self.limits.devices {
            self.forget_the_oldest();
        }
        Ok(fix)
    }

    /// Sets the tracker's own clock, in seconds from any start, and forgets the idle devices.
    pub fn set_clock(&mut self, seconds: f64) {
        self.clock = seconds;
        self.devices.retain(|_, device| seconds - device.seen <= self.limits.idle_seconds);
    }

    /// How many devices are remembered.
    pub fn device_count(&self) -> usize {
        self.devices.len()
    }

    /// The `count` devices that were located most recently, in order of name.
    pub fn latest(&self, count: usize) -> Vec<Sighting> {
        let first_turn = self.first_turn_of_latest(count);
        let sighting = |device: &Device| Sighting {
            device: device.name.clone(),
            spot: device.track.spot,
            radius: device.radius,
            age: self.clock - device.seen,
        };
        self.devices.values().filter(|device| device.turn >= first_turn).map(sighting).collect()
    }

    /// An eighth go at once, so that a full tracker does not search for the oldest at every scan.
    fn forget_the_oldest(&mut self) {
        let first_turn = self.first_turn_of_latest(self.limits.devices - self.limits.devices / 8);
        self.devices.retain(|_, device| device.turn >= first_turn);
    }

    fn first_turn_of_latest(&self, count: usize) -> u64 {
        let mut turns: Vec<u64> = self.devices.values().map(|device| device.turn).collect();
        if count >= turns.len() {
            return 0;
        }
        *turns.select_nth_unstable_by(count, |a, b| b.cmp(a)).1 + 1
    }
}

/// A scan's own fix, moved to where its track is.
fn steadied(mut fix: Fix, alone: &Decision, track: &Track, site: &Site) -> Fix {
    // The scan and the track disagree by this much, and either may be the wrong one.
    fix.radius = fix.radius.map(|radius| radius.hypot(distance(alone.xy, track.spot.xy)));
    let held = site.location(track.spot);
    let overruled = fix.best_guess.replace(held.clone()).filter(|_| alone.area != track.spot.area);
    let Some(overruled) = overruled else { return fix };

    let own_chance = fix.confidence.unwrap_or(alone.probability);
    fix.confidence = fix.confidence.map(|confidence| confidence.min(track.support));
    let unplaced = |location: Location| Location { position: None, ..location };
    if held.place.is_none() {
        fix.alternatives.clear();
        return fix;
    }
    let held = unplaced(held);
    fix.alternatives.retain(|other| other.location != held);
    fix.alternatives
        .insert(0, Alternative { location: unplaced(overruled), probability: own_chance });
    let total: f32 = fix.alternatives.iter().map(|other| other.probability).sum();
    let doubt = 1.0 - fix.confidence.unwrap_or(track.support);
    fix.alternatives
        .iter_mut()
        .for_each(|other| other.probability *= doubt / total.max(doubt).max(f32::MIN_POSITIVE));
    fix.alternatives.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    fix
}
