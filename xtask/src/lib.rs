//! Tasks for developing wifix, one module for each. They wire the library and hold no algorithm.
#![allow(clippy::print_stdout, clippy::print_stderr)]

pub mod bench;
pub mod reproduce;
pub mod surveys;

use std::path::Path;

/// The root of the repository.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
