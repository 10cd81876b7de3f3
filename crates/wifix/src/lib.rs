//! Wi-Fi fingerprint positioning: learn a site from a survey, then say where a scan was taken.
//!
//! This crate only wires the others together. A [`Pipeline`] is a tree of stages read from TOML.
//! Training it on a [`Survey`] gives a [`Locator`], which is immutable, can be shared between
//! threads, and is saved as one file.
//!
//! ```
//! use wifix::{Locator, Pipeline, Run, sim::Simulation};
//!
//! let site = Simulation::home(1); // or wifix::ingest::read(path, &options)?.survey
//! let trained = Pipeline::built_in("knn")?.train(&site.survey(5), &Run::default())?;
//! let locator = Locator::from_bytes(&trained.to_bytes()?)?;
//! let fixes = locator.locate(&site.visits(3))?;
//! assert!(fixes.iter().all(|fix| fix.best_guess.is_some()));
//! # Ok::<(), wifix::Error>(())
//! ```
//!
//! With `default-features = false` it has no polars and no candle, and still loads any model of the
//! built-in stages and locates. The features are `ingest` for reading files, `networks` for training
//! networks, and `eval` for metrics, experiments and reports.

mod error;
#[cfg(feature = "eval")]
pub mod experiment;
pub mod live;
mod locator;
mod model_file;
mod pipeline;
#[cfg(feature = "ingest")]
mod reading;
mod replace;

pub use error::{Error, Result};
pub use locator::{Locator, Provenance};
pub use pipeline::{Embedding, Pipeline};
pub use replace::{check_replaceable, write_whole};
/// The error that stages return. [`Error`] wraps it.
pub use wifix_core::Error as StageError;
pub use wifix_core::*;
#[cfg(feature = "eval")]
pub use wifix_eval as eval;
#[cfg(feature = "ingest")]
pub use wifix_ingest as ingest;
pub use {
    wifix_models as models, wifix_nn as nn, wifix_preprocess as preprocess, wifix_radio as radio,
    wifix_reduce as reduce, wifix_routing as routing, wifix_sim as sim,
};
