//! Steady tracks and access point health: the state that is kept beside a model.

pub use wifix_live::*;

use crate::{Answer, Fix, Locator, Result, StageError, Survey};

impl Locator {
    /// The answers that a [`Tracker`] takes. `down` is as in [`Locator::locate_without`].
    pub fn answers_without(&self, scans: &Survey, down: &[u32]) -> Result<Vec<Option<Answer>>> {
        Ok(self.stage_answers(scans, down)?)
    }

    /// A tracker for a stream of scans, which knows no device yet.
    pub fn tracker(&self, limits: TrackLimits) -> Tracker {
        Tracker::new(self.site(), self.track_model().clone(), limits)
    }

    /// A fix for each scan, in order, that draws on its device's earlier scans.
    pub fn track(&self, scans: &Survey, down: &[u32]) -> Result<Vec<Fix>> {
        let answers = self.answers_without(scans, down)?;
        Ok(self.tracker(TrackLimits::default()).fixes(scans.labels(), &answers)?)
    }

    /// A fix for each scan that draws on all of its device's scans, later ones too.
    pub fn smooth(&self, scans: &Survey, down: &[u32]) -> Result<Vec<Fix>> {
        let answers = self.answers_without(scans, down)?;
        Ok(smooth(self.site(), self.track_model(), scans.labels(), &answers)?)
    }

    /// Judges the access points by unlabelled scans. See [`Monitor::review`].
    pub fn review(&self, scans: &Survey) -> Result<Monitor> {
        Ok(Monitor::review(self.site(), self.baseline(), scans, |down| {
            self.stage_answers(scans, down)
        })?)
    }

    fn stage_answers(
        &self,
        scans: &Survey,
        down: &[u32],
    ) -> Result<Vec<Option<Answer>>, StageError> {
        self.map_answers(&self.site().features(scans).with_unavailable(down.iter().copied()), Ok)
    }
}
