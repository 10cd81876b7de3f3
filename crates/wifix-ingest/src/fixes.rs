//! The fixes of any system, from a table in the columns of `wifix locate`.

use std::path::Path;

use foldhash::HashMap;
use wifix_core::{Fix, Label, Location, Status, Survey};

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

/// Fixes, each beside its scan.
#[derive(Debug, Clone)]
pub struct Fixes {
    /// The scans that they are of.
    pub scans: Survey,
    /// One for each of those.
    pub fixes: Vec<Fix>,
    /// How the table was read.
    pub notes: Vec<String>,
}

/// Reads the fix of each of the `scans` or, for a `subset`, of those that have a row.
///
/// Only a position or a place is required, and `columns` can say where it is. Rows are matched to
/// scans by their `scan` number, by an `id` that the scans have too, or else by their order.
pub fn read_fixes(
    path: &Path,
    columns: &[(Role, String)],
    scans: &Survey,
    subset: bool,
) -> Result<Fixes> {
    let options = ReadOptions { columns: columns.to_vec(), ..ReadOptions::default() };
    let name = names(&[path]);
    let choice = SheetChoice {
        is_wanted: &|table| roles::of_fixes(table, &options, &mut Notes::default()).is_ok(),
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
            let rows = Rows::read(table, &options, &mut notes)?;
            let (pairs, rule) = rows.matched_to(scans, subset)?;
            let matched = format!("matched by {rule} to {} of {} scans", pairs.len(), scans.len());
            Ok(Fixes {
                scans: scans.select(pairs.iter().map(|&(scan, _)| scan)),
                fixes: pairs.iter().map(|&(_, row)| rows.fixes[row].clone()).collect(),
                notes: [notes.roles(), vec![matched]].concat(),
            })
        })
    };
    read().map_err(|error| error.in_file(&name))
}

/// The index of a scan, and that of its row.
type Pairs = Vec<(usize, usize)>;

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
    fn read(mut table: Table, options: &ReadOptions, notes: &mut Notes) -> Result<Self> {
        let layout = roles::of_fixes(&table, options, notes)?;
        // pandas writes its index as a first column with no name.
        let is_index = layout.column(Role::Scan).is_none() && layout.head.names[0].is_empty();
        if is_index && !table.sample.numbers(0).is_sorted() {
            return Err(Error::invalid(
                "its first column has no name, and shows that the rows are out of order; sort them, or add a `scan` column",
            ));
        }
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
                let guess = Some(Location::from(&labels));
                let best_guess = guess.filter(|guess| *guess != Location::default());
                let stated = status_of(text(status), best_guess.is_some());
                keys.extend(labels.id);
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

    /// Each scan with its row, and what they were matched by.
    fn matched_to(&self, scans: &Survey, subset: bool) -> Result<(Pairs, &'static str)> {
        if self.keys.is_empty() {
            let (fixes, scans) = (self.fixes.len(), scans.len());
            // Past the last scan, empty rows are a spreadsheet's padding.
            let fits = self
                .fixes
                .get(scans..)
                .is_some_and(|rest| rest.iter().all(|it| *it == Fix::NO_SIGNAL));
            return fits.then(|| ((0..scans).zip(0..).collect(), "row")).ok_or_else(|| {
                Error::invalid(format!(
                    "it has {fixes} fixes for {scans} scans; add a `scan` column that numbers them from 1"
                ))
            });
        }
        let by_number =
            self.pairs(scans, subset, |scan| Some(scans.source(scan).number.to_string().into()));
        let by_id = self.pairs(scans, subset, |scan| scans.labels()[scan].id.clone());
        let has_ids = scans.labels().iter().any(|labels| labels.id.is_some());
        match (by_number, by_id) {
            (_, by_id) if has_ids && !self.may_be_numbered => Ok((by_id?, "id")),
            (Ok(numbered), Ok(named)) if numbered != named && !self.is_ours => Err(Error::invalid(
                "its `scan` column fits both the scans' numbers and their own ids; name it \
                 `id` for ids, or add a `status` column for numbers",
            )),
            (Err(_), Ok(named)) => Ok((named, "id")),
            (by_number, _) => Ok((by_number?, "number")),
        }
    }

    /// Every scan needs a row with its key or, for a subset, every row a scan.
    fn pairs(
        &self,
        scans: &Survey,
        subset: bool,
        key: impl Fn(usize) -> Option<Label>,
    ) -> Result<Pairs> {
        let (mut row_of_key, mut pairs) = (HashMap::default(), Vec::new());
        for (row, key) in self.keys.iter().enumerate().filter(|(_, key)| !key.as_str().is_empty()) {
            if row_of_key.insert(key.canonical(), row).is_some() {
                return Err(Error::invalid(format!(
                    "two rows are of scan {}",
                    quoted(key.as_str())
                )));
            }
        }
        for scan in 0..scans.len() {
            match key(scan).and_then(|key| row_of_key.remove(&key.canonical())) {
                Some(row) => pairs.push((scan, row)),
                None if subset => {}
                None => {
                    return Err(Error::invalid(format!(
                        "no row is of {}; scans count from 1, one with no fix needs a row of empty \
                     cells, and --subset leaves out those that were not tested",
                        scans.source(scan)
                    )));
                }
            }
        }
        match row_of_key.into_values().min().filter(|_| subset) {
            Some(row) => Err(Error::invalid(format!(
                "there is no scan {}; scans count from 1",
                quoted(self.keys[row].as_str())
            ))),
            None => Ok(pairs),
        }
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
