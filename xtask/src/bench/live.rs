//! `cargo xtask bench live`: what access point health and tracking achieve.

pub mod health;
mod recorded;
mod simulated;

use anyhow::Result;
use wifix::eval::Evaluation;
use wifix::{Locator, Pipeline, Survey};

/// The options of `bench live`.
#[derive(clap::Args)]
pub struct Args {
    /// A built-in pipeline, or a pipeline file.
    #[arg(long, default_value = Pipeline::DEFAULT)]
    pipeline: String,
    /// The first seed of the simulated sites and of the faults.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Track scans that are held out of each survey, as when choosing a constant.
    #[arg(long)]
    splits: bool,
    /// Leave out the real surveys.
    #[arg(long)]
    simulated: bool,
}

/// Prints the tables of `docs/tracks.md`, and that on health of `docs/service.md`.
pub fn run(args: &Args) -> Result<()> {
    let pipeline = Pipeline::open(&args.pipeline)?;
    let [moving, still] = simulated::tables(&pipeline, args.seed)?.map(|table| table.markdown());
    println!("Simulated phones that move\n\n{moving}\n\nSimulated phones by a wall\n\n{still}");
    if !args.simulated {
        println!("\nReal tracks\n\n{}", recorded::table(&pipeline, args.splits)?.markdown());
        println!(
            "\nHealth on UJIIndoorLoc\n\n{}",
            health::measure(&pipeline, args.seed)?.markdown()
        );
    }
    Ok(())
}

/// The scans located alone, tracked and smoothed.
fn three_ways(locator: &Locator, scans: &Survey) -> Result<[Evaluation; 3]> {
    let fixes = [locator.locate(scans)?, locator.track(scans, &[])?, locator.smooth(scans, &[])?];
    let [alone, tracked, smoothed] = fixes.map(|fixes| Evaluation::of_survey(scans, &fixes));
    Ok([alone?, tracked?, smoothed?])
}

fn percent(part: usize, whole: usize) -> String {
    wifix::eval::format::percent(part as f64 / whole.max(1) as f64)
}

fn mean_error(truth: &[wifix::Labels], fixes: &[wifix::Fix]) -> Result<f64> {
    Ok(wifix_math::stats::mean_and_variance(wifix::eval::Evaluation::new(truth, fixes)?.errors()).0)
}
