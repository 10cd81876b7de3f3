//! Scans that a track cannot use.

use std::collections::BTreeMap;

use wifix_core::{Label, Survey};

use crate::TrackLimits;

/// Counts the scans that cannot follow another.
#[derive(Debug, Default)]
pub struct Gaps {
    last_times: BTreeMap<Label, f64>,
    unlabelled: usize,
    out_of_order: usize,
    in_a_track: usize,
}

impl Gaps {
    /// Counts the next scans.
    pub fn count(&mut self, scans: &Survey) {
        let limits = TrackLimits::default();
        if self.last_times.len() > limits.devices {
            self.last_times.clear();
        }
        for labels in scans.labels() {
            let Some((device, time)) = labels.device.clone().zip(labels.time) else {
                self.unlabelled += 1;
                continue;
            };
            if let Some(last) = self.last_times.insert(device, time) {
                self.out_of_order += usize::from(time < last);
                self.in_a_track += usize::from((time - last).abs() <= limits.idle_seconds);
            }
        }
    }

    /// What to tell a user who asked for `--smooth`, or else for `--track`.
    pub fn warnings(&self, smooth: bool) -> Vec<String> {
        let (Self { unlabelled, out_of_order, .. }, mut warnings) = (self, Vec::new());
        let option = if smooth { "--smooth" } else { "--track" };
        if *unlabelled > 0 {
            warnings.push(format!(
                "{option}: {unlabelled} scans lack a `device` or a `time`, and were located alone"
            ));
        }
        if *out_of_order > 0 && !smooth {
            warnings.push(format!(
                "--track: {out_of_order} scans are earlier than their device's last, and began a new \
                 track; sort them by time, or use --smooth"
            ));
        } else if self.in_a_track + out_of_order == 0 && !self.last_times.is_empty() {
            warnings.push(format!(
                "{option}: no device has two scans within 10 minutes, so each was located alone"
            ));
        }
        warnings
    }
}
