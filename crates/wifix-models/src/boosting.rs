//! Gradient boosting.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Learner, Model, Result, Run, Shape, Transform};

use crate::targets::Targets;
use crate::tree::{Growth, Table, Tree, for_each_row};

/// Regression trees, each fitted to what those before it got wrong in position and level.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Boosting {
    /// How many trees are added up.
    pub trees: usize,
    /// The depth of each.
    pub max_depth: usize,
    /// The share of each tree's correction that is made.
    pub learning_rate: f32,
    /// The share of the rows that each tree sees.
    pub subsample: f32,
}

impl Default for Boosting {
    fn default() -> Self {
        Self { trees: 100, max_depth: 8, learning_rate: 0.1, subsample: 0.5 }
    }
}

impl Boosting {
    fn check_settings(&self) -> Result<()> {
        Error::require(
            (1..=10_000).contains(&self.trees),
            "boosting",
            "needs from 1 to 10,000 `trees`",
        )?;
        Error::require(self.max_depth > 0, "boosting", "needs a `max_depth` of at least 1")?;
        let are_shares =
            [self.learning_rate, self.subsample].iter().all(|&share| share > 0.0 && share <= 1.0);
        Error::require(
            are_shares,
            "boosting",
            "needs a `learning_rate` and a `subsample` above 0 and at most 1",
        )
    }
}

#[typetag::serde(name = "boosting")]
impl Learner for Boosting {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("boosting")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_settings()?;
        let (targets, wanted) = Targets::of(data)?;
        let (table, mut rng) = (Table::new(data.features()), run.rng());
        let (inputs, outputs) = (data.features().width(), wanted.width());
        let mut residuals = wanted.to_dense();
        let mut trees = Vec::with_capacity(self.trees);
        for number in 0..self.trees {
            let weights: Vec<f32> =
                (0..data.len()).map(|_| f32::from(rng.random::<f32>() < self.subsample)).collect();
            let growth = Growth {
                targets: &Features::dense(outputs, residuals.clone())?,
                weights: &weights,
                columns_tried: inputs,
                max_depth: self.max_depth,
            };
            trees.push(table.grow(&growth, &mut rng));
            add_leaves(
                &trees[number..],
                data.features(),
                -self.learning_rate,
                &mut residuals,
                outputs,
            );
            run.report("boosting", number + 1, self.trees, None);
        }
        Ok(targets.model(Corrections { inputs, outputs, learning_rate: self.learning_rate, trees }))
    }
}

fn add_leaves(trees: &[Tree], features: &Features, factor: f32, sums: &mut [f32], outputs: usize) {
    for_each_row(trees, features, |row, leaves| {
        for (output, value) in leaves.iter().flat_map(|leaf| leaf.iter()) {
            sums[row * outputs + output as usize] += factor * value;
        }
    });
}

#[derive(Debug, Serialize, Deserialize)]
struct Corrections {
    inputs: usize,
    outputs: usize,
    learning_rate: f32,
    trees: Vec<Tree>,
}

#[typetag::serde(name = "boosting")]
impl Transform for Corrections {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.inputs)?;
        let mut sums = vec![0.0; features.len() * self.outputs];
        add_leaves(&self.trees, features, self.learning_rate, &mut sums, self.outputs);
        Features::dense(self.outputs, sums)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(inputs == self.inputs, "boosting width")?;
        self.trees.iter().try_for_each(|tree| tree.validate(inputs, self.outputs))?;
        Ok(self.outputs)
    }
}
