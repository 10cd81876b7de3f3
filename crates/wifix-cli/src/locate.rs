//! `wifix locate`

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use wifix::eval::Drift;
use wifix::ingest::{self, spreadsheet_text};
use wifix::live::{TrackLimits, Tracker};
use wifix::{Fix, FixRecord, Locator, Survey};

use crate::input::{Input, print_notes};

const HEADER: &str = "scan,status,x,y,lat,lon,floor,building,place,confidence,radius\n";

#[derive(clap::Args)]
pub struct Args {
    /// A model from `wifix train`
    model: PathBuf,
    /// Scans; they need no labels
    #[arg(required = true)]
    scans: Vec<PathBuf>,
    /// Give the likeliest location of `unknown` scans too
    #[arg(long)]
    best_guess: bool,
    /// Steady the fixes of each device; needs `device` and `time`, in order of time
    #[arg(long)]
    track: bool,
    /// How to print the fixes
    #[arg(long, value_enum, default_value_t = Format::Csv, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    down: Down,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A header, and a row for each scan
    Csv,
    /// An object for each scan, with the next likeliest places
    Jsonl,
}

/// Access points that are known to be off.
#[derive(clap::Args)]
pub struct Down {
    /// Access points known to be off, whose silence is then no evidence
    #[arg(long, value_name = "AP,...", value_delimiter = ',')]
    down: Vec<String>,
}

impl Down {
    /// Their columns in the model.
    pub fn columns(&self, locator: &Locator) -> Result<Vec<u32>> {
        let column = |name: &str| {
            locator
                .site()
                .column(name)
                .with_context(|| format!("--down: the model has no access point `{name}`"))
        };
        self.down
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
            .map(column)
            .collect()
    }
}

pub fn run(args: Args) -> Result<()> {
    let locator = Locator::load(&args.model)?;
    let down = args.down.columns(&locator)?;
    let mut printer = Printer::new(args.format, args.best_guess);
    let mut tracker = Tracker::new(locator.site(), TrackLimits::default());
    let mut untracked = 0;
    let mut drift = Drift::new(locator.site());
    let notes = ingest::stream(&args.scans, &args.input.options(Some(&locator)), |scans| {
        drift.count_readings(&scans);
        if !args.track {
            return printer.print(&scans, &locator.locate_without(&scans, &down)?);
        }
        let labels = scans.labels();
        untracked += labels.iter().filter(|of| of.device.is_none() || of.time.is_none()).count();
        printer.print(&scans, &tracker.fixes(labels, &locator.answers_without(&scans, &down)?)?)
    })?;
    print_notes(&args.scans, &[notes.lines(), drift.warnings()].concat());
    if untracked > 0 {
        crate::output::note(format_args!(
            "--track: {untracked} scans lack a `device` or a `time`, and were located alone"
        ));
    }
    Ok(())
}

/// Prints blocks of fixes, each with the number of its scan in the input.
pub struct Printer {
    format: Format,
    best_guess: bool,
    /// Held back until there are fixes, so that a refused file prints nothing.
    header: &'static str,
}

impl Printer {
    pub fn new(format: Format, best_guess: bool) -> Self {
        Self { format, best_guess, header: if format == Format::Csv { HEADER } else { "" } }
    }

    pub fn print(&mut self, scans: &Survey, fixes: &[Fix]) -> Result<()> {
        let mut text = Vec::from(std::mem::take(&mut self.header));
        let record = |(scan, fix)| FixRecord::new(scans.source(scan).number, fix, self.best_guess);
        let records = fixes.iter().enumerate().map(record);
        match self.format {
            Format::Csv => write_csv(&mut text, records)?,
            Format::Jsonl => {
                for record in records {
                    serde_json::to_writer(&mut text, &record)?;
                    text.push(b'\n');
                }
            }
        }
        Ok(io::stdout().write_all(&text)?)
    }
}

fn write_csv<'a>(text: &mut Vec<u8>, records: impl Iterator<Item = FixRecord<'a>>) -> Result<()> {
    let mut table = csv::Writer::from_writer(text);
    for FixRecord {
        scan,
        status,
        x,
        y,
        lat,
        lon,
        floor,
        building,
        place,
        confidence,
        radius,
        ..
    } in records
    {
        let labels: [Option<Cow<'_, str>>; 3] =
            [floor, building, place].map(|label| label.map(spreadsheet_text));
        table.serialize((scan, status, [x, y, lat, lon], labels, confidence, radius))?;
    }
    Ok(table.flush()?)
}
