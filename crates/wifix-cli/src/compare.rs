//! `wifix compare`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wifix::eval::{Comparison, Drift};
use wifix::ingest::names;
use wifix::{Pipeline, Run, Site, Split, Survey};

use crate::input::{Input, print_notes};
use crate::report::Report;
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
    /// What to hold out of the survey
    #[arg(long, value_enum, default_value_t = Unit::Point, conflicts_with = "test", ignore_case = true)]
    split: Unit,
    /// The share of the scans to hold out
    #[arg(long, value_name = "SHARE", default_value_t = 0.2, conflicts_with = "test")]
    hold_out: f64,
    /// Seeds the split and the training
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    /// Whole surveyed points; with place names only, each place's last scans
    Point,
    /// Whole devices
    Device,
    /// The latest scans
    Time,
    /// Single scans. Repeats fall on both sides, so errors come out far too low
    Random,
}

impl Args {
    /// The scans to train on, and those to test on.
    fn scans(&self) -> Result<(Survey, Survey)> {
        let loaded = self.input.read(&self.surveys, None)?;
        if !self.test.is_empty() {
            let test = self.input.read_beside(&loaded, &self.test, &self.test_labels)?;
            return Ok((loaded.survey, test));
        }
        let survey = loaded.survey;
        // A faulty scan is refused whichever side of the split it would fall on.
        Site::learn(&survey).with_context(|| names(&self.surveys))?;
        let (split, held_out) = match self.split {
            Unit::Point => (Split::Point, "by surveyed point"),
            Unit::Device => (Split::Device, "by device"),
            Unit::Time => (Split::Time, "by time"),
            Unit::Random => (Split::Random, "at random, which flatters every pipeline"),
        };
        let (train, test) = split
            .survey(&survey, self.hold_out, &Run::seeded(self.seed))
            .with_context(|| names(&self.surveys))?;
        output::note(format_args!(
            "testing on {} of {} scans, held out {held_out}",
            test.len(),
            survey.len()
        ));
        Ok((train, test))
    }
}

pub fn run(args: Args) -> Result<()> {
    let pipelines =
        args.pipelines.iter().map(|name| pipeline::open(name)).collect::<Result<Vec<_>>>()?;
    args.report.check()?;
    let (survey, test) = args.scans()?;
    let site = Site::learn(&survey).with_context(|| names(&args.surveys))?.0;
    let drift = Drift::of_test(&site, &test);
    print_notes(if args.test.is_empty() { &args.surveys } else { &args.test }, &drift);
    let measure = |(name, pipeline): (&PathBuf, &Pipeline)| {
        let name = name.display().to_string();
        let row = pipeline.measure(&name, &survey, &test, &progress::run(args.seed));
        row.with_context(|| format!("{name} on {}", names(&args.surveys)))
    };
    let mut comparison = Comparison::default();
    let mut failures = Vec::new();
    for measured in args.pipelines.iter().zip(&pipelines).map(measure) {
        match measured {
            Ok(row) => comparison.rows.push(row),
            Err(cause) => failures.push(format!("{cause:#}")),
        }
    }
    // One pipeline that fails does not cost the results of the others.
    let failures = failures.join("\n");
    ensure!(!comparison.rows.is_empty(), failures);
    output::print_as(&comparison, args.json)?;
    let about = format!(
        "Trained on {} scans of {}, and tested on {} others",
        survey.len(),
        names(&args.surveys),
        test.len()
    );
    args.report.write("Comparison", [vec![about], drift].concat(), |page| {
        Ok(page.comparison(&comparison, &site)?)
    })?;
    ensure!(failures.is_empty(), failures);
    Ok(())
}
