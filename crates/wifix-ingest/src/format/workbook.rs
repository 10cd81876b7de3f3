//! `.xlsx` and `.ods` workbooks. A sheet goes on as CSV, with a line for each of its rows.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Ods, Reader, Xlsx};

use super::csv::Separator;
use crate::bytes::text::Text;
use crate::error::{Error, Result, decode};
use crate::limits;

const FORMAT: &str = "a workbook";
/// No workbook has more rows or columns, so a cell beyond them is damage.
const LAST_CELL: (u32, u32) = (1 << 20, 1 << 14);

/// What lies between the cells of [`Workbook::sheet`].
pub(crate) const SEPARATOR: Separator = Separator(b'\t');

pub(crate) enum Workbook {
    Xlsx(Box<Xlsx<Cursor<Vec<u8>>>>),
    Ods(Box<Ods<Cursor<Vec<u8>>>>),
}

impl Workbook {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let names = checked_members(&bytes)?;
        let has = |ending: &str| names.iter().any(|name| name.ends_with(ending));
        if has("workbook.xml") {
            decode(FORMAT, || Xlsx::new(Cursor::new(bytes))).map(Box::new).map(Self::Xlsx)
        } else if has("content.xml") {
            decode(FORMAT, || Ods::new(Cursor::new(bytes))).map(Box::new).map(Self::Ods)
        } else {
            Err(Error::invalid("this is a zip file but no .xlsx or .ods workbook; unpack it first"))
        }
    }

    pub fn sheet_names(&self) -> Vec<String> {
        match self {
            Self::Xlsx(book) => book.sheet_names(),
            Self::Ods(book) => book.sheet_names(),
        }
    }

    /// A sheet's text, and how many columns it has. Each row ends at its last filled cell.
    pub fn sheet(&mut self, name: &str) -> Result<(Text<'static>, usize)> {
        let mut sheet = Sheet::default();
        match self {
            Self::Xlsx(book) => {
                // Cell by cell, since one stray cell far out would make the whole range huge.
                let merged = decode(FORMAT, || book.merge_cells_by_sheet_name(name));
                let merged = merged.unwrap_or_default().into_iter();
                sheet.merged = merged.map(|cells| (cells.start, cells.end.0)).collect();
                let Ok(mut cells) = decode(FORMAT, || book.worksheet_cells_reader(name)) else {
                    return Err(Error::empty("it is a chart, or is damaged"));
                };
                while let Some(cell) = decode(FORMAT, || cells.next_cell_with_formula())? {
                    let (row, column) = cell.pos;
                    if cell.formula.is_some() && cell.value == DataRef::Empty {
                        let reason =
                            "the formula has no saved value; open the workbook and save it";
                        return Err(Error::invalid(reason)
                            .on_line(row as usize + 1)
                            .in_column(column as usize + 1));
                    }
                    sheet.add(cell.pos, &cell.value.into())?;
                }
            }
            Self::Ods(book) => {
                let range = decode(FORMAT, || book.worksheet_range(name))?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    sheet.add((top + row as u32, left + column as u32), value)?;
                }
            }
        }
        sheet.end_row()?;
        Ok((Text::of(sheet.text), sheet.width))
    }
}

/// The names in a zip file that is within the limits. Its own word for its sizes is not taken.
fn checked_members(bytes: &[u8]) -> Result<Vec<String>> {
    let mut archive = decode(FORMAT, || zip::ZipArchive::new(Cursor::new(bytes)))?;
    let (mut names, mut unpacked) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let mut member = decode(FORMAT, || archive.by_index(index))?;
        names.push(String::from_utf8_lossy(member.name_raw()).into_owned());
        while let count @ 1.. = io::copy(&mut member.by_ref().take(1 << 20), &mut io::sink())? {
            unpacked += count;
            limits::check(unpacked as usize, limits::HELD_BYTES, "bytes in a workbook")?;
            limits::check_file(bytes.len() as u64, unpacked)?;
        }
    }
    Ok(names)
}

/// A sheet that is being written out, from cells that come row by row.
#[derive(Default)]
struct Sheet {
    text: Vec<u8>,
    width: usize,
    row: u32,
    cells: Vec<String>,
    /// The first cell of each merged range, with its last row.
    merged: BTreeMap<(u32, u32), u32>,
    /// By column, the text of a merged range that reaches this row, and its last row.
    carried: BTreeMap<usize, (String, u32)>,
}

impl Sheet {
    fn add(&mut self, (row, column): (u32, u32), value: &Data) -> Result<()> {
        if row < self.row || row >= LAST_CELL.0 || column >= LAST_CELL.1 {
            return Err(Error::invalid("it cannot be read as a workbook: a cell is out of place"));
        }
        while self.row < row {
            self.end_row()?;
        }
        let text = text_of(value);
        if let Some(&last_row) = self.merged.get(&(row, column)) {
            self.carried.insert(column as usize, (text.clone(), last_row));
        }
        self.set(column as usize, text);
        Ok(())
    }

    fn set(&mut self, column: usize, text: String) {
        if !text.is_empty() {
            self.cells.resize(self.cells.len().max(column + 1), String::new());
            self.cells[column] = text;
        }
    }

    fn end_row(&mut self) -> Result<()> {
        // A room's name is often written once, in a cell merged down beside all its scans.
        self.carried.retain(|_, (_, last_row)| *last_row >= self.row);
        if !self.cells.is_empty() {
            self.carried.clone().into_iter().for_each(|(column, (text, _))| self.set(column, text));
        }
        self.text.extend(self.cells.join("\t").bytes().chain(*b"\n"));
        self.width = self.width.max(self.cells.len());
        self.cells.clear();
        self.row += 1;
        limits::check(self.text.len(), limits::HELD_BYTES, "bytes in a workbook")
    }
}

fn text_of(value: &Data) -> String {
    match value {
        Data::String(text) if text.contains(['\t', '\n', '\r', '"']) => {
            format!("\"{}\"", text.replace(['\n', '\r'], " ").replace('"', "\"\""))
        }
        Data::DateTime(moment) if (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            let time = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
            match moment.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
        // `.ods` writes a time of day as `PT09H30M00S`.
        Data::DurationIso(time) => time.trim_matches(['P', 'T', 'S']).replace(['H', 'M'], ":"),
        other => other.to_string(),
    }
}
