//! Linear regressors: lasso, elastic net and Bayesian ridge.
//!
//! All work on the principal axes of the features. That is the same least-squares problem in no
//! more rows than there are columns, so a large sparse survey is never made dense.

use linfa::traits::Fit;
use ndarray::{Array1, Array2, ShapeBuilder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::linalg::{Mat, Scatter, eigen};
use wifix_core::{Affine, Dataset, Error, Learner, Model, Result, Run, Shape};

use crate::targets::Targets;

const SWEEPS: u32 = 300;
const EVIDENCE_STEPS: usize = 100;
/// The shape and rate of the vague priors on both precisions, as in scikit-learn.
const PRIOR: f64 = 1e-6;

/// Least squares with a penalty on the size of the weights, on linfa-elasticnet.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ElasticNet {
    /// The penalty's strength, for positions scaled to unit variance.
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
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Lasso {
    /// The penalty's strength, for positions scaled to unit variance.
    pub penalty: f64,
}

impl Default for Lasso {
    fn default() -> Self {
        Self { penalty: ElasticNet::default().penalty }
    }
}

/// Ridge regression whose penalty is the one that makes the data likeliest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bayesian {}

impl ElasticNet {
    fn check_as(&self, stage: &'static str, input: Shape) -> Result<()> {
        Error::require(
            self.penalty >= 0.0 && self.penalty.is_finite(),
            stage,
            "needs a `penalty` of 0 or more",
        )?;
        Error::require(
            (0.0..=1.0).contains(&self.l1_ratio),
            stage,
            "needs an `l1_ratio` from 0 to 1",
        )?;
        input.require_scaled(stage)
    }

    fn weights(&self, axes: &Axes, target: &Target) -> Result<Vec<f64>> {
        let (rank, width) = (axes.spreads.len(), axes.vectors.nrows());
        let records = Array2::from_shape_fn((rank, width).f(), |(axis, column)| {
            axes.spreads[axis].sqrt() * axes.vectors[(column, axis)]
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
        let fitted =
            settings.fit(&linfa::Dataset::new(records, responses)).map_err(Error::training)?;
        Ok(fitted.hyperplane().to_vec())
    }
}

impl Lasso {
    fn net(&self) -> ElasticNet {
        ElasticNet { penalty: self.penalty, l1_ratio: 1.0 }
    }
}

#[typetag::serde(name = "elastic-net")]
impl Learner for ElasticNet {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_as("elastic-net", input)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        regress(data, |axes, target| self.weights(axes, target))
    }
}

#[typetag::serde(name = "lasso")]
impl Learner for Lasso {
    fn check(&self, input: Shape) -> Result<()> {
        self.net().check_as("lasso", input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.net().fit(data, run)
    }
}

#[typetag::serde(name = "bayesian")]
impl Learner for Bayesian {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_scaled("bayesian")
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        regress(data, |axes, target| Ok(likeliest_ridge(axes, target)))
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
}

/// One centred output.
struct Target {
    /// Its sum of products with each axis.
    products: Vec<f64>,
    squares: f64,
}

fn regress(
    data: &Dataset,
    solve: impl Fn(&Axes, &Target) -> Result<Vec<f64>> + Sync,
) -> Result<Box<dyn Model>> {
    let (targets, wanted) = Targets::of(data)?;
    let width = data.features().width();
    let Scatter { mean, matrix } = Scatter::of(&data.features().beside(&wanted))?;
    let (mut spreads, vectors) = eigen(&matrix.submatrix(0, 0, width, width).to_owned())?;
    let least = spreads[0].max(0.0) * 1e-10;
    spreads.retain(|&spread| spread > least);
    if spreads.is_empty() {
        return Err(Error::Data("a linear model needs rows that differ".into()));
    }
    let axes = Axes { rows: data.len() as f64, spreads, vectors };
    let weights = (width..mean.len()).into_par_iter().map(|output| {
        let product = |axis| {
            axes.vectors
                .col_as_slice(axis)
                .iter()
                .zip(matrix.col_as_slice(output))
                .map(|(a, b)| a * b)
                .sum()
        };
        solve(
            &axes,
            &Target {
                products: (0..axes.spreads.len()).map(product).collect(),
                squares: matrix[(output, output)],
            },
        )
    });
    Ok(targets.model(Affine::new(
        &weights.collect::<Result<Vec<_>>>()?,
        &mean[..width],
        &mean[width..],
    )))
}
