//! Making and undoing edits, so that a crash at any moment loses nothing.
//!
//! Each edit has a numbered file in the folder `SURVEY.edits`: a [`Header`], then a [`Change`] a
//! line. It is written before the survey is replaced, and deleted after the edit is undone. So a
//! crash can leave only the newest file out of step, and its header tells when it is.

use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wifix::ingest::SurveyFile;
use wifix::write_whole;

use crate::Edit;
use crate::error::{Result, in_file, refuse};
use crate::lock::lock;

#[derive(Serialize, Deserialize)]
struct Header {
    edit: String,
    /// How many scans the survey had before the edit, and the CRC-32 of their lines.
    scans: usize,
    checksum: u32,
    /// The CRC-32 of the first line and of the last, after the edit.
    ends: Vec<u32>,
}

impl Header {
    /// It is not, if the survey still starts with what it held before the edit.
    fn is_in_effect(&self, lines: &[&str]) -> bool {
        lines.get(..self.scans).is_none_or(|earlier| checksum(earlier) != self.checksum)
    }

    /// It is not, if the survey was deleted and another begun under its name.
    fn is_of(&self, lines: &[&str]) -> bool {
        self.ends.is_empty() || lines.iter().any(|line| self.ends.contains(&checksum(&[line])))
    }
}

#[derive(Serialize, Deserialize)]
struct Change {
    /// The scan's index before the edit.
    index: usize,
    before: String,
    after: Option<String>,
}

/// The file of one edit.
struct Entry {
    number: u64,
    path: PathBuf,
    header: Header,
}

/// Makes an edit, and says what it did. It is on disk when this returns.
pub fn apply(survey: &mut SurveyFile, edit: &Edit) -> Result<String> {
    if !survey.path().exists() {
        return refuse("the survey has no scans yet");
    }
    // A file that is no survey gets no folder beside it.
    survey.refresh()?;
    let (_editing, (_writing, text)) = (lock(&folder(survey.path()))?, survey.lock()?);
    let (path, lines) = (survey.path(), lines(&text));
    let change = |index: usize| {
        Ok(Change { index, before: lines[index].into(), after: edit.line(lines[index])? })
    };
    let mut changes =
        edit.targets(survey.scans())?.into_iter().map(change).collect::<Result<Vec<_>>>()?;
    changes.retain(|change| change.after.as_ref() != Some(&change.before));
    if changes.is_empty() {
        return refuse("that would change nothing");
    }

    let mut edited = Vec::from_iter(lines.iter().copied().map(Some));
    changes.iter().for_each(|change| edited[change.index] = change.after.as_deref());
    let edited = Vec::from_iter(edited.into_iter().flatten());

    let number =
        newest(path)?.map_or(1, |last| last.number + u64::from(last.header.is_in_effect(&lines)));
    let header = Header {
        edit: edit.description(changes.len()),
        scans: lines.len(),
        checksum: checksum(&lines),
        ends: edited
            .first()
            .into_iter()
            .chain(edited.last())
            .map(|line| checksum(&[line]))
            .collect(),
    };
    let entry = write_entry(path, number, &header, &changes)?;
    write_lines(path, edited).inspect_err(|_| _ = fs::remove_file(entry))?;
    survey.refresh()?;
    Ok(header.edit)
}

/// Takes back the latest edit, and says what that had done. Scans recorded since then stay.
pub fn undo(survey: &mut SurveyFile) -> Result<String> {
    let nothing = || refuse("there is no edit to undo");
    if !folder(survey.path()).exists() {
        return nothing();
    }
    // The survey's own lock ends when it is replaced, which is before the entry is deleted.
    let (_editing, (_writing, text)) = (lock(&folder(survey.path()))?, survey.lock()?);
    let Some(Entry { path, header, .. }) = newest(survey.path())? else { return nothing() };
    let lines = lines(&text);

    if header.is_in_effect(&lines) {
        if !header.is_of(&lines) {
            return refuse(format!(
                "the last edit was made to another survey of this name; its scans are in {}",
                path.display()
            ));
        }
        let records = fs::read_to_string(&path).map_err(in_file(&path))?;
        let changes = records.lines().skip(1).map(serde_json::from_str::<Change>);
        let changes = changes.collect::<Result<Vec<_>, _>>().map_err(in_file(&path))?;
        write_lines(survey.path(), reverted(&lines, &changes))?;
    }
    fs::remove_file(&path).map_err(in_file(&path))?;

    survey.refresh()?;
    Ok(header.edit)
}

/// What the edit that [`undo`] would take back did.
pub fn last_edit(survey: &Path) -> Result<Option<String>> {
    Ok(newest(survey)?.map(|entry| entry.header.edit))
}

/// Changed lines are found by their text, since a person may have edited the file meanwhile.
fn reverted<'a>(lines: &[&'a str], changes: &'a [Change]) -> Vec<&'a str> {
    let mut originals = HashMap::<&str, VecDeque<&Change>>::new();
    for change in changes {
        change.after.iter().for_each(|after| originals.entry(after).or_default().push_back(change));
    }
    let mut removed = changes.iter().filter(|change| change.after.is_none()).peekable();
    let mut result = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        while let Some(change) = removed.next_if(|change| change.index <= result.len()) {
            result.push(&*change.before);
        }
        // An equal line that the edit did not touch may come earlier.
        let is_elsewhere =
            |change: &Change| change.index > index && lines.get(change.index) == Some(&line);
        let change =
            originals.get_mut(line).and_then(|queue| queue.pop_front_if(|it| !is_elsewhere(it)));
        result.push(change.map_or(line, |change| &change.before));
    }
    result.extend(removed.map(|change| &*change.before));
    result
}

/// One for each scan.
fn lines(text: &str) -> Vec<&str> {
    let lines = text.split('\n').map(|line| line.trim_start_matches('\u{feff}').trim_ascii());
    lines.filter(|line| !line.is_empty()).collect()
}

fn checksum(lines: &[&str]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    lines.iter().for_each(|line| sum.update(line.as_bytes()));
    sum.finalize()
}

fn write_lines<'a>(path: &Path, lines: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let text = String::from_iter(lines.into_iter().flat_map(|line| [line, "\n"]));
    Ok(write_whole(path, text.as_bytes())?)
}

fn folder(survey: &Path) -> PathBuf {
    survey.with_added_extension("edits")
}

fn entry_path(survey: &Path, number: u64) -> PathBuf {
    folder(survey).join(format!("{number:06}.edit"))
}

fn write_entry(survey: &Path, number: u64, header: &Header, changes: &[Change]) -> Result<PathBuf> {
    let path = entry_path(survey, number);
    let records = [serde_json::to_string(header)]
        .into_iter()
        .chain(changes.iter().map(serde_json::to_string));
    let records = records.collect::<Result<Vec<_>, _>>().map_err(in_file(&path))?;

    write_lines(&path, records.iter().map(String::as_str))?;
    // It holds scans, so it is as private as the survey.
    let keep_private = |survey: fs::Metadata| fs::set_permissions(&path, survey.permissions());
    survey.metadata().and_then(keep_private).map_err(in_file(&path))?;
    Ok(path)
}

fn newest(survey: &Path) -> Result<Option<Entry>> {
    let files = match folder(survey).read_dir() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        files => files.map_err(in_file(&folder(survey)))?,
    };
    let number =
        |file: fs::DirEntry| file.file_name().to_str()?.strip_suffix(".edit")?.parse().ok();
    let Some(number) = files.flatten().filter_map(number).max() else { return Ok(None) };
    let path = entry_path(survey, number);
    let file = BufReader::new(File::open(&path).map_err(in_file(&path))?);
    let header = Header::deserialize(&mut serde_json::Deserializer::from_reader(file));
    Ok(Some(Entry { number, header: header.map_err(in_file(&path))?, path }))
}
