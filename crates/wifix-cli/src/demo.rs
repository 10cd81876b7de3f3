//! `wifix demo`

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wifix::sim::Simulation;
use wifix::{Pipeline, Survey, ingest};

use crate::locate::{Format, Printer};
use crate::report::Report;
use crate::{output, pipeline, progress, serve};

const SCANS_A_POINT: usize = 5;
const VISITS: usize = 400;
const FIXES_SHOWN: usize = 5;
/// Marks a folder as the demo's own, which it may write to again.
const NOTICE: (&str, &str) =
    ("SIMULATED.txt", "These files are simulated. `wifix demo` made them, and overwrites them.\n");

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the survey, the model and the test scans
    #[arg(long, value_name = "FOLDER", default_value = "wifix-demo")]
    dir: PathBuf,
    /// fusion, knn, area-segmentation, svm-dnn, or a pipeline file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = Pipeline::DEFAULT)]
    pipeline: PathBuf,
    /// Another seed gives another site
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Then serve the model, with simulated walkers on its live map
    #[arg(long)]
    serve: bool,
    #[command(flatten, next_help_heading = "With --serve")]
    access: serve::Access,
}

pub fn run(args: Args) -> Result<()> {
    let pipeline = pipeline::open(&args.pipeline)?;
    claim(&args.dir).with_context(|| args.dir.display().to_string())?;
    let [survey_file, scans_file, model_file] =
        ["survey.csv", "scans.csv", "site.model"].map(|name| args.dir.join(name));

    let site = Simulation::demo(args.seed);
    let (survey, scans) = (site.survey(SCANS_A_POINT), site.visits(VISITS));
    write(&survey_file, &survey)?;
    write(&scans_file, &scans)?;
    let locator = pipeline.train(&survey, &progress::run(args.seed))?;
    locator.save(&model_file)?;

    let size = locator.site().size();
    output::print(format_args!(
        "This site is simulated: two buildings and an outdoor court. Its accuracy says nothing about a real one.\n\
         Trained {} on {} scans at {} points with {} access points.\n\n\
         The first of {VISITS} new scans, taken a month later by other phones:",
        args.pipeline.display(),
        survey.len(),
        size.points,
        size.inputs,
    ))?;
    Printer::new(Format::Csv, false).print(&locator.locate(&scans.select(0..FIXES_SHOWN))?)?;
    let evaluation = locator.evaluate(&scans)?;
    output::print(format_args!("\nAll of them:\n{evaluation}"))?;
    let about = "A simulated site: its accuracy says nothing about a real one.".into();
    Report::to(args.dir.join("report.html")).write("wifix demo", vec![about], |page| {
        Ok(page.evaluation(&evaluation, locator.site())?)
    })?;

    let [survey, scans, model] =
        [&survey_file, &scans_file, &model_file].map(|path| path.display());
    output::print(format_args!(
        "\nThe files are kept. Try:\n  \
         wifix locate {model} {scans}\n  \
         wifix inspect {survey}\n  \
         wifix compare {survey} --test {scans}"
    ))?;
    if args.serve { serve::demo(&model_file, site, &args.access) } else { Ok(()) }
}

/// Makes the folder, or makes sure that nothing in it is the user's own work.
fn claim(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let notice = folder.join(NOTICE.0);
    let is_free = notice.exists() || folder.read_dir()?.next().is_none();
    ensure!(is_free, "this folder holds other files; name an empty or new one with --dir");
    Ok(std::fs::write(notice, NOTICE.1)?)
}

fn write(path: &Path, scans: &Survey) -> Result<()> {
    let write =
        || Ok::<_, anyhow::Error>(ingest::write_table(BufWriter::new(File::create(path)?), scans)?);
    write().with_context(|| path.display().to_string())
}
