//! `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Tasks for developing wifix.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Download the public surveys into datasets/, or copy them from the folder in WIFIX_DATA.
    Fetch {
        /// Folders of datasets/manifest.toml [default: all].
        names: Vec<String>,
    },
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Fetch { names } => {
            let folder = xtask::fetch::ensure(&Vec::from_iter(names.iter().map(String::as_str)))?;
            println!("The surveys are in {}, and match their checksums.", folder.display());
            Ok(())
        }
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(2)
}
