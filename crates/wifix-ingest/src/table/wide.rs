//! Wide tables: one scan a row and one access point a column.
//!
//! polars parses the blocks, several at a time. It cannot name the line of a fault or take numbers
//! as people type them, so a block that is not plain is read row by row, as a long table is.

use polars::io::csv::read::_csv_read_internal::read_chunk;
use polars::prelude::{ChunkedArray, CsvParseOptions, DataType, Field, PolarsNumericType, Schema};
use rayon::prelude::*;
use wifix_core::Survey;

use super::label_file::LabelFiles;
use super::layout::Layout;
use super::signals;
use super::split::count;
use super::unheard::Unheard;
use crate::raw::Sink;
use crate::text::{Block, Text};
use crate::{Notes, Omission, Result, Role};

/// More blocks than this at once would cost memory, and the reading of them is the limit by then.
const MOST_BLOCKS: usize = 8;
const RUN: usize = 32;

pub(super) fn read(
    mut text: Text,
    layout: &Layout,
    mut unheard: Unheard,
    label_files: &mut LabelFiles,
    sink: &mut Sink,
) -> Result<()> {
    let table = Wide::new(layout, unheard, sink);
    let mut next_blocks = || {
        let blocks = std::iter::from_fn(|| layout.head.separator.next_block(&mut text).transpose());
        blocks.take(MOST_BLOCKS.min(2 * rayon::current_num_threads())).collect::<Result<Vec<_>>>()
    };
    let mut blocks = next_blocks()?;
    while !blocks.is_empty() {
        let mut parts = Vec::new();
        let following = rayon::in_place_scope(|scope| {
            scope.spawn(|_| parts = blocks.par_iter().map(|block| table.read(block)).collect());
            next_blocks()
        });
        for part in parts {
            let Part { mut scans, ids, notes } = part?;
            unheard.revise(&mut scans);
            label_files.join(scans.labels_mut(), &ids)?;
            sink.notes.merge(notes);
            sink.push_block(scans)?;
        }
        blocks = following?;
    }
    sink.notes.unheard = sink.notes.unheard.or(unheard.marker);
    Ok(())
}

/// What one block gives.
struct Part {
    scans: Survey,
    ids: Vec<String>,
    notes: Notes,
}

struct Wide<'a> {
    layout: &'a Layout,
    unheard: Unheard,
    /// No scans, and the table's access points.
    empty: Survey,
    /// Each signal column, with its access point's number or the reason it has none.
    signals: Vec<(usize, Result<u32, Omission>)>,
    id: Option<usize>,
    /// The columns that polars parses, ascending.
    projection: Vec<usize>,
    /// With signals as whole numbers, which are quicker to parse, and as fractions.
    schemas: [Schema; 2],
}

impl<'a> Wide<'a> {
    fn new(layout: &'a Layout, unheard: Unheard, sink: &mut Sink) -> Self {
        let (head, mut empty) = (&layout.head, Survey::default());
        let mut number = |(order, column): (usize, usize)| {
            let name =
                if head.has_header { &head.names[column] } else { &format!("ap{}", order + 1) };
            let id = signals::access_point(name);
            let objection = sink.filter.objection(&id, name);
            (column, objection.map_or_else(|| Ok(empty.access_point(&id)), Err))
        };
        let signals: Vec<_> = layout.columns(Role::Signal).enumerate().map(&mut number).collect();
        if signals.iter().filter(|(_, number)| number.is_ok()).count() > empty.access_points().len()
        {
            sink.notes
                .remark("some columns name the same access point; the strongest reading counts");
        }

        let id = layout.column(Role::Scan).filter(|_| !sink.options.labels.is_empty());
        let labels = layout.labels.iter().map(|&(column, ..)| column);
        let mut projection: Vec<_> = layout.columns(Role::Signal).chain(labels).chain(id).collect();
        projection.sort_unstable();
        let schemas = [DataType::Int32, DataType::Float32].map(|number| {
            let mut types = vec![DataType::String; head.names.len()];
            signals.iter().for_each(|&(column, _)| types[column] = number.clone());
            let fields = types.into_iter().enumerate();
            fields.map(|(column, kind)| Field::new(column.to_string().into(), kind)).collect()
        });
        Self { layout, unheard, empty, signals, id, projection, schemas }
    }

    fn read(&self, block: &Block) -> Result<Part> {
        self.with_polars(block).map_or_else(|| self.row_by_row(block), Ok)
    }

    fn new_part(&self) -> Part {
        Part { scans: self.empty.clone(), ids: Vec::new(), notes: Notes::default() }
    }

    fn row_by_row(&self, block: &Block) -> Result<Part> {
        let (mut part, mut readings) = (self.new_part(), Vec::new());
        let marker = self.unheard.marker.map(|marker| marker.to_string()).unwrap_or_default();
        self.layout.for_each_row(block, &mut part.notes, |cells, notes| {
            for &(column, access_point) in &self.signals {
                let cell = &*cells[column];
                if !matches!(cell, "" | "NA") && cell != marker {
                    let dbm = self.unheard.strength_in(cell, notes);
                    let dbm =
                        dbm.map_err(|error| error.in_column(self.layout.head.describe(column)))?;
                    hear(access_point, dbm, &mut readings, notes);
                }
            }
            let labels = self.layout.labels(|column| &cells[column], notes)?;
            part.scans.push_numbered(readings.drain(..), labels);
            part.ids.extend(self.id.map(|column| cells[column].to_string()));
            Ok(())
        })?;
        Ok(part)
    }

    /// The block's scans, or `None` if anything in it needs a closer look.
    fn with_polars(&self, block: &Block) -> Option<Part> {
        let rows = self.count_plain_rows(block)?;
        let options = CsvParseOptions::default().with_separator(self.layout.head.separator.0);
        let (bytes, columns) = (block.text.as_bytes(), &self.projection);
        let frame = self.schemas.iter().find_map(|schema| {
            read_chunk(
                bytes,
                &options,
                schema,
                false,
                columns,
                0,
                rows,
                None,
                rows,
                bytes.len(),
                Some(0),
            )
            .ok()
        });
        let frame = frame.filter(|frame| frame.height() == rows)?;
        let parsed = |column: usize| frame.columns().get(columns.binary_search(&column).ok()?);

        let (mut part, mut readings) = (self.new_part(), vec![Vec::new(); rows]);
        for &(column, access_point) in &self.signals {
            let mut each = |row: usize, value: f32| {
                let dbm = self.unheard.strength(value, &mut part.notes).ok()?;
                hear(access_point, dbm, &mut readings[row], &mut part.notes);
                Some(())
            };
            let (column, marker) = (parsed(column)?, self.unheard.marker);
            match column.try_i32() {
                Some(whole) => visit(whole, |value| value as f32, marker, &mut each)?,
                None => visit(column.try_f32()?, |value| value, marker, &mut each)?,
            }
        }
        let texts: Vec<_> = frame.columns().iter().map(|column| column.try_str()).collect();
        for (row, readings) in readings.into_iter().enumerate() {
            let cell = |column: usize| {
                let text =
                    columns.binary_search(&column).ok().and_then(|index| texts[index]?.get(row));
                text.unwrap_or_default().trim()
            };
            part.scans.push_numbered(readings, self.layout.labels(cell, &mut part.notes).ok()?);
            part.ids.extend(self.id.map(|column| cell(column).to_owned()));
        }
        Some(part)
    }

    /// The number of rows, if each has every field, no quotes, and something in it.
    fn count_plain_rows(&self, block: &Block) -> Option<usize> {
        let (head, separator) = (&self.layout.head, self.layout.head.separator.0);
        let first_name = format!("{}{}", head.names[0], char::from(separator));
        let may_be_header = |line: &str| head.has_header && line.starts_with(&first_name);
        let is_plain = |line: &str| {
            count(separator, line) + 1 == head.names.len()
                && line.bytes().any(|byte| byte.is_ascii_digit())
                && !(may_be_header(line) && line.split(char::from(separator)).eq(&head.names))
        };
        if separator == b' ' || count(b'"', &block.text) > 0 {
            return None;
        }
        block.lines().try_fold(0, |rows, (_, line)| is_plain(line).then_some(rows + 1))
    }
}

/// Adds a reading to a scan, or counts the reason that its access point is left out.
fn hear(
    access_point: Result<u32, Omission>,
    dbm: Option<f32>,
    readings: &mut Vec<(u32, f32)>,
    notes: &mut Notes,
) {
    match (access_point, dbm) {
        (Ok(number), Some(dbm)) => readings.push((number, dbm)),
        (Err(reason), Some(_)) => notes.omit(reason, 1),
        (_, None) => {}
    }
}

/// Calls `each` with the row and value of every cell that is neither empty nor the marker.
fn visit<T: PolarsNumericType>(
    column: &ChunkedArray<T>,
    to_float: impl Fn(T::Native) -> f32,
    marker: Option<f32>,
    each: &mut impl FnMut(usize, f32) -> Option<()>,
) -> Option<()> {
    let array = column.downcast_iter().next().filter(|array| array.len() == column.len())?;
    let values = array.values().as_slice();
    let marker = marker.unwrap_or(f32::NAN);
    let mut visit = |row: usize| {
        let value = to_float(values[row]);
        if value == marker { Some(()) } else { each(row, value) }
    };
    if let Some(filled) = array.validity() {
        return filled.true_idx_iter().try_for_each(visit);
    }
    // Most cells are the marker, and a run of them is ruled out by a few vector instructions.
    let is_silent =
        |run: &[T::Native]| run.iter().fold(true, |all, &n| all & (to_float(n) == marker));
    let runs = (0..).step_by(RUN).zip(values.chunks(RUN)).filter(|(_, run)| !is_silent(run));
    runs.flat_map(|(start, run)| start..start + run.len()).try_for_each(&mut visit)
}
