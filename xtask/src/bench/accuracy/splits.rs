//! `cargo xtask bench splits`: pipelines side by side on splits of each survey. No test scan is used.

use std::path::PathBuf;

use anyhow::Result;
use wifix::Pipeline;
use wifix::eval::{Evaluation, Table};

use super::{decimals, evaluate, geometric_mean, percent, places, site_names};
use crate::surveys::{self, development};

/// What to compare.
#[derive(clap::Args)]
pub struct Args {
    /// Built-in pipelines or pipeline files.
    #[arg(value_name = "NAME|FILE.toml", default_value = Pipeline::DEFAULT)]
    pipelines: Vec<PathBuf>,
    /// Also measure on `walks` and `mall`, which `fetch` cannot download.
    #[arg(long)]
    walks: bool,
}

/// Prints a table for each pipeline.
pub fn run(args: &Args) -> Result<()> {
    let pipelines = args.pipelines.iter().map(Pipeline::open).collect::<Result<Vec<_>, _>>()?;
    let mut sites = Vec::new();
    for name in site_names(args.walks) {
        sites.push((name, surveys::load(name)?));
    }
    sites.extend(places::sites()?);
    for (name, scans) in &mut sites {
        *scans = development::divide(name, &scans.survey)?;
    }
    for (path, pipeline) in args.pipelines.iter().zip(&pipelines) {
        let mut table = Table::new([
            "Site",
            "Error",
            "Pinball loss",
            "Within radius",
            "Place right",
            "Mean confidence",
            "Wholly right",
        ]);
        let mut results = Vec::new();
        for (name, scans) in &sites {
            let result = evaluate(pipeline, scans)?;
            table.push([
                name.to_string(),
                decimals(3, error(&result)),
                decimals(2, result.relative_pinball_loss()),
                percent(result.radius_coverage),
                percent(result.place_hit_rate),
                percent(result.mean_confidence),
                percent(result.wholly_right),
            ]);
            results.push(result);
        }
        let mean = geometric_mean(Vec::from_iter(results.iter().filter_map(error)).into_iter());
        println!("## {}\n\n{}", path.display(), table.markdown());
        println!("The geometric mean of the errors is {mean:.3}.\n");
    }
    Ok(())
}

fn error(result: &Evaluation) -> Option<f64> {
    Some(result.error?.mean)
}
