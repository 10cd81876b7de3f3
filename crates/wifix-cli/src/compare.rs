//! `wifix compare`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wifix::eval::{Comparison, Drift, Figure};
use wifix::experiment::{Candidate, HoldOut, Measured, Runner, Task};
use wifix::ingest::names;
use wifix::{Pipeline, Site, Split};

use crate::input::Input;
use crate::output::Notes;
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
    /// What to hold out whole: auto, point, stretch, group, device, time or random
    ///
    /// `auto` is `stretch` (walks, or blocks of points) on a walked survey, and else `point`. `group`
    /// goes by a `group` column, by `--column group=NAME`, or else by file. `random` puts repeats of
    /// a scan on both sides, so errors come out far too low.
    #[arg(long, default_value = "auto", conflicts_with = "test")]
    split: Split,
    /// The share of the scans to hold out
    #[arg(long, value_name = "SHARE", default_value_t = HoldOut::default().share, conflicts_with = "test")]
    hold_out: f64,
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

pub fn run(args: Args) -> Result<()> {
    let open =
        |name: &PathBuf| Ok(Candidate::new(name.display().to_string(), pipeline::open(name)?));
    let candidates = args.pipelines.iter().map(open).collect::<Result<Vec<_>>>()?;
    args.report.check()?;
    let files = Files {
        survey: &args.surveys,
        test: &args.test,
        test_labels: &args.test_labels,
        input: &args.input,
    };
    let hold_out = HoldOut { split: args.split, share: args.hold_out, folds: args.folds };
    let mut notes = Notes::default();
    let (mut task, site) =
        files.task(hold_out, seeds(args.seed, args.seeds), usize::MAX, &mut notes)?;
    task.decided_by = args.figure;
    args.report.check_plans(&site.locations(), &mut notes)?;

    let runner = Runner { run: progress::run(args.seed), ..Runner::default() };
    let (comparison, failures) =
        measure(&runner, &task, &candidates, &names(&args.surveys), |_, _| ());
    ensure!(!comparison.rows.is_empty(), failures.join("\n"));
    output::print_as(&comparison, args.json)?;
    notes.lines.extend(failures.iter().map(|failure| format!("error: {failure}")));
    args.report.write(
        "Comparison",
        notes.lines,
        |page| Ok(page.comparison(&comparison, &site)?),
    )?;
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

pub fn seeds(first: u64, count: usize) -> impl Iterator<Item = u64> {
    (0..count as u64).map(move |step| first.wrapping_add(step))
}

/// The files of one site.
pub struct Files<'a> {
    pub survey: &'a [PathBuf],
    pub test: &'a [PathBuf],
    pub test_labels: &'a [PathBuf],
    pub input: &'a Input,
}

impl Files<'_> {
    /// Reads and divides at most `most` scans of each kind, and gives the first training's site too.
    pub fn task(
        &self,
        hold_out: HoldOut,
        seeds: impl Iterator<Item = u64>,
        most: usize,
        notes: &mut Notes,
    ) -> Result<(Task, Site)> {
        let loaded = self.input.read(self.survey, None, notes)?;
        let survey = loaded.survey.sample(most);
        let (task, tested) = if self.test.is_empty() {
            (Task::held_out(survey, hold_out, seeds), self.survey)
        } else {
            let test = self.input.read_beside(&loaded, self.test, self.test_labels, notes)?;
            (Task::tested_on(survey, &test.sample(most), hold_out, seeds), self.test)
        };
        let task = task.with_context(|| names(self.survey))?;
        notes.say(&task);
        let [train, test] = task.sides(&task.divisions()[0]);
        let site = Site::learn(&train).with_context(|| names(self.survey))?.0;
        notes.about(tested, Drift::of_test(&site, &test));
        Ok((task, site))
    }
}

/// The pipelines that work, and why the others fail. One does not cost the results of the rest.
pub fn measure(
    runner: &Runner,
    task: &Task,
    candidates: &[Candidate],
    site: &str,
    mut each: impl FnMut(&Candidate, &Measured),
) -> (Comparison, Vec<String>) {
    let mut comparison = Comparison { rows: Vec::new(), decided_by: task.decided_by };
    let mut failures = Vec::new();
    for candidate in candidates {
        match runner.measure(task, candidate).inspect(|measured| each(candidate, measured)) {
            Ok(measured) => comparison.rows.push(measured.row),
            Err(cause) => failures.push(format!("{} on {site}: {cause}", candidate.name())),
        }
    }
    if let Some(figure) = task.decided_by.filter(|_| comparison.figure().is_none()) {
        failures.push(format!("{site}: its scans give no `{}`", figure.key));
    }
    (comparison, failures)
}
