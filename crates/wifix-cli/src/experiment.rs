//! `wifix experiment`

mod file;
mod records;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use wifix::eval::{Report, SiteResults, Summary};
use wifix::experiment::{Cache, Candidate, Measured, Runner};

use crate::output::{self, Kind};
use crate::progress;
use crate::sites::{self, Divided};
use file::{Experiment, Site};
use records::Records;

/// A quick run has at most this many scans in each survey, and in each test.
const QUICK_SCANS: usize = 600;
const OUTPUTS: [(&str, Kind); 6] = [
    ("results.csv", Kind::Table(records::RESULTS_OPENING)),
    ("splits.csv", Kind::Table(records::SPLITS_OPENING)),
    ("record.json", Kind::Table(records::RECORD_OPENING)),
    ("summary.md", Kind::Table(Summary::MARKDOWN_OPENING)),
    ("summary.tex", Kind::Table(Summary::LATEX_OPENING)),
    ("report.html", Kind::Report),
];

#[derive(clap::Args)]
pub struct Args {
    /// The sites, pipelines, sweeps and seeds
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,
    /// The folder for the results and for finished trainings [default: FILE-results, or FILE-quick]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// The folder that the sites' paths start from [default: that of the file]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Use one seed and at most 600 scans of each file, to try the file out
    #[arg(long)]
    quick: bool,
    /// Use finished trainings even if this program has been built again since
    #[arg(long)]
    keep_stale: bool,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, program: Option<PathBuf>) -> Result<()> {
    let experiment = Experiment::open(&args.file, args.data.as_deref())
        .with_context(|| args.file.display().to_string())?;
    let folder = args.output.clone().unwrap_or_else(|| default_folder(&args.file, args.quick));
    let program = program.map_or_else(std::env::current_exe, Ok)?;
    let mut cache = Cache::of_program(folder.join("cache"), &program)?;
    cache.keeps_stale = args.keep_stale;
    OUTPUTS.iter().try_for_each(|(name, kind)| kind.check(&folder.join(name)))?;
    let mut records = Records::new(&experiment, &cache, args.quick)?;
    let on_start = Box::new(|training: &str| output::note(format_args!("  training {training}")));
    let runner = Runner { cache: Some(cache), run: progress::run(0), on_start: Some(on_start) };

    // Every site is read first, so that a fault in the last does not wait for hours of training.
    let (seeds, most) = if args.quick { (1, QUICK_SCANS) } else { (experiment.seeds, usize::MAX) };
    let divide = |site: &Site| {
        let divided = divide(&experiment, site, seeds, most).map_err(with_spelling);
        divided.with_context(|| format!("site {}", site.name))
    };
    let divided = experiment.sites.iter().map(divide).collect::<Result<Vec<_>>>()?;

    let (mut sites, mut failures, mut passed_over) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (Site { name: site, .. }, Divided { task, reading, notes }) in
        experiment.sites.iter().zip(divided)
    {
        output::note(site);
        records.add_site(site, &task);
        let record = |candidate: &Candidate, measured: &Measured| {
            records.add_results(site, &task, candidate, measured);
            let failures = measured.choices.iter().flat_map(|choice| &choice.failures);
            passed_over.extend(
                failures.map(|it| format!("{} on {site} passed over {it}.", candidate.name())),
            );
        };
        let (comparison, failed) =
            sites::measure(&runner, &task, &experiment.candidates, site, record);
        failures.extend(failed);
        let (reading, notes) = (reading.lines, notes.lines);
        sites.push(SiteResults { site: site.clone(), reading, notes, comparison });
    }
    let pipelines = experiment.candidates.iter().map(|it| it.name().to_owned()).collect();
    let mut notes = remarks(&experiment, &args, seeds, &failures);
    notes.extend(passed_over);
    let summary = Summary { sites, pipelines, baseline: experiment.baseline.clone(), notes };
    let page = Report { title: experiment.title.clone(), ..Report::default() }.experiment(&summary);
    let [results, splits, record] = records.finish()?;
    let contents = [results, splits, record, summary.markdown(), summary.latex(), page];
    for ((name, kind), text) in OUTPUTS.iter().zip(contents) {
        kind.write(&folder.join(name), text.as_bytes())?;
    }
    output::note(format_args!("wrote the results to {}", folder.display()));
    output::print_as(&summary, args.json)?;
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

fn divide(experiment: &Experiment, site: &Site, seeds: usize, most: usize) -> Result<Divided> {
    let seeds = wifix::experiment::seeds(experiment.seed, seeds);
    let divided = site.files(experiment.figure).divide(site.hold_out(), seeds, most)?;
    if experiment.candidates.iter().any(|it| it.variants().len() > 1 && !it.is_oracle()) {
        divided.task.divisions().iter().try_for_each(|it| divided.task.validation(it).map(drop))?;
    }
    Ok(divided)
}

/// The readers' advice names options, which this file has under other names.
fn with_spelling(error: anyhow::Error) -> anyhow::Error {
    const HINT: &str = "here, --labels is `labels` or `test_labels`, and other options go under \
        `read`, as in read = { no_header = true, columns = { group = \"day\" } }";
    let cause = format!("{error:#}");
    if cause.contains(" --") { anyhow!("{cause}\n{HINT}") } else { error }
}

fn default_folder(file: &Path, is_quick: bool) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(if is_quick { "-quick" } else { "-results" });
    file.with_file_name(name)
}

/// What a reader of the tables alone must be told.
fn remarks(experiment: &Experiment, args: &Args, seeds: usize, failures: &[String]) -> Vec<String> {
    let has_oracle = experiment.candidates.iter().any(|it| it.is_oracle());
    let remarks = [
        (args.quick, "This is a quick run on a sample of the scans: its figures mean little."),
        (has_oracle, "An oracle's settings were chosen on the test scans, which flatters it."),
        (args.keep_stale, "Some trainings may be those of an earlier build."),
    ];
    let method = format!(
        "Intervals come from resampling whole points, walks or groups. Seeds: {seeds}. \
         A ratio over all sites is a geometric mean."
    );
    let remarks = remarks.into_iter().filter(|it| it.0).map(|it| it.1.into());
    let failures = failures.iter().map(|failure| format!("Failed: {failure}."));
    [method].into_iter().chain(remarks).chain(failures).collect()
}
