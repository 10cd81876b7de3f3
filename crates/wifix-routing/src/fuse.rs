//! One answer from several models that err differently.
//!
//! The probabilities are a weighted mean of the branches'. The position is the geometric median of
//! theirs, in which a branch has the weight `w · (1 + spread / mean spread) ^ -power`. Its spread
//! is the expected distance from its position, under its own probabilities.

mod estimates;
mod tuning;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Error, Features, Learner, Model, Points, Result, Run, Shape,
    Size, Trial,
};

use estimates::Estimates;

/// How positions are combined. A model stores these.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Constants {
    /// How steeply a branch's weight in the position falls with its spread.
    spread_power: f32,
    /// Positions within this many times the mean spread are averaged. One further off only pulls.
    agreed_spreads: f32,
    /// An answer with fewer points than this, and a position off them, gets the others' mean spread.
    /// It is a regressor's, which names just the nearest point, however unsure it is.
    least_points: usize,
}

const CONSTANTS: Constants = Constants { spread_power: 2.5, agreed_spreads: 2.0, least_points: 2 };

/// Averages the probabilities of its branches, and their positions by how sure each is of the row.
///
/// A branch that is far from the rest, as when an access point has moved, does not drag them along.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fuse {
    /// Each answers every row, unless it does not [suit](Learner::suits) the data.
    pub branches: Vec<Branch>,
    /// How much each branch counts. They count alike if this is empty.
    #[serde(default)]
    pub weights: Vec<f32>,
    /// Whether the weights are tuned on the scans that `calibrate` holds out.
    #[serde(default = "tuned")]
    pub tune: bool,
}

fn tuned() -> bool {
    true
}

impl Fuse {
    /// Fuses the branches, with tuning.
    pub fn new(branches: impl IntoIterator<Item = Branch>) -> Self {
        Self { branches: branches.into_iter().collect(), weights: Vec::new(), tune: tuned() }
    }
}

#[typetag::serde(name = "fuse")]
impl Learner for Fuse {
    fn check(&self, input: Shape) -> Result<()> {
        Error::require(!self.branches.is_empty(), "fuse", "needs at least one of `branches`")?;
        let are_sound = self.weights.len() == self.branches.len()
            && self.weights.iter().all(|weight| (1e-3..=1e3).contains(weight));
        Error::require(
            are_sound || self.weights.is_empty(),
            "fuse",
            "needs one of `weights` for each branch, from 0.001 to 1000",
        )?;
        self.branches.iter().try_for_each(|branch| branch.check(input))
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Ok(self.cross_fit(data, &[], run)?.model)
    }

    fn is_tuned_on_trials(&self) -> bool {
        self.tune || self.branches.iter().any(Branch::is_tuned_on_trials)
    }

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        self.check_for(data)?;
        let mut kept =
            Vec::from_iter((0..self.branches.len()).filter(|&at| self.branches[at].suits(data)));
        if kept.is_empty() {
            kept.extend(0..self.branches.len());
        }
        let fit =
            |&number: &usize| self.branches[number].cross_fit(data, trials, &run.part(number));
        let fits: Vec<CrossFit> = kept.par_iter().map(fit).collect::<Result<_>>()?;
        let given =
            Vec::from_iter(kept.iter().map(|&at| self.weights.get(at).copied().unwrap_or(1.0)));
        let weights =
            tuning::weights(&given, &fits, if self.tune { trials } else { &[] }, data.points())?;
        let answers_to = |trial: usize| {
            let answers = Vec::from_iter(fits.iter().map(|fit| &fit.answers[trial]));
            fused(&answers, &weights, data.points(), CONSTANTS)
        };
        let answers = (0..trials.len()).into_par_iter().map(answers_to).collect::<Result<_>>()?;
        let models = fits.into_iter().map(|fit| fit.model).collect();
        let points = Points::clone(data.points());
        let model = Box::new(Fused { models, weights, points, constants: CONSTANTS });
        Ok(CrossFit { model, answers })
    }
}

/// How much one branch counts.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Weight {
    probabilities: f32,
    position: f32,
}

/// One answer for each row, from each branch's answers.
fn fused(
    branches: &[&Vec<Answer>],
    weights: &[Weight],
    points: &Points,
    constants: Constants,
) -> Result<Vec<Answer>> {
    let answer = |row: usize| {
        let estimates =
            Estimates::new(branches.iter().map(|answers| &answers[row]), points, constants)?;
        Ok(Answer {
            position: Some(estimates.position(weights.iter().map(|weight| weight.position))),
            ..estimates.probabilities(weights)
        })
    };
    (0..branches.iter().map(|answers| answers.len()).min().unwrap_or(0)).map(answer).collect()
}

#[derive(Debug, Serialize, Deserialize)]
struct Fused {
    models: Vec<Box<dyn Model>>,
    weights: Vec<Weight>,
    points: Points,
    constants: Constants,
}

#[typetag::serde(name = "fuse")]
impl Model for Fused {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let answers = self.models.iter().map(|model| model.predict(features));
        let answers: Vec<_> = answers.collect::<Result<_>>()?;
        fused(&Vec::from_iter(&answers), &self.weights, &self.points, self.constants)
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.points.validate(size.points)?;
        let are_weighted = self.weights.len() == self.models.len()
            && self
                .weights
                .iter()
                .flat_map(|weight| [weight.probabilities, weight.position])
                .all(|weight| weight.is_normal() && weight > 0.0);
        Error::intact(are_weighted && !self.models.is_empty(), "fusion weights")?;
        self.models.iter().try_for_each(|model| model.validate(size))
    }
}
