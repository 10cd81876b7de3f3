//! `wifix record`: append a scan from standard input to a survey.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, anyhow, ensure};
use wifix::ingest::{self, ReadOptions, Recorded};
use wifix::{Label, Labels, Position};

use crate::output;
use crate::spot::{degrees, metres, name};

#[derive(clap::Args)]
#[command(after_help = "Example:
  nmcli -t -f IN-USE,BSSID,SSID,FREQ,SIGNAL dev wifi list --rescan yes |
    wifix record home.jsonl --place kitchen")]
#[command(group = clap::ArgGroup::new("location").required(true).multiple(true))]
pub struct Args {
    /// The JSON Lines file to append to; it is made if need be
    survey: PathBuf,
    /// The room or other place that you are in
    #[arg(long, value_name = "NAME", group = "location", value_parser = name)]
    place: Option<Label>,
    /// Your position in metres
    #[arg(long, value_name = "X,Y", group = "location", value_parser = metres)]
    #[arg(allow_hyphen_values = true)]
    at: Option<Position>,
    /// Your position in degrees
    #[arg(long, value_name = "LAT,LON", group = "location", value_parser = degrees)]
    #[arg(allow_hyphen_values = true, conflicts_with = "at")]
    lat_lon: Option<Position>,
    /// Your floor
    #[arg(long, value_name = "NAME", value_parser = name, allow_negative_numbers = true)]
    floor: Option<Label>,
    /// Your building
    #[arg(long, value_name = "NAME", value_parser = name)]
    building: Option<Label>,
    /// The device that scanned
    #[arg(long, value_name = "NAME", value_parser = name)]
    device: Option<Label>,
    /// Access points or networks to leave out, such as hotspots
    #[arg(long, value_name = "AP,...", value_delimiter = ',')]
    exclude: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    output::check_is_file_name(&args.survey)?;
    ensure!(!std::io::stdin().is_terminal(), "pipe a scanner's output in; see `wifix record -h`");
    let options = ReadOptions { exclude: args.exclude, ..ReadOptions::default() };
    let ingest::Loaded { survey, notes } = ingest::read(Path::new("-"), &options)?;
    output::Notes::default().about(&["-".into()], notes.lines());
    let scan = survey.scans().next().filter(|_| survey.len() == 1).ok_or_else(|| {
        anyhow!("standard input has {} scans, and `record` takes one at a time", survey.len())
    })?;

    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() as f64;
    let labels = Labels {
        position: args.at.or(args.lat_lon),
        floor: args.floor,
        building: args.building,
        place: args.place,
        device: args.device.or(scan.labels.device.clone()),
        time: scan.labels.time.or(Some(now)),
        ..scan.labels.clone()
    };
    let (name, heard) = (args.survey.display(), scan.readings.len());
    output::note(match ingest::record(&args.survey, &scan.with(labels))? {
        Recorded::Added { scans } => {
            format!("{name}: recorded scan {scans}, with {heard} access points")
        }
        Recorded::Repeat => format!(
            "{name}: not recorded, as it is a cached repeat of the last scan; wait and scan again"
        ),
    });
    Ok(())
}
