//! An ESP module's reply to `AT+CWLAP`: `+CWLAP:(3,"lab",-58,"0c:11:22:33:44:55",6)`.

use super::raw::{Collector, Reading};
use super::scanner::{dbm, entry, finish, push};
use crate::bytes::text::Text;
use crate::error::{Error, Result};
use crate::value::cell;

const ENTRY: &str = "+CWLAP:";

pub(super) fn is_own_line(line: &str) -> bool {
    line.trim_start().starts_with(ENTRY) || line.trim() == "AT+CWLAP"
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let mut readings = Vec::new();
    text.for_each_line(|line| match line.trim().strip_prefix(ENTRY) {
        Some(fields) => {
            let lacking = "it lacks the strength or the BSSID; ask for both with AT+CWLAPOPT=1,31";
            push(&mut readings, reading(fields).ok_or_else(|| Error::invalid(lacking))?)
        }
        None if line.trim() == "ERROR" => {
            Err(Error::invalid("the module answered ERROR; it scans only after AT+CWMODE=1"))
        }
        None => Ok(()),
    })?;
    finish(readings, scans)
}

/// Quotes and commas in a network's name are not escaped, so the fields are read from the end.
fn reading(fields: &str) -> Option<Reading> {
    let (before, bssid) = fields.rsplit_once('"')?.0.rsplit_once(",\"")?;
    let (before, strength) = before.rsplit_once([',', '(']).unwrap_or(("", before));
    let network = before.split_once('"').and_then(|(_, name)| name.strip_suffix('"'));
    let is_whole = cell::is_bssid(bssid) && cell::number(strength).is_some();
    is_whole.then(|| Reading { dbm: dbm(strength), ..entry(bssid, network.unwrap_or_default()) })
}
