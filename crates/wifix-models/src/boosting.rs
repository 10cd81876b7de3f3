//! Stochastic gradient boosting (Friedman, 2001 and 2002).
//!
//! `fₘ(x) = fₘ₋₁(x) + rate · tₘ(x)`, where the tree `tₘ` is fitted to the residuals of a sample of
//! the rows. One tree serves every output. For floats the residual is `y - f(x)`, and a leaf is its
//! mean. For labels it is `y - p` with `p = softmax(f(x))`, and a leaf is Newton's step,
//! `Σ (y - p) / Σ p (1 - p)`. With over 100 classes, unless the rows are few columns wide, residuals
//! under 0.01 count as 0 and a leaf is ten times its mean residual.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::arrays::Scaling;
use wifix_core::{
    Answer, Classes, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size, Transform,
};
use wifix_math::Rows;
use wifix_math::simd::softmax;

use crate::Output;
use crate::classifier::fit_labels;
use crate::regressor::fit_floats;
use crate::targets::{fit_regression, one_hot};
use crate::tree::{Bins, Ensemble, Growth, Table, Tree, add_leaves, for_each_leaf};

// Dense rows are binned, unless the counts would round or the histograms grow too large.
const MAX_BINNED_ROWS: usize = 1 << 24;
const MAX_BINNED_SUMS: usize = 1 << 14;
const MAX_BINNED_DEPTH: usize = 16;

/// Added to the divisor of Newton's step, so that a leaf of rows that are all but certain stays small.
const LEAST_CURVATURE: f32 = 0.1;

/// With more classes than this, nearly all of a row's residuals are tiny. Those under the least
/// count as 0, so a tree's cost does not grow with the classes.
const MANY_CLASSES: usize = 100;
const LEAST_RESIDUAL: f32 = 0.01;
/// Newton's step would then overshoot, so a leaf is this many times its mean residual.
const TRIMMED_STEP: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Squared,
    CrossEntropy,
}

enum Grower {
    Binned(Bins),
    Exact(Table),
}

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
    /// The least of those rows in a leaf. Without it, 3, or 1 on a table that is small or mostly 0.
    pub min_leaf: Option<usize>,
    /// In a pipeline, it has a class for each surveyed point, and regresses no position.
    pub classify: bool,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Boosting {
    fn default() -> Self {
        Self {
            trees: 100,
            max_depth: 8,
            learning_rate: 0.1,
            subsample: 0.5,
            min_leaf: None,
            classify: false,
            seed: None,
        }
    }
}

impl Boosting {
    fn check_settings(&self) -> Result<()> {
        Error::require(
            (1..=10_000).contains(&self.trees),
            "boosting",
            "needs from 1 to 10,000 `trees`",
        )?;
        let are_positive = self.max_depth > 0 && self.min_leaf != Some(0);
        Error::require(
            are_positive,
            "boosting",
            "needs a `max_depth` and a `min_leaf` of at least 1",
        )?;
        let are_shares =
            [self.learning_rate, self.subsample].iter().all(|&share| share > 0.0 && share <= 1.0);
        Error::require(
            are_shares,
            "boosting",
            "needs a `learning_rate` and a `subsample` above 0 and at most 1",
        )
    }

    fn classify(&self, data: &Dataset, run: &Run) -> Result<Ensemble> {
        self.boost(
            data.features(),
            &one_hot(data.targets(), data.points().len()),
            Loss::CrossEntropy,
            run,
        )
    }

    fn regress(&self, features: &Features, targets: &Features, run: &Run) -> Result<Ensemble> {
        self.boost(features, targets, Loss::Squared, run)
    }

    fn boost(
        &self,
        features: &Features,
        targets: &Features,
        loss: Loss,
        run: &Run,
    ) -> Result<Ensemble> {
        self.check_settings()?;
        let (inputs, outputs) = (features.width(), targets.width());
        let (grower, mut rng) = (self.grower(features, outputs), run.with_seed(self.seed).rng());
        let (targets, mut trees) = (targets.to_dense(), Vec::with_capacity(self.trees));
        // In sparse rows, a column that few rows have may be all that tells them apart.
        let min_leaf =
            if features.is_mostly_full() { (features.len() / 20).clamp(1, 3) } else { 1 };
        let is_trimmed = loss == Loss::CrossEntropy
            && outputs > MANY_CLASSES
            && matches!(grower, Grower::Exact(_));
        let mut scores = vec![0.0; targets.len()];
        for number in 0..self.trees {
            let mut fitted = scores.clone();
            if loss == Loss::CrossEntropy {
                fitted.chunks_mut(outputs).for_each(softmax);
            }
            let residuals = targets.iter().zip(&fitted).map(|(target, fitted)| target - fitted);
            let residuals = if is_trimmed {
                let trimmed = residuals.map(|it| if it.abs() < LEAST_RESIDUAL { 0.0 } else { it });
                Features::non_zero(outputs, &Vec::from_iter(trimmed))
            } else {
                Features::dense(outputs, residuals.collect())?
            };
            let drawn = |_| f32::from(rng.random::<f32>() < self.subsample);
            let growth = Growth {
                targets: &residuals,
                weights: &Vec::from_iter((0..features.len()).map(drawn)),
                max_depth: self.max_depth,
                min_leaf: self.min_leaf.unwrap_or(min_leaf),
            };
            let mut tree = match &grower {
                Grower::Binned(bins) => bins.grow(&growth),
                Grower::Exact(table) => table.grow(&growth, &mut rng),
            };
            if is_trimmed {
                tree.leaves = tree.leaves.map(|_, mean| TRIMMED_STEP * mean);
            } else if loss == Loss::CrossEntropy {
                tree.leaves = newton_steps(&tree, features, &growth, &fitted)?;
            }
            trees.push(tree);
            add_leaves(&trees[number..], features, self.learning_rate, &mut scores);
            run.report("boosting", number + 1, self.trees, None)?;
        }
        Ok(Ensemble { inputs, outputs, weight: self.learning_rate, trees })
    }

    fn grower(&self, features: &Features, outputs: usize) -> Grower {
        let suits_bins = features.is_mostly_full()
            && features.len() <= MAX_BINNED_ROWS
            && features.width() * (outputs + 1) <= MAX_BINNED_SUMS
            && self.max_depth <= MAX_BINNED_DEPTH;
        if suits_bins {
            Grower::Binned(Bins::new(features))
        } else {
            Grower::Exact(Table::new(features, features.width()))
        }
    }
}

/// For each leaf and class, the summed residuals over the summed `p (1 - p)` of the tree's rows.
fn newton_steps(
    tree: &Tree,
    features: &Features,
    growth: &Growth<'_>,
    chances: &[f32],
) -> Result<Features> {
    let classes = growth.targets.width();
    let mut sums = vec![(0.0, LEAST_CURVATURE); tree.leaves.len() * classes];
    for_each_leaf(std::slice::from_ref(tree), features, |row, _, leaf| {
        let terms = growth.targets.row(row).values.iter().zip(&chances[row * classes..]);
        for ((slope, curvature), (residual, chance)) in sums[leaf * classes..].iter_mut().zip(terms)
        {
            *slope += growth.weights[row] * residual;
            *curvature += growth.weights[row] * chance * (1.0 - chance);
        }
    });
    Features::dense(classes, sums.iter().map(|(slope, curvature)| slope / curvature).collect())
}

fit_labels!(Boosting => Ensemble, |this| (Scaling::Recentre, Some(Output::Softmax)), Boosting::classify);
fit_floats!(Boosting => Ensemble, |this| Scaling::Recentre, Boosting::regress);

#[typetag::serde(name = "boosting")]
impl Learner for Boosting {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("boosting")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        if !self.classify {
            return fit_regression(data, |features, targets| self.regress(features, targets, run));
        }
        data.check_for_fit()?;
        let Classes { points, of_row } = data.classes();
        let targets = one_hot(&of_row, points.len());
        let trees = self.boost(data.features(), &targets, Loss::CrossEntropy, run)?;
        Ok(Box::new(BoostedClassifier { trees, points }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct BoostedClassifier {
    trees: Ensemble,
    points: Vec<u32>,
}

#[typetag::serde(name = "boosting")]
impl Model for BoostedClassifier {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let chances = self.trees.apply(features)?.map_rows(|_, scores| softmax(scores));
        Ok(chances.rows().map(|row| Answer::from_dense(&self.points, row.values)).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(self.trees.validate(size.inputs)? == self.points.len(), "boosted classes")?;
        size.admit(size.inputs, &self.points)
    }
}
