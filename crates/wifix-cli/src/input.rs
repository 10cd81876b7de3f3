//! The options for reading scans, which every subcommand shares.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use wifix::ingest::{self, Loaded, ReadOptions, Role, Scale, names};
use wifix::{Locator, Survey};

use crate::output::Notes;
use crate::progress;

/// What a file cannot tell about itself. An experiment file and the Python package have
/// the same options.
#[derive(clap::Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Reading files")]
pub struct Input {
    /// The number that stands for "not heard", or `none` [default: worked out for each file]
    #[arg(long, value_name = "DBM", allow_negative_numbers = true, value_parser = marker)]
    #[serde(deserialize_with = "marker_setting")]
    unheard: Option<f32>,
    /// How a table writes strengths: dbm, unsigned (no minus sign) or percent [default: dbm]
    #[arg(long)]
    #[serde(deserialize_with = "parsed")]
    scale: Option<Scale>,
    /// The table has no header
    #[arg(long)]
    no_header: bool,
    /// The sheet of a workbook to read, by its name or number
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Say what a column holds, by its name or number, such as `place=Room` or `ignore=7`
    ///
    /// The roles are x, y, z, lat, lon, floor, building, place, device, time, date, moved,
    /// moved_east, moved_north, scan, group, ap, ssid, signal,
    /// readings, radio, age, accuracy, positionage and ignore.
    #[arg(long = "column", value_name = "ROLE=NAME", value_parser = role_and_name)]
    #[serde(deserialize_with = "columns_setting")]
    columns: Vec<(Role, String)>,
    /// A second file with the scans' labels, joined by id or by row
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub labels: Vec<PathBuf>,
    /// Turn heights into floors this many metres apart
    #[arg(long, value_name = "METRES")]
    floor_height: Option<f64>,
    /// Access points or networks to leave out, such as hotspots; a final * matches any ending
    #[arg(long, value_name = "AP,...", value_delimiter = ',')]
    exclude: Vec<String>,
    /// Leave out the scans that have no position or place
    #[arg(long)]
    skip_unlabelled: bool,
}

fn marker(text: &str) -> Result<f32, &'static str> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(f32::NAN);
    }
    text.parse().map_err(|_| "expected a number, or `none`")
}

pub fn role_and_name(text: &str) -> Result<(Role, String), String> {
    let (role, name) = text.split_once('=').ok_or("expected ROLE=NAME")?;
    Ok((role.parse().map_err(|cause| format!("{cause}"))?, name.into()))
}

/// A setting that is text, a number, or a list of them.
fn texts<'de, D: Deserializer<'de>>(setting: D) -> Result<Vec<String>, D::Error> {
    let items = match toml::Value::deserialize(setting)? {
        toml::Value::Array(items) => items,
        one => vec![one],
    };
    let text = |item: toml::Value| match item {
        toml::Value::String(text) => Ok(text),
        toml::Value::Integer(_) | toml::Value::Float(_) => Ok(item.to_string()),
        _ => Err(D::Error::custom("expected text or a number")),
    };
    items.into_iter().map(text).collect()
}

pub fn paths<'de, D: Deserializer<'de>>(setting: D) -> Result<Vec<PathBuf>, D::Error> {
    Ok(texts(setting)?.into_iter().map(PathBuf::from).collect())
}

/// A setting that is written as its option is.
pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: std::fmt::Display>>(
    setting: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(setting)?.parse().map(Some).map_err(D::Error::custom)
}

fn marker_setting<'de, D: Deserializer<'de>>(setting: D) -> Result<Option<f32>, D::Error> {
    marker(&texts(setting)?.join(",")).map(Some).map_err(D::Error::custom)
}

/// A table such as `{ place = "Room", ignore = [7, 8] }`.
fn columns_setting<'de, D: Deserializer<'de>>(setting: D) -> Result<Vec<(Role, String)>, D::Error> {
    let mut columns = Vec::new();
    for (role, names) in BTreeMap::<String, toml::Value>::deserialize(setting)? {
        let role: Role = role.parse().map_err(D::Error::custom)?;
        columns
            .extend(texts(names).map_err(D::Error::custom)?.into_iter().map(|name| (role, name)));
    }
    Ok(columns)
}

impl Input {
    /// The options, with what a model knows of its survey if there is one.
    pub fn options(&self, locator: Option<&Locator>) -> ReadOptions {
        let input = self.clone();
        let options = ReadOptions {
            unheard: input.unheard,
            scale: input.scale.unwrap_or_default(),
            no_header: input.no_header,
            sheet: input.sheet,
            columns: input.columns,
            labels: input.labels,
            floor_height: input.floor_height,
            exclude: input.exclude,
            skip_unlabelled: input.skip_unlabelled,
            ..ReadOptions::default()
        };
        match locator {
            Some(locator) => locator.read_options(options),
            None => options,
        }
    }

    /// Reads the files as one survey, and prints the notes on them.
    pub(crate) fn read(
        &self,
        paths: &[PathBuf],
        locator: Option<&Locator>,
        notes: &mut Notes,
    ) -> Result<Loaded> {
        read(paths, &self.options(locator), notes)
    }

    /// Reads more scans of the site of `survey`, with their own files of labels if they have any.
    pub(crate) fn read_beside(
        &self,
        survey: &Loaded,
        paths: &[PathBuf],
        labels: &[PathBuf],
        notes: &mut Notes,
    ) -> Result<Survey> {
        let options =
            ReadOptions { labels: labels.to_vec(), ..survey.options_beside(self.options(None)) };
        Ok(read(paths, &options, notes)?.survey)
    }
}

fn read(paths: &[PathBuf], options: &ReadOptions, notes: &mut Notes) -> Result<Loaded> {
    let spinner = progress::spinner(format!("reading {}", names(paths)));
    let loaded = ingest::read_all(paths, options)?;
    drop(spinner);
    notes.about(paths, loaded.notes.lines());
    Ok(loaded)
}
