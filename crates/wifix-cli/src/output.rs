//! Results to standard output, notes to standard error, and files that replace only their own kind.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wifix::eval::Page;
use wifix::ingest::{names, spreadsheet_text};
use wifix::store;

/// Prints a result and ends its last line.
pub fn print(result: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", result.to_string().trim_end())?)
}

/// Prints a result as JSON or as text.
pub fn print_as(result: &(impl Display + Serialize), json: bool) -> Result<()> {
    if json { print(serde_json::to_string_pretty(result)?) } else { print(result) }
}

/// Prints a note. Work goes on if nobody is listening.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// Notes that are printed as they come, and kept so that a report has them too.
#[derive(Default)]
pub struct Notes {
    pub lines: Vec<String>,
}

impl Notes {
    pub fn say(&mut self, text: impl Display) {
        note(&text);
        self.lines.push(text.to_string());
    }

    /// Says what was learnt about some files.
    pub fn about(&mut self, paths: &[PathBuf], lines: impl IntoIterator<Item = impl Display>) {
        lines.into_iter().for_each(|line| self.say(format_args!("{}: {line}", names(paths))));
    }
}

/// Rows as CSV, in which every cell stays text for a spreadsheet.
pub fn csv_text(rows: impl IntoIterator<Item = Vec<String>>) -> Result<String> {
    let mut table = csv::Writer::from_writer(Vec::new());
    for row in rows {
        table.write_record(row.iter().map(|cell| spreadsheet_text(cell).into_owned()))?;
    }
    Ok(String::from_utf8(table.into_inner()?)?)
}

/// Whether the reader of standard output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// The kinds of file that commands write.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A trained model.
    Model,
    /// An HTML report.
    Report,
    /// Results as text that starts so.
    Table(&'static str),
}

impl Kind {
    /// Refuses a target that cannot be written, or that is anything but an older file of this kind.
    pub fn check(self, target: &Path) -> Result<()> {
        check_is_file_name(target)?;
        let (noun, opening) = match self {
            Self::Model => ("model", &store::MAGIC[..]),
            Self::Report => ("report", Page::OPENING.as_bytes()),
            Self::Table(opening) => ("table of this kind", opening.as_bytes()),
        };
        let mut start = Vec::new();
        // Opening a pipe would wait for its writer.
        if target.is_file() {
            let read = |file: File| file.take(opening.len() as u64).read_to_end(&mut start);
            File::open(target).and_then(read).with_context(|| target.display().to_string())?;
        }
        ensure!(
            start == opening || target.symlink_metadata().is_err(),
            "{}: it exists and is not a wifix {noun}, so it is not overwritten; name another file, \
             or delete it first",
            target.display()
        );
        Ok(wifix::check_replaceable(target)?)
    }

    /// Writes the file whole. It is checked again, since another may have come during the work.
    pub fn write(self, target: &Path, bytes: &[u8]) -> Result<()> {
        self.check(target)?;
        Ok(wifix::write_whole(target, bytes)?)
    }
}

/// Refuses a path that cannot be a file of ours.
pub fn check_is_file_name(target: &Path) -> Result<()> {
    let name = target.display();
    ensure!(target != Path::new("-"), "the output must be a file, not `-`");
    ensure!(!target.is_dir(), "{name}: this is a folder; name a file in it");
    let has_folder = std::path::absolute(target)?.parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "{name}: its folder does not exist");
    Ok(())
}
