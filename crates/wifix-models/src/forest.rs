//! The random forest (Breiman, 2001).
//!
//! Each tree is grown on a bootstrap sample, and picks each split among a few columns drawn at
//! random. The answer is the mean of the leaves: `f(x) = Σ tᵢ(x) / n`.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::arrays::Scaling;
use wifix_core::{Answer, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size};

use crate::classifier::fit_labels;
use crate::regressor::fit_floats;
use crate::targets::one_hot;
use crate::tree::{Ensemble, Growth, Table, Tree, for_each_leaf};

/// A random forest, which classifies labels and regresses floats.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [1.1], [1.2], [5.0], [5.1], [5.2]];
/// let data = Dataset::new(records, array!["lime", "lime", "lime", "plum", "plum", "plum"]);
/// let model = wifix_models::Forest::default().fit(&data)?;
/// assert_eq!(model.predict(&array![[4.9]]), array!["plum"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Forest {
    /// How many trees vote.
    pub trees: usize,
    /// How many columns are tried at a node. Without it, the square root of the width to classify,
    /// and all of them to regress.
    pub columns_tried: Option<usize>,
    /// Without it, a tree grows until its leaves are pure.
    pub max_depth: Option<usize>,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 100, columns_tried: None, max_depth: None, seed: None }
    }
}

impl Forest {
    fn check_settings(&self) -> Result<()> {
        Error::require(
            (1..=10_000).contains(&self.trees),
            "forest",
            "needs from 1 to 10,000 `trees`",
        )?;
        let are_positive = self.columns_tried != Some(0) && self.max_depth != Some(0);
        Error::require(
            are_positive,
            "forest",
            "needs `columns_tried` and `max_depth` of at least 1",
        )
    }

    fn classify(&self, data: &Dataset, run: &Run) -> Result<Ensemble> {
        let targets = one_hot(data.targets(), data.points().len());
        self.grow(data.features(), &targets, data.features().width().isqrt(), run)
    }

    fn regress(&self, features: &Features, targets: &Features, run: &Run) -> Result<Ensemble> {
        self.grow(features, targets, features.width(), run)
    }

    fn grow(
        &self,
        features: &Features,
        targets: &Features,
        tried: usize,
        run: &Run,
    ) -> Result<Ensemble> {
        self.check_settings()?;
        let (table, rows, grown) = (
            Table::new(features, self.columns_tried.unwrap_or(tried)),
            features.len(),
            AtomicUsize::new(0),
        );
        let grow = |number: usize| {
            let mut rng = run.with_seed(self.seed).part(number).rng();
            let mut weights = vec![0.0; rows];
            (0..rows).for_each(|_| weights[rng.random_range(0..rows)] += 1.0);
            let growth = Growth {
                targets,
                weights: &weights,
                max_depth: self.max_depth.unwrap_or(usize::MAX),
                min_leaf: 1,
            };
            let tree = table.grow(&growth, &mut rng);
            run.report("forest", grown.fetch_add(1, Ordering::Relaxed) + 1, self.trees, None)?;
            Ok(tree)
        };
        Ok(Ensemble {
            inputs: features.width(),
            outputs: targets.width(),
            weight: 1.0 / self.trees as f32,
            trees: (0..self.trees).into_par_iter().map(grow).collect::<Result<_>>()?,
        })
    }
}

fit_labels!(Forest => Ensemble, |this| (Scaling::Recentre, None), Forest::classify);
fit_floats!(Forest => Ensemble, |this| Scaling::Recentre, Forest::regress);

#[typetag::serde(name = "forest")]
impl Learner for Forest {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("forest")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        let Ensemble { inputs, trees, .. } = self.classify(data, run)?;
        Ok(Box::new(Votes { inputs, trees }))
    }
}

/// The forest of a pipeline, where there are too many classes to list each for every row.
#[derive(Debug, Serialize, Deserialize)]
struct Votes {
    inputs: usize,
    trees: Vec<Tree>,
}

#[typetag::serde(name = "forest")]
impl Model for Votes {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.inputs)?;
        let mut votes = vec![Vec::with_capacity(self.trees.len()); features.len()];
        for_each_leaf(&self.trees, features, |row, tree, leaf| {
            votes[row].extend(tree.leaves.row(leaf).iter())
        });
        Ok(votes.into_iter().map(Answer::from_weights).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.inputs, &[])?;
        self.trees.iter().try_for_each(|tree| tree.validate(size.inputs, size.points))
    }
}
