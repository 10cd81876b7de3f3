//! Some rows of a table, column by column.

use foldhash::HashSet;
use polars::prelude::{DataFrame, PolarsResult};

use super::cells::{Cells, Value};
use crate::error::{Result, decode};
use crate::value::cell;

/// How a column is to be read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Nothing,
    Text,
    /// As numbers if all its cells are plain ones, which is far quicker, and else as text.
    Numbers,
}

/// What the rows of a table must be like, once its columns are known.
pub(crate) struct Fit {
    /// For each column.
    pub wanted: Vec<Wanted>,
    /// A row may end after this many cells.
    pub least: usize,
    /// A row may go on past the last column. Those cells are read as text.
    pub is_open_ended: bool,
    /// Separators alone are a scan that hears nothing, and not a spreadsheet's padding.
    pub keeps_bare_rows: bool,
}

pub(crate) struct Batch {
    /// The line on which each row starts, or its row number.
    pub lines: Vec<usize>,
    columns: Vec<Cells>,
}

impl Batch {
    /// The frame has the `columns` of a table of this `width`, and no others.
    pub(super) fn new(
        frame: &DataFrame,
        columns: impl IntoIterator<Item = usize>,
        width: usize,
        lines: Vec<usize>,
    ) -> Result<Self> {
        let mut all = Vec::from_iter((0..width).map(|_| Cells::default()));
        let fill = |(column, cells)| Cells::of(cells).map(|cells| all[column] = cells);
        decode("a table", || -> PolarsResult<()> {
            columns.into_iter().zip(frame.columns()).try_for_each(fill)
        })?;
        Ok(Self { lines, columns: all })
    }

    /// All the columns of a frame whose first row has this number.
    pub(super) fn of_frame(frame: &DataFrame, first_row: usize) -> Result<Self> {
        let rows = Vec::from_iter(first_row..first_row + frame.height());
        Self::new(frame, 0..frame.width(), frame.width(), rows)
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// A cell's text, trimmed.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.columns.get(column).map_or("", |cells| cells.get(row))
    }

    /// A cell that is held as the very number which its text would give.
    pub fn exact(&self, row: usize, column: usize) -> Option<f64> {
        self.columns.get(column)?.exact(row)
    }

    /// The cells of a column, trimmed.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(move |row| self.cell(row, column))
    }

    /// Those that are not blank.
    pub fn filled(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.cells(column).filter(|cell| !cell::is_blank(cell))
    }

    /// Those that are not blank, unless the column holds numbers alone.
    pub fn texts(&self, column: usize) -> impl Iterator<Item = &str> {
        let rows = if self.columns[column].are_numbers() { 0 } else { self.len() };
        self.cells(column).take(rows).filter(|cell| !cell::is_blank(cell))
    }

    /// Whether every cell of a column is 0 or 1.
    pub fn is_flags(&self, column: usize) -> bool {
        let mut flags = 0;
        let outcome = self.for_each_value(column, None, |_, cell| {
            flags += 1;
            cell.signal().filter(|&it| it == 0.0 || it == 1.0).map(drop).ok_or(())
        });
        outcome.is_ok() && flags == self.len()
    }

    /// How many rows differ in these columns.
    pub fn distinct(&self, columns: &[usize]) -> usize {
        let cells = |row| Vec::from_iter(columns.iter().map(|&column| self.cell(row, column)));
        HashSet::from_iter((0..self.len()).map(cells)).len()
    }

    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.cells(column).filter_map(cell::number)
    }

    /// Calls `each` with the row and the value of every cell that is neither empty nor `marker`.
    pub fn for_each_value<E>(
        &self,
        column: usize,
        marker: Option<f32>,
        each: impl FnMut(usize, Value) -> Result<(), E>,
    ) -> Result<(), E> {
        self.columns[column].for_each(self.len(), marker, each)
    }
}
