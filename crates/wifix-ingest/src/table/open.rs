//! The table in a file, whatever its format.

use std::io::Cursor;

use crate::bytes::source::Source;
use crate::error::{Error, Result, quoted};
use crate::format::parquet::Parquet;
use crate::format::workbook::Workbook;
use crate::notes::{Notes, listed};
use crate::options::ReadOptions;
use crate::table::Table;

/// Which sheet of a workbook to read, if the options name none.
pub(crate) struct SheetChoice<'a> {
    pub is_wanted: &'a dyn Fn(&Table) -> bool,
    /// What is said if several are wanted, before their names.
    pub advice: &'a str,
}

/// Opens a table and hands it to `read`, with the notes on its top. Errors get the file's `name`.
pub(crate) fn with_table<T>(
    source: Source,
    name: &str,
    options: &ReadOptions,
    choice: &SheetChoice,
    read: impl FnOnce(Table, Notes) -> Result<T>,
) -> Result<T> {
    let (mut notes, mut name) = (Notes::default(), name.to_owned());
    let has_lines = matches!(source, Source::Text(_));
    let table = match source {
        Source::Text(text) => Table::of_text(text, options, &mut notes),
        Source::ParquetFile(file) => {
            Parquet::open(Box::new(file)).and_then(|file| Table::of_parquet(file, &mut notes))
        }
        Source::ParquetBytes(bytes) => Parquet::open(Box::new(Cursor::new(bytes)))
            .and_then(|file| Table::of_parquet(file, &mut notes)),
        Source::Zip(bytes) => sheet(bytes, options, choice).and_then(|sheet| {
            name = format!("{name}, sheet {}", quoted(&sheet.name));
            notes = sheet.notes;
            sheet.table
        }),
    };
    let unread = Vec::from_iter(notes.columns.iter().map(|(_, name)| name.clone()));
    let outcome = table.and_then(|table| read(table, notes)).map_err(|error| match &unread[..] {
        [_, ..] if error.is_empty() => Error::empty(format!(
            "its columns of lists ({}) are not read; explode them to one reading a row",
            listed(&unread)
        )),
        _ => error,
    });
    outcome.map_err(|error| if has_lines { error } else { error.in_rows() }.in_file(name))
}

struct Sheet {
    name: String,
    table: Result<Table<'static>>,
    notes: Notes,
}

fn sheet(bytes: Vec<u8>, options: &ReadOptions, choice: &SheetChoice) -> Result<Sheet> {
    let mut book = Workbook::open(bytes)?;
    let names = book.sheet_names();
    let mut open = |name: &String| {
        let mut notes = Notes::default();
        if names.len() > 1 {
            notes.remark(format!("read the sheet {}", quoted(name)));
        }
        let table = book.sheet(name).and_then(|text| Table::of_sheet(text, options, &mut notes));
        Sheet { name: name.clone(), table, notes }
    };
    if let Some(given) = &options.sheet {
        let by_name = names.iter().find(|name| name.to_lowercase() == given.trim().to_lowercase());
        let by_number = || names.get(given.parse::<usize>().ok()?.checked_sub(1)?);
        return by_name.or_else(by_number).map(open).ok_or_else(|| {
            let (given, names) = (quoted(given), listed(&names));
            Error::invalid(format!("--sheet names {given}, but the sheets are {names}"))
        });
    }
    // Only one sheet is kept in memory: the first that is wanted, or else the first with a table.
    let (mut best, mut wanted) = (None::<Sheet>, Vec::new());
    for name in &names {
        let sheet = open(name);
        let is_wanted = sheet.table.as_ref().map_or_else(|it| !it.is_empty(), choice.is_wanted);
        if wanted.is_empty() && (is_wanted || best.as_ref().is_none_or(|it| it.table.is_err())) {
            best = Some(sheet);
        }
        wanted.extend(is_wanted.then_some(name));
    }
    if wanted.len() > 1 {
        return Err(Error::invalid(format!("{}: {}", choice.advice, listed(&wanted))));
    }
    best.ok_or_else(|| Error::empty("the workbook has no sheets"))
}
