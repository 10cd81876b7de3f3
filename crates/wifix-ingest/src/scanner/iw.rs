//! `iw dev wlan0 scan`

use super::{entry, push};
use crate::raw::Reading;
use crate::text::Text;
use crate::{Error, Result, cell};

const ABORTED: &str = "scan aborted!";

pub(super) fn prints(line: &str) -> bool {
    bssid(line).is_some_and(cell::is_bssid) || line.starts_with(ABORTED)
}

pub(super) fn read(mut text: Text) -> Result<Vec<Reading>> {
    let mut readings = Vec::new();
    text.for_each_line(|line| {
        if line.starts_with(ABORTED) {
            return Err(Error::invalid("iw aborted the scan; scan again"));
        } else if let Some(bssid) = bssid(line) {
            return push(&mut readings, entry(bssid, ""));
        }
        if let Some((reading, (key, value))) = readings.last_mut().zip(line.split_once(':')) {
            let amount = |unit| cell::number(value.trim().strip_suffix(unit)?.trim());
            match (key.trim(), amount("dBm"), amount("ms ago")) {
                ("signal", Some(dbm), _) => {
                    reading.dbm = Some(dbm as f32).filter(|&n| cell::is_dbm(n))
                }
                ("last seen", _, Some(age)) => reading.heard_at = Some(-age / 1e3),
                ("SSID", ..) => reading.network = value.trim().into(),
                _ => {}
            }
        }
        Ok(())
    })?;
    Ok(readings)
}

/// What follows `BSS` on the line that opens a record.
fn bssid(line: &str) -> Option<&str> {
    line.strip_prefix("BSS ")?.split(['(', ' ']).next().filter(|word| *word != "Load:")
}
