//! `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

// As in the `wifix` binary, so that times are what its users get.
#[global_allocator]
static ALLOCATOR: wifix_cli::Allocator = wifix_cli::Allocator;

/// Tasks for developing wifix.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Download the public surveys into datasets/, or copy them from the folder in WIFIX_DATA.
    Fetch {
        /// Folders of datasets/manifest.toml [default: all].
        names: Vec<String>,
    },
    /// Run the experiments of both papers, and set our figures beside theirs.
    Reproduce(xtask::reproduce::Args),
    /// Measure accuracy, speed or the service.
    #[command(subcommand)]
    Bench(xtask::bench::Bench),
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Fetch { names } => {
            let datasets = xtask::surveys::datasets();
            datasets.fetch(&Vec::from_iter(names.iter().map(String::as_str)))?;
            println!(
                "The surveys are in {}, and match their checksums.",
                datasets.folder.display()
            );
            Ok(())
        }
        Task::Reproduce(args) => xtask::reproduce::run(&args),
        Task::Bench(bench) => xtask::bench::run(&bench),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(2)
}
