//! The options for reading scans, which every subcommand shares.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wifix::ingest::{self, Notes, ReadOptions, Role, Scale};
use wifix::{Locator, Survey};

use crate::{output, progress};

/// What a file cannot tell about itself.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading files")]
pub struct Input {
    /// The number that stands for "not heard" [default: worked out for each file]
    #[arg(long, value_name = "DBM", allow_negative_numbers = true)]
    unheard: Option<f32>,
    /// How a table writes strengths: dbm, unsigned (no minus sign) or percent [default: dbm]
    #[arg(long)]
    scale: Option<Scale>,
    /// The table has no header
    #[arg(long)]
    no_header: bool,
    /// Say what a column holds, by its name or number, such as `place=Room` or `ignore=7`
    ///
    /// The roles are x, y, z, lat, lon, floor, building, place, device, time, date, scan, ap, ssid,
    /// signal and ignore.
    #[arg(long = "column", value_name = "ROLE=NAME", value_parser = role_and_name)]
    columns: Vec<(Role, String)>,
    /// A second file with the scans' labels, joined by id or by row
    #[arg(long, value_name = "FILE")]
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
    /// How many access point columns a table with no header must have, if that is known.
    #[arg(skip)]
    pub survey_columns: Option<usize>,
}

fn role_and_name(text: &str) -> Result<(Role, String), String> {
    let (role, name) = text.split_once('=').ok_or("expected ROLE=NAME")?;
    Ok((role.parse().map_err(|cause| format!("{cause}"))?, name.into()))
}

/// Scans from several files.
pub struct Scans {
    /// All of them, in order.
    pub survey: Survey,
    /// What stood for "not heard" in the first file that had such a number.
    pub unheard: Option<f32>,
    /// How many access point columns the files with no header have.
    pub numbered_columns: Option<usize>,
}

impl Input {
    /// The options, with what a model knows of its survey if there is one.
    pub fn options(&self, locator: Option<&Locator>) -> ReadOptions {
        let input = self.clone();
        let options = ReadOptions {
            unheard: input.unheard,
            scale: input.scale.unwrap_or_default(),
            no_header: input.no_header,
            columns: input.columns,
            labels: input.labels,
            floor_height: input.floor_height,
            exclude: input.exclude,
            skip_unlabelled: input.skip_unlabelled,
            survey_columns: input.survey_columns,
            ..ReadOptions::default()
        };
        match locator {
            Some(locator) => locator.read_options(options),
            None => options,
        }
    }

    /// Each file with its options. Several files share out the label files in order.
    pub fn for_each<'a>(
        &self,
        paths: &'a [PathBuf],
        locator: Option<&Locator>,
    ) -> Result<Vec<(&'a Path, ReadOptions)>> {
        let share = self.labels.len() / paths.len().max(1);
        ensure!(
            share * paths.len() == self.labels.len(),
            "{}: give each of these its own --labels, in the same order",
            names(paths)
        );
        let options = self.options(locator);
        let of_file = |(number, path): (usize, &'a PathBuf)| {
            let labels = self.labels[number * share..][..share].to_vec();
            (path.as_path(), ReadOptions { labels, ..options.clone() })
        };
        Ok(paths.iter().enumerate().map(of_file).collect())
    }

    /// Reads the files as one survey, and prints the notes on each.
    pub fn read(&self, paths: &[PathBuf], locator: Option<&Locator>) -> Result<Scans> {
        let mut scans = Scans { survey: Survey::default(), unheard: None, numbered_columns: None };
        for (path, mut options) in self.for_each(paths, locator)? {
            options.survey_columns = options.survey_columns.or(scans.numbered_columns);
            let spinner = progress::spinner(format!("reading {}", path.display()));
            let loaded = ingest::read(path, &options)?;
            drop(spinner);
            print_notes(path, &loaded.notes);
            scans.unheard = scans.unheard.or(loaded.notes.unheard);
            scans.numbered_columns = scans.numbered_columns.or(loaded.notes.numbered_columns);
            if scans.survey.is_empty() {
                scans.survey = loaded.survey;
            } else {
                scans.survey.append(&loaded.survey);
            }
        }
        Ok(scans)
    }
}

/// Prints what was learnt about a file while it was read.
pub fn print_notes(path: &Path, notes: &Notes) {
    let name = name(path);
    notes.lines().iter().for_each(|line| output::note(format_args!("{name}: {line}")));
}

/// The files' names, to put before an error that is about their scans together.
pub fn names(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| name(path)).collect::<Vec<_>>().join(", ")
}

fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}
