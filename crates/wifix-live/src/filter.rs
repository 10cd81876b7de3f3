//! The built-in tracker: a Gaussian-sum filter over a device's area, mode and position.
//!
//! A hypothesis names an area and a [mode](transition::Mode), and has a Gaussian [state](state).
//! At each scan every hypothesis is carried into every mode and every likely area, and weighed by
//! how well it explains the scan. Those that then name the same area and mode are merged. That is
//! the generalised pseudo-Bayesian filter of order 2 (Bar-Shalom, Li and Kirubarajan, 2001), and
//! its smoother is Kim's (1994). Whether the device is on the survey at all is a
//! [chain of its own](presence).

mod constants;
mod evidence;
mod layout;
mod posterior;
mod presence;
mod rotation;
mod smoother;
mod state;
mod transition;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Dataset, Error, Result, Site, Size, Step, Track, TrackLearner, TrackModel,
};

use constants::{CONSTANTS, Constants};
use evidence::Evidence;
use layout::Layout;
use posterior::Posterior;
use rotation::Rotation;

/// Follows a device that is still or moving, with its `moved` where that agrees with its scans.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct BayesFilter {
    /// How fast a moving device usually goes, in metres a second.
    pub speed: f32,
    /// How many seconds a device usually stays still.
    pub rest: f32,
    /// Whether a scan's `moved` is used.
    pub use_motion: bool,
}

impl Default for BayesFilter {
    fn default() -> Self {
        Self { speed: 1.4, rest: 300.0, use_motion: true }
    }
}

#[typetag::serde(name = "bayes-filter")]
impl TrackLearner for BayesFilter {
    fn check(&self) -> Result<()> {
        let are_sound = (0.01..=100.0).contains(&self.speed) && (1.0..=1e6).contains(&self.rest);
        let reason = "needs a `speed` from 0.01 to 100 m/s, and a `rest` from 1 to 1,000,000 s";
        Error::require(are_sound, "bayes-filter", reason)
    }

    fn fit(&self, site: &Site, data: &Dataset) -> Result<Box<dyn TrackModel>> {
        self.check()?;
        Ok(self.fitted(Layout::learn(data)?, Rotation::learn(site, data)))
    }
}

impl BayesFilter {
    /// The filter for a site whose survey is not at hand.
    pub fn fit_to_points(&self, site: &Site) -> Box<dyn TrackModel> {
        self.fitted(Layout::of_points(site.points()), Rotation::assumed(site))
    }

    fn fitted(&self, layout: Layout, rotation: Rotation) -> Box<dyn TrackModel> {
        Box::new(Filter { settings: self.clone(), layout, rotation, constants: CONSTANTS })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Filter {
    settings: BayesFilter,
    layout: Layout,
    rotation: Rotation,
    constants: Constants,
}

#[typetag::serde(name = "bayes-filter")]
impl TrackModel for Filter {
    fn start(self: Arc<Self>) -> Box<dyn Track> {
        Box::new(FilterTrack { filter: self, posterior: None })
    }

    fn smooth(self: Arc<Self>, steps: &[Step<'_>]) -> Result<Vec<Answer>> {
        smoother::smooth(&self, steps)
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.settings.check()?;
        self.layout.validate(size)
    }
}

#[derive(Debug)]
struct FilterTrack {
    filter: Arc<Filter>,
    posterior: Option<Posterior>,
}

impl Track for FilterTrack {
    fn follow(&mut self, step: Step<'_>) -> Result<Answer> {
        let (filter, scan) = (&*self.filter, Evidence::of(&self.filter, step)?);
        let Some(last) = &self.posterior else {
            self.posterior = Some(Posterior::first(filter, &scan));
            return Ok(step.answer.clone());
        };
        let next = last.next(filter, &scan).0;
        Ok(self.posterior.insert(next).answer(filter, &scan))
    }
}
