/// Why a stage could not be fitted, applied or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no rows, or no columns, to learn from.
    #[error("there is nothing to learn from: {0}")]
    Empty(&'static str),
    /// A value is NaN or infinite.
    #[error("row {row}, column {column} is not a finite number")]
    NotFinite {
        /// Counted from 0.
        row: usize,
        /// Counted from 0.
        column: usize,
    },
    /// Every row has the same target, so there is nothing to tell apart.
    #[error("every row has the same class, so there is nothing to tell apart")]
    OneClass,
    /// The batch is not as wide as the data that the stage was fitted on.
    #[error("expected {expected} columns, found {found}")]
    Width {
        /// The width at fitting.
        expected: usize,
        /// The width given.
        found: usize,
    },
    /// A setting is out of range, or the stage makes no sense where the pipeline puts it.
    #[error("`{stage}` {reason}")]
    Setting {
        /// The stage's `type` in a pipeline file.
        stage: &'static str,
        /// What it needs.
        reason: String,
    },
    /// The data cannot be used as it is.
    #[error("{0}")]
    Data(String),
    /// A stored stage is not consistent.
    #[error("the stored model is not valid: {0}")]
    Corrupt(String),
    /// A numerical routine failed.
    #[error("training failed: {0}")]
    Training(String),
    /// The listener of the [`Run`](crate::Run) asked to stop.
    #[error("training was cancelled")]
    Cancelled,
}

impl From<wifix_math::Error> for Error {
    fn from(cause: wifix_math::Error) -> Self {
        match cause {
            wifix_math::Error::TooWide { .. } => Self::Data(cause.to_string()),
            wifix_math::Error::Factorisation(_) => Self::training(cause),
        }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Refuses `stage` for `reason` unless the condition holds.
    pub fn require(holds: bool, stage: &'static str, reason: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| Self::Setting { stage, reason: reason.into() })
    }

    /// Reports `part` of a loaded stage as inconsistent unless the condition holds.
    pub fn intact(holds: bool, part: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| Self::Corrupt(format!("inconsistent {part}")))
    }

    /// Wraps the failure of a numerical library.
    pub fn training(cause: impl std::fmt::Display) -> Self {
        Self::Training(cause.to_string())
    }
}
