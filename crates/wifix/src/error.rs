use std::path::PathBuf;

/// Why a pipeline could not be read or trained, or a model used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A stage refused its settings or its data.
    #[error(transparent)]
    Stage(#[from] wifix_core::Error),
    /// The scans to calibrate on do not suit the survey.
    #[error("{0}")]
    CalibrationScans(wifix_core::Error),
    /// Fixes could not be scored.
    #[cfg(feature = "eval")]
    #[error(transparent)]
    Evaluation(#[from] wifix_eval::Error),
    /// Scans could not be read.
    #[cfg(feature = "ingest")]
    #[error(transparent)]
    Ingest(#[from] wifix_ingest::Error),
    /// The text is not a pipeline.
    #[error("{0}")]
    Pipeline(String),
    /// An experiment cannot be run as it is set.
    #[cfg(feature = "eval")]
    #[error("{0}")]
    Experiment(String),
    /// The bytes are not a whole model that this release can read.
    #[error("{0}")]
    Model(String),
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One of the above, in a file.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<Error>,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn in_file(self, path: impl Into<PathBuf>) -> Self {
        Self::File { path: path.into(), cause: Box::new(self) }
    }
}
