//! `netsh wlan show networks mode=bssid`, in any language.

use super::raw::Collector;
use super::scanner::{entry, finish, percentage, push};
use crate::bytes::text::Text;
use crate::error::{Error, Result, shortened};
use crate::options::Scale;
use crate::value::cell;

/// The parts of netsh's complaints that are not translated, with what they mean.
const FAILURES: [(&str, &str); 3] = [
    (
        "ms-settings:privacy-location",
        "netsh lacks the location permission; allow it under Settings, Privacy, Location",
    ),
    ("(wlansvc)", "Windows' wireless service is not running"),
    ("interface is powered down", "Wi-Fi is switched off"),
];

pub(super) fn is_own_line(line: &str) -> bool {
    numbered(line, "BSSID").is_some_and(cell::is_bssid)
        || numbered(line, "SSID").is_some()
        || failure(line).is_some()
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut readings, mut network) = (Vec::new(), String::new());
    let (mut first_line, mut cause) = (String::new(), None);
    text.for_each_line(|line| {
        if first_line.is_empty() {
            first_line = shortened(line.trim(), 200);
        }
        cause = cause.or(failure(line));
        if let Some(name) = numbered(line, "SSID") {
            network = name.into();
        } else if let Some(bssid) = numbered(line, "BSSID") {
            push(&mut readings, entry(bssid, &network))?;
        } else if let Some(reading) = readings.last_mut() {
            // The label is translated, so the signal is known by being a bare percentage.
            let value = line.split_once([':', '：']).map_or("", |(_, value)| value.trim());
            let value = value.strip_suffix('%').or(value.strip_prefix('%'));
            let quality = value.and_then(|value| percentage(value.trim_matches(is_padding)));
            reading.dbm = reading.dbm.or(quality.map(|quality| Scale::Percent.dbm(quality.into())));
        }
        Ok(())
    })?;
    if readings.is_empty() {
        return Err(Error::invalid(match cause {
            Some(cause) => format!("{cause}. It says: {first_line}"),
            None => "it lists no BSSIDs; run `netsh wlan show networks mode=bssid`".into(),
        }));
    }
    finish(readings, scans)
}

fn failure(line: &str) -> Option<&'static str> {
    // A table's row may have any text in it, but has its strengths too.
    let is_row = || line.split([',', ';', '\t']).any(|cell| cell::number(cell.trim()).is_some());
    FAILURES.into_iter().find(|(sign, _)| line.contains(sign) && !is_row()).map(|(_, cause)| cause)
}

/// The value on a line such as `BSSID 2 : value`. Some German versions print `BSSIDD`.
fn numbered<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let rest = line.trim_start().strip_prefix(label)?.trim_start_matches('D');
    let (number, value) = rest.split_once([':', '：'])?;
    number.trim_matches(is_padding).parse::<u32>().is_ok().then_some(value.trim_matches(is_padding))
}

/// French has no-break spaces, which a console's code page turns into bytes that are not UTF-8.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == char::REPLACEMENT_CHARACTER
}
