//! Distance-weighted k-nearest neighbours (Dudani, 1976).
//!
//! `f(x) = Σ wᵢ yᵢ / Σ wᵢ` over the `k` nearest rows, with `wᵢ = 1 / d(x, xᵢ)`. The search is exact.

use serde::{Deserialize, Serialize};
use wifix_core::arrays::Scaling;
use wifix_core::store::packed;
use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Metric, Model, Points, Result, Run, Shape, Size,
    Transform,
};
use wifix_math::stats::{heaviest, totals};
use wifix_math::{Neighbour, NeighbourIndex};

use crate::classifier::fit_labels;
use crate::regressor::fit_floats;
use crate::targets::one_hot;

/// Keeps the weight of an identical row finite.
const LEAST_DISTANCE: f32 = 1e-6;

/// The nearest rows vote on a label, or their floats are averaged, each by its inverse distance.
///
/// Columns are not scaled, so give them comparable units.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [1.1], [1.2], [5.0], [5.1], [5.2]];
/// let data = Dataset::new(records, array!["lime", "lime", "lime", "plum", "plum", "plum"]);
/// let model = wifix_models::Knn::default().fit(&data)?;
/// assert_eq!(model.predict(&array![[4.9]]), array!["plum"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Knn {
    /// How many rows vote.
    pub k: usize,
    /// The distance between rows.
    pub metric: Metric,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, metric: Metric::Euclidean }
    }
}

impl Knn {
    fn check_settings(&self) -> Result<()> {
        Error::require(self.k > 0, "knn", "needs a `k` of at least 1")
    }

    /// The Sørensen distance changes when a column is centred.
    fn scaling(&self) -> Scaling {
        if self.metric == Metric::Sorensen { Scaling::Keep } else { Scaling::Recentre }
    }

    fn index(&self, features: &Features) -> Result<NeighbourIndex<Features>> {
        self.check_settings()?;
        check_signs(self.metric, features)?;
        NeighbourIndex::new(features.clone(), self.metric)
    }

    fn classify(&self, data: &Dataset, run: &Run) -> Result<NearestRows> {
        self.regress(data.features(), &one_hot(data.targets(), data.points().len()), run)
    }

    fn regress(&self, features: &Features, targets: &Features, _: &Run) -> Result<NearestRows> {
        Ok(NearestRows { k: self.k, index: self.index(features)?, targets: targets.clone() })
    }
}

fn check_signs(metric: Metric, features: &Features) -> Result<()> {
    let are_sound = metric != Metric::Sorensen || !features.values().iter().any(|&cell| cell < 0.0);
    Error::require(are_sound, "knn", "needs values of 0 or more for the Sørensen distance")
}

fn weight(neighbour: &Neighbour) -> f32 {
    neighbour.distance.max(LEAST_DISTANCE).recip()
}

fit_labels!(Knn => NearestRows, |this| (this.scaling(), None), Knn::classify);
fit_floats!(Knn => NearestRows, |this| this.scaling(), Knn::regress);

/// Fitted k-NN: the training rows and their targets.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NearestRows {
    k: usize,
    index: NeighbourIndex<Features>,
    targets: Features,
}

#[typetag::serde(name = "knn")]
impl Transform for NearestRows {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.index.rows().width())?;
        check_signs(self.index.metric(), features)?;
        let mut means = Vec::with_capacity(features.len() * self.targets.width());
        self.index.searcher(features.unavailable()).for_each_nearest(features, self.k, |nearest| {
            let (first, total): (_, f32) = (means.len(), nearest.iter().map(weight).sum());
            means.resize(first + self.targets.width(), 0.0);
            for near in nearest {
                for (output, target) in self.targets.row(near.row as usize).iter() {
                    means[first + output as usize] += target * weight(near) / total;
                }
            }
        });
        Features::dense(self.targets.width(), means)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        let rows = self.index.rows();
        self.targets.check(self.targets.width())?;
        Error::intact(rows.width() == inputs && rows.len() == self.targets.len(), "k-NN targets")?;
        Ok(self.targets.width())
    }
}

#[typetag::serde(name = "knn")]
impl Learner for Knn {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        match self.metric {
            Metric::Sorensen => input.require_levels("knn"),
            _ => input.require_scaled("knn"),
        }
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        Ok(Box::new(Neighbours {
            k: self.k,
            index: self.index(data.features())?,
            targets: data.targets().to_vec(),
            points: Points::clone(data.points()),
        }))
    }
}

/// The k-NN of a pipeline. The rows vote on the level, and those on it are averaged.
#[derive(Debug, Serialize, Deserialize)]
struct Neighbours {
    k: usize,
    index: NeighbourIndex<Features>,
    #[serde(with = "packed")]
    targets: Vec<u32>,
    points: Points,
}

impl Neighbours {
    fn vote(&self, nearest: &[Neighbour]) -> Answer {
        let vote = |near: &Neighbour| (self.targets[near.row as usize], weight(near));
        let answer = Answer::from_weights(nearest.iter().map(vote));
        let voters = || {
            answer
                .probabilities
                .iter()
                .map(|&(point, weight)| (self.points[point as usize], weight))
        };
        let levels = totals(voters().map(|(point, weight)| (point.level, weight)));
        let position = heaviest(&levels).map(|(level, total)| {
            let on_level = voters().filter(|(point, _)| point.level == level);
            [0, 1].map(|axis| {
                on_level.clone().map(|(point, weight)| point.xy[axis] * weight / total).sum()
            })
        });
        Answer { position, ..answer }
    }
}

#[typetag::serde(name = "knn")]
impl Model for Neighbours {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.index.rows().width())?;
        let mut answers = Vec::with_capacity(features.len());
        let mut searcher = self.index.searcher(features.unavailable());
        searcher.for_each_nearest(features, self.k, |nearest| answers.push(self.vote(nearest)));
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.points.validate(size.points)?;
        Error::intact(self.targets.len() == self.index.rows().len(), "k-NN targets")?;
        size.admit(self.index.rows().width(), &self.targets)
    }
}
