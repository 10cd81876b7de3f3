//! The public sites, kept in `datasets/`.

pub mod development;

use anyhow::Result;
use wifix_datasets::Datasets;
pub use wifix_datasets::{NAMES, Scans};

/// The repository's folder of surveys, which shows its downloads' progress.
pub fn datasets() -> Datasets {
    Datasets { run: wifix_cli::run_with_bars(0), ..Datasets::new(crate::root().join("datasets")) }
}

/// Reads a site, after fetching its files if they are missing.
pub fn load(name: &str) -> Result<Scans> {
    Ok(datasets().load(name)?)
}
