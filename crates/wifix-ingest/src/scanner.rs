//! The text that `iw`, `nmcli` and `netsh` print. Each run of one of them is one scan.

mod iw;
mod netsh;
mod nmcli;

use crate::raw::{RawScan, Reading, STALE_SECONDS, Sink};
use crate::text::Text;
use crate::{Error, Format, Result, limits};

/// The tool that alone prints such a line.
pub(crate) fn recognise(line: &str) -> Option<Format> {
    (iw::prints(line).then_some(Format::Iw))
        .or_else(|| netsh::prints(line).then_some(Format::Netsh))
        .or_else(|| nmcli::prints(line).then_some(Format::Nmcli))
}

pub(crate) fn read(format: Format, text: Text, sink: &mut Sink) -> Result<()> {
    let readings = match format {
        Format::Iw => iw::read(text)?,
        Format::Netsh => netsh::read(text)?,
        _ => nmcli::read(text)?,
    };
    if readings.iter().all(|reading| reading.dbm.is_none()) {
        return Err(Error::invalid(format!("this {format} gives no signal strength in dBm")));
    }
    sink.push(RawScan { readings, ..RawScan::default() }, STALE_SECONDS)
}

/// Adds an entry to a scanner's list, within the limit.
fn push<T>(entries: &mut Vec<T>, entry: T) -> Result<()> {
    entries.push(entry);
    limits::check(entries.len(), limits::COLUMNS, "entries in a scan")
}

/// An entry whose strength is yet to come. A BSSID that is not one identifies nothing.
fn entry(bssid: &str, network: &str) -> Reading {
    let access_point = if crate::cell::is_bssid(bssid) { bssid.into() } else { String::new() };
    Reading { access_point, network: network.chars().take(128).collect(), ..Reading::default() }
}

fn percentage(text: &str) -> Option<u16> {
    text.parse().ok().filter(|quality| *quality <= 100)
}
