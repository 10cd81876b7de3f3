//! `netsh wlan show networks mode=bssid`, in any language.

use super::{entry, percentage, push};
use crate::raw::Reading;
use crate::text::Text;
use crate::{Result, Scale, cell};

pub(super) fn prints(line: &str) -> bool {
    numbered(line, "BSSID").is_some_and(cell::is_bssid)
}

pub(super) fn read(mut text: Text) -> Result<Vec<Reading>> {
    let (mut readings, mut network) = (Vec::new(), String::new());
    text.for_each_line(|line| {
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
    Ok(readings)
}

/// The value on a line such as `BSSID 2 : value`.
fn numbered<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (number, value) = line.trim_start().strip_prefix(label)?.split_once(':')?;
    number.trim_matches(is_padding).parse::<u32>().is_ok().then_some(value.trim_matches(is_padding))
}

/// French has no-break spaces, which a console's code page turns into bytes that are not UTF-8.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == char::REPLACEMENT_CHARACTER
}
