//! The search for the parts of a survey that sound like a scan.
//!
//! A fingerprint is the mean levels of some scans. Likeness is the Sørensen distance,
//! `Σ |a - b| / Σ (a + b)`: 0 for equal levels, and 1 for no access point in common.

use serde::{Deserialize, Serialize};
use wifix_core::{Features, Metric, Result};
use wifix_math::{NeighbourIndex, Searcher};

use crate::LevelScaler;
use crate::profiles::group_means;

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

    /// A fingerprint for each group of rows of `readings`.
    pub(crate) fn of_groups<'a>(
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
