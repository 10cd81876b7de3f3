//! A survey that was made in parts, between which access points were replaced.
//!
//! An access point that did not yet exist was unavailable, not unheard. To one model of the whole
//! survey, a scan that hears it could only be from the later part.

mod detection;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size,
    Trial,
};

use crate::Fingerprints;
use detection::Campaign;

/// Trains its branch on each campaign of the survey, and sends a scan to the one it sounds most like.
///
/// Most surveys are one campaign, and the model is then just the branch's.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Campaigns {
    /// What answers. A pipeline file has its `transforms` and `model`.
    pub branch: Branch,
}

#[typetag::serde(name = "campaigns")]
impl Learner for Campaigns {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_readings("campaigns")?;
        self.branch.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        match detection::campaigns(data)?.as_slice() {
            [] | [_] => self.branch.fit(data, run),
            campaigns => Ok(Box::new(self.fit_each(campaigns, &[], run)?)),
        }
    }

    fn is_tuned_on_trials(&self) -> bool {
        self.branch.is_tuned_on_trials()
    }

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        self.check_for(data)?;
        let campaigns = detection::campaigns(data)?;
        if campaigns.len() < 2 {
            return self.branch.cross_fit(data, trials, run);
        }
        if trials.iter().any(|trial| trial.holds_out(data)) {
            return CrossFit::run(data, trials, run, |data, run| self.fit(data, run));
        }
        CrossFit::of(Box::new(self.fit_each(&campaigns, trials, run)?), trials)
    }
}

impl Campaigns {
    /// Each campaign's model is given the scans of `trials` that would be sent to it.
    fn fit_each(&self, campaigns: &[Campaign], trials: &[Trial], run: &Run) -> Result<Routed> {
        let gate = |Campaign { data, columns }: &Campaign| {
            Ok(Gate { fingerprints: Fingerprints::of_survey(data)?, columns: columns.clone() })
        };
        let gates: Vec<Gate> = campaigns.iter().map(gate).collect::<Result<_>>()?;
        let fit = |(number, Campaign { data, .. }): (usize, &Campaign)| {
            let mut own = Vec::new();
            for Trial { test, .. } in trials {
                let (rows, scans) = route(&gates, test.features()).swap_remove(number);
                let test = test.select(&rows).with_features(scans)?;
                own.extend((!rows.is_empty()).then(|| Trial::new((0..data.len()).collect(), test)));
            }
            Ok(self.branch.cross_fit(data, &own, &run.part(number))?.model)
        };
        let models = campaigns.par_iter().enumerate().map(fit).collect::<Result<_>>()?;
        Ok(Routed { gates, models })
    }
}

/// What one campaign sounds like.
#[derive(Debug, Serialize, Deserialize)]
struct Gate {
    fingerprints: Fingerprints,
    /// The access points that it heard and that still exist, ascending.
    #[serde(with = "packed")]
    columns: Vec<u32>,
}

impl Gate {
    /// The scans without the access points that the campaign can say nothing about.
    fn admit(&self, scans: &Features) -> Features {
        let mut admitted = Features::sparse(scans.width());
        for scan in scans.rows() {
            admitted.push(scan.iter().filter(|it| self.columns.binary_search(&it.0).is_ok()));
        }
        let unlisted = (0..scans.len()).map(|row| scans.unlisted(row)).collect();
        admitted.with_unlisted(unlisted).with_unavailable(scans.unavailable().iter().copied())
    }

    fn distances(&self, admitted: &Features) -> Vec<f32> {
        let mut searcher = self.fingerprints.searcher(admitted.unavailable());
        let levels = self.fingerprints.scaler().apply(admitted);
        let distance = |scan: wifix_core::Row<'_>| match searcher.nearest(scan, 1) {
            [nearest, ..] if !scan.values.is_empty() => nearest.distance,
            _ => f32::MAX,
        };
        levels.rows().map(distance).collect()
    }
}

/// For each campaign, the rows that are nearest to it, and those scans as it admits them.
fn route(gates: &[Gate], scans: &Features) -> Vec<(Vec<usize>, Features)> {
    let admitted = Vec::from_iter(gates.iter().map(|gate| gate.admit(scans)));
    let distances =
        Vec::from_iter(gates.iter().zip(&admitted).map(|(gate, it)| gate.distances(it)));
    let nearest = |row: usize| (0..gates.len()).min_by_key(|&gate| distances[gate][row].to_bits());
    let part = |(gate, admitted): (usize, &Features)| {
        let rows = Vec::from_iter((0..scans.len()).filter(|&row| nearest(row) == Some(gate)));
        let scans = admitted.select(rows.iter().copied());
        (rows, scans)
    };
    admitted.iter().enumerate().map(part).collect()
}

#[derive(Debug, Serialize, Deserialize)]
struct Routed {
    gates: Vec<Gate>,
    models: Vec<Box<dyn Model>>,
}

#[typetag::serde(name = "campaigns")]
impl Model for Routed {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        self.gates
            .iter()
            .try_for_each(|gate| features.check(gate.fingerprints.levels().width()))?;
        let mut answers = vec![Answer::default(); features.len()];
        for (model, (rows, scans)) in self.models.iter().zip(route(&self.gates, features)) {
            rows.into_iter().zip(model.predict(&scans)?).for_each(|(row, it)| answers[row] = it);
        }
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(self.gates.len() == self.models.len(), "campaigns")?;
        self.gates
            .iter()
            .try_for_each(|gate| size.admit(gate.fingerprints.levels().width(), &[]))?;
        self.models.iter().try_for_each(|model| model.validate(size))
    }
}
