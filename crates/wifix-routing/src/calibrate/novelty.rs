//! How unlike the survey a scan is.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Features, Metric, NeighbourIndex, Result};

const NOVELTY_POWER: f32 = 2.0;
const NOVELTY_BELOW: f32 = 1.0;

/// The mean scan of each surveyed point.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Novelty {
    /// The dBm that counts as not heard.
    silence: f32,
    index: NeighbourIndex,
}

impl Novelty {
    pub fn learn(data: &Dataset) -> Result<Self> {
        let silence =
            data.features().values().iter().copied().fold(f32::MAX, f32::min) - NOVELTY_BELOW;
        let means = data.classes().means(&levels(data.features(), silence));
        Ok(Self { silence, index: NeighbourIndex::new(means, Metric::Sorensen)? })
    }

    /// The distance from each scan to the nearest point: 0 if they are equal, 1 if they share nothing.
    pub fn of(&self, scans: &Features) -> Vec<f32> {
        let mut searcher = self.index.searcher(scans.unavailable());
        let nearest = |scan| searcher.nearest(scan, 1).first().map_or(1.0, |near| near.distance);
        levels(scans, self.silence).rows().map(nearest).collect()
    }

    pub fn width(&self) -> usize {
        self.index.rows().width()
    }

    pub fn is_sound(&self) -> bool {
        self.silence.is_finite()
    }
}

/// Weak readings come and go, so they count for little.
fn levels(readings: &Features, silence: f32) -> Features {
    readings.map(|_, dbm| (dbm - silence).clamp(0.0, 200.0).powf(NOVELTY_POWER))
}
