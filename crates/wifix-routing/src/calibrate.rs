//! A radius, a confidence and the `unknown` status for any model's answers.

mod novelty;
mod regression;
mod trials;
mod trust;

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, Dataset, Error, Features, Learner, Model, Points, Result, Run, Shape, Size,
    TransformLearner, Trial, distance, store,
};

use novelty::Novelty;
use trust::{Outcome, Signs, Trust};

/// Learns how far a branch can be trusted, from how it answers scans that were held out of its
/// training and then disturbed as another day and device would disturb them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibrate {
    /// How many more times the branch is trained, each time without another fifth of the survey.
    #[serde(default = "all_trials")]
    pub trials: usize,
    /// Applied in order.
    #[serde(default)]
    pub transforms: Vec<Box<dyn TransformLearner>>,
    /// Given what the last transform makes.
    pub model: Box<dyn Learner>,
}

fn all_trials() -> usize {
    trials::FOLDS
}

impl Calibrate {
    /// Calibrates a branch with every trial.
    pub fn new(branch: Branch) -> Self {
        Self { trials: all_trials(), transforms: branch.transforms, model: branch.model }
    }

    /// Settings cannot be cloned, but they can be stored and read back.
    fn branch(&self) -> Result<Branch> {
        Ok(Branch {
            transforms: store::from_bytes(&store::to_bytes(&self.transforms)?)?,
            model: store::from_bytes(&store::to_bytes(&self.model)?)?,
        })
    }
}

#[typetag::serde(name = "calibrate")]
impl Learner for Calibrate {
    fn check(&self, input: Shape) -> Result<()> {
        let reason = format!("needs from 1 to {} `trials`", trials::FOLDS);
        Error::require((1..=trials::FOLDS).contains(&self.trials), "calibrate", &reason)?;
        input.require_readings("calibrate")?;
        self.branch()?.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        let trials = trials::draw(data, self.trials, &run.part(0))?;
        let fitted = self.branch()?.cross_fit(data, &trials, &run.part(1))?;
        let mut outcomes = Vec::new();
        for (trial, answers) in trials.iter().zip(&fitted.answers) {
            outcomes.extend(judge(data, trial, answers)?);
        }
        Ok(Box::new(Calibrated {
            model: fitted.model,
            novelty: Novelty::learn(data)?,
            trust: Trust::learn(&outcomes, data.points().spacing(&data.classes().points, 1)),
            points: Points::clone(data.points()),
        }))
    }
}

/// What could be known about each answer of a trial, and how it turned out.
fn judge(data: &Dataset, trial: &Trial, answers: &[Answer]) -> Result<Vec<Outcome>> {
    let scans = trial.test.features();
    let novelties = Novelty::learn(&data.select(&trial.train))?.of(scans);
    let outcome = |(row, (answer, novelty)): (usize, (&Answer, f32))| {
        let (decision, truth) = (answer.decide(data.points())?, trial.test.point(row));
        Ok(Outcome {
            signs: Signs::new(&decision, novelty, scans.row(row)),
            error: distance(decision.xy, truth.xy),
            is_area_right: decision.area == truth.area,
        })
    };
    answers.iter().zip(novelties).enumerate().map(outcome).collect()
}

#[derive(Debug, Serialize, Deserialize)]
struct Calibrated {
    model: Box<dyn Model>,
    novelty: Novelty,
    trust: Trust,
    points: Points,
}

#[typetag::serde(name = "calibrate")]
impl Model for Calibrated {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.novelty.width())?;
        let mut answers = self.model.predict(features)?;
        let scans = features.rows().zip(self.novelty.of(features));
        for (answer, (scan, novelty)) in answers.iter_mut().zip(scans) {
            let decision = answer.decide(&self.points)?;
            answer.certainty = Some(self.trust.certainty(&Signs::new(&decision, novelty, scan)));
            // Spares whoever reads the answer from finding the median again.
            answer.position = Some(decision.xy);
        }
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.novelty.width(), &[])?;
        self.points.validate(size.points)?;
        Error::intact(self.novelty.is_sound() && self.trust.is_sound(), "calibration")?;
        self.model.validate(size)
    }
}
