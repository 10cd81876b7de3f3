//! The top of a table: its separator, its header, and whatever lies above that.

use foldhash::HashSet;

use super::split::{Cells, Separator, count};
use crate::input::{first_block, is_remark};
use crate::role::{Name, unit};
use crate::text::{Block, Text};
use crate::{Error, ErrorKind, Notes, Omission, ReadOptions, Result, cell, limits};

/// How far down a header may be.
const TOP_ROWS: usize = 40;
/// How many cells, at most, the columns are judged by.
const SAMPLE_CELLS: usize = 250_000;

/// What every row of a table is read by.
pub(super) struct Head {
    pub separator: Separator,
    /// The columns' names, or their numbers from 1 where there is no header.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The row of units below the header, if there is one.
    units: Vec<String>,
}

/// The first rows of data, all of the table's width.
pub(super) struct Sample<'a>(pub Vec<Cells<'a>>);

impl Sample<'_> {
    /// The cells of a column that are not blank.
    pub fn filled(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(move |row| &*row[column]).filter(|cell| !cell::is_blank(cell))
    }

    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().filter_map(move |row| cell::number(&row[column]))
    }
}

/// What a line of a table turns out to be.
#[derive(PartialEq)]
pub(super) enum Row {
    Data,
    /// Separators alone.
    Bare,
    Skipped(Omission),
}

impl Head {
    /// Reads the top of a table, and returns the first block of the rows below it.
    pub fn find(
        text: &mut Text,
        no_header: bool,
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Result<(Self, Block)> {
        let start = first_block(text)?;
        let separator = separator(&start);
        text.put_back(start);
        let mut block = separator.next_block(text)?.ok_or(ErrorKind::Empty("it is empty"))?;

        let rows = separator.rows(&block).filter(|(_, row)| !is_remark(row));
        let top: Vec<_> =
            rows.take(TOP_ROWS).map(|(line, row)| (line, separator.split(row))).collect();
        for (line, cells) in &top {
            limits::check(cells.len(), limits::COLUMNS, "columns").map_err(|e| e.on_line(*line))?;
        }
        let header = if no_header { None } else { header(&top, options) };
        let mut units = Vec::new();
        let (names, first_row) = match header {
            Some(index) => {
                // A table that writes a dash for "not heard" can open with a row of them.
                let dashes = |(_, cells): &(usize, Cells)| cells.iter().any(|cell| cell == "-");
                let is_dashed = top.iter().skip(index + 2).any(dashes);
                let has_units =
                    top.get(index + 1).is_some_and(|(_, cells)| is_units(cells) && !is_dashed);
                let first_row = index + 1 + usize::from(has_units);
                if has_units {
                    units.extend(top[index + 1].1.iter().map(|cell| unit_word(cell)));
                }
                (names(&top[index].1, &top[first_row..]), first_row)
            }
            None => {
                let is_title = |cells: &Cells| {
                    let mut numbers = cells.iter().filter_map(|cell| cell::number(cell));
                    cells.iter().skip(1).all(|cell| cell.is_empty()) && numbers.next().is_none()
                };
                let first_row = top.iter().position(|(_, cells)| !is_title(cells));
                let first_row = first_row.filter(|&row| is_data(&top[row].1)).unwrap_or(0);
                let width = top.get(first_row).map_or(0, |(_, cells)| cells.len());
                ((1..=width).map(|number| number.to_string()).collect(), first_row)
            }
        };
        notes.omit(Omission::NotData, first_row - usize::from(header.is_some()));
        if header.is_none() && !no_header {
            notes.remark("the first row is data, so the columns go by their numbers");
        }

        let first_line = top.get(first_row).map(|(line, _)| *line);
        let block = match first_line {
            Some(first_line) => {
                let above = block.text.split_inclusive('\n').take(first_line - block.first_line);
                block.text.drain(..above.map(str::len).sum::<usize>());
                Block { first_line, text: block.text }
            }
            None => separator
                .next_block(text)?
                .ok_or(ErrorKind::Empty("it has a header but no rows"))?,
        };
        Ok((Self { separator, names, has_header: header.is_some(), units }, block))
    }

    pub fn sample<'a>(&self, block: &'a Block) -> Sample<'a> {
        let data = self.separator.rows(block).filter_map(|(_, row)| {
            let mut cells = Vec::with_capacity(self.names.len());
            self.split(row, &mut cells).is_ok_and(|row| row == Row::Data).then_some(cells)
        });
        Sample(data.take(SAMPLE_CELLS / self.names.len().max(1)).collect())
    }

    /// Splits a row into exactly as many cells as there are columns, if it is data.
    pub fn split<'a>(&self, row: &'a str, cells: &mut Cells<'a>) -> Result<Row> {
        self.separator.split_into(row, cells);
        let (found, width) = (cells.len(), self.names.len());
        limits::check(found, limits::COLUMNS, "columns")?;
        let is_empty = |cells: &[std::borrow::Cow<str>]| cells.iter().all(|cell| cell.is_empty());
        if is_empty(cells) {
            let is_bare = found >= width && !row.trim_matches(' ').is_empty();
            cells.resize(width, "".into());
            return Ok(if is_bare { Row::Bare } else { Row::Skipped(Omission::EmptyRow) });
        }
        let fits = is_empty(&cells[width.min(found)..])
            && self.names[found.min(width)..].iter().all(String::is_empty);
        let is_header =
            self.has_header && cells.iter().zip(&self.names).all(|(cell, name)| cell == name);
        if is_header && fits || !fits && (is_remark(row) || row.starts_with('#')) {
            return Ok(Row::Skipped(Omission::NotData));
        } else if !fits {
            return Err(Error::invalid(format!("expected {width} fields, found {found}")));
        }
        let holds_row =
            |cell: &str| cell.contains('\n') && count(self.separator.0, cell) + 1 >= width;
        if row.contains('\n') && cells.iter().any(|cell| holds_row(cell)) {
            return Err(Error::invalid("a quote is not closed before the next row"));
        }
        cells.resize(width, "".into());
        Ok(Row::Data)
    }

    /// Metres in one of a column's units, which its name or the row of units may give.
    pub fn scale(&self, column: usize) -> f64 {
        let below = self.units.get(column).and_then(|word| unit(word));
        below.unwrap_or_else(|| Name::new(&self.names[column]).scale)
    }

    /// A column as errors name it.
    pub fn describe(&self, column: usize) -> String {
        match &self.names[column] {
            name if name.is_empty() || !self.has_header => (column + 1).to_string(),
            name => format!("{} ({})", column + 1, crate::error::quoted(name)),
        }
    }
}

/// The candidate that gives the most rows one width. Commas come late, as they may be decimal.
fn separator(start: &Block) -> Separator {
    let agreement = |separator: Separator| {
        let rows = separator.rows(start).filter(|(_, row)| !is_remark(row)).take(TOP_ROWS);
        let width = |row: &str| match separator.0 {
            byte if byte != b' ' && !row.contains('"') => count(byte, row) + 1,
            _ => separator.split(row).len(),
        };
        let widths: Vec<usize> = rows.map(|(_, row)| width(row)).filter(|&n| n > 1).collect();
        let alike = |width: &usize| widths.iter().filter(|other| *other == width).count();
        widths.iter().map(alike).max().unwrap_or(0)
    };
    let candidates = [b'|', b',', b';', b'\t'].map(Separator);
    let best = candidates.into_iter().max_by_key(|&separator| agreement(separator));
    let best = best.filter(|&separator| agreement(separator) > 0);
    // Names and dates have spaces too, so blanks separate only where they lie between numbers.
    let has_numbers = |(_, line): (usize, &str)| {
        line.split(' ').take(limits::COLUMNS).filter(|word| word.parse::<f64>().is_ok()).count() > 1
    };
    let spaced = start.lines().take(TOP_ROWS).filter(|&line| has_numbers(line)).count();
    let is_spaced = spaced > best.map_or(0, |best| 2 * agreement(best));
    if is_spaced { Separator(b' ') } else { best.unwrap_or(Separator(b',')) }
}

/// The row that reads most like column names, among those above the data.
fn header(top: &[(usize, Cells)], options: &ReadOptions) -> Option<usize> {
    let filled = |cells: &Cells| cells.iter().filter(|cell| !cell.is_empty()).count();
    let widest = top.iter().map(|(_, cells)| filled(cells)).max()?;
    let data = top.iter().position(|(_, cells)| is_data(cells) && filled(cells) * 2 > widest);
    let is_given =
        |cell: &str| options.columns.iter().any(|(_, name)| name.eq_ignore_ascii_case(cell));
    let is_familiar = |cell: &str| {
        let name = Name::new(cell);
        name.is_numbered_access_point()
            || name.role().is_some()
            || name.vague_place().is_some()
            || cell::is_bssid(cell)
            || is_given(cell) && cell::number(cell).is_none()
    };
    let has_signals = top.iter().flat_map(|(_, cells)| cells).any(|cell| is_negative(cell));
    let candidates = top[..data.unwrap_or(top.len())].iter().enumerate();
    let scores =
        candidates.filter(|(_, (_, cells))| !is_data(cells)).filter_map(|(index, (_, cells))| {
            let familiar: HashSet<_> = cells.iter().filter(|cell| is_familiar(cell)).collect();
            let is_wide = filled(cells) * 2 >= widest;
            let has_words = cells.iter().all(|cell| cell::number(cell).is_none());
            let is_header = familiar.len() > 1
                || is_wide && (has_signals || !familiar.is_empty() || has_words && data.is_some());
            is_header.then_some((filled(cells) + 2 * familiar.len(), std::cmp::Reverse(index)))
        });
    scores.max().map(|(_, index)| index.0)
}

/// Whether a row has numbers that no header has: negative ones, fractions or repeats.
fn is_data(cells: &Cells) -> bool {
    let mut seen = HashSet::default();
    let mut numbers =
        cells.iter().filter(|cell| !cell::is_bssid(cell)).filter_map(|c| cell::number(c));
    numbers.any(|number| number < 0.0 || number.fract() > 0.0 || !seen.insert(number.to_bits()))
}

fn is_negative(cell: &str) -> bool {
    cell::number(cell).is_some_and(|number| number < 0.0)
}

/// Whether a row gives units, or rules off the header with dashes.
fn is_units(cells: &Cells) -> bool {
    let is_unit = |cell: &str| {
        let word = unit_word(cell);
        unit(&word).is_some() || !word.is_empty() && word.bytes().all(|byte| byte == b'-')
    };
    let has_dbm = cells.iter().any(|cell| unit_word(cell) == "dbm");
    (has_dbm || cells.iter().filter(|cell| is_unit(cell)).count() > 1)
        && cells.iter().all(|cell| cell::number(cell).is_none())
}

fn unit_word(cell: &str) -> String {
    cell.trim_matches(['(', ')', '[', ']']).to_lowercase()
}

fn names(header: &Cells, below: &[(usize, Cells)]) -> Vec<String> {
    let tidy = |name: &str| name.trim_start_matches("# ").trim_matches('\'').trim().to_owned();
    let mut names: Vec<String> = header.iter().map(|name| tidy(name)).collect();
    // R writes row numbers with no name above them.
    let is_numbered = |(number, (_, cells)): (usize, &(usize, Cells))| {
        cells.len() == header.len() + 1 && cells[0] == number.to_string()
    };
    if below.len() > 1 && (1..).zip(below).all(is_numbered) {
        names.insert(0, String::new());
    }
    names
}
