//! The last layer: scans, from a table with its roles or from a format's raw scans.

pub(crate) mod file_names;
pub(crate) mod filter;
mod grouping;
mod label_file;
mod listed;
mod long;
mod merge;
pub(crate) mod review;
pub(crate) mod sink;
mod wide;

use self::label_file::LabelFiles;
use self::sink::Sink;
use crate::error::{Error, Result};
use crate::notes::{Format, Notes};
use crate::options::ReadOptions;
use crate::roles;
use crate::roles::layout::Shape;
use crate::roles::unheard::Unheard;
use crate::table::Table;

/// Reads the scans of a table. `notes` are those on its top.
pub(crate) fn read_table(
    table: Table,
    mut notes: Notes,
    options: &ReadOptions,
    sink: &mut Sink,
) -> Result<()> {
    if options.floor_height.is_some_and(|height| !(height.is_finite() && height > 0.0)) {
        return Err(Error::invalid("--floor-height must be a positive number of metres"));
    }
    let mut label_files = LabelFiles::read(options, &mut notes)?;
    let layout = roles::of_scans(&table, &label_files.heads(), options, &mut notes)?;
    label_files.check_order(&layout, &table.sample, options)?;
    let unheard = Unheard::new(&layout, &table.sample, options)?;
    notes.unheard = unheard.marker;
    sink.notes.merge(notes);
    let shape = layout.shape();
    sink.notes.format = if shape == Shape::Long { Format::LongTable } else { Format::WideTable };
    match shape {
        Shape::Wide => wide::read(table, &layout, unheard, &mut label_files, sink)?,
        Shape::Long => long::read(table, &layout, unheard, &mut label_files, sink)?,
        Shape::Listed => listed::read(table, &layout, unheard, &mut label_files, sink)?,
    }
    label_files.finish(&mut sink.notes)
}
