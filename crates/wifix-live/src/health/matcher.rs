//! Finds the surveyed points that an unlabelled scan is most like.

use wifix_core::{Features, Result, Row, Size};
use wifix_math::stats::argmax;
use wifix_radio::{Fingerprints, LevelScaler};

use super::baseline::Baseline;

const NEIGHBOURS: usize = 16;
/// A point's weight falls with this power of its distance.
const SHARPNESS: i32 = 6;
/// A scan further than this Sørensen distance from every point was taken somewhere else.
const MAX_DISTANCE: f32 = 0.7;

/// A nearest-neighbour search over the baseline, in which access points can be switched off.
#[derive(Debug)]
pub(super) struct Matcher {
    baseline: Baseline,
    /// One for each point.
    fingerprints: Fingerprints,
    /// For each access point, the point at which the survey heard it best.
    loudest: Vec<Option<u32>>,
    /// Ascending.
    distrusted: Vec<u32>,
}

/// Which access points a scan is matched by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Using {
    Trusted,
    All,
}

impl Matcher {
    pub fn new(baseline: &Baseline, size: Size) -> Result<Self> {
        let scaler = LevelScaler::squared(baseline.weakest() - 1.0);
        let mut levels = Features::sparse(size.inputs);
        for point in 0..size.points as u32 {
            levels.push(
                baseline
                    .at(point)
                    .map(|usual| (usual.column, usual.share * scaler.level(usual.dbm))),
            );
        }
        let fingerprints = Fingerprints::new(scaler, levels)?;
        let loudest = |points: Row<'_>| points.columns.get(argmax(points.values)).copied();
        let loudest = fingerprints.levels().transposed().rows().map(loudest).collect();
        Ok(Self { baseline: baseline.clone(), fingerprints, loudest, distrusted: Vec::new() })
    }

    pub fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    pub fn distrusted(&self) -> &[u32] {
        &self.distrusted
    }

    pub fn trusts(&self, column: u32) -> bool {
        self.distrusted.binary_search(&column).is_err()
    }

    pub fn uses(&self, column: u32, using: Using) -> bool {
        using == Using::All || self.trusts(column)
    }

    pub fn set_trust(&mut self, column: u32, trusted: bool) {
        match self.distrusted.binary_search(&column) {
            Ok(place) if trusted => _ = self.distrusted.remove(place),
            Err(place) if !trusted => self.distrusted.insert(place, column),
            _ => {}
        }
    }

    /// The point at which the survey heard an access point best.
    pub fn loudest_point(&self, column: u32) -> Option<u32> {
        self.loudest[column as usize]
    }

    /// The likeliest points, with weights that sum to 1. There are none for a scan from elsewhere.
    pub fn neighbours(&self, readings: &[(u32, f32)], using: Using) -> Vec<(u32, f32)> {
        let used = readings.iter().filter(|reading| self.uses(reading.0, using));
        let (columns, values): (Vec<_>, Vec<_>) =
            used.map(|&(column, dbm)| (column, self.fingerprints.scaler().level(dbm))).unzip();
        let mut searcher =
            self.fingerprints.searcher(if using == Using::All { &[] } else { &self.distrusted });
        let nearest = searcher.nearest(Row { columns: &columns, values: &values }, NEIGHBOURS);
        if columns.is_empty() || nearest.first().is_none_or(|best| best.distance > MAX_DISTANCE) {
            return Vec::new();
        }
        let related = nearest.iter().filter(|near| near.distance < 1.0);
        let weights = related.map(|near| (near.row, (near.distance + 0.01).powi(-SHARPNESS)));
        let sum: f32 = weights.clone().map(|entry| entry.1).sum();
        weights.map(|(point, weight)| (point, weight / sum)).collect()
    }
}
