//! A radius, a confidence and the `unknown` status for any model's answers.
//!
//! The model answers held-out scans, and three things are learnt from how that went:
//!
//! - The radius is `q · exp(a · x)`. The gamma regression `exp(a · x)` is the expected error, and
//!   `q` is a quantile of the held-out errors over it, as in normalised conformal prediction
//!   (Papadopoulos and others, 2008).
//! - The chance that the area is right is the logistic regression `1 / (1 + exp(-b · x))`.
//! - A scan is `unknown` if its nearest fingerprint is further off than for most held-out scans.

mod certainty;
mod difficulty;
mod quality;
mod regression;
mod trials;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, Dataset, Decision, Error, Features, Learner, Model, Points, Result, Run, Shape,
    Size, TransformLearner, Trial, distance,
};

use crate::Fingerprints;
use certainty::CertaintyModel;
use quality::{Quality, fingerprints};

/// Learns how far a branch can be trusted, from how it answers scans that were held out of its
/// training and then disturbed as another day and device would disturb them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "Written")]
pub struct Calibrate {
    /// How many more times the branch is trained, each time without another fifth of the survey.
    pub trials: usize,
    /// What answers. A pipeline file has its `transforms` and `model` beside `trials`.
    #[serde(flatten)]
    pub branch: Branch,
}

impl Calibrate {
    /// Calibrates a branch with every trial.
    pub fn new(branch: Branch) -> Self {
        Self { trials: trials::FOLDS, branch }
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
        Self { trials: trials.unwrap_or(trials::FOLDS), branch: Branch { transforms, model } }
    }
}

#[typetag::serde(name = "calibrate")]
impl Learner for Calibrate {
    fn check(&self, input: Shape) -> Result<()> {
        let reason = format!("needs from 1 to {} `trials`", trials::FOLDS);
        Error::require((1..=trials::FOLDS).contains(&self.trials), "calibrate", &reason)?;
        input.require_readings("calibrate")?;
        self.branch.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        let trials = trials::draw(data, self.trials, &run.part(0))?;
        let fitted = self.branch.cross_fit(data, &trials, &run.part(1))?;
        let outcomes: Vec<_> = trials
            .iter()
            .zip(&fitted.answers)
            .map(|(trial, answers)| Outcome::each(data, trial, answers))
            .collect::<Result<_>>()?;
        Ok(Box::new(Calibrated {
            certainty: CertaintyModel::learn(&outcomes, data.points()),
            fingerprints: fingerprints(data)?,
            model: fitted.model,
            points: Points::clone(data.points()),
        }))
    }
}

/// What could be known about the answer to a held-out scan, and how it turned out.
#[derive(Debug)]
struct Outcome<'a> {
    answer: &'a Answer,
    decision: Decision,
    quality: Quality,
    error: f32,
    /// `None` if the trial held out the whole of the scan's area.
    is_area_right: Option<bool>,
}

impl<'a> Outcome<'a> {
    fn each(data: &Dataset, trial: &Trial, answers: &'a [Answer]) -> Result<Vec<Self>> {
        let trained = data.select(&trial.train);
        let areas: HashSet<u32> = (0..trained.len()).map(|row| trained.point(row).area).collect();
        let qualities = Quality::of_each(trial.test.features(), &fingerprints(&trained)?);
        let outcome = |(row, (answer, quality)): (usize, (&'a Answer, Quality))| {
            let (decision, truth) = (answer.decide(data.points())?, trial.test.point(row));
            let is_area_right = areas.contains(&truth.area).then_some(decision.area == truth.area);
            Ok(Self {
                answer,
                quality,
                error: distance(decision.xy, truth.xy),
                is_area_right,
                decision,
            })
        };
        answers.iter().zip(qualities).enumerate().map(outcome).collect()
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
