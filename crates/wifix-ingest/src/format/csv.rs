//! Tables as text. polars parses them; this file finds the rows, so that a fault has its line.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::Arc;

use polars::prelude::{
    CsvParseOptions, CsvReadOptions, DataFrame, DataType, NullValues, Schema, SerReader,
};

use crate::bytes::text::{Block, Text, count, has, is_remark};
use crate::error::{Error, Result, decode};
use crate::limits;

/// How many rows the separator is judged by, and how far down a header may be.
pub(crate) const TOP_ROWS: usize = 40;

/// In a row with stray quotes, how many separators a quoted cell may hold.
const QUOTED_SEPARATORS: usize = 16;

/// What lies between cells. A space stands for any run of blanks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Separator(pub u8);

/// One row, with its quotes as RFC 4180 has them.
pub(crate) struct Row<'a> {
    pub line: usize,
    pub text: Cow<'a, str>,
    /// How many cells it has.
    pub width: usize,
}

impl Separator {
    /// The candidate that gives the most rows one width. Commas come late, as they may be decimal.
    pub fn of(start: &Block) -> Self {
        let agreement = |separator: Self| {
            let rows = separator.rows(start).filter(|row| !is_remark(&row.text)).take(TOP_ROWS);
            let widths = Vec::from_iter(rows.map(|row| row.width).filter(|&width| width > 1));
            let alike = |width: &usize| widths.iter().filter(|other| *other == width).count();
            widths.iter().map(alike).max().unwrap_or(0)
        };
        // Ragged rows agree on no width, while their decimal commas may.
        let is_decimal = |(_, line): (usize, &str)| {
            let is_digit = |at: usize| line.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
            line.contains([';', '\t'])
                && line
                    .match_indices(',')
                    .all(|(at, _)| at > 0 && is_digit(at - 1) && is_digit(at + 1))
        };
        let has_decimals = start.lines().take(TOP_ROWS).all(is_decimal);
        let candidates = b"|,;\t".iter().copied().filter(|&it| it != b',' || !has_decimals);
        let candidates = candidates.map(|byte| (agreement(Self(byte)), Self(byte)));
        let (rows, best) = candidates.max_by_key(|it| it.0).unwrap_or((0, Self(b',')));
        // Names and dates have spaces too, so blanks separate only where they lie between numbers.
        let has_numbers = |(_, line): &(usize, &str)| {
            let words = line.split(' ').take(limits::COLUMNS);
            words.filter(|word| word.parse::<f64>().is_ok()).count() > 1
        };
        match start.lines().take(TOP_ROWS).filter(has_numbers).count() {
            spaced if spaced > 2 * rows => Self(b' '),
            _ if rows > 0 => best,
            _ => Self(b','),
        }
    }

    /// The next block, made long enough not to end inside a quoted cell.
    pub fn next_block(self, text: &mut Text) -> Result<Option<Block>> {
        let Some(mut block) = text.next_block()? else { return Ok(None) };
        let mut start = if has(b'"', &block.text) { 0 } else { block.text.len() };
        while let Some(length) = self.row_length(&block.text[start..]) {
            start += length + 1;
        }
        if start < block.text.len() {
            let line_at = |block: &Block, at| block.first_line + count(b'\n', &block.text[..at]);
            block.text.extend(text.next_block()?.map(|more| more.text));
            let unclosed =
                || Error::invalid("a quote is never closed").on_line(line_at(&block, start));
            let end = start + self.row_length(&block.text[start..]).ok_or_else(unclosed)? + 1;
            if end < block.text.len() {
                let first_line = line_at(&block, end);
                text.put_back(Block { first_line, text: block.text.split_off(end) });
            }
        }
        Ok(Some(block))
    }

    pub fn rows(self, block: &Block) -> impl Iterator<Item = Row<'_>> {
        let (mut rest, mut next_line) = (block.text.as_str(), block.first_line);
        std::iter::from_fn(move || {
            let length = self.row_length(rest).or(rest.len().checked_sub(1))?;
            let (written, line) = (&rest[..length], next_line);
            (rest, next_line) = (&rest[length + 1..], line + 1);
            if self.0 != b' ' && !has(b'"', written) {
                return Some(Row { line, text: written.into(), width: count(self.0, written) + 1 });
            }
            next_line += count(b'\n', written);
            if let Some(width) = self.width_if_all_quoted(written) {
                return Some(Row { line, text: written.into(), width });
            }
            let text = self.standard(written).unwrap_or_else(|| self.with_quotes_as_text(written));
            let separators = text.split('"').step_by(2).map(|outside| count(self.0, outside));
            Some(Row { line, width: separators.sum::<usize>() + 1, text: text.into() })
        })
    }

    /// The bytes before the first line end that is outside a quoted cell.
    fn row_length(self, text: &str) -> Option<usize> {
        let mut ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let first = ends.next()?;
        let is_odd = |line: &str| count(b'"', line) % 2 == 1;
        if !is_odd(&text[..first]) || self.standard(&format!("{}\"", &text[..first])).is_none() {
            return Some(first);
        }
        let mut start = first;
        ends.find(|&end| is_odd(&text[std::mem::replace(&mut start, end)..end]))
    }

    /// Many programs quote every cell. Such a row is standard if no quote stands anywhere else.
    fn width_if_all_quoted(self, row: &str) -> Option<usize> {
        let inside = row.strip_prefix('"')?.strip_suffix('"')?;
        let is_joint =
            |bytes: &&[u8]| (bytes[0] == b'"') & (bytes[1] == self.0) & (bytes[2] == b'"');
        let joints = inside.as_bytes().windows(3).filter(is_joint).count();
        let is_plain = count(b'"', inside) == 2 * joints && count(self.0, inside) == joints;
        is_plain.then_some(joints + 1)
    }

    /// The row without blanks that mean nothing, or `None` if its quotes do not enclose cells.
    fn standard(self, row: &str) -> Option<String> {
        let (separator, quotes) = (char::from(self.0), count(b'"', row));
        let row = if separator == ' ' { row.trim() } else { row };
        let is_blank = |c: char| c == ' ' || c == '\t' && c != separator;
        let mut standard = String::with_capacity(row.len());
        for (index, piece) in row.split('"').enumerate() {
            standard.extend((index > 0).then_some('"'));
            if index % 2 == 1 {
                standard.push_str(piece);
                continue;
            }
            let piece = if separator == ' ' { piece } else { piece.trim_matches(is_blank) };
            let is_apart = (index == 0 || piece.starts_with(separator))
                && (index == quotes || piece.ends_with(separator));
            if !is_apart && !piece.is_empty() {
                return None;
            }
            if separator == ' ' {
                piece.chars().for_each(|c| {
                    standard.extend((c != ' ' || !standard.ends_with(' ')).then_some(c))
                });
            } else {
                standard.push_str(piece);
            }
        }
        (quotes % 2 == 0).then_some(standard)
    }

    /// A row that a program wrote with no thought of quotes, as in a network called `5" screen`.
    fn with_quotes_as_text(self, row: &str) -> String {
        let (separator, mut cells, mut rest) = (char::from(self.0), Vec::new(), Some(row));
        while let Some(text) = rest {
            // A cell that is properly quoted may have separators in it.
            let ends = text.match_indices(separator).map(|(at, _)| at).chain([text.len()]);
            let mut ends =
                ends.take(if text.trim_start().starts_with('"') { QUOTED_SEPARATORS } else { 1 });
            let first = ends.clone().next().unwrap_or(text.len());
            let whole = ends.find_map(|end| Some((end, self.standard(&text[..end])?)));
            let as_text = || (first, format!("\"{}\"", text[..first].replace('"', "\"\"")));
            let (end, cell) = whole.unwrap_or_else(as_text);
            cells.extend((separator != ' ' || end > 0).then_some(cell));
            rest = text.get(end + 1..);
        }
        cells.join(separator.encode_utf8(&mut [0]))
    }

    /// The row without the empty cells at its end.
    pub fn trimmed(self, row: &str) -> &str {
        let is_padding = |c: char| c == char::from(self.0) || c == ' ' || c == '\t';
        let starts_cell = |before: &&str| before.is_empty() || before.ends_with(is_padding);
        let mut trimmed = row.trim_end_matches(is_padding);
        while let Some(before) = trimmed.strip_suffix("\"\"").filter(starts_cell) {
            trimmed = before.trim_end_matches(is_padding);
        }
        trimmed
    }

    /// How many cells a row has, up to its last that is not empty.
    pub fn filled_width(self, row: &Row) -> usize {
        match self.trimmed(&row.text) {
            "" => 0,
            trimmed => row.width - count(self.0, &row.text[trimmed.len()..]),
        }
    }

    /// Parses the `columns` of some rows. A short row is filled up with nulls, and a long one is cut.
    pub fn parse(self, rows: &[Row], schema: Arc<Schema>, columns: &[usize]) -> Result<DataFrame> {
        // The first line is skipped, so that polars takes no row's start for a file's signature.
        let mut text =
            String::with_capacity(rows.iter().map(|row| row.text.len() + 1).sum::<usize>() + 1);
        text.push('\n');
        rows.iter().for_each(|row| text.extend([&row.text, "\n"]));
        // R writes `NA` for an empty cell. Comparing every cell with it is slow.
        let has_na = schema.iter_values().any(DataType::is_primitive_numeric)
            && memchr::memmem::find(text.as_bytes(), b"NA").is_some();
        let dialect = CsvParseOptions::default()
            .with_separator(self.0)
            .with_quote_char(has(b'"', &text).then_some(b'"'))
            .with_null_values(has_na.then(|| NullValues::AllColumnsSingle("NA".into())))
            .with_truncate_ragged_lines(true);
        let options = CsvReadOptions::default()
            .with_skip_lines(1)
            .with_has_header(false)
            .with_raise_if_empty(false)
            .with_schema(Some(schema))
            .with_projection(Some(Arc::new(columns.to_vec())))
            // Blocks are parsed side by side already. With any more, polars cuts each in 16.
            .with_n_threads(Some(0))
            .with_parse_options(dialect);
        let frame =
            decode("CSV", || options.into_reader_with_file_handle(Cursor::new(text)).finish())?;
        if frame.height() != rows.len() {
            return Err(Error::invalid("it cannot be read as CSV: its quotes do not match"));
        }
        Ok(frame)
    }
}
