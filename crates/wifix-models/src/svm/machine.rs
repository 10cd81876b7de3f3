//! Fitted SVMs. Each support row's kernel is computed once, for all the solutions that use it.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Answer, Classes, Error, Features, Model, Result, Size, Transform};
use wifix_math::simd::{add_scaled, dot, exp, softmax};

use super::kernel::Kernel;
use super::solver::Solution;

/// The rows, ascending, that any of the solutions gives a weight.
fn support_rows(solutions: &[Solution]) -> Vec<usize> {
    let weights = solutions.iter().flat_map(|solution| &solution.weights);
    let mut rows = Vec::from_iter(weights.map(|entry| entry.0));
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// The pairs of classes (0, 1), (0, 2) ... (1, 2) ...
pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
}

/// A fitted SVM classifier: the support rows of every pair of classes, and their weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Machine {
    support: Kernel,
    /// The point of each class.
    points: Vec<u32>,
    /// The class of each support row.
    #[serde(with = "packed")]
    classes: Vec<u32>,
    /// For each support row, its weight against each class.
    #[serde(with = "packed")]
    weights: Vec<f32>,
    /// For each pair, in the order of [`Machine::decisions`].
    #[serde(with = "packed")]
    offsets: Vec<f32>,
    /// The log-odds of a decision value of 1 or, in a pipeline, of one more vote.
    sharpness: f32,
}

impl Machine {
    /// `solutions` has one for each pair.
    pub(super) fn new(
        features: &Features,
        classes: Classes,
        solutions: &[Solution],
        gamma: f64,
    ) -> Self {
        let (rows, count) = (support_rows(solutions), classes.points.len());
        let mut weights = vec![0.0; rows.len() * count];
        for ((first, second), solution) in pairs(count).zip(solutions) {
            for &(row, weight) in &solution.weights {
                let opponent = if weight > 0.0 { second } else { first };
                weights[rows.partition_point(|&other| other < row) * count + opponent] = weight;
            }
        }
        Self {
            classes: rows.iter().map(|&row| classes.of_row[row]).collect(),
            points: classes.points,
            support: Kernel::new(features.select(rows), gamma),
            weights,
            offsets: solutions.iter().map(|solution| solution.offset).collect(),
            sharpness: 2.0,
        }
    }

    /// For each row, the decision value of the pairs of classes (0, 1), (0, 2) ... (1, 2) ...
    ///
    /// A positive value is a vote for the first of the pair.
    pub fn decisions(&self, features: &Features) -> Result<Vec<Vec<f32>>> {
        self.map_decisions(features, <[f32]>::to_vec)
    }

    fn map_decisions<T>(&self, features: &Features, map: impl Fn(&[f32]) -> T) -> Result<Vec<T>> {
        features.check(self.support.rows.width())?;
        let (count, mut results) = (self.points.len(), Vec::with_capacity(features.len()));
        let (mut sums, mut decisions) = (vec![0.0; count * count], self.offsets.clone());
        self.support.for_each(
            &Vec::from_iter(features.rows()),
            #[inline(always)]
            |_, kernel| {
                sums.fill(0.0);
                let support = self.classes.iter().zip(self.weights.chunks(count));
                for ((&class, weights), &value) in support.zip(kernel) {
                    add_scaled(&mut sums[class as usize * count..], value, weights);
                }
                for ((decision, offset), (a, b)) in
                    decisions.iter_mut().zip(&self.offsets).zip(pairs(count))
                {
                    *decision = sums[a * count + b] + sums[b * count + a] + offset;
                }
                results.push(map(&decisions));
            },
        );
        Ok(results)
    }

    fn check(&self, inputs: usize) -> Result<()> {
        self.support.rows.check(inputs)?;
        let (count, rows) = (self.points.len(), self.support.rows.len());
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

#[typetag::serde(name = "svm")]
impl Model for Machine {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        self.map_decisions(features, |decisions| {
            let mut votes = vec![0.0; self.points.len()];
            for ((first, second), &decision) in pairs(votes.len()).zip(decisions) {
                votes[if decision > 0.0 { first } else { second }] += self.sharpness;
            }
            softmax(&mut votes);
            Answer::from_dense(&self.points, &votes)
        })
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.support.rows.width(), &self.points)?;
        self.check(size.inputs)
    }
}

/// An SVM classifier that scores each class by `1 / (1 + Σ odds against it)`, over its pairs.
///
/// That is the coupling of Price and others (1995). The scores rank well, but are not calibrated.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CoupledMachine(pub(super) Machine);

#[typetag::serde(name = "svm")]
impl Transform for CoupledMachine {
    fn apply(&self, features: &Features) -> Result<Features> {
        let count = self.0.points.len();
        let scores = self.0.map_decisions(features, |decisions| {
            let mut odds = vec![1.0; count];
            for ((first, second), decision) in pairs(count).zip(decisions) {
                odds[first] += exp(-self.0.sharpness * decision);
                odds[second] += exp(self.0.sharpness * decision);
            }
            Vec::from_iter(odds.into_iter().map(f32::recip))
        })?;
        Features::dense(count, scores.concat())
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        self.0.check(inputs).map(|()| self.0.points.len())
    }
}

/// A fitted SVM regressor: the support rows of every target, and their weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RegressionMachine {
    support: Kernel,
    /// For each target, the weight of each support row.
    #[serde(with = "packed")]
    weights: Vec<f32>,
    offsets: Vec<f32>,
}

impl RegressionMachine {
    pub(super) fn new(features: &Features, solutions: &[Solution], gamma: f64) -> Self {
        let rows = support_rows(solutions);
        let mut weights = vec![0.0; solutions.len() * rows.len()];
        for (target, solution) in solutions.iter().enumerate() {
            for &(row, weight) in &solution.weights {
                weights[target * rows.len() + rows.partition_point(|&other| other < row)] = weight;
            }
        }
        let offsets = solutions.iter().map(|solution| solution.offset).collect();
        Self { support: Kernel::new(features.select(rows), gamma), weights, offsets }
    }
}

#[typetag::serde(name = "svm-regression")]
impl Transform for RegressionMachine {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.support.rows.width())?;
        let mut outputs = Vec::with_capacity(features.len() * self.offsets.len());
        self.support.for_each(
            &Vec::from_iter(features.rows()),
            #[inline(always)]
            |_, kernel| {
                for (target, offset) in self.offsets.iter().enumerate() {
                    let weights = &self.weights[target * kernel.len()..][..kernel.len()];
                    outputs.push(offset + dot(kernel, weights));
                }
            },
        );
        Features::dense(self.offsets.len(), outputs)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        self.support.rows.check(inputs)?;
        let are_sized = self.weights.len() == self.offsets.len() * self.support.rows.len();
        Error::intact(are_sized, "SVM").map(|()| self.offsets.len())
    }
}
