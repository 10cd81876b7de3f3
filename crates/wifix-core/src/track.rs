//! The stage that follows a device from scan to scan.

use std::fmt::Debug;
use std::sync::Arc;

use crate::{Answer, Dataset, Result, Site, Size, Xy};

/// One scan of a device, as a tracker sees it.
#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    /// The model's answer to this scan alone.
    pub answer: &'a Answer,
    /// Since the track's last step, and never negative. It is 0 for the first.
    pub seconds: f32,
    /// Metres east and north since then, if the device says.
    pub moved: Option<Xy>,
}

/// The settings of a tracker: the table `tracker` of a pipeline file.
#[typetag::serde(tag = "type")]
pub trait TrackLearner: Debug + Send + Sync {
    /// Refuses bad settings.
    fn check(&self) -> Result<()>;

    /// Learns what it needs of a site from the survey's raw readings.
    fn fit(&self, site: &Site, data: &Dataset) -> Result<Box<dyn TrackModel>>;
}

/// A fitted tracker. It is immutable, and stored with the model.
#[typetag::serde]
pub trait TrackModel: Debug + Send + Sync {
    /// A track that has taken no step yet.
    fn start(self: Arc<Self>) -> Box<dyn Track>;

    /// An answer to each step of a whole track, which may draw on later steps too.
    fn smooth(self: Arc<Self>, steps: &[Step<'_>]) -> Result<Vec<Answer>> {
        let mut track = self.start();
        steps.iter().map(|&step| track.follow(step)).collect()
    }

    /// Refuses a loaded tracker that is unsound for a site of this size.
    fn validate(&self, size: Size) -> Result<()>;
}

/// What is remembered of one device. A service keeps very many, so it should be small.
pub trait Track: Debug + Send {
    /// The answer to the next step, given all the steps before it.
    fn follow(&mut self, step: Step<'_>) -> Result<Answer>;
}
