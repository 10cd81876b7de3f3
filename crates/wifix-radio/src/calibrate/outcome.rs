//! How each held-out scan turned out.

use std::collections::HashSet;

use wifix_core::{Answer, Dataset, Decision, Result, Trial, distance};

use super::quality::Quality;
use super::trials::Kind;
use crate::Fingerprints;

/// What could be known about the answer to a held-out scan, and how it turned out.
#[derive(Debug)]
pub(super) struct Outcome<'a> {
    pub answer: &'a Answer,
    pub decision: Decision,
    pub quality: Quality,
    pub kind: Kind,
    pub error: f32,
    /// The [`independence`] of the user's own scans, if it is one of them.
    pub independence: f32,
    /// `None` if the trial held out the whole of the scan's area.
    pub is_area_right: Option<bool>,
}

impl<'a> Outcome<'a> {
    /// Scans that have no entry in `kinds` are the user's own.
    pub fn each(
        data: &Dataset,
        trial: &Trial,
        answers: &'a [Answer],
        kinds: &[Kind],
    ) -> Result<Vec<Self>> {
        let trained = data.select(&trial.train);
        let areas: HashSet<u32> = (0..trained.len()).map(|row| trained.point(row).area).collect();
        let independence = if kinds.is_empty() { independence(&trial.test) } else { 0.0 };
        let qualities =
            Quality::of_each(trial.test.features(), &Fingerprints::of_survey(&trained)?);
        let outcome = |(row, (answer, quality)): (usize, (&'a Answer, Quality))| {
            let (decision, truth) = (answer.decide(data.points())?, trial.test.point(row));
            let is_area_right = areas.contains(&truth.area).then_some(decision.area == truth.area);
            Ok(Self {
                answer,
                independence,
                quality,
                kind: kinds.get(row).copied().unwrap_or(Kind::REAL),
                error: distance(decision.xy, truth.xy),
                is_area_right,
                decision,
            })
        };
        answers.iter().zip(qualities).enumerate().map(outcome).collect()
    }
}

/// The share of some scans that count as separate evidence. Those from one spot err alike.
pub(super) fn independence(scans: &Dataset) -> f32 {
    const SCANS_A_SPOT: usize = 2;
    if !scans.points().has_coordinates() {
        return 1.0;
    }
    let spot = |row: usize| (scans.point(row).level, scans.point(row).xy.map(f32::to_bits));
    let spots = HashSet::<_>::from_iter((0..scans.len()).map(spot)).len();
    ((SCANS_A_SPOT * spots) as f32 / scans.len() as f32).min(1.0)
}
