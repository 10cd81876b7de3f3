//! A radius, a confidence and the `unknown` status for any model's answers.
//!
//! The model answers held-out scans, and three things are learnt from how that went. Each is a
//! regression on predictors `x` of the scan and of its answer.
//!
//! - The radius is `q · exp(a · x)`. The gamma regression `exp(a · x)` is the expected error, and
//!   `q` is a quantile of the held-out errors over it, as in normalised conformal prediction
//!   (Papadopoulos and others, 2008).
//! - The chance that the area is right is the logistic regression `1 / (1 + exp(-b · x))`.
//! - The chance that the scan is from nowhere surveyed is another, which tells held-out scans from
//!   those of floors or places that were left out whole. Above one half, the scan is `unknown`.

mod certainty;
mod conditions;
mod difficulty;
mod elsewhere;
mod folds;
mod outcome;
mod predictors;
mod quality;
mod regression;
mod residuals;
mod trials;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Error, Features, Learner, Model, Points, Result, Run, Shape,
    Size, TransformLearner, Trial,
};

use crate::Fingerprints;
use certainty::CertaintyModel;
use folds::FOLDS;
use outcome::{Outcome, independence};
use quality::Quality;

/// When models are tuned, one of the user's own scans counts as this many from the survey.
const GIVEN_WEIGHT: f32 = 40.0;

/// Learns how far a branch can be trusted, from how it answers scans that were held out of its
/// training and then disturbed as another day and device would disturb them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "Written")]
pub struct Calibrate {
    /// The most times that the branch is trained again, each time without another fifth of the
    /// survey. A large survey needs fewer.
    pub trials: usize,
    /// What answers. A pipeline file has its `transforms` and `model` beside `trials`.
    #[serde(flatten)]
    pub branch: Branch,
}

impl Calibrate {
    /// Calibrates a branch with every trial.
    pub fn new(branch: Branch) -> Self {
        Self { trials: FOLDS, branch }
    }
}

/// Reading through `flatten` would let a misspelt key pass.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    trials: Option<usize>,
    #[serde(default)]
    transforms: Vec<Box<dyn TransformLearner>>,
    model: Box<dyn Learner>,
}

impl From<Written> for Calibrate {
    fn from(Written { trials, transforms, model }: Written) -> Self {
        Self { trials: trials.unwrap_or(FOLDS), branch: Branch { transforms, model } }
    }
}

#[typetag::serde(name = "calibrate")]
impl Learner for Calibrate {
    fn check(&self, input: Shape) -> Result<()> {
        let reason = format!("needs from 1 to {} `trials`", FOLDS);
        Error::require((1..=FOLDS).contains(&self.trials), "calibrate", &reason)?;
        input.require_readings("calibrate")?;
        self.branch.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Ok(self.cross_fit(data, &[], run)?.model)
    }

    fn is_tuned_on_trials(&self) -> bool {
        true
    }

    /// Of the trials that it is `given`, those that train on every row hold the user's own scans.
    fn cross_fit(&self, data: &Dataset, given: &[Trial], run: &Run) -> Result<CrossFit> {
        self.check_for(data)?;
        if given.iter().any(|trial| trial.holds_out(data)) {
            return CrossFit::run(data, given, run, |data, run| self.fit(data, run));
        }
        let (mut trials, kinds) = trials::draw(data, self.trials, &run.part(0))?;
        let weighty = |trial: &Trial| Trial {
            weights: vec![GIVEN_WEIGHT * independence(&trial.test); trial.test.len()],
            ..trial.clone()
        };
        trials.extend(given.iter().map(weighty));
        let fingerprints = Fingerprints::of_survey(data)?;
        let (fitted, elsewhere) = rayon::join(
            || self.branch.cross_fit(data, &trials, &run.part(1)),
            || elsewhere::qualities(data, &fingerprints, &run.part(2)),
        );
        let CrossFit { model, answers } = fitted?;
        let of_trial = |(number, (trial, answers))| {
            Outcome::each(data, trial, answers, kinds.get(number).map_or(&[], Vec::as_slice))
        };
        let outcomes =
            trials.par_iter().zip(answers.par_iter().map(Vec::as_slice)).enumerate().map(of_trial);
        let outcomes: Vec<_> = outcomes.collect::<Result<_>>()?;
        let (own, of_given) = outcomes.split_at(kinds.len());
        let certainty = CertaintyModel::learn(own, &elsewhere?, of_given, data);

        let points = Points::clone(data.points());
        let model = Calibrated { model, fingerprints, certainty, points };
        CrossFit::of(Box::new(model), given)
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Calibrated {
    model: Box<dyn Model>,
    fingerprints: Fingerprints,
    certainty: CertaintyModel,
    points: Points,
}

#[typetag::serde(name = "calibrate")]
impl Model for Calibrated {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.fingerprints.levels().width())?;
        let mut answers = self.model.predict(features)?;
        for (answer, quality) in
            answers.iter_mut().zip(Quality::of_each(features, &self.fingerprints))
        {
            let decision = answer.decide(&self.points)?;
            answer.certainty = Some(self.certainty.of(answer, &decision, &quality));
            // Spares whoever reads the answer from finding the median again.
            answer.position = Some(decision.xy);
        }
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.fingerprints.levels().width(), &[])?;
        self.points.validate(size.points)?;
        Error::intact(self.certainty.is_sound(size.points), "calibration")?;
        self.model.validate(size)
    }
}
