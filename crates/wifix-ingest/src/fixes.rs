//! The fixes of any system, from a table in the columns of `wifix locate`.

use std::path::Path;

use foldhash::HashMap;
use wifix_core::{Fix, Label, Labels, Location, Status, Survey};

use crate::bytes::source::Source;
use crate::error::{Error, Result, quoted};
use crate::input::names;
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::role::Role;
use crate::table::Table;
use crate::table::batch::{Fit, Wanted};
use crate::table::open::{SheetChoice, with_table};
use crate::value::cell;
use crate::value::name::Name;
use crate::{format, limits, roles};

/// The fix of each of the `scans`, and a line on how the table was read.
///
/// Only a position or a place is required. Rows are matched to scans by their `scan` number, by an
/// `id` that the scans have too, or else by their order.
pub fn read_fixes(path: &Path, scans: &Survey) -> Result<(Vec<Fix>, String)> {
    let (name, options) = (names(&[path]), ReadOptions::default());
    let choice = SheetChoice {
        is_wanted: &|table| roles::of_fixes(table, &mut Notes::default()).is_ok(),
        advice: "several sheets have fixes, so save the right one as a file of its own",
    };
    let read = || {
        let mut source = Source::open(path)?;
        if let Source::Text(text) = &mut source
            && let Some((format, _)) = format::recognise(text.peek()?)
        {
            return Err(Error::invalid(format!("fixes must be a table, and this is {format}")));
        }
        with_table(source, &name, &options, &choice, |table, mut notes| {
            let (fixes, rule) = Rows::read(table, &mut notes)?.matched_to(scans)?;
            Ok((fixes, format!("{}; matched to the scans by {rule}", notes.roles().join("; "))))
        })
    };
    read().map_err(|error| error.in_file(&name))
}

struct Rows {
    fixes: Vec<Fix>,
    /// The number or id in each row, if there is a column for them.
    keys: Vec<Label>,
    /// The column is named `scan`, so it may hold numbers.
    may_be_numbered: bool,
    /// The table has a `status` too, as those of wifix do.
    is_ours: bool,
}

impl Rows {
    fn read(mut table: Table, notes: &mut Notes) -> Result<Self> {
        let layout = roles::of_fixes(&table, notes)?;
        let names = Vec::from_iter(layout.head.names.iter().map(|name| Name::new(name)));
        let column = |wanted| names.iter().position(|name| name.is(wanted));
        let [status, confidence, radius] = ["status", "confidence", "radius"].map(column);
        // A row of empty cells may be a scan with no fix.
        let mut fit = Fit { keeps_bare_rows: true, ..layout.fit() };
        for column in [status, confidence, radius].into_iter().flatten() {
            fit.wanted[column] = Wanted::Text;
            notes.columns.retain(|(_, name)| *name != layout.head.names[column]);
        }
        let (mut fixes, mut keys) = (Vec::new(), Vec::new());
        table.rows.for_each_batch(&fit, notes, |batch, notes| {
            for (row, labels) in layout.scan_labels(batch, notes)?.into_iter().enumerate() {
                let text = |column: Option<usize>| column.map_or("", |at| batch.cell(row, at));
                let blame =
                    |error, at: Option<usize>| layout.blame(error, batch, row, at.unwrap_or(0));
                let number = |column, most, meaning| {
                    up_to(text(column), most, meaning).map_err(|error| blame(error, column))
                };
                let Labels { position, floor, building, place, id, .. } = labels;
                let guess = Some(Location { position, floor, building, place });
                let best_guess = guess.filter(|guess| *guess != Location::default());
                let stated = status_of(text(status), best_guess.is_some());
                keys.extend(id);
                fixes.push(Fix {
                    status: stated.map_err(|error| blame(error, status))?,
                    best_guess,
                    confidence: number(confidence, 1.0, "a confidence from 0 to 1")?,
                    radius: number(radius, f32::MAX.into(), "a radius in metres")?,
                    alternatives: Vec::new(),
                });
            }
            limits::check(fixes.len(), limits::SCANS, "fixes")
        })?;
        let may_be_numbered =
            column("scan").is_some_and(|at| layout.column(Role::Scan) == Some(at));
        Ok(Self { fixes, keys, may_be_numbered, is_ours: status.is_some() })
    }

    /// The fixes in the order of the scans, and what they were matched by.
    fn matched_to(mut self, scans: &Survey) -> Result<(Vec<Fix>, &'static str)> {
        if self.keys.is_empty() {
            // Past the last scan, empty rows are a spreadsheet's padding.
            while self.fixes.len() > scans.len() && self.fixes.last() == Some(&Fix::NO_SIGNAL) {
                self.fixes.pop();
            }
            let (fixes, scans) = (self.fixes.len(), scans.len());
            return (fixes == scans).then_some((self.fixes, "row")).ok_or_else(|| {
                Error::invalid(format!(
                    "it has {fixes} fixes for {scans} scans; add a `scan` column that numbers them from 1"
                ))
            });
        }
        let by_number = self.rows(scans, |scan| Some(scans.source(scan).number.to_string().into()));
        let by_id = self.rows(scans, |scan| scans.labels()[scan].id.clone());
        let has_ids = scans.labels().iter().any(|labels| labels.id.is_some());
        let (rows, rule) = match (by_number, by_id) {
            (_, by_id) if has_ids && !self.may_be_numbered => (by_id?, "id"),
            (Ok(numbered), Ok(named)) if numbered != named && !self.is_ours => {
                return Err(Error::invalid(
                    "its `scan` column fits both the scans' numbers and their own ids; name it \
                     `id` for ids, or add a `status` column for numbers",
                ));
            }
            (Err(_), Ok(named)) => (named, "id"),
            (by_number, _) => (by_number?, "number"),
        };
        Ok((rows.into_iter().map(|row| self.fixes[row].clone()).collect(), rule))
    }

    /// The row with each scan's key. Rows of other scans are not used.
    fn rows(&self, scans: &Survey, key: impl Fn(usize) -> Option<Label>) -> Result<Vec<usize>> {
        let mut row_of_key = HashMap::default();
        for (row, key) in self.keys.iter().enumerate().filter(|(_, key)| !key.as_str().is_empty()) {
            if row_of_key.insert(key.canonical(), row).is_some() {
                return Err(Error::invalid(format!(
                    "two rows are of scan {}",
                    quoted(key.as_str())
                )));
            }
        }
        let row = |scan: usize| {
            key(scan).and_then(|key| row_of_key.remove(&key.canonical())).ok_or_else(|| {
                Error::invalid(format!(
                    "no row is of {}; scans count from 1, and one with no fix needs a row of empty cells",
                    scans.source(scan)
                ))
            })
        };
        (0..scans.len()).map(row).collect()
    }
}

fn status_of(text: &str, has_guess: bool) -> Result<Status> {
    let all = [Status::Located, Status::Unknown, Status::NoSignal];
    let name = text.to_lowercase().replace(['_', ' '], "-");
    match (all.into_iter().find(|status| status.name() == name), has_guess) {
        (None, _) if !cell::is_blank(text) => {
            Err(Error::invalid(format!("{} is not located, unknown or no-signal", quoted(text))))
        }
        (Some(Status::Unknown), _) => Ok(Status::Unknown),
        (Some(Status::Located) | None, true) => Ok(Status::Located),
        (Some(Status::NoSignal) | None, false) => Ok(Status::NoSignal),
        (Some(Status::Located), false) => Err(Error::invalid("a located fix has no location")),
        (Some(Status::NoSignal), true) => Err(Error::invalid("a no-signal fix has a location")),
    }
}

/// A blank cell, or a number from 0 to `most`.
fn up_to(text: &str, most: f64, meaning: &str) -> Result<Option<f32>> {
    match cell::optional_number(text)? {
        Some(number) if !(0.0..=most).contains(&number) => {
            Err(Error::invalid(format!("{} is not {meaning}", quoted(text))))
        }
        number => Ok(number.map(|number| number as f32)),
    }
}
