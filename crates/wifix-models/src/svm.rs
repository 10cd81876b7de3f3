//! The RBF support vector machine: linfa-svm's binary solver under one-against-one voting.

mod machine;

use linfa::traits::Fit;
use ndarray::{Array1, Array2};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Learner, Model, Result, Run, Shape};

pub use machine::Machine;

const MAX_CLASSES: usize = 1000;
/// The solver holds a dense kernel of a pair's rows.
const MAX_ROWS_A_CLASS: usize = 1500;
const TOLERANCE: f64 = 1e-3;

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

/// The solution for two classes.
struct Duel {
    classes: [usize; 2],
    /// The signed weight of each support row; positive for the first class.
    weights: Vec<(usize, f32)>,
    offset: f32,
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
            rows.sort_unstable();
        }
        let mut duels = Vec::new();
        for first in 0..count - 1 {
            let duel = |second| self.duel(data.features(), &members, [first, second], gamma);
            duels.extend((first + 1..count).into_par_iter().map(duel).collect::<Result<Vec<_>>>()?);
            run.report("SVM", duels.len(), count * (count - 1) / 2, None);
        }
        Ok(Machine::new(data.features(), classes, &duels, gamma as f32))
    }

    fn duel(
        &self,
        features: &Features,
        members: &[Vec<usize>],
        classes: [usize; 2],
        gamma: f64,
    ) -> Result<Duel> {
        let rows = classes.map(|class| members[class].as_slice()).concat();
        let is_first =
            Array1::from_iter((0..rows.len()).map(|row| row < members[classes[0]].len()));
        let settings = linfa_svm::Svm::<f64, bool>::params()
            .pos_neg_weights(self.c, self.c)
            .gaussian_kernel(gamma.recip())
            .eps(TOLERANCE);
        let solved = settings
            .fit(&linfa::Dataset::new(used_columns(features, &rows), is_first))
            .map_err(Error::training)?;
        if !solved.rho.is_finite() {
            return Err(Error::training("the SVM's solver found no finite offset"));
        }
        let weights = rows.into_iter().zip(solved.alpha.iter().map(|&weight| weight as f32));
        Ok(Duel {
            classes,
            weights: weights.filter(|row| row.1 != 0.0).collect(),
            offset: -solved.rho as f32,
        })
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
            "tells up to {MAX_CLASSES} classes apart, not {classes}: make it the `zone` of a `cascade`"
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

/// The rows made dense, without the columns that none of them has, which add nothing to a distance.
fn used_columns(features: &Features, rows: &[usize]) -> Array2<f64> {
    let mut used: Vec<u32> =
        rows.iter().flat_map(|&row| features.row(row).columns).copied().collect();
    used.sort_unstable();
    used.dedup();
    let mut cells = Array2::zeros((rows.len(), used.len().max(1)));
    for (number, &row) in rows.iter().enumerate() {
        for (column, value) in features.row(row).iter() {
            cells[(number, used.partition_point(|&other| other < column))] = value.into();
        }
    }
    cells
}
