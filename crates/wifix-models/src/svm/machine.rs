//! A fitted SVM. Each support row's kernel is computed once, for all the pairs that use it.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use wifix_core::simd::{add_scaled, softmax, vectorised};
use wifix_core::store::packed;
use wifix_core::{Answer, Classes, Error, Features, Model, Result, Row, Size};

use super::duel::Duel;
use super::kernel::ByColumn;

/// Each vote fewer than the winner has makes a class `e^this` times less likely.
const VOTE_SHARPNESS: f32 = 2.0;

/// The support rows of every pair of classes, and their weights.
#[derive(Debug, Serialize, Deserialize)]
pub struct Machine {
    gamma: f32,
    /// The point of each class.
    points: Vec<u32>,
    support: Features,
    /// The class of each support row.
    #[serde(with = "packed")]
    classes: Vec<u32>,
    /// For each support row, its weight against each class.
    #[serde(with = "packed")]
    weights: Vec<f32>,
    /// For each pair, in the order of [`Machine::decisions`].
    #[serde(with = "packed")]
    offsets: Vec<f32>,
    #[serde(skip)]
    by_column: OnceLock<ByColumn>,
}

impl Machine {
    pub(super) fn new(features: &Features, classes: Classes, duels: &[Duel], gamma: f32) -> Self {
        let count = classes.points.len();
        let mut rows: Vec<usize> =
            duels.iter().flat_map(|duel| &duel.weights).map(|entry| entry.0).collect();
        rows.sort_unstable();
        rows.dedup();
        let mut weights = vec![0.0; rows.len() * count];
        for duel in duels {
            for &(row, weight) in &duel.weights {
                let opponent = duel.classes[usize::from(weight > 0.0)];
                weights[rows.partition_point(|&other| other < row) * count + opponent] = weight;
            }
        }
        Self {
            gamma,
            classes: rows.iter().map(|&row| classes.of_row[row]).collect(),
            points: classes.points,
            support: features.select(rows),
            weights,
            offsets: duels.iter().map(|duel| duel.offset).collect(),
            by_column: OnceLock::new(),
        }
    }

    /// For each row, the decision value of the pairs of classes (0, 1), (0, 2) ... (1, 2) ...
    ///
    /// A positive value is a vote for the first of the pair.
    pub fn decisions(&self, features: &Features) -> Result<Vec<Vec<f32>>> {
        features.check(self.support.width())?;
        Ok(features.rows().map(|row| self.decide(row)).collect())
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let count = self.points.len();
        (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
    }

    fn decide(&self, row: Row<'_>) -> Vec<f32> {
        let (count, by_column) =
            (self.points.len(), self.by_column.get_or_init(|| ByColumn::new(&self.support)));
        let mut sums = vec![0.0; count * count];
        vectorised(
            #[inline(always)]
            || {
                let kernel = by_column.kernel(row, self.gamma);
                for ((&class, weights), nearness) in
                    self.classes.iter().zip(self.weights.chunks(count)).zip(kernel)
                {
                    add_scaled(&mut sums[class as usize * count..], nearness, weights);
                }
            },
        );
        self.pairs()
            .zip(&self.offsets)
            .map(|((a, b), offset)| sums[a * count + b] + sums[b * count + a] + offset)
            .collect()
    }

    fn vote(&self, row: Row<'_>) -> Answer {
        let mut votes = vec![0.0; self.points.len()];
        for ((first, second), decision) in self.pairs().zip(self.decide(row)) {
            votes[if decision > 0.0 { first } else { second }] += VOTE_SHARPNESS;
        }
        softmax(&mut votes);
        Answer::from_dense(&self.points, &votes)
    }
}

#[typetag::serde(name = "svm")]
impl Model for Machine {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.support.width())?;
        Ok(features.rows().map(|row| self.vote(row)).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.support.width(), &self.points)?;
        self.support.check(size.inputs)?;
        let (count, rows) = (self.points.len(), self.support.len());
        let are_sized = count > 1
            && self.offsets.len() == count * (count - 1) / 2
            && self.classes.len() == rows
            && self.weights.len() == rows * count;
        Error::intact(
            are_sized && self.classes.iter().all(|&class| (class as usize) < count),
            "SVM",
        )
    }
}
