//! `wifix edit`: the page's edits to a recorded survey, as commands.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use wifix::eval::FloorPlan;
use wifix::ingest::{Recorded, SurveyFile, names};
use wifix::{Label, Labels, Location, Position};
use wifix_survey::{Edit, PlanFolder, Selection, Spot};

use crate::input::Input;
use crate::output::Notes;
use crate::spot::{degrees, metres, name};
use crate::{output, plan};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  wifix edit home.jsonl rename kitchn kitchen
  wifix edit home.jsonl move --at 3.5,2 --to 3.5,4
  wifix edit home.jsonl remove --place hall --last 3
  wifix edit home.jsonl undo")]
pub struct Args {
    /// A JSON Lines survey, from `wifix record` or `wifix serve --survey`
    survey: PathBuf,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Append the labelled scans of other files, of any format; the survey is made if need be
    Add {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        input: Input,
    },
    /// Give a place another name, or merge it into another place
    Rename {
        #[arg(value_parser = name)]
        old: Label,
        #[arg(value_parser = name)]
        new: Label,
        #[command(flatten)]
        level: Level,
    },
    /// Say where some scans were really taken
    Move {
        #[command(flatten)]
        scans: Scans,
        #[command(flatten)]
        to: Destination,
    },
    /// Take some scans out; `undo` brings them back
    Remove(Scans),
    /// Declare that a new access point stands where an old one did
    Replace { old: String, new: String },
    /// Take back the latest edit that is still in effect
    Undo,
    /// Keep a floor plan beside the survey, for the page and the reports
    Plan {
        /// The image, with its edges in the survey's coordinates
        #[arg(value_name = plan::SHAPE, value_parser = plan::read)]
        plan: FloorPlan,
    },
    /// Stop using a floor's plan
    RemovePlan(Level),
}

#[derive(clap::Args)]
struct Level {
    /// Only on this floor
    #[arg(long, value_name = "NAME", value_parser = name, allow_negative_numbers = true)]
    floor: Option<Label>,
    /// Only in this building
    #[arg(long, value_name = "NAME", value_parser = name)]
    building: Option<Label>,
}

impl Level {
    fn spot(self, place: Option<Label>, position: Option<Position>) -> Spot {
        Location { position, floor: self.floor, building: self.building, place }.into()
    }
}

#[derive(clap::Args)]
struct Scans {
    /// The scans of this place
    #[arg(long, value_name = "NAME", value_parser = name)]
    place: Option<Label>,
    /// The scans at this position in metres
    #[arg(long, value_name = "X,Y", value_parser = metres, allow_hyphen_values = true)]
    at: Option<Position>,
    /// The scans at this position in degrees
    #[arg(long, value_name = "LAT,LON", value_parser = degrees, allow_hyphen_values = true)]
    #[arg(conflicts_with = "at")]
    lat_lon: Option<Position>,
    #[command(flatten)]
    level: Level,
    /// The scans that have no floor
    #[arg(long, conflicts_with = "floor")]
    no_floor: bool,
    /// The scans of this device
    #[arg(long, value_name = "NAME", value_parser = name)]
    device: Option<Label>,
    /// The scans with these numbers, as `wifix inspect` gives them
    #[arg(long = "scan", value_name = "N,...", value_delimiter = ',')]
    numbers: Vec<usize>,
    /// Only this many of the latest
    #[arg(long, value_name = "N")]
    last: Option<usize>,
}

impl From<Scans> for Selection {
    fn from(Scans { place, at, lat_lon, level, no_floor, device, numbers, last }: Scans) -> Self {
        let (at, numbers) = (level.spot(place, at.or(lat_lon)), numbers.into_iter().collect());
        Self { at, exact: false, no_floor, device, numbers, last }
    }
}

#[derive(clap::Args)]
#[group(required = true)]
struct Destination {
    /// Their right position in metres
    #[arg(long, value_name = "X,Y", value_parser = metres, allow_hyphen_values = true)]
    to: Option<Position>,
    /// Their right position in degrees
    #[arg(long, value_name = "LAT,LON", value_parser = degrees, allow_hyphen_values = true)]
    #[arg(conflicts_with = "to")]
    to_lat_lon: Option<Position>,
    /// Their right place
    #[arg(long, value_name = "NAME", value_parser = name)]
    to_place: Option<Label>,
    /// Their right floor
    #[arg(long, value_name = "NAME", value_parser = name, allow_negative_numbers = true)]
    to_floor: Option<Label>,
    /// Their right building
    #[arg(long, value_name = "NAME", value_parser = name)]
    to_building: Option<Label>,
}

impl From<Destination> for Spot {
    fn from(it: Destination) -> Self {
        Level { floor: it.to_floor, building: it.to_building }
            .spot(it.to_place, it.to.or(it.to_lat_lon))
    }
}

pub fn run(Args { survey, action }: Args) -> Result<()> {
    output::check_is_file_name(&survey)?;
    let (mut file, plans) = (SurveyFile::new(&survey), PlanFolder::beside(&survey));
    let may_be_new =
        matches!(action, Action::Add { .. } | Action::Plan { .. } | Action::RemovePlan(_));
    ensure!(survey.exists() || may_be_new, "{}: there is no such file", survey.display());
    let mut apply = |edit| wifix_survey::apply(&mut file, &edit);
    let outcome = match action {
        Action::Add { files, input } => Ok(add(&mut file, &files, &input)?),
        Action::Rename { old, new, level } => {
            let scans = Selection { at: level.spot(Some(old), None), ..Selection::default() };
            apply(Edit::Rename { scans, to: new })
        }
        Action::Move { scans, to } => apply(Edit::Move { scans: scans.into(), to: to.into() }),
        Action::Remove(scans) => apply(Edit::Remove { scans: scans.into() }),
        Action::Replace { old, new } => apply(Edit::Replace { old, new }),
        Action::Undo => wifix_survey::undo(&mut file).map(|edit| format!("undone: {edit}")),
        Action::Plan { plan } => {
            let doubt = if survey.exists() { "" } else { ", though there is no such survey yet" };
            plans.put(&plan).map(|()| format!("kept the plan{doubt}"))
        }
        Action::RemovePlan(Level { floor, building }) => {
            plans.remove(&floor, &building).map(|()| "removed the plan".into())
        }
    };
    let done = match outcome {
        Err(cause @ wifix_survey::Error::Refused(_)) => {
            Err(cause).context(survey.display().to_string())
        }
        // The others name their files.
        outcome => Ok(outcome?),
    }?;
    output::note(format_args!("{}: {done}", survey.display()));
    Ok(())
}

fn add(survey: &mut SurveyFile, files: &[PathBuf], input: &Input) -> Result<String> {
    let read = input.read(files, None, &mut Notes::default())?.survey;
    let is_unlabelled = |labels: &Labels| labels.position.is_none() && labels.place.is_none();
    if let Some(scan) = read.labels().iter().position(is_unlabelled) {
        bail!("{}: {} has no position or place", names(files), read.source(scan));
    }
    let heard = Vec::from_iter(read.scans().filter(|scan| !scan.readings.is_empty()));
    let added = survey.append(&heard)?.into_iter().filter(|&it| it != Recorded::Repeat).count();
    Ok(format!(
        "scans added: {added}; left out as repeats, or as they hear nothing: {}",
        read.len() - added
    ))
}
