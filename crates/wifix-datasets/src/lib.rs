//! Public Wi-Fi surveys: downloaded, checked, and divided into a survey and its test scans.
//!
//! `datasets/README.md` credits each, and `datasets/manifest.toml` has their addresses and checksums.
//!
//! ```no_run
//! let uji = wifix_datasets::Datasets::new("datasets").load("uji")?;
//! assert_eq!(uji.test.len(), 1111);
//! # Ok::<(), wifix_datasets::Error>(())
//! ```

mod manifest;
mod sites;

use std::path::PathBuf;

use wifix::Run;

pub use manifest::{Manifest, sha256};
pub use sites::{NAMES, Scans};

const MANIFEST: &str = include_str!("../../../datasets/manifest.toml");

/// Why a survey could not be fetched or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is unknown, or the manifest is not valid.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be downloaded, copied or stored.
    #[error("cannot {task}: {cause}")]
    Fetch {
        /// What was being done, and to which file.
        task: String,
        /// Why it failed.
        cause: std::io::Error,
    },
    /// A file could not be read as scans.
    #[error(transparent)]
    Ingest(#[from] wifix::ingest::Error),
    /// Scans could not be divided.
    #[error(transparent)]
    Split(#[from] wifix::StageError),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A folder that keeps the public surveys.
#[derive(Debug, Clone)]
pub struct Datasets {
    /// Where the files are kept.
    pub folder: PathBuf,
    /// A folder of the same layout, which stands in for the internet.
    pub local: Option<PathBuf>,
    /// It is told how many kilobytes of each file have come, and can cancel.
    pub run: Run,
}

impl Datasets {
    /// Keeps the files in `folder`. They come from the folder in `WIFIX_DATA`, if that is set.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let local = std::env::var_os("WIFIX_DATA").filter(|it| !it.is_empty()).map(PathBuf::from);
        Self { folder: folder.into(), local, run: Run::default() }
    }

    /// Makes sure that these folders of the manifest are whole, or all if none is named.
    pub fn fetch(&self, names: &[&str]) -> Result<()> {
        Manifest::parse(MANIFEST)?.fetch(names, self)
    }
}
