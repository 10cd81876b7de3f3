//! What the readers of scanners' output share. One run of a scanner is one scan.

use wifix_core::Labels;

use super::raw::{Collector, RawScan, Reading, repeats};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::cell;

/// Hands on the entries of one run as a scan.
pub(super) fn finish(readings: Vec<Reading>, scans: &mut dyn Collector) -> Result<()> {
    if readings.iter().all(|reading| reading.dbm.is_none()) {
        return Err(Error::invalid("this scanner's output gives no signal strength in dBm"));
    }
    // A computer with two adapters lists every access point twice, but no more often.
    let named = readings.iter().filter(|reading| !reading.access_point.is_empty()).count();
    if 2 * repeats(&readings) > named {
        return Err(Error::invalid(
            "this is the output of several runs of a scanner; give each run a file of its own, \
             or pipe each to `wifix record`",
        ));
    }
    scans.push(RawScan::new(readings, Labels::default()))
}

/// Adds an entry to a scanner's list, within the limit.
pub(super) fn push<T>(entries: &mut Vec<T>, entry: T) -> Result<()> {
    entries.push(entry);
    limits::check(entries.len(), limits::COLUMNS, "entries in a scan")
}

/// An entry whose strength is yet to come. A BSSID that is not one identifies nothing.
pub(super) fn entry(bssid: &str, network: &str) -> Reading {
    let access_point = if cell::is_bssid(bssid) { bssid.into() } else { String::new() };
    Reading { access_point, network: network.chars().take(128).collect(), ..Reading::default() }
}

/// A strength that a tool prints in dBm. Drivers give 0 or -256 for one that they do not know.
pub(super) fn dbm(text: &str) -> Option<f32> {
    cell::number(text.trim()).map(|dbm| dbm as f32).filter(|&dbm| cell::is_dbm(dbm) && dbm < 0.0)
}

pub(super) fn percentage(text: &str) -> Option<u16> {
    text.parse().ok().filter(|quality| *quality <= 100)
}

/// A network's name in which the bytes that are not plain ASCII are written as `\xNN`.
pub(super) fn unescaped(name: &str) -> String {
    let mut pieces = name.split("\\x");
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match byte {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend([b"\\x", piece.as_bytes()].concat()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
