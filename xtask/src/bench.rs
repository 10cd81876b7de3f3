//! `cargo xtask bench`: the measurements behind the figures in `docs/`.

pub mod accuracy;
pub mod live;
pub mod load;
pub mod speed;

use anyhow::Result;

/// What to measure.
#[derive(clap::Subcommand)]
pub enum Bench {
    /// Measure the default pipeline on every public site, beside a tuned k-NN, with an ablation.
    Accuracy(accuracy::Args),
    /// Compare pipelines on splits of each survey, to choose settings without the test scans.
    Splits(accuracy::splits::Args),
    /// Time every stage beside the fastest peer, and the command line on a large campus.
    Speed(speed::Args),
    /// Measure access point health and tracking.
    Live(live::Args),
    /// Hold the service under load, and reload its model meanwhile.
    Load(load::Args),
}

/// Prints the measurement as Markdown.
pub fn run(bench: &Bench) -> Result<()> {
    match bench {
        Bench::Accuracy(args) => accuracy::run(args),
        Bench::Splits(args) => accuracy::splits::run(args),
        Bench::Speed(args) => speed::run(args),
        Bench::Live(args) => live::run(args),
        Bench::Load(args) => load::run(args),
    }
}
