//! The fourth layer: which column holds what. The options decide first, then names, then values.

pub(crate) mod census;
mod columns;
mod coordinates;
mod labels;
pub(crate) mod layout;
mod named_readings;
pub(crate) mod signals;
pub(crate) mod unheard;
mod unnamed_labels;
mod unnamed_signals;

use self::columns::Columns;
use self::layout::Layout;
use crate::error::{Error, Result, quoted};
use crate::notes::{Notes, listed};
use crate::options::ReadOptions;
use crate::role::Role;
use crate::table::Table;
use crate::table::head::{Head, column_number};

/// The layout of a table of scans. `label_heads` are those of its label files.
pub(crate) fn of_scans(
    table: &Table,
    label_heads: &[&Head],
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<Layout> {
    let mut columns = Columns::new(table, options);
    for (role, name) in options.given_columns() {
        let in_labels = label_heads.iter().any(|head| head.position(name).is_some());
        let Some(column) = table.head.position(name) else {
            if in_labels {
                continue;
            }
            Columns::new(table, options).check_has_readings()?;
            let (name, names) = (quoted(name), listed(&table.head.names));
            return Err(Error::invalid(format!(
                "--column names {name}, but the columns are {names}"
            )));
        };
        // Where labels have a file of their own, a number is one of that file's columns.
        let is_ours = match role {
            _ if !in_labels || !is_number(name) => true,
            Role::Scan | Role::Ignore => !columns.census(column).has_strengths(),
            role => role.is_of_readings(),
        };
        if is_ours {
            columns.give(column, *role);
        }
    }
    let names_access_points = columns.check_has_readings()?;
    columns.find_labels(notes)?;
    if !names_access_points {
        columns.find_signals(notes)?;
    }
    if options.labels.is_empty() && table.head.has_header {
        columns.guess_place(notes);
    } else if options.labels.is_empty() || names_access_points && !table.head.has_header {
        columns.find_labels_by_order("")?;
    }
    if options.labels.is_empty() && !options.has_model() {
        columns.advise_on_location(notes);
    }
    columns.find_group();
    Layout::new(table, columns.finish(), options, notes)
}

/// Whether a table holds readings, as opposed to notes, labels or another sensor's numbers.
pub(crate) fn has_readings(table: &Table, options: &ReadOptions) -> bool {
    !Columns::new(table, options).check_has_readings().is_err_and(|error| error.is_empty())
}

/// The layout of a table of labels. The file's name may tell what its only column holds.
pub(crate) fn of_labels(
    table: &Table,
    file_name: &str,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<Layout> {
    let mut columns = Columns::new(table, options);
    let given = options.given_columns().filter(|(role, _)| !role.is_of_readings());
    // Of several label files, numbers are for the one that is wide enough for them all.
    let mut numbered = given.clone().filter(|(role, name)| role.is_label() && is_number(name));
    let takes_numbers =
        options.labels.len() == 1 || numbered.all(|(_, name)| table.head.position(name).is_some());
    for (role, name) in given.filter(|(_, name)| takes_numbers || !is_number(name)) {
        table.head.position(name).into_iter().for_each(|column| columns.give(column, *role));
    }
    columns.find_labels(notes)?;
    if !table.head.has_header {
        columns.find_labels_by_order(file_name)?;
    } else if options.labels.len() == 1 {
        columns.guess_place(notes);
    }
    columns.find_group();
    let advice = columns.location_advice();
    let layout = Layout::new(table, columns.finish(), options, notes)?;
    if layout.labels.is_empty() {
        let names = listed(&table.head.names);
        return Err(Error::invalid(format!("none of its columns ({names}) is a label; {advice}")));
    }
    Ok(layout)
}

/// The layout of a table of fixes.
pub(crate) fn of_fixes(table: &Table, options: &ReadOptions, notes: &mut Notes) -> Result<Layout> {
    let (mut columns, names) = (Columns::new(table, options), listed(&table.head.names));
    for (role, name) in options.given_columns() {
        let missing =
            || format!("--fix-column names {}, but the columns are {names}", quoted(name));
        columns.give(table.head.position(name).ok_or_else(|| Error::invalid(missing()))?, *role);
    }
    columns.find_labels(notes)?;
    let has = |role| columns.column(role).is_some();
    if ![Role::X, Role::Lat, Role::Place, Role::Floor, Role::Building].into_iter().any(has) {
        return Err(Error::invalid(format!(
            "fixes need columns named x and y, lat and lon, or place, but these are {names}; \
             say which they are with --fix-column x=NAME and the like"
        )));
    }
    Layout::new(table, columns.finish(), options, notes)
}

fn is_number(name: &str) -> bool {
    column_number(name).is_some()
}
