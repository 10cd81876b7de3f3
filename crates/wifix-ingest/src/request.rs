//! Scans in JSON that is in memory, such as the body of a request.

use wifix_core::{Scan, Survey};

use crate::error::{Error, Result};
use crate::format::json::{self, Context, Documents};
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::scans::filter::{Filter, drop_many_zeros};

/// The scans that a client sent.
#[derive(Debug, Clone)]
pub struct Request {
    /// The scans.
    pub scans: Survey,
    /// They came as a list, or as several documents, and not as one scan alone.
    pub are_many: bool,
    /// What was left out of them.
    pub notes: Notes,
}

/// Reads JSON of any shape that a file may have, with no labels but `device`, `time` and `moved`.
///
/// The error is [`Empty`](crate::ErrorKind::Empty) for JSON that holds no scan.
pub fn read_request(body: &[u8]) -> Result<Request> {
    read_json(body, |context| context.is_request = true)
}

/// As [`read_request`], for scans to learn: with all their labels, and without FIND3's Bluetooth
/// readings, which are mostly of passing phones.
pub fn read_labelled_request(body: &[u8]) -> Result<Request> {
    read_json(body, |context| context.has_bluetooth = false)
}

/// The scan in one line of JSON Lines, with all its labels.
pub fn scan_from_line(line: &[u8]) -> Result<Scan> {
    let scans = read_json(line, |_| ())?.scans;
    let only = scans.scans().next().filter(|_| scans.len() == 1);
    only.ok_or_else(|| Error::invalid(format!("expected one scan, found {}", scans.len())))
}

fn read_json(bytes: &[u8], adapt: fn(&mut Context)) -> Result<Request> {
    let text = String::from_utf8_lossy(bytes);
    let options = ReadOptions::default();
    let mut context = Context::of_file(&options);
    adapt(&mut context);
    let Documents { scans: raw, are_many, mut notes } =
        json::documents(text.trim_start_matches('\u{feff}'), context)?;
    let (mut scans, filter) = (Survey::default(), Filter::default());
    raw.into_iter().for_each(|scan| filter.add(scan, &mut scans, &mut notes));
    if scans.is_empty() {
        return Err(Error::empty("it is empty"));
    }
    drop_many_zeros(&mut scans, &mut notes);
    notes.scans = scans.len();
    Ok(Request { scans, are_many, notes })
}
