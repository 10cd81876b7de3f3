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
use wifix_math::linalg::{Mat, Scatter, eigen};

use crate::regressor::fit_floats;
use crate::targets::Targets;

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
        least_squares(features, targets, true, |axes, target| self.weights(axes, target))
    }

    fn weights(&self, axes: &Axes, target: &Target) -> Result<Vec<f64>> {
        let (rank, width) = (axes.spreads.len(), axes.vectors.nrows());
        let records = Array2::from_shape_fn((rank, width).f(), |(axis, column)| {
            axes.spreads[axis].sqrt() * axes.vectors[(column, axis)] * axes.units[column]
        });
        let responses = Array1::from_iter(
            target
                .products
                .iter()
                .zip(&axes.spreads)
                .map(|(product, spread)| product / spread.sqrt()),
        );
        // linfa divides the error by its own number of rows.
        let settings = linfa_elasticnet::ElasticNet::params()
            .penalty(self.penalty * axes.rows / rank as f64)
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
        least_squares(features, targets, false, |axes, target| Ok(likeliest_ridge(axes, target)))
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
        Targets::fit(data, |features, targets| self.regress(features, targets, run))
    }
}

#[typetag::serde(name = "lasso")]
impl Learner for Lasso {
    fn check(&self, input: Shape) -> Result<()> {
        self.net().check_as("lasso")?;
        input.require_scaled("lasso")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Targets::fit(data, |features, targets| self.regress(features, targets, run))
    }
}

#[typetag::serde(name = "bayesian")]
impl Learner for Bayesian {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_scaled("bayesian")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Targets::fit(data, |features, targets| self.regress(features, targets, run))
    }
}

/// MacKay's iteration for the ratio of the weights' precision to the noise's.
fn likeliest_ridge(axes: &Axes, target: &Target) -> Vec<f64> {
    let pairs = || target.products.iter().zip(&axes.spreads);
    let ridge = (0..EVIDENCE_STEPS).fold(target.squares / axes.rows + PRIOR, |ridge, _| {
        let (mut used, mut size, mut error) = (0.0, 0.0, target.squares);
        for (product, spread) in pairs() {
            let weight = product / (spread + ridge);
            used += spread / (spread + ridge);
            size += weight * weight;
            error -= weight * (2.0 * product - weight * spread);
        }
        let precision =
            |count: f64, squares: f64| (count + 2.0 * PRIOR) / (squares.max(0.0) + 2.0 * PRIOR);
        precision(used, size) / precision(axes.rows - used, error)
    });
    let weight = |column: usize| {
        let along = pairs().enumerate();
        along
            .map(|(axis, (product, spread))| {
                axes.vectors[(column, axis)] * product / (spread + ridge)
            })
            .sum()
    };
    (0..axes.vectors.nrows()).map(weight).collect()
}

/// The principal axes along which the features vary.
struct Axes {
    rows: f64,
    /// The sum of squares along each.
    spreads: Vec<f64>,
    vectors: Mat<f64>,
    /// What each column was divided by first.
    units: Vec<f64>,
}

/// One centred output.
struct Target {
    /// Its sum of products with each axis.
    products: Vec<f64>,
    squares: f64,
}

/// With `equilibrate`, the axes are those of the columns scaled to the same spread, so that a
/// column in small units is not lost in the rounding of one in large units.
fn least_squares(
    features: &Features,
    targets: &Features,
    equilibrate: bool,
    solve: impl Fn(&Axes, &Target) -> Result<Vec<f64>> + Sync,
) -> Result<Affine> {
    let (rows, width) = (features.len() as f64, features.width());
    let Scatter { mean, matrix } = Scatter::of(&features.beside(targets))?;
    let unit = |column: usize| {
        let squares = matrix[(column, column)];
        let varies = squares > ROUNDING * rows * mean[column].powi(2);
        if equilibrate && varies { squares.sqrt() } else { 1.0 }
    };
    let units = Vec::from_iter((0..width).map(unit));
    let scaled = Mat::from_fn(width, width, |a, b| matrix[(a, b)] / (units[a] * units[b]));
    let (mut spreads, vectors) = eigen(&scaled)?;
    let least = spreads[0].max(0.0) * ROUNDING;
    spreads.retain(|&spread| spread > least);
    if spreads.is_empty() {
        return Err(Error::Data("a linear model needs rows that differ".into()));
    }
    let axes = Axes { rows, spreads, vectors, units };
    let weights = (width..mean.len()).into_par_iter().map(|output| {
        let term = |axis, column| {
            axes.vectors[(column, axis)] * matrix[(column, output)] / axes.units[column]
        };
        let product = |axis| (0..width).map(|column| term(axis, column)).sum();
        let products = (0..axes.spreads.len()).map(product).collect();
        solve(&axes, &Target { products, squares: matrix[(output, output)] })
    });
    Affine::through(&weights.collect::<Result<Vec<_>>>()?, &mean[..width], &mean[width..])
}
