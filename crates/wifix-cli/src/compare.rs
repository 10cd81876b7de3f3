//! `wifix compare`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use wifix::eval::{Comparison, Drift, Figure};
use wifix::experiment::{self, Candidate, HoldOut, Measured, Runner, Task};
use wifix::ingest::names;
use wifix::{Fix, Pipeline, Site, Split, Survey};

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
        figure: args.figure,
    };
    let hold_out = HoldOut { split: args.split, share: args.hold_out, folds: args.folds };
    let (mut reading, mut notes) = (Notes::default(), Notes::default());
    let (task, site) = files.task(
        hold_out,
        seeds(args.seed, args.seeds),
        usize::MAX,
        [&mut reading, &mut notes],
    )?;
    args.report.check_plans(&site.locations(), &mut notes)?;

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

pub fn seeds(first: u64, count: usize) -> impl Iterator<Item = u64> {
    (0..count as u64).map(move |step| first.wrapping_add(step))
}

/// The files of one site, and the figure that decides on it.
pub struct Files<'a> {
    pub survey: &'a [PathBuf],
    pub test: &'a [PathBuf],
    pub test_labels: &'a [PathBuf],
    pub input: &'a Input,
    pub figure: Option<Figure>,
}

impl Files<'_> {
    /// Reads and divides at most `most` scans of each kind, and gives the site to draw too.
    /// The notes are those on reading, and those on the task.
    pub fn task(
        &self,
        hold_out: HoldOut,
        seeds: impl Iterator<Item = u64>,
        most: usize,
        [reading, notes]: [&mut Notes; 2],
    ) -> Result<(Task, Site)> {
        let loaded = self.input.read(self.survey, None, reading)?;
        let survey = loaded.survey.sample(most);
        let (task, tested) = if self.test.is_empty() {
            (Task::held_out(survey, hold_out, seeds), self.survey)
        } else {
            let test = self.input.read_beside(&loaded, self.test, self.test_labels, reading)?;
            (Task::tested_on(survey, &test.sample(most), hold_out, seeds), self.test)
        };
        let mut task = task.with_context(|| names(self.survey))?;
        task.decided_by = self.figure;
        notes.say(&task);
        let [train, test] = task.sides(&task.divisions()[0]);
        let site = Site::learn(&train).with_context(|| names(self.survey))?.0;
        notes.about(
            tested,
            Drift::of_test(&site, &test).into_iter().chain(Drift::of_copies(&train, &test)),
        );
        check_labels(&site, &test, self.figure).with_context(|| names(tested))?;
        // Each fold trains on other points.
        let is_folded = task.divisions().iter().any(|division| division.fold > 1);
        let site = if is_folded { Site::learn(task.scans())?.0 } else { site };
        Ok((task, site))
    }
}

/// Refuses, before any training, test scans on which no model of the site could be scored.
fn check_labels(site: &Site, test: &Survey, figure: Option<Figure>) -> Result<()> {
    let guess = |at| Fix { best_guess: Some(at), ..Fix::NO_SIGNAL };
    let fixes = site.locations().into_iter().map(guess).cycle().take(test.len());
    let evaluation = experiment::score(test, fixes)?;
    if let Some(figure) = figure.filter(|&figure| evaluation.figure(figure).is_none()) {
        bail!("their labels give no `{}`; name another figure, or none", figure.key);
    }
    Ok(())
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
    (comparison, failures)
}
