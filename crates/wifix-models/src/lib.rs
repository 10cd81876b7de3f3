//! Models: networks, trees, neighbours, an SVM, a radio map and linear baselines.
//!
//! Each is a [`Learner`] over a batch of [`Features`], sparse or dense, and gives an [`Answer`]
//! for each row: a probability for each class or surveyed point, a position, or both. Only the
//! radio models and the imputer know that a feature is a signal. The types needed to call them are
//! re-exported.
//!
//! ```
//! use wifix_models::{Dataset, Features, Forest, Learner, Run};
//!
//! let features = Features::dense(1, vec![1.0, 1.1, 1.2, 5.0, 5.1, 5.2])?;
//! let data = Dataset::with_classes(features, vec![0, 0, 0, 1, 1, 1])?;
//! let model = Forest::default().fit(&data, &Run::seeded(1))?;
//! assert_eq!(model.predict(&Features::dense(1, vec![4.9])?)?[0].likeliest(), Some(1));
//! # Ok::<(), wifix_models::Error>(())
//! ```

mod boosting;
#[cfg(feature = "networks")]
mod dnn;
#[cfg(feature = "networks")]
mod dnn_regressor;
mod forest;
#[cfg(feature = "networks")]
mod imputer;
mod knn;
mod linear;
mod local_ridge;
mod network;
mod profiles;
mod radio_map;
mod svm;
mod targets;
mod tree;
mod whiten;

pub use boosting::Boosting;
#[cfg(feature = "networks")]
pub use dnn::{Dnn, Mlp, Output};
#[cfg(feature = "networks")]
pub use dnn_regressor::DnnRegressor;
pub use forest::Forest;
#[cfg(feature = "networks")]
pub use imputer::Imputer;
pub use knn::Knn;
pub use linear::{Bayesian, ElasticNet, Lasso};
pub use local_ridge::LocalRidge;
pub use network::AugmentedNetwork;
pub use radio_map::RadioMap;
pub use svm::{Machine, Svm};
pub use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Metric, Model, Result, Run, linfa,
};
