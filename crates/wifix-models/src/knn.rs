//! Weighted k-nearest neighbours.

use serde::{Deserialize, Serialize};
use wifix_core::stats::totals;
use wifix_core::store::packed;
use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Metric, Model, Neighbour, NeighbourIndex, Points,
    Result, Run, Shape, Size,
};

/// Keeps the weight of an identical row finite.
const LEAST_DISTANCE: f32 = 1e-6;

/// The nearest rows vote on the level, and those on it are averaged, each by its inverse distance.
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

#[typetag::serde(name = "knn")]
impl Learner for Knn {
    fn check(&self, input: Shape) -> Result<()> {
        Error::require(self.k > 0, "knn", "needs a `k` of at least 1")?;
        match self.metric {
            Metric::Sorensen => input.require_levels("knn"),
            _ => input.require_scaled("knn"),
        }
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        Ok(Box::new(Neighbours {
            k: self.k,
            index: NeighbourIndex::new(data.features().clone(), self.metric)?,
            targets: data.targets().to_vec(),
            points: Points::clone(data.points()),
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Neighbours {
    k: usize,
    index: NeighbourIndex,
    #[serde(with = "packed")]
    targets: Vec<u32>,
    points: Points,
}

impl Neighbours {
    fn vote(&self, nearest: &[Neighbour]) -> Answer {
        let vote = |near: &Neighbour| {
            (self.targets[near.row as usize], near.distance.max(LEAST_DISTANCE).recip())
        };
        let answer = Answer::from_weights(nearest.iter().map(vote));
        let voters =
            || answer.beliefs.iter().map(|&(point, weight)| (self.points[point as usize], weight));
        let levels = totals(voters().map(|(point, weight)| (point.level, weight)));
        let winner =
            levels.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best });
        let position = winner.map(|(level, total)| {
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
        let mut searcher = self.index.searcher(features.unavailable());
        Ok(features.rows().map(|row| self.vote(searcher.nearest(row, self.k))).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.points.validate(size.points)?;
        Error::intact(self.targets.len() == self.index.rows().len(), "k-NN targets")?;
        size.admit(self.index.rows().width(), &self.targets)
    }
}
