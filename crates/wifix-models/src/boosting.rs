//! Stochastic gradient boosting on the squared error (Friedman, 2002).
//!
//! `fₘ(x) = fₘ₋₁(x) + rate · tₘ(x)`, where the tree `tₘ` is fitted to the residuals `y - fₘ₋₁(x)` of
//! a sample of the rows. One tree serves every target. Labels are learnt as targets of 0 and 1.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::arrays::Scaling;
use wifix_core::{Dataset, Error, Features, Learner, Model, Result, Run, Shape};

use crate::classifier::fit_labels;
use crate::regressor::fit_floats;
use crate::targets::{Targets, one_hot};
use crate::tree::{Ensemble, Growth, Table, add_leaves};

/// Trees, each fitted to what those before it got wrong. It regresses floats, and classifies labels.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
/// let data = Dataset::new(records, array![12.0, 14.0, 16.0, 18.0, 20.0, 22.0]);
/// let model = wifix_models::Boosting::default().fit(&data)?;
/// assert!(model.predict(&data).r2(&data)? > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Boosting {
    fn default() -> Self {
        Self { trees: 100, max_depth: 8, learning_rate: 0.1, subsample: 0.5, seed: None }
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

    fn classify(&self, data: &Dataset, run: &Run) -> Result<Ensemble> {
        self.regress(data.features(), &one_hot(data.targets(), data.points().len()), run)
    }

    fn regress(&self, features: &Features, targets: &Features, run: &Run) -> Result<Ensemble> {
        self.check_settings()?;
        let (table, mut rng) = (Table::new(features), run.with_seed(self.seed).rng());
        let (inputs, outputs) = (features.width(), targets.width());
        let mut residuals = targets.to_dense();
        let mut trees = Vec::with_capacity(self.trees);
        for number in 0..self.trees {
            let drawn = |_| f32::from(rng.random::<f32>() < self.subsample);
            let weights = Vec::from_iter((0..features.len()).map(drawn));
            let growth = Growth {
                targets: &Features::dense(outputs, residuals.clone())?,
                weights: &weights,
                columns_tried: inputs,
                max_depth: self.max_depth,
            };
            trees.push(table.grow(&growth, &mut rng));
            add_leaves(&trees[number..], features, -self.learning_rate, &mut residuals);
            run.report("boosting", number + 1, self.trees, None)?;
        }
        Ok(Ensemble { inputs, outputs, weight: self.learning_rate, trees })
    }
}

fit_labels!(Boosting => Ensemble, |this| (Scaling::Recentre, None), Boosting::classify);
fit_floats!(Boosting => Ensemble, |this| Scaling::Recentre, Boosting::regress);

#[typetag::serde(name = "boosting")]
impl Learner for Boosting {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("boosting")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Targets::fit(data, |features, targets| self.regress(features, targets, run))
    }
}
