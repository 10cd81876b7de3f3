//! `wifix train`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use wifix::Pipeline;
use wifix::ingest::names;

use crate::input::Input;
use crate::output::Kind;
use crate::{output, pipeline, progress};

#[derive(clap::Args)]
pub struct Args {
    /// Scans with coordinates or place names
    #[arg(required = true, value_name = "SURVEY")]
    surveys: Vec<PathBuf>,
    /// The model file to write; only an older model is replaced
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// fusion, knn, area-segmentation, svm-dnn, or a pipeline file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = Pipeline::DEFAULT)]
    pipeline: PathBuf,
    /// The same survey, seed and number of threads give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    let pipeline = pipeline::open(&args.pipeline)?;
    Kind::Model.check(&args.output)?;
    let scans = args.input.read(&args.surveys, None)?;
    let silent =
        (0..scans.survey.len()).filter(|&scan| scans.survey.readings(scan).is_empty()).count();

    let start = Instant::now();
    let locator = pipeline
        .train(&scans.survey, &progress::run(args.seed))
        .with_context(|| names(&args.surveys))?;
    let locator = locator.with_unheard(scans.notes.unheard);
    let locator = locator.with_numbered_columns(scans.notes.numbered_columns);
    Kind::Model.write(&args.output, &locator.to_bytes()?)?;

    if silent > 0 {
        output::note(format_args!("scans left out because they hear nothing: {silent}"));
    }
    let floorless = scans.survey.labels().iter().filter(|labels| labels.floor.is_none()).count();
    if (1..scans.survey.len()).contains(&floorless) {
        output::note(format_args!(
            "scans with no floor, learnt as a level of their own such as outdoors: {floorless}"
        ));
    }
    let size = locator.site().size();
    output::note(format_args!(
        "{}: trained {} on {} scans at {} points with {} access points, in {:.1} s",
        args.output.display(),
        args.pipeline.display(),
        scans.survey.len() - silent,
        size.points,
        size.inputs,
        start.elapsed().as_secs_f64(),
    ));
    Ok(())
}
