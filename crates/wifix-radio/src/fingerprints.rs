//! The search for the parts of a survey that sound like a scan.
//!
//! A fingerprint is the mean levels of some scans. Likeness is the Sørensen distance,
//! `Σ |a - b| / Σ (a + b)`: 0 for equal levels, and 1 for no access point in common.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Features, Metric, Result};
use wifix_math::{NeighbourIndex, Searcher};

use crate::profiles::{faint_reading, fingerprint_groups, group_means};
use crate::{LevelScaler, Normalisation};

/// In [`Fingerprints::of_survey`], a reading this many dB below the faint ones counts as not heard.
const BELOW_FAINT: f32 = 4.0;
/// And a point has one fingerprint, and a place up to this many.
const FINGERPRINTS: [usize; 2] = [1, 200];

/// Fingerprints, with the scaler that makes a scan comparable with them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fingerprints {
    scaler: LevelScaler,
    index: NeighbourIndex<Features>,
}

impl Fingerprints {
    /// From rows of levels that `scaler` made.
    pub fn new(scaler: LevelScaler, levels: Features) -> Result<Self> {
        Ok(Self { scaler, index: NeighbourIndex::new(levels, Metric::Sorensen)? })
    }

    /// A fingerprint for each point that has scans, or several for each place.
    pub fn of_survey(data: &Dataset) -> Result<Self> {
        let silence = faint_reading(data.features()) - BELOW_FAINT;
        let scaler =
            LevelScaler { normalisation: Normalisation::DAMPED, ..LevelScaler::squared(silence) };
        let (points, has_coordinates) = (data.classes().rows(), data.points().has_coordinates());
        let groups =
            points.iter().flat_map(|rows| fingerprint_groups(rows, has_coordinates, FINGERPRINTS));
        Self::of_groups(scaler, data.features(), groups)
    }

    /// A fingerprint for each group of rows of `readings`.
    pub fn of_groups<'a>(
        scaler: LevelScaler,
        readings: &Features,
        groups: impl Iterator<Item = &'a [usize]>,
    ) -> Result<Self> {
        let means = group_means(&scaler.apply(readings), groups);
        Self::new(scaler, means)
    }

    /// What turns a scan into a query.
    pub fn scaler(&self) -> &LevelScaler {
        &self.scaler
    }

    /// The fingerprints.
    pub fn levels(&self) -> &Features {
        self.index.rows()
    }

    /// Searches that leave out the `unavailable` access points. Queries are in levels.
    pub fn searcher<'a>(&'a self, unavailable: &'a [u32]) -> Searcher<'a, Features> {
        self.index.searcher(unavailable)
    }
}
