//! What a scan's readings alone say about it, whatever the model.

use wifix_core::Features;
use wifix_math::simd;

use super::residuals::{Comparison, NEIGHBOURS, Residuals};
use crate::Fingerprints;

#[derive(Debug, Clone, Copy)]
pub(super) struct Quality {
    pub readings: usize,
    /// How many more readings are of access points that the survey never heard.
    pub unlisted: u32,
    /// The level of the strongest reading.
    pub loudness: f32,
    /// The mean reading, in dB above silence.
    pub mean_height: f32,
    /// The distance to the nearest fingerprint: 0 if they are equal, 1 if they share nothing.
    pub novelty: f32,
    pub residuals: Residuals,
}

impl Quality {
    /// How many unlisted access points it hears for each of the survey's.
    pub fn unlisted_ratio(&self) -> f32 {
        self.unlisted as f32 / (self.readings + 1) as f32
    }
    pub fn of_each(scans: &Features, survey: &Fingerprints) -> Vec<Self> {
        let mut searcher = survey.searcher(scans.unavailable());
        let mut comparison = Comparison::new(survey, scans.unavailable());
        let (scaler, levels) = (survey.scaler(), survey.scaler().apply(scans));
        let quality = |row: usize| {
            let (scan, nearest) = (scans.row(row), searcher.nearest(levels.row(row), NEIGHBOURS));
            let heights: f32 = scan.values.iter().map(|&dbm| scaler.height(dbm)).sum();
            Self {
                readings: scan.values.len(),
                unlisted: scans.unlisted(row),
                loudness: scaler.level(simd::max(scan.values)),
                mean_height: heights / scan.values.len().max(1) as f32,
                novelty: nearest.first().map_or(1.0, |near| near.distance),
                residuals: comparison.residuals(scan, nearest),
            }
        };
        (0..scans.len()).map(quality).collect()
    }
}
