//! `wifix transform`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use wifix::ingest::names;
use wifix::{Error, Form};

use crate::input::Input;
use crate::output::{Notes, csv_text};
use crate::scoring::label_cells;
use crate::{pipeline, progress};

const LABELS: &str = "scan,id,x,y,lat,lon,floor,building,place,device,time";
/// So that a large survey is never dense whole.
const SCANS_AT_ONCE: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// Labelled scans to fit the transforms on
    #[arg(required = true, value_name = "SURVEY")]
    surveys: Vec<PathBuf>,
    /// The built-in pipeline or pipeline file whose transforms to use
    #[arg(long, value_name = "NAME|FILE.toml")]
    pipeline: PathBuf,
    /// Go on through a router, by the name of its branch, such as `core`, or by its number
    #[arg(long = "branch", value_name = "NAME")]
    branches: Vec<String>,
    /// The scans to write the features of [default: the survey's]
    #[arg(long, value_name = "FILE")]
    scans: Vec<PathBuf>,
    /// A second file with those scans' labels
    #[arg(long, value_name = "FILE", requires = "scans")]
    scans_labels: Vec<PathBuf>,
    /// Seeds the transforms
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    let (pipeline, notes) = (pipeline::open(&args.pipeline)?, &mut Notes::default());
    let loaded = args.input.read(&args.surveys, None, notes)?;
    let read_others = || args.input.read_beside(&loaded, &args.scans, &args.scans_labels, notes);
    let others = (!args.scans.is_empty()).then(read_others).transpose()?;
    let embedding = pipeline.embedding(&args.branches, &loaded.survey, &progress::run(args.seed));
    let embedding = embedding.map_err(|cause| {
        let is_pipelines = matches!(cause, Error::Pipeline(_));
        anyhow::Error::from(cause).context(if is_pipelines {
            names(&[&args.pipeline])
        } else {
            names(&args.surveys)
        })
    })?;
    let absent = if embedding.form == Form::Readings { "" } else { "0" };

    let scans = others.as_ref().unwrap_or(&loaded.survey);
    let mut out = io::BufWriter::new(io::stdout().lock());
    for first in (0..scans.len()).step_by(SCANS_AT_ONCE) {
        let block = scans.select(first..scans.len().min(first + SCANS_AT_ONCE));
        let features = embedding.apply(&block)?;
        if first == 0 {
            let names = (1..=features.width()).map(|column| format!(",f{column}"));
            writeln!(out, "{LABELS}{}", String::from_iter(names))?;
        }
        for (scan, row) in features.rows().enumerate() {
            let labels = csv_text([label_cells(&block.labels()[scan])])?;
            write!(out, "{},{}", block.source(scan).number, labels.trim_end_matches('\n'))?;
            let mut values = row.iter().peekable();
            for column in 0..features.width() as u32 {
                match values.next_if(|value| value.0 == column) {
                    Some((_, value)) => write!(out, ",{value}")?,
                    None => out.write_all(b",").and_then(|()| out.write_all(absent.as_bytes()))?,
                }
            }
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}
