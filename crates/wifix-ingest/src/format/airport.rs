//! `sudo airport -s`, on macOS before 14.4.

use super::raw::{Collector, Reading};
use super::scanner::{dbm, entry, finish, push};
use crate::bytes::text::Text;
use crate::error::{Error, Result};
use crate::value::cell;

const REMOVED: &str = "WARNING: The airport command line tool is deprecated";

pub(super) fn is_own_line(line: &str) -> bool {
    // The fifth name tells it from a table of the user's own with spaces between its cells.
    let names = ["SSID", "BSSID", "RSSI", "CHANNEL", "HT"];
    line.split_whitespace().take(names.len()).eq(names) || line.starts_with(REMOVED)
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut readings, mut is_removed) = (Vec::new(), false);
    text.for_each_line(|line| {
        is_removed |= line.starts_with(REMOVED);
        reading(line).map_or(Ok(()), |reading| push(&mut readings, reading))
    })?;
    if readings.is_empty() {
        return Err(Error::invalid(if is_removed {
            "from macOS 14.4 on, airport does not scan, and no other command of macOS prints BSSIDs"
        } else {
            "airport printed no BSSIDs; from macOS 12 on, it shows them only under sudo"
        }));
    }
    finish(readings, scans)
}

/// A network's name may have spaces, so the row is read outwards from its BSSID.
fn reading(line: &str) -> Option<Reading> {
    let bssid = line.rsplit(' ').find(|word| word.contains(':') && cell::is_bssid(word))?;
    let (network, rest) = line.rsplit_once(bssid)?;
    Some(Reading { dbm: dbm(rest.split_whitespace().next()?), ..entry(bssid, network.trim()) })
}
