//! `wifix pipeline`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wifix::Pipeline;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// fusion, knn, area-segmentation or svm-dnn; or a pipeline file, to check it
    name: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    output::print(open(&args.name)?.text())
}

/// Opens a pipeline, and refuses one that makes no sense before any survey is read.
pub fn open(name: &Path) -> Result<Pipeline> {
    let pipeline = Pipeline::open(name)?;
    pipeline.check().with_context(|| name.display().to_string())?;
    Ok(pipeline)
}
