//! Forests, boosting, k-NN, SVMs, networks and linear models, for any table of numbers.
//!
//! They have linfa's `Fit`, on `f32` or `f64` records. The targets decide what is fitted: any linfa
//! label gives a [`Classifier`], and one float or several give a [`Regressor`]. Both have linfa's
//! `Predict`, and serde.
//!
//! ```
//! use linfa::prelude::*;
//! use ndarray::array;
//! use wifix_models::Forest;
//!
//! let grams = array![[60.0], [65.0], [70.0], [160.0], [170.0], [180.0]];
//! let fruit = Dataset::new(grams, array!["lime", "lime", "lime", "pear", "pear", "pear"]);
//! let forest = Forest::default().fit(&fruit)?;
//! assert_eq!(forest.predict(&fruit).confusion_matrix(&fruit)?.accuracy(), 1.0);
//! assert!(forest.probabilities(&array![[150.0]])?[(0, 1)] > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each is also a [`Learner`] on sparse or dense [`Features`], for wifix pipelines. That trait has
//! a `fit` too, so import one of the two.

mod boosting;
mod classifier;
mod filler;
mod forest;
mod knn;
mod linear;
#[cfg(feature = "networks")]
mod networks;
mod regressor;
mod svm;
mod targets;
mod trained;
mod tree;

use ndarray::Ix1;

pub use boosting::Boosting;
pub use classifier::{Classifier, FitLabels, Output};
pub use filler::FittedImputer;
pub use forest::Forest;
pub use knn::{Knn, NearestRows};
pub use linear::{Bayesian, ElasticNet, Lasso};
#[cfg(feature = "networks")]
pub use networks::{CustomNetwork, Dnn, DnnRegressor, Imputer, Mlp};
pub use regressor::{FitFloats, RegressionError, Regressor};
pub use svm::{CoupledMachine, Machine, RegressionMachine, Svm};
pub use targets::fit_regression;
pub use tree::Ensemble;
pub use wifix_core::arrays::{Csr, Records};
pub use wifix_core::{
    Affine, Answer, Dataset, Error, Features, Learner, Metric, Model, Result, Run,
};
pub use wifix_nn as nn;

/// What [`Forest`] and [`Boosting`] fit into, on labels.
pub type EnsembleClassifier<L> = Classifier<Ensemble, L>;
/// What [`Forest`] and [`Boosting`] fit into, on floats.
pub type EnsembleRegressor<Y, I = Ix1> = Regressor<Ensemble, Y, I>;
/// What [`Knn`] fits into, on labels.
pub type KnnClassifier<L> = Classifier<NearestRows, L>;
/// What [`Knn`] fits into, on floats.
pub type KnnRegressor<Y, I = Ix1> = Regressor<NearestRows, Y, I>;
/// What [`Svm`] fits into, on labels.
pub type SvmClassifier<L> = Classifier<CoupledMachine, L>;
/// What [`Svm`] fits into, on floats.
pub type SvmRegressor<Y, I = Ix1> = Regressor<RegressionMachine, Y, I>;
/// What `Dnn` and `Mlp` fit into, on labels.
pub type NetworkClassifier<L> = Classifier<nn::Network, L>;
/// What `Dnn`, `Mlp` and `DnnRegressor` fit into, on floats.
pub type NetworkRegressor<Y, I = Ix1> = Regressor<nn::Network, Y, I>;
/// What [`Lasso`], [`ElasticNet`] and [`Bayesian`] fit into.
pub type LinearRegressor<Y, I = Ix1> = Regressor<Affine, Y, I>;
