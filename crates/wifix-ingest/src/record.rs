//! Appending to a JSON Lines survey without ever harming what it holds.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use wifix_core::{Position, Scan, Survey};

use crate::error::{Error, Result};
use crate::format::json;
use crate::limits;
use crate::request::scan_from_line;
use crate::write::write_json_lines;

/// What [`record`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recorded {
    /// The scan was appended.
    Added {
        /// How many scans the survey has now.
        scans: usize,
    },
    /// The scan has the readings of the last one, so the scanner gave its cached result again.
    Repeat,
}

/// Appends a scan to a JSON Lines survey, which is made if need be.
///
/// Writers take turns under a lock, and whole lines are never touched. The part of a line that an
/// interrupted writer left behind is replaced.
pub fn record(path: &Path, scan: &Scan) -> Result<Recorded> {
    append(path, scan).map_err(|error| error.in_file(path.display()))
}

fn append(path: &Path, scan: &Scan) -> Result<Recorded> {
    let mut line = Vec::new();
    write_json_lines(&mut line, &Survey::from_iter([scan.clone()]))?;
    // Reading it back refuses a scan that would make the survey unreadable.
    let scan = scan_from_line(&line)?;
    if scan.readings.is_empty() {
        return Err(Error::invalid("the scan hears no access point, so it was not recorded"));
    }

    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // The system lets root write to any file.
    if file.metadata()?.permissions().readonly() {
        return Err(Error::invalid("it is read-only"));
    }
    file.lock()?;
    let existing = Existing::read(&file)?;
    if let Some(last) = &existing.last {
        let [before, now] = [last, &scan].map(coordinates);
        if before != now {
            let reason =
                format!("its scans have {before} and this one has {now}; a survey takes one kind");
            return Err(Error::invalid(reason));
        }
        if last.readings == scan.readings {
            return Ok(Recorded::Repeat);
        }
    }
    if !existing.ends_line {
        line.insert(0, b'\n');
    }
    file.set_len(existing.bytes)?;
    file.seek(SeekFrom::End(0))?;
    if let Err(error) = file.write_all(&line).and_then(|()| file.sync_data()) {
        // If this fails too, readers and the next writer pass over the part that was written.
        let _ = file.set_len(existing.bytes);
        return Err(error.into());
    }
    Ok(Recorded::Added { scans: existing.scans + 1 })
}

fn coordinates(scan: &Scan) -> &'static str {
    match scan.labels.position {
        Some(Position::Metres { .. }) => "x and y",
        Some(Position::Degrees { .. }) => "latitude and longitude",
        None => "no coordinates",
    }
}

/// The whole lines of a survey.
struct Existing {
    scans: usize,
    last: Option<Scan>,
    bytes: u64,
    ends_line: bool,
}

impl Existing {
    fn read(file: &File) -> Result<Self> {
        let mut existing = Self { scans: 0, last: None, bytes: 0, ends_line: true };
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        for number in 1.. {
            line.clear();
            let longest = limits::LINE_BYTES as u64 + 1;
            let length = reader.by_ref().take(longest).read_until(b'\n', &mut line)?;
            limits::check(length, limits::LINE_BYTES, "bytes in a line")?;
            let ends_line = line.ends_with(b"\n");
            if length == 0 || !ends_line && json::is_interrupted_record(&line) {
                break;
            }
            let record = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !record.is_empty() {
                let scan = scan_from_line(record).map_err(|error| {
                    let reason = format!("scans are recorded to JSON Lines only: {}", error.kind);
                    Error::invalid(reason).on_line(number)
                })?;
                (existing.scans, existing.last) = (existing.scans + 1, Some(scan));
            }
            (existing.bytes, existing.ends_line) = (existing.bytes + length as u64, ends_line);
        }
        Ok(existing)
    }
}
