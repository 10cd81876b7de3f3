//! The tracks of many devices, in bounded memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use wifix_core::{Answer, Fix, Label, Labels, Point, Result, Site, Status, Track, TrackModel};

use crate::steps::Pace;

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
    track: Box<dyn Track>,
    pace: Pace,
    /// Its last located spot and radius, and when that was by the tracker's clock.
    located: Option<(Point, Option<f32>, f64)>,
    /// When it last had a fix of any status, by that clock.
    seen: f64,
    /// How many fixes, of any device, came before its last.
    turn: u64,
}

/// Turns a model's answers into fixes that draw on each device's earlier scans.
#[derive(Debug)]
pub struct Tracker {
    site: Site,
    model: Arc<dyn TrackModel>,
    limits: TrackLimits,
    /// By [`Label::canonical`], which compares faster than a label.
    devices: BTreeMap<String, Device>,
    clock: f64,
    turns: u64,
}

impl Tracker {
    /// A tracker that knows no device yet.
    pub fn new(site: &Site, model: Arc<dyn TrackModel>, limits: TrackLimits) -> Self {
        Self { site: site.clone(), model, limits, devices: BTreeMap::new(), clock: 0.0, turns: 0 }
    }

    /// The fix of each scan in turn, from its labels and the model's answer; `None` is no signal.
    ///
    /// A scan gets its own fix unless it has a device and a time, and follows another of that device.
    pub fn fixes(&mut self, labels: &[Labels], answers: &[Option<Answer>]) -> Result<Vec<Fix>> {
        labels
            .iter()
            .zip(answers)
            .map(|(labels, answer)| self.fix(labels, answer.as_ref()))
            .collect()
    }

    fn fix(&mut self, labels: &Labels, answer: Option<&Answer>) -> Result<Fix> {
        let Some(name) = &labels.device else {
            return answer.map_or(Ok(Fix::NO_SIGNAL), |answer| self.site.fix(answer));
        };
        let Some(answer) = answer else {
            if let Some(device) = self.devices.get_mut(&name.canonical()) {
                device.pace.skip(labels);
            }
            return Ok(Fix::NO_SIGNAL);
        };
        let start = || self.model.clone().start();
        let device = self.devices.entry(name.canonical()).or_insert_with(|| {
            let (name, pace) = (name.clone(), Pace::default());
            Device { name, track: start(), pace, located: None, seen: 0.0, turn: 0 }
        });
        let (step, follows) = device.pace.step(labels, answer, self.limits.idle_seconds);
        if !follows {
            device.track = start();
        }
        let answer = device.track.follow(step)?;
        let fix = self.site.fix(&answer)?;
        if fix.status == Status::Located {
            device.located = Some((self.site.spot(&answer)?, fix.radius, self.clock));
        }
        (device.seen, device.turn) = (self.clock, self.turns);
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

    /// Where the `count` devices that were heard from most recently were located, in order of name.
    pub fn latest(&self, count: usize) -> Vec<Sighting> {
        let first_turn = self.first_turn_of_latest(count);
        let sighting = |device: &Device| {
            let (spot, radius, when) = device.located?;
            let (device, age) = (device.name.clone(), self.clock - when);
            (age <= self.limits.idle_seconds).then_some(Sighting { device, spot, radius, age })
        };
        self.devices
            .values()
            .filter(|device| device.turn >= first_turn)
            .filter_map(sighting)
            .collect()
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
