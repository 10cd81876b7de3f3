//! The RBF support vector machine: linfa-svm's binary solver under one-against-one voting.

mod duel;
mod kernel;
mod machine;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Learner, Model, Result, Run, Shape};

use duel::Duel;
pub use machine::Machine;

const MAX_CLASSES: usize = 1000;
/// The solver holds a dense kernel of a pair's rows.
const MAX_ROWS_A_CLASS: usize = 1500;

/// A classifier with a class for each point, of which there may be up to 1,000.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Svm {
    /// The cost of a row on the wrong side of its margin.
    pub c: f64,
    /// The kernel is `exp(-gamma * distance²)`. Without it, 1 / (width x variance of all cells).
    pub gamma: Option<f64>,
    /// The rows to train on at most, drawn evenly from the classes.
    pub max_rows: usize,
}

impl Default for Svm {
    fn default() -> Self {
        Self { c: 10.0, gamma: None, max_rows: 5000 }
    }
}

impl Svm {
    /// Fits the machine, which also gives its raw decision values.
    pub fn solve(&self, data: &Dataset, run: &Run) -> Result<Machine> {
        data.check_for_fit()?;
        let classes = data.classes();
        let count = classes.points.len();
        self.check_settings(count)?;
        let gamma = self.gamma.unwrap_or_else(|| scaled_gamma(data.features()));
        let (mut members, mut rng) = (classes.rows(), run.rng());
        for rows in &mut members {
            rows.shuffle(&mut rng);
            rows.truncate((self.max_rows / count).clamp(1, MAX_ROWS_A_CLASS));
        }
        let mut duels = Vec::new();
        for first in 0..count - 1 {
            let duel =
                |second| Duel::solve(data.features(), &members, [first, second], self.c, gamma);
            duels.extend((first + 1..count).into_par_iter().map(duel).collect::<Result<Vec<_>>>()?);
            run.report("SVM", duels.len(), count * (count - 1) / 2, None);
        }
        Ok(Machine::new(data.features(), classes, &duels, gamma as f32))
    }

    fn check_settings(&self, classes: usize) -> Result<()> {
        let are_positive = [self.c, self.gamma.unwrap_or(1.0)]
            .iter()
            .all(|&value| value > 0.0 && value.is_finite());
        Error::require(
            are_positive && self.max_rows > 0,
            "svm",
            "needs `c`, `gamma` and `max_rows` above 0",
        )?;
        let reason = format!(
            "tells up to {MAX_CLASSES} classes apart, not {classes}: give it zones in a `cascade`, or use another model"
        );
        Error::require(classes <= MAX_CLASSES, "svm", &reason)
    }
}

#[typetag::serde(name = "svm")]
impl Learner for Svm {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings(input.points)?;
        input.require_scaled("svm")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Ok(Box::new(self.solve(data, run)?))
    }
}

fn scaled_gamma(features: &Features) -> f64 {
    let cells = (features.len() * features.width()) as f64;
    let moment = |power| {
        features.values().iter().map(|&value| f64::from(value).powi(power)).sum::<f64>() / cells
    };
    let variance = moment(2) - moment(1).powi(2);
    if variance > 0.0 { 1.0 / (features.width() as f64 * variance) } else { 1.0 }
}
