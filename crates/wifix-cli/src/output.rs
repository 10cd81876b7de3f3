//! Results to standard output, notes to standard error, and files that must not replace an input.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use wifix::{Locator, ingest};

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

/// Whether the reader of standard output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Refuses a path that cannot be a file of ours.
pub fn check_writable(target: &Path) -> Result<()> {
    let name = target.display();
    ensure!(target != Path::new("-"), "the output must be a file, not `-`");
    ensure!(!target.is_dir(), "{name}: this is a folder; name a file in it");
    let has_folder = std::path::absolute(target)?.parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "{name}: its folder does not exist");
    Ok(())
}

/// Refuses, before any long work, an output that cannot be written or would destroy scans.
pub fn check_target<'a>(
    target: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    check_writable(target)?;
    if !target.is_file() {
        return Ok(());
    }
    let (name, existing) = (target.display(), target.canonicalize().ok());
    let is_input = inputs.into_iter().any(|input| input.canonicalize().ok() == existing);
    ensure!(!is_input, "{name}: the output would overwrite an input");
    // A slip such as `-o *.csv` must not cost a survey.
    let has_scans =
        !Locator::is_model_file(target) && ingest::read(target, &Default::default()).is_ok();
    ensure!(!has_scans, "{name}: the output would overwrite the scans in it");
    Ok(())
}
