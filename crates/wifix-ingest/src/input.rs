//! The ways in: a file, a folder or a reader, whole or block by block.

use std::io::Read;
use std::path::{Path, PathBuf};

use wifix_core::Survey;

use crate::raw::{Sink, count_readings};
use crate::review::review_labels;
use crate::text::{Block, Text};
use crate::{Error, ErrorKind, Format, Notes, Omission, ReadOptions, Result, Scale};
use crate::{json, limits, scanner, table, walk};

/// The scans of one input, and how they were read.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The scans, in input order.
    pub survey: Survey,
    /// What was worked out and what was left out.
    pub notes: Notes,
}

/// Reads a file, the files of a folder, or standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    collect(options, |sink| read_path(path, sink))
}

/// Reads from memory or any other reader. `name` is for error messages.
pub fn read_from(name: &str, reader: impl Read, options: &ReadOptions) -> Result<Loaded> {
    collect(options, |sink| {
        Text::new(reader)
            .and_then(|text| read_text(text, sink))
            .map_err(|error| error.in_file(name))
    })
}

/// Reads as [`read`] does, but hands the scans to `each` in blocks, in input order.
///
/// Memory does not grow with the input, except for long tables, walks and label files, whose rows
/// must all be seen before any scan is whole.
pub fn stream<E: From<Error>>(
    path: &Path,
    options: &ReadOptions,
    mut each: impl FnMut(Survey) -> Result<(), E>,
) -> Result<Notes, E> {
    let mut failure = None;
    let mut each = |block| {
        each(block).map_err(|error| {
            failure = Some(error);
            Error::invalid("stopped by the caller")
        })
    };
    let mut sink = Sink::new(options, &mut each);
    let outcome = read_path(path, &mut sink).map(|()| sink.notes);
    outcome.map_err(|error| failure.unwrap_or_else(|| error.into()))
}

fn collect(options: &ReadOptions, read: impl FnOnce(&mut Sink) -> Result<()>) -> Result<Loaded> {
    let (mut survey, mut readings) = (Survey::default(), 0);
    let mut each = |block: Survey| {
        readings += count_readings(&block);
        limits::check_held(survey.len() + block.len(), readings, survey.access_points().len())?;
        if survey.is_empty() {
            survey = block;
        } else {
            survey.append(&block);
        }
        Ok(())
    };
    let mut sink = Sink::new(options, &mut each);
    read(&mut sink)?;
    let mut notes = sink.notes;
    review_labels(survey.labels_mut(), options, &mut notes);
    if !options.exclude.is_empty() && notes.omitted(Omission::Excluded) == 0 {
        notes.remark("--exclude matches no reading in it");
    }
    Ok(Loaded { survey, notes })
}

fn read_path(path: &Path, sink: &mut Sink) -> Result<()> {
    let is_standard_input = path == Path::new("-");
    let outcome = if !is_standard_input && path.is_dir() {
        read_folder(path, sink)
    } else {
        Text::open(path).and_then(|text| read_text(text, sink))
    };
    let name = if is_standard_input { Path::new("standard input") } else { path };
    outcome.map_err(|error| error.in_file(name.display()))
}

/// Reads the files in and below a folder, in the order of their names.
fn read_folder(folder: &Path, sink: &mut Sink) -> Result<()> {
    if !sink.options.labels.is_empty() {
        return Err(Error::invalid("--labels is for one table, and this is a folder"));
    }
    let mut files = Vec::new();
    list_files(folder, &mut files)?;
    files.sort();
    for file in files {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        let is_data = ["csv", "tsv", "txt", "jsonl", "json", "gz"].iter().any(|e| extension == *e);
        let outcome = if is_data { read_path(&file, sink) } else { Ok(()) };
        match outcome {
            // A floor's description lies beside its walks, and a short walk may have no scan.
            Err(Error { kind: ErrorKind::Empty(_), .. }) => sink.notes.omit(Omission::OtherFile, 1),
            Err(error) => return Err(error),
            Ok(()) => sink.notes.omit(Omission::OtherFile, usize::from(!is_data)),
        }
    }
    if sink.notes.scans == 0 {
        return Err(
            ErrorKind::Empty("no .csv, .tsv, .txt, .json, .jsonl or .gz file has any").into()
        );
    }
    Ok(())
}

fn list_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() {
            list_files(&entry.path(), files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn read_text(mut text: Text, sink: &mut Sink) -> Result<()> {
    let start = first_block(&mut text)?;
    let mut format = recognise(&start);
    text.put_back(start);
    if format != Format::WideTable && !sink.options.labels.is_empty() {
        return Err(Error::invalid(format!("--labels is for tables, and this is {format}")));
    }
    let scans_before = sink.notes.scans;
    match format {
        Format::WideTable | Format::LongTable => format = table::read(text, sink)?,
        Format::Json => json::read(text, sink)?,
        Format::Walk => walk::read(text, sink)?,
        Format::Iw | Format::Nmcli | Format::Netsh => scanner::read(format, text, sink)?,
    }
    sink.flush()?;
    if sink.notes.scans == scans_before {
        return Err(ErrorKind::Empty(if sink.options.skip_unlabelled {
            "none has a position or place"
        } else {
            "it has no rows or records of Wi-Fi readings"
        })
        .into());
    }
    let options = sink.options;
    let has_table_options = !options.columns.is_empty() || options.scale != Scale::Dbm;
    if has_table_options && !matches!(format, Format::WideTable | Format::LongTable) {
        sink.notes.remark(format!("--column and --scale are for tables, and this is {format}"));
    }
    sink.notes.format = format;
    Ok(())
}

/// The first block that is not blank.
pub(crate) fn first_block(text: &mut Text) -> Result<Block> {
    while let Some(block) = text.next_block()? {
        let start = block.text.as_bytes();
        if start.starts_with(b"PK\x03\x04") {
            return Err(Error::invalid("this is a workbook or zip file; save or unpack it as CSV"));
        } else if start.iter().take(512).filter(|byte| **byte < b'\t').count() > 8 {
            return Err(Error::invalid("this is not UTF-8 text"));
        } else if !block.text.trim_start().is_empty() {
            return Ok(block);
        }
    }
    Err(ErrorKind::Empty("it is empty").into())
}

/// The format that a file's first lines show. The two kinds of table are told apart later.
fn recognise(start: &Block) -> Format {
    let lines = || start.lines().map(|(_, line)| line).filter(|line| !is_remark(line)).take(100);
    if lines().next().is_some_and(json::opens_document) {
        Format::Json
    } else if lines().any(walk::is_walk_line) {
        Format::Walk
    } else {
        lines().find_map(scanner::recognise).unwrap_or(Format::WideTable)
    }
}

/// Whether a line is blank, a comment, or the fence of a pasted code block.
pub(crate) fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with("```") || line.starts_with("//")
}
