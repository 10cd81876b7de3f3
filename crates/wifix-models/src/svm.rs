//! The support vector machine with an RBF kernel, on linfa-svm's solver.
//!
//! `f(x) = Σ αᵢ exp(-gamma · ‖x - xᵢ‖²) + b` minimises `‖f‖² / 2 + c · Σ loss`. Each pair of classes
//! has its own `f`, with the loss `max(0, 1 - y f)` (Cortes and Vapnik, 1995). So has each target,
//! with the loss `max(0, |f - y| - epsilon)` (Drucker and others, 1997).

mod kernel;
mod machine;
mod solver;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::arrays::Scaling;
use wifix_core::{Dataset, Error, Features, Learner, Model, Result, Run, Shape};

pub use machine::{CoupledMachine, Machine, RegressionMachine};
use solver::Problem;

use crate::classifier::fit_labels;
use crate::regressor::fit_floats;

const MAX_CLASSES: usize = 1000;

/// An SVM, which classifies up to 1,000 labels and regresses floats.
///
/// Columns are not scaled, so give them comparable units. Time and memory grow with the square of
/// the support rows, of which a pair of classes or a target may have 25,000.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [1.1], [1.2], [5.0], [5.1], [5.2]];
/// let data = Dataset::new(records, array!["lime", "lime", "lime", "plum", "plum", "plum"]);
/// let model = wifix_models::Svm::default().fit(&data)?;
/// assert_eq!(model.predict(&array![[4.9]]), array!["plum"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Svm {
    /// The cost of a row on the wrong side of its margin.
    pub c: f64,
    /// The kernel is `exp(-gamma * distance²)`. Without it, 1 / (width x variance of all cells).
    pub gamma: Option<f64>,
    /// In regression, the error that costs nothing, in standard deviations of the target.
    pub epsilon: f32,
    /// Trains on a sample of at most this many rows, the same number from each class.
    pub max_rows: Option<usize>,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Svm {
    fn default() -> Self {
        Self { c: 10.0, gamma: None, epsilon: 0.1, max_rows: None, seed: None }
    }
}

impl Svm {
    /// Fits the classifier, which also gives its raw decision values.
    pub fn solve(&self, data: &Dataset, run: &Run) -> Result<Machine> {
        data.check_for_fit()?;
        let (classes, features) = (data.classes(), data.features());
        self.check_settings(classes.points.len())?;
        let (members, gamma) = (self.sample(classes.rows(), run), self.gamma(features));
        let (pairs, solved) = (Vec::from_iter(machine::pairs(members.len())), AtomicUsize::new(0));
        let solve = |&(first, second): &(usize, usize)| {
            let rows = [&members[first][..], &members[second]].concat();
            let solution =
                Problem::Classes(members[first].len()).solve(features, &rows, self.c, gamma);
            run.report("SVM", solved.fetch_add(1, Relaxed) + 1, pairs.len(), None).and(solution)
        };
        let solutions: Vec<_> = pairs.par_iter().map(solve).collect::<Result<_>>()?;
        Ok(Machine::new(features, classes, &solutions, gamma))
    }

    fn classify(&self, data: &Dataset, run: &Run) -> Result<CoupledMachine> {
        self.solve(data, run).map(CoupledMachine)
    }

    fn regress(
        &self,
        features: &Features,
        targets: &Features,
        run: &Run,
    ) -> Result<RegressionMachine> {
        self.check_settings(1)?;
        let rows = self.sample(vec![Vec::from_iter(0..features.len())], run).concat();
        let gamma = self.gamma(features);
        let solve = |target: u32| {
            let value = |&row: &usize| targets.row(row).get(target).unwrap_or(0.0);
            let targets = Vec::from_iter(rows.iter().map(value));
            Problem::Targets { targets: &targets, epsilon: self.epsilon }
                .solve(features, &rows, self.c, gamma)
        };
        let solutions = (0..targets.width() as u32).into_par_iter().map(solve);
        Ok(RegressionMachine::new(features, &solutions.collect::<Result<Vec<_>>>()?, gamma))
    }

    /// The rows of each class, in random order, and cut to its share of `max_rows`.
    fn sample(&self, mut members: Vec<Vec<usize>>, run: &Run) -> Vec<Vec<usize>> {
        let share = self.max_rows.map_or(usize::MAX, |most| (most / members.len()).max(1));
        let mut rng = run.with_seed(self.seed).rng();
        for rows in &mut members {
            rows.shuffle(&mut rng);
            rows.truncate(share);
        }
        members
    }

    fn gamma(&self, features: &Features) -> f64 {
        let cells = (features.len() * features.width()) as f64;
        let moment = |power| {
            features.values().iter().map(|&value| f64::from(value).powi(power)).sum::<f64>() / cells
        };
        let variance = moment(2) - moment(1).powi(2);
        self.gamma.unwrap_or(if variance > 0.0 {
            1.0 / (features.width() as f64 * variance)
        } else {
            1.0
        })
    }

    fn check_settings(&self, classes: usize) -> Result<()> {
        let (gamma, max_rows) = (self.gamma.unwrap_or(1.0), self.max_rows.unwrap_or(1) as f64);
        let settings = [
            ("c", self.c),
            ("gamma", gamma),
            ("epsilon", self.epsilon.into()),
            ("max_rows", max_rows),
        ];
        for (name, value) in settings {
            Error::require(
                value > 0.0 && value.is_finite(),
                "svm",
                &format!("needs `{name}` above 0"),
            )?;
        }
        let reason = format!(
            "tells up to {MAX_CLASSES} classes apart, not {classes}: group them, or use another model"
        );
        Error::require(classes <= MAX_CLASSES, "svm", &reason)
    }
}

fit_labels!(Svm => CoupledMachine, |this| (Scaling::Recentre, None), Svm::classify);
fit_floats!(Svm => RegressionMachine, |this| Scaling::Recentre, Svm::regress);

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
