//! How unlike the survey a scan is.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Features, Metric, NeighbourIndex, Result, Row, simd};

/// A reading this many dB below the survey's faint ones counts as not heard.
const BELOW_FAINT: f32 = 4.0;

/// What a scan's readings alone say about how well it can be placed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Impression {
    /// The distance to the nearest point's mean scan: 0 if they are equal, 1 if they share nothing.
    pub novelty: f32,
    /// The square of the strongest reading's dB above silence.
    pub loudness: f32,
    pub readings: usize,
}

/// The mean scan of each surveyed point.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Familiar {
    /// The dBm that counts as not heard.
    silence: f32,
    index: NeighbourIndex,
}

impl Familiar {
    pub fn learn(data: &Dataset) -> Result<Self> {
        let silence = data.faint_reading() - BELOW_FAINT;
        let means = data.classes().means(&levels(data.features(), silence));
        Ok(Self { silence, index: NeighbourIndex::new(means.evened(), Metric::Sorensen)? })
    }

    pub fn impressions(&self, scans: &Features) -> Vec<Impression> {
        let mut searcher = self.index.searcher(scans.unavailable());
        let impression = |(scan, evened): (Row<'_>, Row<'_>)| Impression {
            novelty: searcher.nearest(evened, 1).first().map_or(1.0, |near| near.distance),
            loudness: simd::max(scan.values).max(0.0),
            readings: scan.values.len(),
        };
        let levels = levels(scans, self.silence);
        levels.rows().zip(levels.evened().rows()).map(impression).collect()
    }

    /// For each scan, the `count` classes whose mean scans are nearest.
    pub fn alike(&self, scans: &Features, count: usize) -> Vec<Vec<u32>> {
        let mut searcher = self.index.searcher(&[]);
        let nearest = |scan| searcher.nearest(scan, count).iter().map(|near| near.row).collect();
        levels(scans, self.silence).evened().rows().map(nearest).collect()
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
    readings.map(|_, dbm| (dbm - silence).clamp(0.0, 200.0).powi(2))
}
