//! `wifix compare`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wifix::eval::Figure;
use wifix::experiment::{Candidate, HoldOut, Runner, seeds};
use wifix::ingest::names;
use wifix::{Pipeline, Split};
use wifix_survey::PlanFolder;

use crate::input::Input;
use crate::report::Report;
use crate::sites::{Divided, Files, measure};
use crate::{output, pipeline, progress};

#[derive(clap::Args)]
pub struct Args {
    /// Scans with coordinates or place names
    #[arg(required = true, value_name = "SURVEY")]
    surveys: Vec<PathBuf>,
    /// Labelled scans to test on [default: part of the survey is held out]
    #[arg(long, value_name = "SCANS")]
    test: Vec<PathBuf>,
    /// A second file with the test scans' labels
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Vec<PathBuf>,
    /// A built-in pipeline or a pipeline file; repeat it for each
    #[arg(long = "pipeline", value_name = "NAME|FILE.toml", default_values = Pipeline::names())]
    pipelines: Vec<PathBuf>,
    /// What to hold out whole: auto, point, stretch, group, device, time or random
    ///
    /// `auto` is `stretch` (walks, or blocks of points) on a walked survey, and else `point`. `group`
    /// goes by a `group` column, by `--column group=NAME`, or else by file. `random` puts repeats of
    /// a scan on both sides, so errors come out far too low.
    #[arg(long, default_value = "auto", conflicts_with = "test")]
    split: Split,
    /// The share of the scans to hold out [default: 0.2, or five folds where `auto` finds walks]
    #[arg(long, value_name = "SHARE", conflicts_with = "test")]
    hold_out: Option<f64>,
    /// Cut the survey into this many parts, and test on each in turn
    #[arg(long, value_name = "K", conflicts_with_all = ["test", "hold_out"])]
    folds: Option<usize>,
    /// Seeds the split and the training
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Repeat it all with this many seeds, counting up from --seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seeds: usize,
    /// The figure that says which is better, by its key in JSON [default: mean_error, or else place_hit_rate]
    #[arg(long, value_name = "KEY")]
    figure: Option<Figure>,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    input: Input,
}

pub fn run(mut args: Args) -> Result<()> {
    let open =
        |name: &PathBuf| Ok(Candidate::new(name.display().to_string(), pipeline::open(name)?));
    let candidates = args.pipelines.iter().map(open).collect::<Result<Vec<_>>>()?;
    args.report.check()?;
    let files = Files {
        survey: &args.surveys,
        test: &args.test,
        test_labels: &args.test_labels,
        input: &args.input,
        figure: args.figure,
    };
    let hold_out = HoldOut { split: args.split, share: args.hold_out, folds: args.folds };
    let Divided { task, reading, mut notes } =
        files.divide(hold_out, seeds(args.seed, args.seeds), usize::MAX)?;
    if args.folds.is_none() && task.divisions().len() > args.seeds {
        output::note(
            "each pipeline is trained once for each fold; --hold-out 0.2 is quicker, and less sure",
        );
    }
    let site = task.site().with_context(|| names(&args.surveys))?;
    let plans = args.surveys.iter().map(|survey| PlanFolder::beside(survey));
    args.report.gather_plans(plans, &site.locations(), &mut notes)?;

    let runner = Runner { run: progress::run(args.seed), ..Runner::default() };
    let (comparison, failures) =
        measure(&runner, &task, &candidates, &names(&args.surveys), |_, _| ());
    ensure!(!comparison.rows.is_empty(), failures.join("\n"));
    output::print_as(&comparison, args.json)?;
    notes.lines.extend(failures.iter().map(|failure| format!("error: {failure}")));
    args.report.write("Comparison", [reading.lines, notes.lines].concat(), |page| {
        Ok(page.comparison(&comparison, &site)?)
    })?;
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}
