//! The ways in: files, folders, a reader or a `DataFrame`, whole or block by block.

use std::io::Read;
use std::path::Path;

use polars::prelude::DataFrame;
use wifix_core::Survey;

use crate::bytes::source::Source;
use crate::error::{Error, Result};
use crate::notes::{Format, Notes};
use crate::options::{ReadOptions, Scale};
use crate::scans::file_names::FileNames;
use crate::scans::filter::count_readings;
use crate::scans::read_table;
use crate::scans::review::review;
use crate::scans::sink::Sink;
use crate::table::Table;
use crate::table::open::{SheetChoice, with_table};
use crate::{folder, format, limits, roles};

/// The scans of one input, and how they were read.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The scans, in input order.
    pub survey: Survey,
    /// What was worked out and what was left out.
    pub notes: Notes,
}

impl Loaded {
    /// Adds what this survey shows to the options for reading more scans of its site.
    pub fn options_beside(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions {
            survey_unheard: self.notes.unheard,
            survey_columns: self.notes.numbered_columns,
            known_access_points: self.survey.access_points().to_vec(),
            ..options
        }
    }
}

/// Reads a file, the files of a folder, or standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    read_all(&[path], options)
}

/// Reads several files or folders as one survey. They share out the label files in order.
pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Loaded> {
    collect(options, |sink| read_paths(paths, sink)).map_err(|error| error.in_file(names(paths)))
}

/// Reads from memory or any other reader. `name` is for error messages.
pub fn read_from(name: &str, reader: impl Read, options: &ReadOptions) -> Result<Loaded> {
    collect(options, |sink| read_source(Source::new(reader)?, name, options, sink))
        .map_err(|error| error.in_file(name))
}

/// Reads a polars `DataFrame` whose columns are like those of any table.
///
/// ```
/// use wifix_ingest::{ReadOptions, polars::df, read_frame};
///
/// let frame = df!("room" => ["kitchen", "hall"], "ap1" => [Some(-48), None], "ap2" => [-80, -55])?;
/// let survey = read_frame(&frame, &ReadOptions::default())?.survey;
/// assert_eq!(survey.readings(1), [(1, -55.0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_frame(frame: &DataFrame, options: &ReadOptions) -> Result<Loaded> {
    let table = Table::of_frame(frame, options)?;
    collect(options, |sink| read_table(table, Notes::default(), options, sink))
        .map_err(Error::in_rows)
}

/// Reads as [`read_all`] does, but hands the scans to `each` in blocks, in input order.
///
/// Memory does not grow with the input, except for long tables, walks, workbooks and label files,
/// whose rows must all be seen before any scan is whole.
pub fn stream<E: From<Error>>(
    paths: &[impl AsRef<Path>],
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
    let outcome = read_paths(paths, &mut sink).and_then(|()| sink.finish());
    outcome.map_err(|error| failure.unwrap_or_else(|| error.in_file(names(paths)).into()))
}

/// What messages call these inputs.
pub fn names(paths: &[impl AsRef<Path>]) -> String {
    let name = |path: &Path| {
        if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
    };
    match paths {
        [first, _, _, _, ..] => format!("{} and {} more", name(first.as_ref()), paths.len() - 1),
        _ => Vec::from_iter(paths.iter().map(|path| name(path.as_ref()))).join(", "),
    }
}

pub(crate) fn collect(
    options: &ReadOptions,
    read: impl FnOnce(&mut Sink) -> Result<()>,
) -> Result<Loaded> {
    let (mut survey, mut readings) = (Survey::default(), 0);
    let mut each = |block: Survey| {
        readings += count_readings(&block);
        limits::check_held(survey.len() + block.len(), readings, survey.access_points().len())?;
        survey.absorb(block);
        Ok(())
    };
    let mut sink = Sink::new(options, &mut each);
    read(&mut sink)?;
    let mut notes = sink.finish()?;
    review(&mut survey, options, &mut notes)?;
    Ok(Loaded { survey, notes })
}

fn read_paths(paths: &[impl AsRef<Path>], sink: &mut Sink) -> Result<()> {
    let (labels, mut options) = (&sink.options.labels, sink.options.clone());
    let share = labels.len() / paths.len().max(1);
    if share * paths.len() != labels.len() {
        return Err(Error::invalid("give each of these its own --labels, in the same order"));
    }
    for (number, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        options.labels = labels[number * share..][..share].to_vec();
        if path != Path::new("-") && path.is_dir() {
            read_folder(path, &mut options, sink).map_err(|error| error.in_file(path.display()))?;
        } else {
            read_file(path, paths.len() > 1, &mut options, sink)?;
        }
    }
    Ok(())
}

fn read_folder(path: &Path, options: &mut ReadOptions, sink: &mut Sink) -> Result<()> {
    if !options.labels.is_empty() {
        return Err(Error::invalid(
            "--labels is for tables, and this is a folder; name each table, with its own --labels",
        ));
    }
    let (before, mut first_reason) = (sink.scans_read(), None);
    for file in folder::files_in(path)? {
        // A floor's description lies beside its walks, and a short walk may have no scan.
        match folder::may_hold_scans(&file).then(|| read_file(&file, true, options, sink)) {
            Some(Ok(())) => continue,
            Some(Err(error)) if !error.is_empty() => return Err(error),
            outcome => first_reason = first_reason.or(outcome.and_then(Result::err)),
        }
        sink.notes.other_files.push(file.strip_prefix(path).unwrap_or(&file).display().to_string());
    }
    if sink.scans_read() > before {
        return Ok(());
    }
    let extensions = folder::EXTENSIONS.join(", .");
    Err(first_reason.unwrap_or_else(|| Error::empty(format!("no file ends in .{extensions}"))))
}

fn read_file(
    path: &Path,
    is_one_of_several: bool,
    options: &mut ReadOptions,
    sink: &mut Sink,
) -> Result<()> {
    let name = names(&[path]);
    sink.file_names = FileNames::of(path, options)?;
    if is_one_of_several {
        sink.start_file(&name);
    }
    let outcome = Source::open(path).and_then(|source| read_source(source, &name, options, sink));
    // With no header, access points go by their order, so every file must have as many.
    options.survey_columns = options.survey_columns.or(sink.notes.numbered_columns);
    outcome.map_err(|error| error.in_file(name))
}

fn read_source(
    mut source: Source,
    name: &str,
    options: &ReadOptions,
    sink: &mut Sink,
) -> Result<()> {
    let before = sink.scans_read();
    let known = match &mut source {
        Source::Text(text) => format::recognise(text.peek()?),
        _ => None,
    };
    if options.sheet.is_some() && !matches!(source, Source::Zip(_)) {
        sink.notes.remark("--sheet is for workbooks, and this is none");
    }
    match (source, known) {
        (Source::Text(_), Some((format, _))) if !options.labels.is_empty() => {
            return Err(Error::invalid(format!("--labels is for tables, and this is {format}")));
        }
        (Source::Text(text), Some((format, read))) => {
            let earlier = std::mem::replace(&mut sink.notes.format, format);
            let outcome = read(text, sink).and_then(|()| sink.flush());
            if sink.scans_read() == before {
                sink.notes.format = earlier;
            } else if format != Format::Json && options.given_columns().next().is_some() {
                sink.notes.remark(format!("--column is for tables and JSON, and this is {format}"));
            } else if options.scale != Scale::Dbm {
                sink.notes.remark(format!("--scale is for tables, and this is {format}"));
            }
            outcome?;
        }
        (source, _) => {
            let is_wanted = |table: &Table| roles::has_readings(table, options);
            let advice = "several sheets have scans, so choose one with --sheet NAME";
            let choice = SheetChoice { is_wanted: &is_wanted, advice };
            with_table(source, name, options, &choice, |table, notes| {
                read_table(table, notes, options, sink)
            })?;
        }
    }
    if sink.scans_read() == before {
        return Err(Error::empty("it has no rows or records of Wi-Fi readings"));
    }
    Ok(())
}
