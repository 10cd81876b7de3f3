use std::path::{Path, PathBuf};

/// Why a survey or its plans could not be changed or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked for makes no sense, or does not suit the survey. Nothing was changed.
    #[error("{0}")]
    Refused(String),
    /// The survey could not be read.
    #[error(transparent)]
    Read(#[from] wifix::ingest::Error),
    /// A file could not be replaced.
    #[error(transparent)]
    Write(#[from] wifix::Error),
    /// A file beside the survey could not be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Refused(reason.into()))
}

/// For `map_err`: names the file that a cause lies in.
pub(crate) fn in_file<E: ToString>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::File { path: path.into(), cause: cause.to_string() }
}
