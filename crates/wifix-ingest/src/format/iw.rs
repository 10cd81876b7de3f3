//! `iw dev wlan0 scan`

use super::raw::Collector;
use super::scanner::{dbm, entry, finish, push, unescaped};
use crate::bytes::text::Text;
use crate::error::{Error, Result, quoted};
use crate::value::cell;
use crate::value::labels::moment_of_age;

const ABORTED: &str = "scan aborted!";
const FAILED: &str = "command failed: ";

pub(super) fn is_own_line(line: &str) -> bool {
    bssid(line).is_some_and(cell::is_bssid) || line.starts_with(ABORTED) || line.starts_with(FAILED)
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut readings, mut is_named) = (Vec::new(), false);
    text.for_each_line(|line| {
        if line.starts_with(ABORTED) {
            return Err(Error::invalid("iw aborted the scan; scan again"));
        } else if let Some(cause) = line.strip_prefix(FAILED) {
            return Err(Error::invalid(format!("iw failed: {}", quoted(cause))));
        } else if let Some(bssid) = bssid(line) {
            is_named = false;
            return push(&mut readings, entry(bssid, ""));
        }
        let Some((reading, (key, value))) = readings.last_mut().zip(line.split_once(':')) else {
            return Ok(());
        };
        let value = value.trim();
        match (key.trim(), value.strip_suffix("dBm"), value.strip_suffix("ms ago")) {
            ("signal", Some(strength), _) => reading.dbm = dbm(strength),
            ("last seen", _, Some(age)) => reading.heard_at = moment_of_age(age.trim())?,
            // A later `SSID:` is nested in an element that describes another network.
            ("SSID", ..) if !is_named => (reading.network, is_named) = (unescaped(value), true),
            _ => {}
        }
        Ok(())
    })?;
    finish(readings, scans)
}

/// What follows `BSS` on the line that opens a record.
fn bssid(line: &str) -> Option<&str> {
    line.strip_prefix("BSS ")?.split(['(', ' ']).next().filter(|word| *word != "Load:")
}
