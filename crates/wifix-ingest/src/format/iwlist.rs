//! `iwlist wlan0 scan`, and OpenWrt's `iwinfo wlan0 scan`, which is modelled on it.

use super::raw::Collector;
use super::scanner::{dbm, entry, finish, push, unescaped};
use crate::bytes::text::Text;
use crate::error::{Error, Result, quoted};
use crate::value::cell;
use crate::value::labels::moment_of_age;

const FAILURES: [&str; 4] = [
    "No scan results",
    "Scanning not possible",
    "Interface doesn't support scanning",
    "Failed to read scan data",
];

pub(super) fn is_own_line(line: &str) -> bool {
    address(line).is_some_and(cell::is_bssid) || is_failure(line)
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut readings, mut failure) = (Vec::new(), None);
    text.for_each_line(|line| {
        let line = line.trim();
        if let Some(bssid) = address(line) {
            return push(&mut readings, entry(bssid, ""));
        }
        let Some(reading) = readings.last_mut() else {
            failure = is_failure(line).then(|| quoted(line)).or(failure.take());
            return Ok(());
        };
        let between = |before: &str, after: &str| {
            Some(line.split_once(before)?.1.rsplit_once(after)?.0.trim())
        };
        if line.starts_with("ESSID:") {
            reading.network = between("\"", "\"").map(unescaped).unwrap_or_default();
        } else if let Some((_, level)) = line.split_once("Signal") {
            // `Signal level=60/100` is on a scale of the driver's own, and the noise may follow.
            let level = level.trim_start_matches(" level").trim_start_matches([':', '=']);
            reading.dbm = level.split_once("dBm").and_then(|(strength, _)| dbm(strength));
        } else if let Some(age) = between("Last beacon:", "ms ago") {
            reading.heard_at = moment_of_age(age)?;
        }
        Ok(())
    })?;
    // With no interface named, `iwlist` complains of each one that is not wireless.
    match failure.filter(|_| readings.is_empty()) {
        Some(failure) => Err(Error::invalid(format!("the scanner failed: {failure}"))),
        None => finish(readings, scans),
    }
}

/// The BSSID on a line such as `Cell 01 - Address: BSSID`.
fn address(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix("Cell ")?.split_once("- Address:")?.1.trim())
}

fn is_failure(line: &str) -> bool {
    // The name of an interface may stand before it.
    let message = line.split_once("  ").map_or(line, |(_, message)| message.trim_start());
    FAILURES.iter().any(|failure| message.starts_with(failure))
}
