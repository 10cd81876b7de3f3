//! A radius, a confidence and the `unknown` status for any model's answers.

mod difficulty;
mod disturb;
mod novelty;
mod regression;
mod trials;
mod trust;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, Dataset, Decision, Error, Features, Learner, Model, Points, Result, Run, Shape,
    Size, TransformLearner, Trial, distance,
};

use novelty::{Familiar, Impression};
use trust::Trust;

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
        data.check_for_fit()?;
        let trials = trials::draw(data, self.trials, &run.part(0))?;
        let fitted = self.branch.cross_fit(data, &trials, &run.part(1))?;
        let outcomes: Vec<_> = trials
            .iter()
            .zip(&fitted.answers)
            .map(|(trial, answers)| Outcome::each(data, trial, answers))
            .collect::<Result<_>>()?;
        Ok(Box::new(Calibrated {
            trust: Trust::learn(&outcomes, data.points()),
            familiar: Familiar::learn(data)?,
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
    impression: Impression,
    error: f32,
    /// `None` if the trial held out the whole of the scan's area.
    is_area_right: Option<bool>,
}

impl<'a> Outcome<'a> {
    fn each(data: &Dataset, trial: &Trial, answers: &'a [Answer]) -> Result<Vec<Self>> {
        let trained = data.select(&trial.train);
        let areas: HashSet<u32> = (0..trained.len()).map(|row| trained.point(row).area).collect();
        let impressions = Familiar::learn(&trained)?.impressions(trial.test.features());
        let outcome = |(row, (answer, impression)): (usize, (&'a Answer, Impression))| {
            let (decision, truth) = (answer.decide(data.points())?, trial.test.point(row));
            let is_area_right = areas.contains(&truth.area).then_some(decision.area == truth.area);
            Ok(Self {
                answer,
                impression,
                error: distance(decision.xy, truth.xy),
                is_area_right,
                decision,
            })
        };
        answers.iter().zip(impressions).enumerate().map(outcome).collect()
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Calibrated {
    model: Box<dyn Model>,
    familiar: Familiar,
    trust: Trust,
    points: Points,
}

#[typetag::serde(name = "calibrate")]
impl Model for Calibrated {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.familiar.width())?;
        let mut answers = self.model.predict(features)?;
        for (answer, impression) in answers.iter_mut().zip(self.familiar.impressions(features)) {
            let decision = answer.decide(&self.points)?;
            answer.certainty = Some(self.trust.certainty(answer, &decision, &impression));
            // Spares whoever reads the answer from finding the median again.
            answer.position = Some(decision.xy);
        }
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.familiar.width(), &[])?;
        self.points.validate(size.points)?;
        Error::intact(self.familiar.is_sound() && self.trust.is_sound(size.points), "calibration")?;
        self.model.validate(size)
    }
}
