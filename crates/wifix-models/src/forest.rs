//! The random forest.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{Answer, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size};

use crate::targets::one_hot;
use crate::tree::{Growth, Table, Tree, for_each_row};

/// Classification trees, each grown on a bootstrap sample, with a class for each point.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Forest {
    /// How many trees vote.
    pub trees: usize,
    /// How many columns are tried at a node. Without it, the square root of the width.
    pub columns_tried: Option<usize>,
    /// Without it, a tree grows until its leaves are pure.
    pub max_depth: Option<usize>,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 22, columns_tried: None, max_depth: None }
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
}

#[typetag::serde(name = "forest")]
impl Learner for Forest {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("forest")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_settings()?;
        data.check_for_fit()?;
        let (table, inputs) = (Table::new(data.features()), data.features().width());
        let targets = one_hot(data.targets(), data.points().len());
        let grown = AtomicUsize::new(0);
        let grow = |number: usize| {
            let mut rng = run.part(number).rng();
            let mut weights = vec![0.0; data.len()];
            (0..data.len()).for_each(|_| weights[rng.random_range(0..data.len())] += 1.0);
            let growth = Growth {
                targets: &targets,
                weights: &weights,
                columns_tried: self.columns_tried.unwrap_or(inputs.isqrt()),
                max_depth: self.max_depth.unwrap_or(usize::MAX),
            };
            let tree = table.grow(&growth, &mut rng);
            run.report("forest", grown.fetch_add(1, Ordering::Relaxed) + 1, self.trees, None);
            tree
        };
        Ok(Box::new(Votes { inputs, trees: (0..self.trees).into_par_iter().map(grow).collect() }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Votes {
    inputs: usize,
    trees: Vec<Tree>,
}

#[typetag::serde(name = "forest")]
impl Model for Votes {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.inputs)?;
        let mut answers = Vec::with_capacity(features.len());
        for_each_row(&self.trees, features, |_, leaves| {
            answers.push(Answer::from_weights(leaves.iter().flat_map(|leaf| leaf.iter())));
        });
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.inputs, &[])?;
        self.trees.iter().try_for_each(|tree| tree.validate(size.inputs, size.points))
    }
}
