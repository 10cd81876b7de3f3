//! The crates' errors as Python exceptions.

use std::fmt::Display;
use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use wifix::ingest::{self, ErrorKind};

pyo3::create_exception!(wifix, Error, PyValueError, "Scans, settings or a model were refused.");

const KEYWORDS: &str = "In Python an option is a keyword: `--no-header` is no_header=True, and \
    `--column x=NAME` is columns={\"x\": \"NAME\"}.";

/// An exception on its way to Python, which `?` makes of any crate's error.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// A `wifix.Error`.
    pub fn new(cause: impl Display) -> Self {
        let message = format!("{cause:#}");
        let names_option = message.starts_with("--") || message.contains(" --");
        Self(Error::new_err(if names_option { format!("{message}\n{KEYWORDS}") } else { message }))
    }

    /// An `OSError`, such as `FileNotFoundError`, if the system was the cause.
    fn of(error: &impl Display, system: Option<&io::Error>) -> Self {
        match system {
            Some(cause) => Self(io::Error::new(cause.kind(), error.to_string()).into()),
            None => Self::new(error),
        }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<wifix::StageError> for Failure {
    fn from(error: wifix::StageError) -> Self {
        Self::new(error)
    }
}

impl From<ingest::Error> for Failure {
    fn from(error: ingest::Error) -> Self {
        Self::of(&error, if let ErrorKind::Io(cause) = &error.kind { Some(cause) } else { None })
    }
}

impl From<wifix::Error> for Failure {
    fn from(error: wifix::Error) -> Self {
        let inner = if let wifix::Error::File { cause, .. } = &error { cause } else { &error };
        Self::of(&error, if let wifix::Error::Io(cause) = inner { Some(cause) } else { None })
    }
}

impl From<wifix_datasets::Error> for Failure {
    fn from(error: wifix_datasets::Error) -> Self {
        use wifix_datasets::Error::Fetch;
        Self::of(&error, if let Fetch { cause, .. } = &error { Some(cause) } else { None })
    }
}

/// Settings that the package has written as JSON. The error names the one at fault.
pub fn settings<T: DeserializeOwned>(json: &str) -> Result<T> {
    // Through a value, so that no message names a line of the JSON.
    let value: serde_json::Value = serde_json::from_str(json).map_err(Failure::new)?;
    serde_path_to_error::deserialize(value).map_err(Failure::new)
}

/// A result as JSON, for the package to read.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Failure::new)
}
