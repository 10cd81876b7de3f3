//! The tracks of many devices, in bounded memory.

use std::sync::Arc;

use wifix_core::{Answer, Fix, Labels, Result, Site, Track, TrackModel};

use crate::recent::{Recent, TrackLimits};
use crate::steps::Pace;

/// Turns a model's answers into fixes that draw on each device's earlier scans.
#[derive(Debug)]
pub struct Tracker {
    site: Site,
    model: Arc<dyn TrackModel>,
    devices: Recent<(Box<dyn Track>, Pace)>,
}

impl Tracker {
    /// A tracker that knows no device yet.
    pub fn new(site: &Site, model: Arc<dyn TrackModel>, limits: TrackLimits) -> Self {
        Self { site: site.clone(), model, devices: Recent::new(limits) }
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
            if let Some(device) = self.devices.entries.get_mut(&*name.canonical()) {
                device.value.1.skip(labels);
            }
            return Ok(Fix::NO_SIGNAL);
        };
        let (start, idle_seconds) =
            (|| self.model.clone().start(), self.devices.limits.idle_seconds);
        let (track, pace) = self.devices.touch(name, || (start(), Pace::default()));
        let (step, follows) = pace.step(labels, answer, idle_seconds);
        if !follows {
            *track = start();
        }
        let answer = track.follow(step);
        self.devices.trim();
        self.site.fix(&answer?)
    }

    /// Sets the tracker's own clock, in seconds from any start, and forgets the idle devices.
    pub fn set_clock(&mut self, seconds: f64) {
        self.devices.set_clock(seconds);
    }

    /// How many devices are remembered.
    pub fn device_count(&self) -> usize {
        self.devices.entries.len()
    }
}
