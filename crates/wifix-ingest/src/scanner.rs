//! The text that `iw`, `nmcli` and `netsh` print.

use crate::cell::{self, find_bssid, is_bssid};
use crate::raw::{RawScan, Reading, STALE_SECONDS, Sink};
use crate::text::Text;
use crate::{Error, Format, Result, limits};

const NMCLI_FIELDS: &str = "run `nmcli -t -f BSSID,SSID,FREQ,SIGNAL dev wifi list`";

/// The tool that alone prints such a line.
pub(crate) fn recognise(line: &str) -> Option<Format> {
    if iw_bssid(line).is_some() || line.starts_with("scan aborted!") {
        Some(Format::Iw)
    } else if netsh_value(line, "BSSID").is_some_and(is_bssid) {
        Some(Format::Netsh)
    } else if line.contains("\\:") && terse_fields(line).iter().any(|field| is_bssid(field))
        || is_nmcli_header(line)
    {
        Some(Format::Nmcli)
    } else {
        None
    }
}

pub(crate) fn read(format: Format, mut text: Text, sink: &mut Sink) -> Result<()> {
    let mut listing = Listing::default();
    text.for_each_line(|line| {
        match format {
            Format::Iw => listing.iw(line)?,
            Format::Netsh => listing.netsh(line),
            _ => listing.nmcli(line)?,
        }
        limits::check(listing.readings.len(), limits::COLUMNS, "entries in a scan")
    })?;
    if listing.readings.iter().all(|reading| reading.dbm.is_none()) {
        return Err(Error::invalid(format!("this {format} gives no signal strength in dBm")));
    }
    sink.push(RawScan { readings: listing.readings, ..RawScan::default() }, STALE_SECONDS)
}

/// The entries of one scan so far.
#[derive(Default)]
struct Listing {
    readings: Vec<Reading>,
    /// The network that netsh is listing the access points of.
    network: String,
    /// Where nmcli's table has its signal column, in characters.
    signal_column: Option<usize>,
}

impl Listing {
    fn iw(&mut self, line: &str) -> Result<()> {
        if line.starts_with("scan aborted!") {
            return Err(Error::invalid("iw aborted the scan; scan again"));
        } else if let Some(bssid) = iw_bssid(line) {
            self.readings.push(Reading { access_point: bssid.into(), ..Reading::default() });
        }
        let Some((reading, (key, value))) = self.readings.last_mut().zip(line.split_once(':'))
        else {
            return Ok(());
        };
        let amount = |unit| value.trim().strip_suffix(unit).and_then(|n| cell::number(n.trim()));
        match key.trim() {
            "signal" => {
                reading.dbm = amount("dBm").map(|dbm| dbm as f32).filter(|&dbm| cell::is_dbm(dbm))
            }
            "last seen" => {
                reading.heard_at = amount("ms ago").map(|ms| -ms / 1e3).or(reading.heard_at)
            }
            "SSID" => reading.network = value.trim().into(),
            _ => {}
        }
        Ok(())
    }

    fn netsh(&mut self, line: &str) {
        if let Some(network) = netsh_value(line, "SSID") {
            self.network = network.chars().take(64).collect();
        } else if let Some(bssid) = netsh_value(line, "BSSID") {
            let (access_point, network) = (bssid.into(), self.network.clone());
            self.readings.push(Reading { access_point, network, ..Reading::default() });
        } else if let Some(reading) = self.readings.last_mut() {
            // The label is translated, so the signal is known by being a bare percentage.
            let value = line.split_once([':', '：']).map_or("", |(_, value)| value.trim());
            let value = value.strip_suffix('%').or(value.strip_prefix('%'));
            let quality = value.and_then(|value| percentage(value.trim_matches(is_padding)));
            reading.dbm = reading.dbm.or(quality.map(|quality| f32::from(quality) / 2.0 - 100.0));
        }
    }

    fn nmcli(&mut self, line: &str) -> Result<()> {
        if is_nmcli_header(line) {
            self.signal_column =
                line.split_once("SIGNAL").map(|(before, _)| before.chars().count());
            return Ok(());
        } else if crate::input::is_remark(line) {
            return Ok(());
        }
        let fields = match self.signal_column {
            Some(column) => aligned_fields(line, column),
            None => terse_fields(line),
        };
        let fields: Vec<&str> = fields.iter().map(|field| field.trim()).collect();
        let bssid = fields.iter().position(|field| cell::is_colon_bssid(field.as_bytes()));
        let signal = fields.iter().rposition(|field| percentage(field).is_some());
        let Some((bssid, signal)) = bssid.zip(signal) else {
            return Err(Error::invalid(format!("expected a BSSID and a signal; {NMCLI_FIELDS}")));
        };
        // The order of the fields is the user's. A number that ends the line, or that follows the
        // frequency or rate, is the signal; any other might be the channel.
        let is_last = signal + 1 == fields.len();
        let follows_unit = fields[..signal].last().is_some_and(|field| field.contains(' '));
        let numbers = fields.iter().filter(|field| percentage(field).is_some()).count();
        if numbers > 1 && !is_last && !follows_unit {
            return Err(Error::invalid(format!(
                "cannot tell which field is the signal; {NMCLI_FIELDS}"
            )));
        }
        let opted_out = fields.iter().find(|field| field.ends_with("_nomap"));
        let network =
            opted_out.or(fields.get(if bssid == 1 && fields[0].len() > 1 { 0 } else { bssid + 1 }));
        self.readings.push(Reading {
            access_point: fields[bssid].into(),
            network: network.copied().unwrap_or_default().into(),
            dbm: percentage(fields[signal]).map(|quality| f32::from(3 * quality / 5) - 100.0),
            heard_at: None,
        });
        Ok(())
    }
}

fn iw_bssid(line: &str) -> Option<&str> {
    line.strip_prefix("BSS ")?.get(..17).filter(|bssid| is_bssid(bssid))
}

/// The value on a line such as `BSSID 2 : value`.
fn netsh_value<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (number, value) = line.trim_start().strip_prefix(label)?.split_once(':')?;
    number.trim_matches(is_padding).parse::<u32>().is_ok().then_some(value.trim_matches(is_padding))
}

/// French has no-break spaces, which a console's code page turns into bytes that are not UTF-8.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == char::REPLACEMENT_CHARACTER
}

fn percentage(text: &str) -> Option<u16> {
    text.parse().ok().filter(|quality| *quality <= 100)
}

fn is_nmcli_header(line: &str) -> bool {
    let has = |name| line.split(' ').any(|word| word == name);
    line.contains("  ") && has("BSSID") && has("SIGNAL")
}

/// The BSSID, network and signal on a line of nmcli's table for people.
fn aligned_fields(line: &str, signal_column: usize) -> Vec<String> {
    let bssid = find_bssid(line).unwrap_or_default();
    let after = line.split_once(bssid).map_or("", |(_, after)| after.trim_start());
    let network = after.split("  ").next().unwrap_or_default();
    // Wide characters in a name shift the columns, but the signal always follows the rate.
    let signal: String = match line.rsplit_once("bit/s") {
        Some((_, rest)) => rest.into(),
        None => line.chars().skip(signal_column).collect(),
    };
    let signal = signal.split_whitespace().next().unwrap_or_default();
    vec![bssid.into(), network.into(), signal.into()]
}

/// The fields of `nmcli -t`, which are separated by colons and escaped with backslashes.
fn terse_fields(line: &str) -> Vec<String> {
    let (mut fields, mut field) = (Vec::new(), String::new());
    let mut characters = line.chars().take(4096);
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
