//! A survey that was made in parts, between which access points were replaced.
//!
//! An access point that did not yet exist was unavailable, not unheard. To one model of the whole
//! survey, a scan that hears it could only be from the later part.

mod detection;
mod gate;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size,
    Trial,
};

use gate::{Batch, Gate, route};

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
    fn fit_each(&self, campaigns: &[Dataset], trials: &[Trial], run: &Run) -> Result<Routed> {
        let gates: Vec<Gate> = campaigns.iter().map(Gate::of).collect::<Result<_>>()?;
        let mut given = vec![Vec::new(); campaigns.len()];
        for Trial { test, .. } in trials {
            for Batch { campaign, rows, scans } in route(&gates, test.features()) {
                let train = Vec::from_iter(0..campaigns[campaign].len());
                given[campaign].push(Trial::new(train, test.select(&rows).with_features(scans)?));
            }
        }
        let fit = |(number, data): (usize, &Dataset)| {
            Ok(self.branch.cross_fit(data, &given[number], &run.part(number))?.model)
        };
        let models = campaigns.par_iter().enumerate().map(fit).collect::<Result<_>>()?;
        Ok(Routed { gates, models })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Routed {
    gates: Vec<Gate>,
    models: Vec<Box<dyn Model>>,
}

#[typetag::serde(name = "campaigns")]
impl Model for Routed {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        self.gates.iter().try_for_each(|gate| features.check(gate.width()))?;
        let mut answers = vec![Answer::default(); features.len()];
        for batch in route(&self.gates, features) {
            let given = self.models[batch.campaign].predict(&batch.scans)?;
            batch.rows.into_iter().zip(given).for_each(|(row, answer)| answers[row] = answer);
        }
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(self.gates.len() == self.models.len(), "campaigns")?;
        self.gates.iter().try_for_each(|gate| size.admit(gate.width(), &[]))?;
        self.models.iter().try_for_each(|model| model.validate(size))
    }
}
