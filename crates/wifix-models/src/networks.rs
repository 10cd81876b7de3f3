//! The settings and the training of the networks, which need candle.

mod custom;
mod dnn;
mod dnn_regressor;
mod imputer;

use wifix_core::arrays::Scaling;

pub use custom::CustomNetwork;
pub use dnn::{Dnn, Mlp};
pub use dnn_regressor::DnnRegressor;
pub use imputer::Imputer;

/// A network trains well only on columns of like size.
const SCALING: Scaling = Scaling::StandardiseUnlessSparse;
