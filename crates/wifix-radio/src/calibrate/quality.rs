//! What a scan's readings alone say about how well it can be placed.

use wifix_core::{Dataset, Features, Result, Row};
use wifix_math::simd;

use crate::profiles::faint_reading;
use crate::{Fingerprints, LevelScaler, Normalisation};

/// A reading this many dB below the survey's faint ones counts as not heard.
const BELOW_FAINT: f32 = 4.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Quality {
    /// The distance to the nearest point's fingerprint: 0 if they are equal, 1 if they share nothing.
    pub novelty: f32,
    /// The level of the strongest reading.
    pub loudness: f32,
    pub readings: usize,
}

impl Quality {
    pub fn of_each(scans: &Features, survey: &Fingerprints) -> Vec<Self> {
        let mut searcher = survey.searcher(scans.unavailable());
        let quality = |(scan, levels): (Row<'_>, Row<'_>)| Self {
            novelty: searcher.nearest(levels, 1).first().map_or(1.0, |near| near.distance),
            loudness: survey.scaler().level(simd::max(scan.values)),
            readings: scan.values.len(),
        };
        scans.rows().zip(survey.scaler().apply(scans).rows()).map(quality).collect()
    }
}

/// A fingerprint for each point that has scans.
pub(super) fn fingerprints(data: &Dataset) -> Result<Fingerprints> {
    let silence = faint_reading(data.features()) - BELOW_FAINT;
    let scaler =
        LevelScaler { normalisation: Normalisation::DAMPED, ..LevelScaler::squared(silence) };
    Fingerprints::of_groups(
        scaler,
        data.features(),
        data.classes().rows().iter().map(Vec::as_slice),
    )
}
