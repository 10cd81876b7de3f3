//! Which campaign a scan is sent to.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Features, Result, Row};
use wifix_math::stats::quantile;

use crate::Fingerprints;

/// A campaign's cost is how far its nearest fingerprint is beyond the usual distance. This is added
/// if it knows none of a scan's readings, and less if it knows some.
/// A few faint readings match somewhere by chance, and must not outweigh a match of the whole scan.
const IGNORANCE: f32 = 0.06;
/// The usual distance holds this share of a sample of this many scans.
const USUAL_SHARE: f64 = 0.75;
const SAMPLE: usize = 500;

/// What one campaign sounds like.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Gate {
    fingerprints: Fingerprints,
    /// Most of its own scans are within this distance of another point's fingerprint.
    usual: f32,
    /// Whether it heard each access point.
    heard: Vec<bool>,
}

/// Some of the scans, as one campaign's model should see them.
pub(super) struct Batch {
    pub campaign: usize,
    pub rows: Vec<usize>,
    pub scans: Features,
}

impl Gate {
    pub fn of(data: &Dataset) -> Result<Self> {
        let heard = data.features().used_columns(0..data.len());
        let fingerprints = Fingerprints::of_survey(data)?;
        let sample = data.features().select((0..data.len()).step_by(data.len().div_ceil(SAMPLE)));
        let (levels, mut searcher) =
            (fingerprints.scaler().apply(&sample), fingerprints.searcher(&[]));
        let distances =
            levels.rows().filter_map(|scan| Some(searcher.nearest(scan, 2).last()?.distance));
        let usual = quantile(distances, USUAL_SHARE).unwrap_or(0.0);
        Ok(Self { fingerprints, usual, heard })
    }

    pub fn width(&self) -> usize {
        self.fingerprints.levels().width()
    }

    /// The scans without the access points that the campaign never heard.
    fn known(&self, scans: &Features) -> Features {
        scans.filter_columns(|column| self.heard.get(column as usize) == Some(&true))
    }

    /// How badly the campaign explains each of the `whole` scans, by the part that is `known`.
    fn costs(&self, known: &Features, whole: &Features) -> Vec<f32> {
        let (scaler, mut searcher) =
            (self.fingerprints.scaler(), self.fingerprints.searcher(known.unavailable()));
        let levels = scaler.apply(known);
        let loudness =
            |scan: Row<'_>| scan.values.iter().map(|&dbm| scaler.level(dbm)).sum::<f32>() + 1.0;
        let cost = |row: usize| match searcher.nearest(levels.row(row), 1) {
            [nearest, ..] if !levels.row(row).values.is_empty() => {
                let share = loudness(known.row(row)) / loudness(whole.row(row));
                (nearest.distance - self.usual).max(0.0) + IGNORANCE * (1.0 - share)
            }
            _ => f32::MAX,
        };
        (0..whole.len()).map(cost).collect()
    }
}

/// Puts each scan in the batch of the campaign that explains it best.
pub(super) fn route(gates: &[Gate], scans: &Features) -> Vec<Batch> {
    let known = Vec::from_iter(gates.iter().map(|gate| gate.known(scans)));
    let costs =
        Vec::from_iter(gates.iter().zip(&known).map(|(gate, known)| gate.costs(known, scans)));
    let best =
        |row: usize| (0..gates.len()).min_by(|&a, &b| costs[a][row].total_cmp(&costs[b][row]));
    let batch = |(campaign, known): (usize, &Features)| {
        let rows = Vec::from_iter((0..scans.len()).filter(|&row| best(row) == Some(campaign)));
        Batch { campaign, scans: known.select(rows.iter().copied()), rows }
    };
    known.iter().enumerate().map(batch).filter(|batch| !batch.rows.is_empty()).collect()
}
