//! The `wifix` command as a library. Each subcommand has a file, and none holds an algorithm.
//!
//! A program that calls [`main`] is the whole command, and knows every stage that is linked into it:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     wifix_cli::main()
//! }
//! ```

mod compare;
mod demo;
mod edit;
mod evaluate;
mod experiment;
mod health;
mod input;
mod inspect;
mod locate;
mod output;
mod pipeline;
mod plan;
mod progress;
mod record;
mod report;
mod score;
mod scoring;
mod serve;
mod sites;
mod spot;
mod tracking;
mod train;
mod transform;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

pub use input::Input;
/// The `wifix` binary's `#[global_allocator]`. Name it as yours for the same speed.
pub use mimalloc::MiMalloc as Allocator;
pub use output::Kind as FileKind;
pub use progress::run as run_with_bars;

/// Wi-Fi fingerprint positioning: learn a site from a survey, then say where a scan was taken.
#[derive(Parser)]
#[command(name = "wifix", version, after_help = "`-` is standard input. Start with `wifix demo`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Survey, train and locate on a simulated site, and keep the files
    Demo(demo::Args),
    /// Learn a site from labelled scans
    Train(train::Args),
    /// Say where each scan was taken
    Locate(locate::Args),
    /// Measure a model on labelled scans
    Evaluate(evaluate::Args),
    /// Measure any system's fixes on labelled scans
    Score(score::Args),
    /// Train several pipelines on one survey, and set their results side by side
    Compare(compare::Args),
    /// Compare pipelines and swept settings over several sites and seeds, from one file
    Experiment(experiment::Args),
    /// Print the features that a pipeline's transforms make of each scan
    Transform(transform::Args),
    /// Append a scan from standard input to a survey
    Record(record::Args),
    /// Rename, move or remove scans of a recorded survey, undo that, or add a floor plan
    Edit(edit::Args),
    /// Show what is in a survey or a model, and what looks wrong
    Inspect(inspect::Args),
    /// Print a built-in pipeline, to edit
    Pipeline(pipeline::Args),
    /// Find the access points that have gone silent or moved, and new ones
    Health(health::Args),
    /// Answer scans over HTTP, with a live map; learn from phones, and publish to MQTT
    Serve(serve::Args),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn dispatch(cli: Cli, program: Option<PathBuf>) -> Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match cli.command {
        Command::Demo(args) => demo::run(args),
        Command::Train(args) => train::run(args),
        Command::Locate(args) => locate::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Score(args) => score::run(args),
        Command::Experiment(args) => experiment::run(args, program),
        Command::Transform(args) => transform::run(args),
        Command::Record(args) => record::run(args),
        Command::Edit(args) => edit::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Pipeline(args) => pipeline::run(args),
        Command::Health(args) => health::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Completions { shell } => {
            // Writing straight to a closed pipe would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wifix", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

/// The decoders of Parquet and of workbooks panic on some damaged files. The reader makes an error
/// of that, so their own message would only confuse.
pub fn silence_decoders() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |place| place.file());
        if !file.contains("polars-") && !file.contains("calamine-") {
            print(panic);
        }
    }));
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn main() -> ExitCode {
    silence_decoders();
    run(std::env::args_os(), None).into()
}

/// Runs the command in `arguments`, whose first is the program's name, and gives its exit status.
///
/// `library` is the file that holds this code, if that is not the running program. Results that an
/// experiment has kept are stale once it changes. `--help` and a bad option end the process.
pub fn run(arguments: impl IntoIterator<Item = OsString>, library: Option<PathBuf>) -> u8 {
    match dispatch(Cli::parse_from(arguments), library) {
        Err(error) if !output::is_closed_pipe(&error) => {
            output::note(format_args!("error: {error:#}"));
            2
        }
        _ => 0,
    }
}
