//! One answer from several models that err differently.
//!
//! The probabilities are a weighted mean of the branches'. The position is the geometric median of
//! theirs, in which a branch has the weight `w · (1 + spread / mean spread) ^ -power`. Its spread
//! is the expected distance from its position, under its own probabilities.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Error, Features, Learner, Model, Points, Result, Run, Shape,
    Size, Trial, Xy, distance,
};
use wifix_math::plane::geometric_median;
use wifix_math::stats::mean_and_variance;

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

/// Tuning multiplies a weight by one of these.
const FACTORS: [f32; 7] = [1.0, 0.6, 1.6, 0.35, 2.8, 0.2, 5.0];
/// A weight moves by a factor of e only if that takes this share off the error.
const REGULARISATION: f32 = 0.005;

/// Averages the probabilities of its branches, and their positions by how sure each is of the row.
///
/// A branch that is far from the rest, as when an access point has moved, does not drag them along.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fuse {
    /// Each answers every row.
    pub branches: Vec<Branch>,
    /// How much each branch counts. They count alike if this is empty.
    #[serde(default)]
    pub weights: Vec<f32>,
    /// Whether each branch's say in the position is tuned on the scans that `calibrate` holds out.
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
        let fit =
            |(number, branch): (usize, &Branch)| branch.cross_fit(data, trials, &run.part(number));
        let fits: Vec<CrossFit> =
            self.branches.par_iter().enumerate().map(fit).collect::<Result<_>>()?;
        let rows_of = |trial: usize| {
            RowEstimates::each(fits.iter().map(|fit| &fit.answers[trial]), data.points(), CONSTANTS)
        };
        let rows: Vec<Vec<RowEstimates<'_>>> =
            (0..trials.len()).map(rows_of).collect::<Result<_>>()?;

        let given = |branch: usize| self.weights.get(branch).copied().unwrap_or(1.0);
        let mut weights = Vec::from_iter(
            (0..fits.len())
                .map(given)
                .map(|weight| Weight { probabilities: weight, position: weight }),
        );
        if self.tune {
            let truths = trials.iter().flat_map(|trial| trial.test.targets());
            let truths = truths.map(|&point| data.points()[point as usize].xy);
            tune(&mut weights, &Vec::from_iter(rows.iter().flatten().zip(truths)));
        }
        let answers = rows.iter().map(|rows| RowEstimates::answers(rows, &weights)).collect();
        let models = fits.into_iter().map(|fit| fit.model).collect();
        let model = Box::new(Fused {
            models,
            weights,
            points: Points::clone(data.points()),
            constants: CONSTANTS,
        });
        Ok(CrossFit { model, answers })
    }
}

/// How much one branch counts.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Weight {
    probabilities: f32,
    position: f32,
}

/// Scales the say in the position of each branch after the first, for the least held-out error.
fn tune(weights: &mut [Weight], held_out: &[(&RowEstimates<'_>, Xy)]) {
    for branch in 1..weights.len() {
        let given = weights[branch].position;
        let tried = FACTORS.map(|factor| {
            weights[branch].position = given * factor;
            let errors =
                held_out.iter().map(|(row, truth)| distance(row.position(weights), *truth));
            (errors.sum::<f32>() * (1.0 + REGULARISATION * factor.ln().powi(2)), factor)
        });
        let best = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        weights[branch].position = given * best.map_or(1.0, |best| best.1);
    }
}

/// What one branch says about one row.
struct Estimate<'a> {
    probabilities: &'a [(u32, f32)],
    xy: Xy,
    /// Larger for a branch whose probabilities are closer together than the others' are.
    precision: f32,
}

/// What every branch says about one row.
struct RowEstimates<'a> {
    estimates: Vec<Estimate<'a>>,
    /// The distance within which two of them agree.
    tolerance: f32,
}

impl<'a> RowEstimates<'a> {
    /// One for each row, from each branch's answers.
    fn each(
        branches: impl Iterator<Item = &'a Vec<Answer>> + Clone,
        points: &Points,
        constants: Constants,
    ) -> Result<Vec<Self>> {
        let of_row = |row: usize| {
            let answers = branches.clone().map(|answers| &answers[row]);
            let decisions: Vec<_> =
                answers.clone().map(|answer| answer.decide(points)).collect::<Result<_>>()?;
            let spreads = answers.clone().zip(&decisions).map(|(answer, decision)| {
                let is_regressed =
                    answer.probabilities.len() < constants.least_points && decision.spread > 0.0;
                (!is_regressed).then_some(decision.spread)
            });
            let mean = mean_and_variance(spreads.clone().flatten()).0 as f32 + 1e-3;
            let estimates =
                answers.zip(&decisions).zip(spreads).map(|((answer, decision), spread)| Estimate {
                    probabilities: &answer.probabilities,
                    xy: decision.xy,
                    precision: (1.0 + spread.unwrap_or(mean) / mean).powf(-constants.spread_power),
                });
            Ok(Self { estimates: estimates.collect(), tolerance: constants.agreed_spreads * mean })
        };
        (0..branches.clone().map(Vec::len).min().unwrap_or(0)).map(of_row).collect()
    }

    fn position(&self, weights: &[Weight]) -> Xy {
        let weighted = |(estimate, weight): (&Estimate<'_>, &Weight)| {
            (estimate.xy, weight.position * estimate.precision)
        };
        let spots = Vec::from_iter(self.estimates.iter().zip(weights).map(weighted));
        geometric_median(&spots, self.tolerance)
    }

    fn answers(rows: &[Self], weights: &[Weight]) -> Vec<Answer> {
        let answer = |row: &Self| Answer {
            position: Some(row.position(weights)),
            ..Answer::from_weights(row.estimates.iter().zip(weights).flat_map(
                |(estimate, weight)| {
                    estimate
                        .probabilities
                        .iter()
                        .map(|&(point, chance)| (point, chance * weight.probabilities))
                },
            ))
        };
        rows.iter().map(answer).collect()
    }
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
        Ok(RowEstimates::answers(
            &RowEstimates::each(answers.iter(), &self.points, self.constants)?,
            &self.weights,
        ))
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
