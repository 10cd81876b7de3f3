//! `cargo xtask bench live`: what access point health and tracking achieve.

pub mod health;
mod tracks;

use anyhow::Result;
use wifix::Pipeline;

/// The options of `bench live`.
#[derive(clap::Args)]
pub struct Args {
    /// A built-in pipeline, or a pipeline file.
    #[arg(long, default_value = Pipeline::DEFAULT)]
    pipeline: String,
    /// The first seed of the simulated sites and of the faults.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Leave out the real surveys, as when choosing a constant.
    #[arg(long)]
    simulated: bool,
}

/// Prints the tables of `docs/service.md`.
pub fn run(args: &Args) -> Result<()> {
    let pipeline = Pipeline::open(&args.pipeline)?;
    println!(
        "Tracks on simulated sites\n\n{}",
        tracks::simulated(&pipeline, args.seed)?.markdown()
    );
    if !args.simulated {
        println!(
            "\nHealth on UJIIndoorLoc\n\n{}",
            health::measure(&pipeline, args.seed)?.markdown()
        );
        println!("\nTracks on the test walks\n\n{}", tracks::walks(&pipeline)?.markdown());
    }
    Ok(())
}

fn percent(part: usize, whole: usize) -> String {
    wifix::eval::format::percent(part as f64 / whole.max(1) as f64)
}

fn mean_error(truth: &[wifix::Labels], fixes: &[wifix::Fix]) -> Result<f64> {
    Ok(wifix_math::stats::mean_and_variance(wifix::eval::Evaluation::new(truth, fixes)?.errors()).0)
}
