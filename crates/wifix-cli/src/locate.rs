//! `wifix locate`

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use wifix::eval::Drift;
use wifix::ingest::{self, spreadsheet_text};
use wifix::live::{Gaps, TrackLimits};
use wifix::{Fix, FixRecord, Locator, Survey};

use crate::input::Input;
use crate::output::Notes;
use crate::tracking::Tracking;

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
    #[command(flatten)]
    tracking: Tracking,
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
        locator.down(&self.down).context("--down")
    }
}

pub fn run(args: Args) -> Result<()> {
    let locator = Locator::load(&args.model)?;
    let down = args.down.columns(&locator)?;
    let mut printer = Printer::new(args.format, args.best_guess);
    let (mut tracker, mut gaps) = (locator.tracker(TrackLimits::default()), Gaps::default());
    let (mut drift, mut recording) = (Drift::new(locator.site()), Survey::default());
    let mut notes = Notes::default();
    let read = ingest::stream(&args.scans, &args.input.options(Some(&locator)), |scans| {
        drift.count_readings(&scans);
        if args.tracking.smooth {
            recording.absorb(scans);
            Ok(())
        } else if args.tracking.track {
            gaps.count(&scans);
            let answers = locator.answers_without(&scans, &down)?;
            printer.print(&scans, &tracker.fixes(scans.labels(), &answers)?)
        } else {
            printer.print(&scans, &locator.locate_without(&scans, &down)?)
        }
    })?;
    if args.tracking.smooth {
        printer
            .print(&recording, &args.tracking.fixes(&locator, &recording, &down, &mut notes)?)?;
    }
    notes.about(&args.scans, [read.lines(), drift.warnings()].concat());
    gaps.warnings(false).into_iter().for_each(|warning| notes.say(warning));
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
