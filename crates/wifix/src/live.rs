//! Steady tracks and access point health: the state that is kept beside a model.

pub use wifix_live::*;

use crate::{Answer, Locator, Result, Survey};

impl Locator {
    /// The answers that a [`Tracker`] takes. `down` is as in [`Locator::locate_without`].
    pub fn answers_without(&self, scans: &Survey, down: &[u32]) -> Result<Vec<Option<Answer>>> {
        self.answers(&self.site().features(scans).with_unavailable(down.iter().copied()))
    }

    /// Judges the access points by unlabelled scans. See [`Monitor::review`].
    pub fn review(&self, scans: &Survey) -> Result<Monitor> {
        Ok(Monitor::review(self.site(), self.baseline(), scans)?)
    }
}
