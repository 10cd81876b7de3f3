//! One answer from several models that err differently.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Error, Features, Learner, Model, Points, Result, Run, Shape,
    Size, Trial, Xy, distance, geometric_median,
};

/// How steeply a branch's say in the position falls as its beliefs spread out.
const SPREAD_POWER: f32 = 2.5;
/// Positions within this many times the mean spread are averaged. One further off only pulls.
const AGREED_SPREADS: f32 = 2.0;
/// Tuning multiplies a weight by one of these.
const FACTORS: [f32; 7] = [1.0, 0.6, 1.6, 0.35, 2.8, 0.2, 5.0];
/// A weight moves by a factor of e only if that takes this share off the error.
const RELUCTANCE: f32 = 0.005;

/// Averages the beliefs of its branches, and their positions by how sure each is of the row.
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

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        data.check_for_fit()?;
        let fit =
            |(number, branch): (usize, &Branch)| branch.cross_fit(data, trials, &run.part(number));
        let fits: Vec<CrossFit> =
            self.branches.par_iter().enumerate().map(fit).collect::<Result<_>>()?;
        let panels_of =
            |trial: usize| Panel::each(fits.iter().map(|fit| &fit.answers[trial]), data.points());
        let panels: Vec<Vec<Panel<'_>>> =
            (0..trials.len()).map(panels_of).collect::<Result<_>>()?;

        let given = |branch: usize| self.weights.get(branch).copied().unwrap_or(1.0);
        let mut weights = Vec::from_iter(
            (0..fits.len()).map(given).map(|weight| Weight { beliefs: weight, position: weight }),
        );
        if self.tune {
            let truths = trials.iter().flat_map(|trial| trial.test.targets());
            let truths = truths.map(|&point| data.points()[point as usize].xy);
            tune(&mut weights, &Vec::from_iter(panels.iter().flatten().zip(truths)));
        }
        let answers = panels.iter().map(|panels| Panel::answers(panels, &weights)).collect();
        let models = fits.into_iter().map(|fit| fit.model).collect();
        let model = Box::new(Fused { models, weights, points: Points::clone(data.points()) });
        Ok(CrossFit { model, answers })
    }
}

/// How much one branch counts.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Weight {
    beliefs: f32,
    position: f32,
}

/// Scales the say in the position of each branch after the first, for the least held-out error.
fn tune(weights: &mut [Weight], held_out: &[(&Panel<'_>, Xy)]) {
    for branch in 1..weights.len() {
        let given = weights[branch].position;
        let tried = FACTORS.map(|factor| {
            weights[branch].position = given * factor;
            let errors =
                held_out.iter().map(|(panel, truth)| distance(panel.position(weights), *truth));
            (errors.sum::<f32>() * (1.0 + RELUCTANCE * factor.ln().powi(2)), factor)
        });
        let best = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        weights[branch].position = given * best.map_or(1.0, |best| best.1);
    }
}

/// What one branch says about one row.
struct Opinion<'a> {
    beliefs: &'a [(u32, f32)],
    xy: Xy,
    /// Larger for a branch whose beliefs are closer together than the others' are.
    sureness: f32,
}

/// What every branch says about one row.
struct Panel<'a> {
    opinions: Vec<Opinion<'a>>,
    /// The distance within which two of them agree.
    tolerance: f32,
}

impl<'a> Panel<'a> {
    /// A panel for each row, from each branch's answers.
    fn each(
        branches: impl Iterator<Item = &'a Vec<Answer>> + Clone,
        points: &Points,
    ) -> Result<Vec<Self>> {
        let panel = |row: usize| {
            let answers = branches.clone().map(|answers| &answers[row]);
            let decisions: Vec<_> =
                answers.clone().map(|answer| answer.decide(points)).collect::<Result<_>>()?;
            let spreads: f32 = decisions.iter().map(|decision| decision.spread).sum();
            let usual = spreads / decisions.len() as f32 + 1e-3;
            let opinions = answers.zip(decisions).map(|(answer, decision)| Opinion {
                beliefs: &answer.beliefs,
                xy: decision.xy,
                sureness: (1.0 + decision.spread / usual).powf(-SPREAD_POWER),
            });
            Ok(Self { opinions: opinions.collect(), tolerance: AGREED_SPREADS * usual })
        };
        (0..branches.clone().map(Vec::len).min().unwrap_or(0)).map(panel).collect()
    }

    fn position(&self, weights: &[Weight]) -> Xy {
        let say = |(opinion, weight): (&Opinion<'_>, &Weight)| {
            (opinion.xy, weight.position * opinion.sureness)
        };
        let says = Vec::from_iter(self.opinions.iter().zip(weights).map(say));
        geometric_median(&says, self.tolerance)
    }

    fn answers(panels: &[Self], weights: &[Weight]) -> Vec<Answer> {
        let answer = |panel: &Self| Answer {
            position: Some(panel.position(weights)),
            ..Answer::from_weights(panel.opinions.iter().zip(weights).flat_map(
                |(opinion, weight)| {
                    opinion.beliefs.iter().map(|&(point, chance)| (point, chance * weight.beliefs))
                },
            ))
        };
        panels.iter().map(answer).collect()
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Fused {
    models: Vec<Box<dyn Model>>,
    weights: Vec<Weight>,
    points: Points,
}

#[typetag::serde(name = "fuse")]
impl Model for Fused {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let answers = self.models.iter().map(|model| model.predict(features));
        let answers: Vec<_> = answers.collect::<Result<_>>()?;
        Ok(Panel::answers(&Panel::each(answers.iter(), &self.points)?, &self.weights))
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.points.validate(size.points)?;
        let are_weighted = self.weights.len() == self.models.len()
            && self
                .weights
                .iter()
                .flat_map(|weight| [weight.beliefs, weight.position])
                .all(|weight| weight.is_normal() && weight > 0.0);
        Error::intact(are_weighted && !self.models.is_empty(), "fusion weights")?;
        self.models.iter().try_for_each(|model| model.validate(size))
    }
}
