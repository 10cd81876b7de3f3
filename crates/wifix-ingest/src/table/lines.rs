//! The rows of a table in text: which lines are data, and whether each has the cells it should.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use polars::prelude::{DataType, Field, Schema};

use super::batch::{Batch, Fit, Wanted};
use super::head::Head;
use crate::bytes::text::{Block, Text, count, has, is_remark};
use crate::error::{Error, Result};
use crate::format::csv::{Row, Separator, TOP_ROWS};
use crate::limits;
use crate::notes::{Notes, Omission};
use crate::options::ReadOptions;

/// Short rows are filled up to the longest, so a batch is kept to this many cells.
const BATCH_CELLS: usize = 2 << 20;
/// What a column of numbers is tried as, quickest first.
const NUMBER_TYPES: [DataType; 4] =
    [DataType::Int8, DataType::Int16, DataType::Float32, DataType::String];
/// What a spreadsheet's last rows may start with. The second kind counts only beside the first.
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];
const RANGES: [&str; 7] = ["min", "minimum", "max", "maximum", "median", "std", "count"];

/// How one table writes its rows.
pub(crate) struct Dialect {
    pub separator: Separator,
    width: usize,
    /// The header as written, which comes again where files were joined.
    header: Option<String>,
    /// In a sheet, a row simply ends at its last filled cell.
    is_sheet: bool,
    /// How each column can be read, judging by the top rows.
    at_first: Vec<Wanted>,
    /// The first of [`NUMBER_TYPES`] that has not failed.
    number_type: AtomicUsize,
}

impl Dialect {
    /// Reads the top of a table, and returns the first block of the rows below it.
    pub fn find(
        text: &mut Text,
        separator: Separator,
        sheet_width: Option<usize>,
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Result<(Head, Self, Block)> {
        let mut block = separator.next_block(text)?.ok_or_else(|| Error::empty("it is empty"))?;
        let rows = separator.rows(&block).filter(|row| !is_remark(&row.text));
        let rows = Vec::from_iter(rows.take(TOP_ROWS));
        rows.iter().try_for_each(check_width)?;
        let widest = rows.iter().map(|row| row.width).max().unwrap_or(1);
        let top = parse(separator, &rows, &vec![Wanted::Text; widest], &DataType::String)?;
        let cells = |(number, row): (usize, &Row)| {
            (0..row.width).map(|column| top.cell(number, column).to_owned()).collect()
        };
        let top = Vec::from_iter(rows.iter().enumerate().map(cells));
        let (mut head, start) = Head::find(&top, options, notes);
        head.widen(sheet_width.unwrap_or(0));

        let at_first = |column: usize| {
            let mut cells = top[start.data..].iter().filter_map(|row| row.get(column));
            let is_small = |cell: &String| cell.is_empty() || cell.parse::<i16>().is_ok();
            if cells.all(is_small) { Wanted::Numbers } else { Wanted::Text }
        };
        let dialect = Self {
            separator,
            width: head.names.len(),
            header: start.header.map(|row| separator.trimmed(&rows[row].text).into()),
            is_sheet: sheet_width.is_some(),
            at_first: (0..head.names.len()).map(at_first).collect(),
            number_type: 0.into(),
        };
        let block = match rows.get(start.data).map(|row| row.line) {
            Some(first_line) => {
                let above = block.text.split_inclusive('\n').take(first_line - block.first_line);
                block.text.drain(..above.map(str::len).sum::<usize>());
                Block { first_line, text: block.text }
            }
            None => (separator.next_block(text)?.filter(|_| dialect.width > 0))
                .ok_or_else(|| Error::empty("it has a header but no rows"))?,
        };
        Ok((head, dialect, block))
    }

    /// The first rows, whatever their lengths.
    pub fn sample(&self, block: &Block, most: usize) -> Result<Batch> {
        let mut rows = self.data_rows(block, false, &mut Notes::default());
        rows.truncate(most);
        let as_text = vec![Wanted::Text; self.width];
        parse(self.separator, &rows, &self.at_first, &DataType::Int16)
            .or_else(|_| parse(self.separator, &rows, &as_text, &DataType::String))
    }

    pub fn for_each_batch(
        &self,
        block: &Block,
        fit: &Fit,
        notes: &mut Notes,
        mut each: impl FnMut(Batch, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        let rows = self.data_rows(block, fit.keeps_bare_rows, notes);
        rows.iter().try_for_each(|row| self.check(row, fit))?;
        let mut wanted = fit.wanted.clone();
        if fit.is_open_ended {
            let widest = rows.iter().map(|row| row.width).fold(self.width, usize::max);
            wanted.resize(widest, Wanted::Text);
        }
        for rows in rows.chunks(BATCH_CELLS / wanted.len()) {
            let mut index = self.number_type.load(Relaxed);
            let batch = loop {
                match parse(self.separator, rows, &wanted, &NUMBER_TYPES[index]) {
                    Err(_) if index + 1 < NUMBER_TYPES.len() => index += 1,
                    outcome => break outcome?,
                }
            };
            self.number_type.fetch_max(index, Relaxed);
            each(batch, notes)?;
        }
        Ok(())
    }

    /// The rows of a block without the empty ones, comments, repeated headers and a final total.
    fn data_rows<'a>(&self, block: &'a Block, keeps_bare: bool, notes: &mut Notes) -> Vec<Row<'a>> {
        let omission = |row: &Row| {
            let filled = self.separator.trimmed(&row.text);
            if filled.trim().is_empty() {
                let is_bare = row.width >= self.width && !row.text.trim_matches(' ').is_empty();
                return (!is_bare || !keeps_bare).then_some(Omission::EmptyRow);
            }
            let is_comment =
                row.width != self.width && (is_remark(filled) || filled.starts_with('#'));
            let is_header = self.header.as_ref().is_some_and(|it| letters(it).eq(letters(filled)));
            (is_header || is_comment && (!self.is_sheet || row.width == 1))
                .then_some(Omission::NotData)
        };
        let is_data = |row: &Row| omission(row).inspect(|&why| notes.omit(why, 1)).is_none();
        let mut rows = Vec::from_iter(self.separator.rows(block).filter(is_data));
        let summaries = self.summaries(&rows);
        notes.omit(Omission::NotData, summaries);
        rows.truncate(rows.len() - summaries);
        rows
    }

    /// How many of the last rows sum up the others. A room may be called `Max`, but has more rows.
    fn summaries(&self, rows: &[Row]) -> usize {
        let title = |row: &Row| {
            let is_padding = |c: char| c == char::from(self.separator.0) || c == '"';
            let first = row.text.split(is_padding).find(|cell| !cell.is_empty());
            first.unwrap_or_default().trim().trim_end_matches(':').to_lowercase()
        };
        let is_summary = |title: &String| TOTALS.contains(&&**title) || RANGES.contains(&&**title);
        let titles = Vec::from_iter(rows.iter().skip(1).rev().map(title).take_while(is_summary));
        let is_once = |name: &String| rows.iter().filter(|row| title(row) == *name).count() == 1;
        let has_total = titles.iter().any(|title| TOTALS.contains(&&**title));
        if has_total && titles.iter().all(is_once) { titles.len() } else { 0 }
    }

    fn check(&self, row: &Row, fit: &Fit) -> Result<()> {
        check_width(row)?;
        let is_short = row.width < fit.least && !self.is_sheet;
        let is_long = row.width > self.width && self.separator.filled_width(row) > self.width;
        let holds_row =
            |cell: &str| cell.contains('\n') && count(self.separator.0, cell) + 1 >= self.width;
        let is_misfit = is_short || is_long && !fit.is_open_ended;
        let reason = if has(b'\n', &row.text) && (is_misfit || row.text.split('"').any(holds_row)) {
            "a quote is not closed before the next row".into()
        } else if is_misfit {
            format!("expected {} fields, found {}", self.width, row.width)
        } else {
            return Ok(());
        };
        Err(Error::invalid(reason).on_line(row.line))
    }
}

/// A row's text without what two programs may write differently.
fn letters(row: &str) -> impl Iterator<Item = char> {
    row.chars().filter(|letter| !matches!(letter, '"' | ' ' | '\u{feff}'))
}

fn check_width(row: &Row) -> Result<()> {
    limits::check(row.width, limits::COLUMNS, "columns").map_err(|error| error.on_line(row.line))
}

/// Has polars parse the wanted columns, with those wanted as numbers in this type.
fn parse(
    separator: Separator,
    rows: &[Row],
    wanted: &[Wanted],
    number: &DataType,
) -> Result<Batch> {
    let field = |(column, wanted): (usize, &Wanted)| {
        let kind = if *wanted == Wanted::Numbers { number.clone() } else { DataType::String };
        Field::new(column.to_string().into(), kind)
    };
    let schema = Arc::new(Schema::from_iter(wanted.iter().enumerate().map(field)));
    let read =
        Vec::from_iter((0..wanted.len()).filter(|&column| wanted[column] != Wanted::Nothing));
    let frame = separator.parse(rows, schema, &read)?;
    Batch::new(&frame, read, wanted.len(), rows.iter().map(|row| row.line).collect())
}
