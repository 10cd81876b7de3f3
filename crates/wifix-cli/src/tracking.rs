//! `--track` and `--smooth`, which `locate` and `evaluate` share.

use std::collections::BTreeMap;

use anyhow::Result;
use wifix::live::TrackLimits;
use wifix::{Fix, Label, Locator, Survey};

use crate::output::Notes;

#[derive(clap::Args)]
pub struct Tracking {
    /// Use each device's earlier scans too; needs `device` and `time`, in order of time
    #[arg(long)]
    pub track: bool,
    /// Use all of each device's scans, later ones too; needs `device` and `time`
    #[arg(long, conflicts_with = "track")]
    pub smooth: bool,
}

impl Tracking {
    /// The option that was given.
    pub fn option(&self) -> Option<&'static str> {
        self.smooth.then_some("--smooth").or(self.track.then_some("--track"))
    }

    /// The fixes of a whole recording, with notes on the scans that were located alone.
    pub fn fixes(
        &self,
        locator: &Locator,
        scans: &Survey,
        down: &[u32],
        notes: &mut Notes,
    ) -> Result<Vec<Fix>> {
        if self.option().is_none() {
            return Ok(locator.locate_without(scans, down)?);
        }
        let mut gaps = Gaps::default();
        gaps.count(scans);
        gaps.add_notes(self, notes);
        Ok(if self.smooth { locator.smooth(scans, down) } else { locator.track(scans, down) }?)
    }
}

/// Counts the scans that cannot follow another.
#[derive(Default)]
pub struct Gaps {
    last_times: BTreeMap<Label, f64>,
    unlabelled: usize,
    out_of_order: usize,
    in_a_track: usize,
}

impl Gaps {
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

    pub fn add_notes(&self, tracking: &Tracking, notes: &mut Notes) {
        let (Some(option), Self { unlabelled, out_of_order, .. }) = (tracking.option(), self)
        else {
            return;
        };
        if *unlabelled > 0 {
            notes.say(format_args!(
                "{option}: {unlabelled} scans lack a `device` or a `time`, and were located alone"
            ));
        }
        if *out_of_order > 0 && tracking.track {
            notes.say(format_args!(
                "--track: {out_of_order} scans are earlier than their device's last, and began a new \
                 track; sort them by time, or use --smooth"
            ));
        } else if self.in_a_track + out_of_order == 0 && !self.last_times.is_empty() {
            notes.say(format_args!(
                "{option}: no device has two scans within 10 minutes, so each was located alone"
            ));
        }
    }
}
