//! Linear regressors: lasso, elastic net and Bayesian ridge.
//!
//! The elastic net (Zou and Hastie, 2005) minimises
//! `‖y - X w - b‖² / 2n + penalty · (l1_ratio · ‖w‖₁ + (1 - l1_ratio) · ‖w‖² / 2)`, for each target
//! scaled to unit variance. Bayesian ridge minimises `‖y - X w - b‖² + λ ‖w‖²`, with the `λ` that
//! makes the data likeliest (MacKay, 1992).
//!
//! All work on the eigenvectors of the scatter matrix. That is the same least-squares problem in no
//! more rows than there are columns, so large sparse data is never made dense.

use ndarray::{Array1, Array2, ShapeBuilder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::arrays::Scaling;
use wifix_core::{Affine, Dataset, Error, Features, Learner, Model, Result, Run, Shape};
use wifix_math::linalg::{Mat, Scatter, Svd, eigen, svd};

use crate::regressor::fit_floats;
use crate::targets::fit_regression;

/// The share of a sum of squares that may be rounding alone.
const ROUNDING: f64 = 1e-14;
/// The most passes of coordinate descent, as in scikit-learn.
const SWEEPS: u32 = 1000;
const EVIDENCE_STEPS: usize = 100;
/// The shape and rate of the vague priors on both precisions, as in scikit-learn.
const PRIOR: f64 = 1e-6;

/// Least squares with a penalty on the size of the weights, on linfa-elasticnet.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
/// let data = Dataset::new(records, array![12.0, 14.0, 16.0, 18.0, 20.0, 22.0]);
/// let model = wifix_models::ElasticNet::default().fit(&data)?;
/// assert!(model.predict(&data).r2(&data)? > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ElasticNet {
    /// The penalty's strength, for targets scaled to unit variance.
    pub penalty: f64,
    /// The share of it that is on absolute values. The rest is on squares.
    pub l1_ratio: f64,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { penalty: 1e-4, l1_ratio: 0.5 }
    }
}

/// An [`ElasticNet`] whose whole penalty is on absolute values.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
/// let data = Dataset::new(records, array![12.0, 14.0, 16.0, 18.0, 20.0, 22.0]);
/// let model = wifix_models::Lasso::default().fit(&data)?;
/// assert!(model.predict(&data).r2(&data)? > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Lasso {
    /// The penalty's strength, for targets scaled to unit variance.
    pub penalty: f64,
}

impl Default for Lasso {
    fn default() -> Self {
        Self { penalty: ElasticNet::default().penalty }
    }
}

/// Ridge regression whose penalty is the one that makes the data likeliest.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
/// let data = Dataset::new(records, array![12.0, 14.0, 16.0, 18.0, 20.0, 22.0]);
/// let model = wifix_models::Bayesian::default().fit(&data)?;
/// assert!(model.predict(&data).r2(&data)? > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bayesian {}

impl ElasticNet {
    fn check_as(&self, stage: &'static str) -> Result<()> {
        Error::require(
            self.penalty >= 0.0 && self.penalty.is_finite(),
            stage,
            "needs a `penalty` of 0 or more",
        )?;
        Error::require(
            (0.0..=1.0).contains(&self.l1_ratio),
            stage,
            "needs an `l1_ratio` from 0 to 1",
        )
    }

    fn regress(&self, features: &Features, targets: &Features, _: &Run) -> Result<Affine> {
        self.check_as("elastic-net")?;
        let problem = Reduced::of(features, targets)?;
        problem.solve(|target| self.weights(&problem, target))
    }

    fn weights(&self, problem: &Reduced, target: &Target) -> Result<Vec<f64>> {
        let (rank, width) = problem.records.shape();
        let records = Array2::from_shape_fn((rank, width).f(), |cell| problem.records[cell]);
        let responses = Array1::from(target.responses.clone());
        // linfa divides the error by its own number of rows.
        let settings = linfa_elasticnet::ElasticNet::params()
            .penalty(self.penalty * problem.rows / rank as f64)
            .l1_ratio(self.l1_ratio)
            .with_intercept(false)
            .max_iterations(SWEEPS);
        let fitted = linfa::traits::Fit::fit(&settings, &linfa::Dataset::new(records, responses))
            .map_err(Error::training)?;
        Ok(fitted.hyperplane().to_vec())
    }
}

impl Lasso {
    fn net(&self) -> ElasticNet {
        ElasticNet { penalty: self.penalty, l1_ratio: 1.0 }
    }

    fn regress(&self, features: &Features, targets: &Features, run: &Run) -> Result<Affine> {
        self.net().check_as("lasso")?;
        self.net().regress(features, targets, run)
    }
}

impl Bayesian {
    fn regress(&self, features: &Features, targets: &Features, _: &Run) -> Result<Affine> {
        let problem = Reduced::of(features, targets)?;
        let parts = svd(&problem.records)?;
        problem.solve(|target| Ok(likeliest_ridge(&parts, problem.rows, target)))
    }
}

fit_floats!(ElasticNet => Affine, |this| Scaling::Recentre, ElasticNet::regress);
fit_floats!(Lasso => Affine, |this| Scaling::Recentre, Lasso::regress);
fit_floats!(Bayesian => Affine, |this| Scaling::Recentre, Bayesian::regress);

#[typetag::serde(name = "elastic-net")]
impl Learner for ElasticNet {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_as("elastic-net")?;
        input.require_scaled("elastic-net")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        fit_regression(data, |features, targets| self.regress(features, targets, run))
    }
}

#[typetag::serde(name = "lasso")]
impl Learner for Lasso {
    fn check(&self, input: Shape) -> Result<()> {
        self.net().check_as("lasso")?;
        input.require_scaled("lasso")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        fit_regression(data, |features, targets| self.regress(features, targets, run))
    }
}

#[typetag::serde(name = "bayesian")]
impl Learner for Bayesian {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_scaled("bayesian")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        fit_regression(data, |features, targets| self.regress(features, targets, run))
    }
}

/// MacKay's iteration for the ratio of the weights' precision to the noise's.
fn likeliest_ridge(Svd { left, values, right }: &Svd, rows: f64, target: &Target) -> Vec<f64> {
    // For each axis, its sum of products with the target, and its own sum of squares.
    let axis = |(axis, value): (usize, &f64)| {
        let along: f64 = left.col(axis).iter().zip(&target.responses).map(|(a, b)| a * b).sum();
        (value * along, value * value)
    };
    let axes = Vec::from_iter(values.iter().enumerate().map(axis));
    let ridge = (0..EVIDENCE_STEPS).fold(target.squares / rows + PRIOR, |ridge, _| {
        let (mut used, mut size, mut error) = (0.0, 0.0, target.squares);
        for (product, spread) in &axes {
            let weight = product / (spread + ridge);
            used += spread / (spread + ridge);
            size += weight * weight;
            error -= weight * (2.0 * product - weight * spread);
        }
        let precision =
            |count: f64, squares: f64| (count + 2.0 * PRIOR) / (squares.max(0.0) + 2.0 * PRIOR);
        precision(used, size) / precision(rows - used, error)
    });
    let term = |(cell, (product, spread)): (&f64, &(f64, f64))| cell * product / (spread + ridge);
    right.row_iter().map(|column| column.iter().zip(&axes).map(term).sum()).collect()
}

/// A least-squares problem in few rows, with the same sums of products as the centred data.
struct Reduced {
    /// The number of rows that it stands for.
    rows: f64,
    records: Mat<f64>,
    targets: Vec<Target>,
    /// Of each column, and then of each target.
    means: Vec<f64>,
}

struct Target {
    /// One for each row of the records.
    responses: Vec<f64>,
    /// The sum of squares over the whole data.
    squares: f64,
}

impl Reduced {
    fn of(features: &Features, targets: &Features) -> Result<Self> {
        let (rows, width) = (features.len() as f64, features.width());
        let Scatter { mean, matrix } = Scatter::of(&features.beside(targets))?;
        // Columns get the same spread first, or one in small units is lost in another's rounding.
        let unit = |column: usize| {
            let squares = matrix[(column, column)];
            if squares > ROUNDING * rows * mean[column].powi(2) { squares.sqrt() } else { 1.0 }
        };
        let units = Vec::from_iter((0..width).map(unit));
        let (spreads, axes) =
            eigen(&Mat::from_fn(width, width, |a, b| matrix[(a, b)] / (units[a] * units[b])))?;
        let varying = spreads.iter().filter(|&&spread| spread > spreads[0].max(0.0) * ROUNDING);
        let lengths = Vec::from_iter(varying.map(|spread| spread.sqrt()));
        if lengths.is_empty() {
            return Err(Error::Data("a linear model needs rows that differ".into()));
        }
        let target = |output: usize| {
            let term =
                |axis, column| axes[(column, axis)] * matrix[(column, output)] / units[column];
            let response =
                |axis| (0..width).map(|column| term(axis, column)).sum::<f64>() / lengths[axis];
            Target {
                responses: (0..lengths.len()).map(response).collect(),
                squares: matrix[(output, output)],
            }
        };
        let cell =
            |axis: usize, column: usize| lengths[axis] * axes[(column, axis)] * units[column];
        let targets = (width..mean.len()).map(target).collect();
        Ok(Self { rows, records: Mat::from_fn(lengths.len(), width, cell), targets, means: mean })
    }

    /// The linear map that has these weights for each target.
    fn solve(&self, weights: impl Fn(&Target) -> Result<Vec<f64>> + Sync + Send) -> Result<Affine> {
        let (from, to) = self.means.split_at(self.records.ncols());
        Affine::through(
            &self.targets.par_iter().map(weights).collect::<Result<Vec<_>>>()?,
            from,
            to,
        )
    }
}
