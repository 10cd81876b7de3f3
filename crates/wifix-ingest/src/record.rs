//! Appending to a JSON Lines survey without ever harming what it holds.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use wifix_core::{Labels, Position, Scan, Survey};

use crate::error::{Error, Result};
use crate::format::json;
use crate::limits;
use crate::request::scan_from_line;
use crate::stamp::Stamp;
use crate::write::json_line;

/// How many scans back a device's last one is looked for.
const RECENT_SCANS: usize = 1000;

/// What became of a scan that was to be recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recorded {
    /// The scan was appended.
    Added {
        /// How many scans the survey has now.
        scans: usize,
    },
    /// It has the readings of the last scan, or of its device's last, so it is a cached result.
    Repeat,
}

/// Appends a scan to a JSON Lines survey, which is made if need be. See [`SurveyFile::append`].
pub fn record(path: &Path, scan: &Scan) -> Result<Recorded> {
    Ok(SurveyFile::new(path).append(std::slice::from_ref(scan))?[0])
}

/// A JSON Lines survey with one scan a line, which other programs may be writing too.
///
/// It keeps the scans in memory, and reads the file again only if another program has changed it.
#[derive(Debug)]
pub struct SurveyFile {
    path: PathBuf,
    scans: Survey,
    /// The length of the whole lines, and whether the last of them has its line break.
    bytes: u64,
    ends_line: bool,
    /// The version of the file that is in memory.
    stamp: Option<Stamp>,
}

impl SurveyFile {
    /// Nothing is read or made yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), scans: Survey::default(), bytes: 0, ends_line: true, stamp: None }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The scans, as of the last call that read or wrote the file.
    pub fn scans(&self) -> &Survey {
        &self.scans
    }

    /// The length of their lines.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Reads the file if it has changed. One that does not exist has no scans.
    pub fn refresh(&mut self) -> Result<()> {
        let outcome = match File::open(&self.path) {
            Ok(file) => self.read(&file),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                *self = Self::new(&self.path);
                Ok(())
            }
            Err(cause) => Err(cause.into()),
        };
        outcome.map_err(|error| error.in_file(self.path.display()))
    }

    /// Gives the whole lines, and keeps other writers out until the handle is dropped.
    ///
    /// The caller may rename another file over this one meanwhile.
    pub fn lock(&mut self) -> Result<(File, String)> {
        let mut lock = || {
            let mut file = self.open_locked(false)?;
            file.rewind()?;
            let text = io::read_to_string((&file).take(self.bytes))?;
            Ok((file, text))
        };
        lock().map_err(|error: Error| error.in_file(self.path.display()))
    }

    /// Appends all of the scans but the repeats, or none. They are on disk when this returns.
    ///
    /// Writers take turns under a lock, and whole lines are never touched. The part of a line that
    /// an interrupted writer left behind is replaced.
    pub fn append(&mut self, scans: &[Scan]) -> Result<Vec<Recorded>> {
        self.try_append(scans).map_err(|error| error.in_file(self.path.display()))
    }

    fn try_append(&mut self, scans: &[Scan]) -> Result<Vec<Recorded>> {
        let lines = scans.iter().map(readable_line).collect::<Result<Vec<_>>>()?;
        let mut file = self.open_locked(true)?;
        let mut kinds = Kinds::of(self.scans.labels());
        lines.iter().try_for_each(|(scan, _)| kinds.admit(&scan.labels))?;

        // Memory runs ahead of the file from here on, so a failure must have it read again.
        self.stamp = None;
        let (mut text, mut outcomes) = (String::new(), Vec::new());
        for (scan, line) in &lines {
            outcomes.push(if self.is_repeat(scan) {
                Recorded::Repeat
            } else {
                self.scans.push(scan);
                text += line;
                Recorded::Added { scans: self.scans.len() }
            });
        }
        if !text.is_empty() {
            self.write(&mut file, text)?;
        }
        self.stamp = Some(Stamp::of(&file.metadata()?));
        Ok(outcomes)
    }

    fn write(&mut self, file: &mut File, mut text: String) -> io::Result<()> {
        if !self.ends_line {
            text.insert(0, '\n');
        }
        file.set_len(self.bytes)?;
        file.seek(SeekFrom::End(0))?;
        if let Err(error) = file.write_all(text.as_bytes()).and_then(|()| file.sync_data()) {
            // If this fails too, readers and the next writer pass over the part of a line.
            _ = file.set_len(self.bytes);
            return Err(error);
        }
        if self.bytes == 0 {
            // A new file's name is part of its folder. Not every system can flush one.
            _ = File::open(self.path.canonicalize()?.with_file_name(".")).map(|it| it.sync_all());
        }
        (self.bytes, self.ends_line) = (self.bytes + text.len() as u64, true);
        Ok(())
    }

    fn open_locked(&mut self, create: bool) -> Result<File> {
        let mut last = None;
        loop {
            let file = File::options().read(true).write(true).create(create).open(&self.path)?;
            // The system lets root write to any file.
            if file.metadata()?.permissions().readonly() {
                return Err(Error::invalid("it is read-only"));
            }
            file.lock()?;
            // The writer before us may have replaced the file that we were waiting for.
            let named = Stamp::of_path(&self.path);
            if named == Some(Stamp::of(&file.metadata()?)) {
                return self.read(&file).map(|()| file);
            } else if last.replace(named) == Some(named) {
                return Err(Error::invalid("it is not a regular file"));
            }
        }
    }

    fn read(&mut self, file: &File) -> Result<()> {
        let stamp = Some(Stamp::of(&file.metadata()?));
        if stamp == self.stamp {
            return Ok(());
        }
        let mut read = Self { stamp, ..Self::new(&self.path) };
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
                read.scans.push(&scan_from_line(record).map_err(|error| {
                    let reason = format!("{}; scans are recorded to JSON Lines only, in UTF-8, and `wifix edit NEW.jsonl add FILE` converts to that", error.kind);
                    Error::invalid(reason).on_line(number)
                })?);
            }
            (read.bytes, read.ends_line) = (read.bytes + length as u64, ends_line);
        }
        *self = read;
        Ok(())
    }

    fn is_repeat(&self, scan: &Scan) -> bool {
        let (names, labels) = (self.scans.access_points(), self.scans.labels());
        let mut recent = (0..labels.len()).rev().take(RECENT_SCANS);
        let of_device = recent.find(|&earlier| labels[earlier].device == scan.labels.device);
        labels.len().checked_sub(1).into_iter().chain(of_device).any(|earlier| {
            let readings = self.scans.readings(earlier);
            let is_heard = |(number, dbm): &(u32, f32)| {
                scan.readings.get(&names[*number as usize]) == Some(dbm)
            };
            readings.len() == scan.readings.len() && readings.iter().all(is_heard)
        })
    }
}

/// A scan as it reads back, and its line. This refuses one that would make the survey unreadable.
fn readable_line(scan: &Scan) -> Result<(Scan, String)> {
    let line = json_line(scan);
    let read = scan_from_line(line.as_bytes())?;
    if read.readings.is_empty() {
        return Err(Error::invalid("the scan hears no access point, so it was not recorded"));
    } else if let (Some(name), None) = (&scan.labels.place, &read.labels.place) {
        return Err(Error::invalid(format!(
            "`{name}` stands for no value, so it cannot name a place"
        )));
    }
    Ok((read, line))
}

/// The kinds of location in a survey. To be learnt, all its scans need coordinates, or all a place.
#[derive(Default)]
struct Kinds {
    coordinates: Option<&'static str>,
    some_lack_coordinates: bool,
}

impl Kinds {
    fn of(scans: &[Labels]) -> Self {
        Self {
            coordinates: scans.iter().find_map(coordinates),
            some_lack_coordinates: scans.iter().any(|labels| labels.position.is_none()),
        }
    }

    /// A survey of named places may gain coordinates, but one that has them may not lose them.
    fn admit(&mut self, labels: &Labels) -> Result<()> {
        let (before, now) = match (self.coordinates, coordinates(labels)) {
            (Some(before), Some(now)) if before != now => (before, now),
            (Some(before), None) if !self.some_lack_coordinates => (before, "no coordinates"),
            (_, Some(_)) if self.some_lack_coordinates && labels.place.is_none() => {
                ("place names", "coordinates alone")
            }
            (before, now) => {
                self.coordinates = before.or(now);
                self.some_lack_coordinates |= now.is_none();
                return Ok(());
            }
        };
        Err(Error::invalid(format!(
            "its scans have {before} and this one has {now}; a survey takes one kind"
        )))
    }
}

fn coordinates(labels: &Labels) -> Option<&'static str> {
    labels.position.map(|position| match position {
        Position::Metres { .. } => "x and y",
        Position::Degrees { .. } => "latitude and longitude",
    })
}
