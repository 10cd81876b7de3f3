//! `wifix demo`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wifix::sim::Simulation;
use wifix::{Pipeline, Survey, ingest, write_whole};

use crate::locate::{Format, Printer};
use crate::output::Kind;
use crate::report::Report;
use crate::{output, pipeline, progress, serve};

const SCANS_A_POINT: usize = 5;
const VISITS: usize = 400;
const FIXES_SHOWN: usize = 5;
/// Marks a folder as the demo's own. The checksums of its tables follow this text.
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
    let [survey_file, scans_file, model_file, report_file] =
        ["survey.csv", "scans.csv", "site.model", "report.html"].map(|name| args.dir.join(name));

    let site = Simulation::demo(args.seed);
    let (survey, scans) = (site.survey(SCANS_A_POINT), site.visits(VISITS));
    write_tables(&args.dir, [(&survey_file, &survey), (&scans_file, &scans)])?;
    Kind::Model.check(&model_file)?;
    Kind::Report.check(&report_file)?;
    let locator = pipeline.train(&survey, &progress::run(args.seed))?;
    Kind::Model.write(&model_file, &locator.to_bytes()?)?;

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
    Printer::new(Format::Csv, false)
        .print(&scans, &locator.locate(&scans.select(0..FIXES_SHOWN))?)?;
    let evaluation = locator.evaluate(&scans)?;
    output::print(format_args!("\nAll of them:\n{evaluation}"))?;
    let about = "A simulated site: its accuracy says nothing about a real one.".into();
    Report::to(report_file).write("wifix demo", vec![about], |page| {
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

/// Writes the demo's tables, unless that would cost the user's own work.
fn write_tables(folder: &Path, tables: [(&Path, &Survey); 2]) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let notice_file = folder.join(NOTICE.0);
    let notice = std::fs::read_to_string(&notice_file).unwrap_or_default();
    ensure!(
        notice.starts_with(NOTICE.1) || folder.read_dir()?.next().is_none(),
        "{}: this folder holds other files; name an empty or new one with --dir",
        folder.display()
    );
    let checksum = |bytes: &[u8]| format!("CRC-32 {:08x}\n", crc32fast::hash(bytes));
    let (mut texts, mut new_notice) = (Vec::new(), NOTICE.1.to_owned());
    for (path, scans) in tables {
        let is_ours = || std::fs::read(path).is_ok_and(|old| notice.contains(&checksum(&old)));
        ensure!(
            path.symlink_metadata().is_err() || is_ours(),
            "{}: it is not as the demo left it, so it is not overwritten; delete it, or use --dir",
            path.display()
        );
        let mut text = Vec::new();
        ingest::write_table(&mut text, scans)?;
        new_notice += &checksum(&text);
        texts.push((path, text));
    }
    texts.insert(0, (&notice_file, new_notice.into()));
    Ok(texts.iter().try_for_each(|(path, text)| write_whole(path, text))?)
}
