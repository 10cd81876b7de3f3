//! `wifix train`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use wifix::eval::Drift;

use wifix::ingest::names;
use wifix::{Error, Pipeline};

use crate::input::Input;
use crate::output::{Kind, Notes};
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
    /// Labelled scans from another day or device, which set the radius, the confidence, `unknown`
    /// and the mix of models; they are not added to the survey
    #[arg(long, value_name = "FILE")]
    calibrate_on: Vec<PathBuf>,
    /// The labels of those scans, if they are in a second file
    #[arg(long, value_name = "FILE", requires = "calibrate_on")]
    calibrate_labels: Vec<PathBuf>,
    /// The same survey, seed and number of threads give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    let pipeline = pipeline::open(&args.pipeline)?;
    Kind::Model.check(&args.output)?;
    let notes = &mut Notes::default();
    let scans = args.input.read(&args.surveys, None, notes)?;
    let silent =
        (0..scans.survey.len()).filter(|&scan| scans.survey.readings(scan).is_empty()).count();

    let read_given =
        || args.input.read_beside(&scans, &args.calibrate_on, &args.calibrate_labels, notes);
    let given = (!args.calibrate_on.is_empty()).then(read_given).transpose()?;

    let (start, run) = (Instant::now(), progress::run(args.seed));
    let trained = match &given {
        Some(given) => pipeline.train_calibrated_on(&scans.survey, given, &run),
        None => pipeline.train(&scans.survey, &run),
    };
    let locator = trained.map_err(|cause| {
        let files = match cause {
            Error::CalibrationScans(_) => names(&args.calibrate_on),
            Error::Pipeline(_) => args.pipeline.display().to_string(),
            _ => names(&args.surveys),
        };
        anyhow::Error::from(cause).context(files)
    })?;
    let locator = locator.with_notes(&scans.notes);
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
    if let Some(given) = &given {
        notes.about(&args.calibrate_on, Drift::of_test(locator.site(), given));
        let result = locator.evaluate(given)?;
        let error = result.error.map(|error| format!(", whose mean error is {:.2} m", error.mean));
        let used = result.scans - result.no_signal;
        output::note(format_args!("calibrated on {used} scans{}", error.unwrap_or_default()));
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
