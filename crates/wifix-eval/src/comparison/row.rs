//! One pipeline's results, pooled over its seeds and folds.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::figure::mean;
use crate::names::grouped;
use crate::{Estimate, Evaluation, Figure, Outcome};

/// What a model costs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// How long it took to train.
    pub training_seconds: f64,
    /// How long one fix took, on average, with all the test scans located at once.
    pub seconds_per_fix: f64,
    /// The size of its model file.
    pub model_bytes: u64,
}

/// One training, and its test.
#[derive(Debug, Clone, PartialEq)]
pub struct Measurement {
    /// The seed of the split and of the training.
    pub seed: u64,
    /// The fold that was held out, from 1.
    pub fold: usize,
    /// The swept settings that it had, if any.
    pub setting: String,
    /// How many scans it was trained on.
    pub trained_on: usize,
    /// Its accuracy.
    pub evaluation: Evaluation,
    /// For each test scan, its number from [`Split::clusters`](wifix_core::Split::clusters).
    pub clusters: Vec<u32>,
    /// Its cost.
    pub cost: Cost,
}

/// The accuracy and cost of one pipeline, over all its measurements.
#[derive(Debug, Clone, Serialize)]
pub struct ComparisonRow {
    /// The pipeline's name.
    pub pipeline: String,
    /// Its accuracy. A scan counts once for each seed that tested it.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// Its mean cost.
    #[serde(flatten)]
    pub cost: Cost,
    #[serde(skip)]
    measurements: Vec<Measurement>,
    /// One for each of [`Figure::ALL`], kept since every pair and every rendering needs it again.
    #[serde(skip)]
    estimates: [OnceLock<Option<Estimate>>; Figure::ALL.len()],
}

impl ComparisonRow {
    /// Pools the measurements. Panics unless each has a cluster for each of its scans.
    pub fn new(pipeline: impl Into<String>, measurements: Vec<Measurement>) -> Self {
        assert!(measurements.iter().all(|it| it.clusters.len() == it.evaluation.scans));
        let cost = |part: fn(&Cost) -> f64| {
            mean(measurements.iter().map(|it| part(&it.cost))).unwrap_or_default()
        };
        let cost = Cost {
            training_seconds: cost(|it| it.training_seconds),
            seconds_per_fix: cost(|it| it.seconds_per_fix),
            model_bytes: cost(|it| it.model_bytes as f64) as u64,
        };
        let evaluation = Evaluation::of(outcomes(&measurements));
        Self {
            pipeline: pipeline.into(),
            evaluation,
            cost,
            measurements,
            estimates: Default::default(),
        }
    }

    /// Each training, in order.
    pub fn measurements(&self) -> &[Measurement] {
        &self.measurements
    }

    /// The figure with each seed, over all of its folds.
    fn by_seed(&self, figure: Figure) -> Vec<f64> {
        let seeds = grouped(&self.measurements, |it| it.seed).into_values();
        let of_seed = |folds: Vec<&Measurement>| match folds[..] {
            [only] => only.evaluation.figure(figure),
            _ => figure.of(&outcomes(folds)),
        };
        seeds.filter_map(of_seed).collect()
    }

    /// A figure with its interval, if it applies.
    pub fn estimate(&self, figure: Figure) -> Option<Estimate> {
        let estimate = || {
            let clusters = self.measurements.iter().flat_map(|it| it.clusters.iter().copied());
            let outcomes = self.evaluation.outcomes();
            Estimate::new(figure, outcomes, &Vec::from_iter(clusters), self.by_seed(figure))
        };
        let kept = Figure::ALL.iter().zip(&self.estimates).find(|(it, _)| **it == figure);
        kept.map_or_else(estimate, |(_, kept)| kept.get_or_init(estimate).clone())
    }

    pub(crate) fn has_one_seed(&self) -> bool {
        self.measurements.windows(2).all(|pair| pair[0].seed == pair[1].seed)
    }

    pub(crate) fn cell(&self, figure: Figure) -> Option<String> {
        Some(self.estimate(figure)?.text(|value| figure.text(value), |end| figure.number(end)))
    }

    /// The first seed's results, in which no scan comes twice.
    pub(crate) fn first_seed(&self) -> Evaluation {
        let first = self.measurements.chunk_by(|a, b| a.seed == b.seed).next();
        Evaluation::of(outcomes(first.unwrap_or_default()))
    }

    /// Whether both were tested on the same scans, so that they can be compared in pairs.
    pub(crate) fn is_paired_with(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|row| row.measurements.iter().map(|it| &it.clusters));
        ours.eq(theirs)
    }
}

fn outcomes<'a>(measurements: impl IntoIterator<Item = &'a Measurement>) -> Vec<Outcome> {
    measurements.into_iter().flat_map(|it| it.evaluation.outcomes()).cloned().collect()
}
