//! `nmcli dev wifi list`, terse or as a table.

use super::{entry, percentage, push};
use crate::input::is_remark;
use crate::raw::Reading;
use crate::text::Text;
use crate::{Error, Result, cell};

const ADVICE: &str = "run `nmcli -t -f BSSID,SSID,FREQ,SIGNAL dev wifi list`";

pub(super) fn prints(line: &str) -> bool {
    let has_bssid = || terse_fields(line).iter().any(|field| cell::is_bssid(field));
    signal_offset(line).is_some() || line.contains("\\:") && has_bssid()
}

pub(super) fn read(mut text: Text) -> Result<Vec<Reading>> {
    let (mut rows, mut offset) = (Vec::<Vec<String>>::new(), None);
    text.for_each_line(|line| {
        if let Some(found) = signal_offset(line) {
            offset = Some(found);
        } else if !is_remark(line) {
            let fields = offset.map_or_else(|| terse_fields(line), |at| aligned_fields(line, at));
            if rows.first().is_some_and(|first| first.len() != fields.len()) {
                return Err(Error::invalid(format!(
                    "the fields differ from those above; {ADVICE}"
                )));
            }
            push(&mut rows, fields)?;
        }
        Ok(())
    })?;
    let width = rows.first().map_or(0, Vec::len);
    let bssid = (0..width).max_by_key(|&field| {
        (rows.iter().filter(|row| cell::is_bssid(&row[field])).count(), width - field)
    });
    let Some((bssid, signal)) = bssid.zip(signal_field(&rows, width)) else {
        return Err(Error::invalid(format!("cannot tell which field is the signal; {ADVICE}")));
    };
    let reading = |row: &Vec<String>| {
        let named_first = bssid == 1 && !["", "*", "yes", "no"].contains(&&*row[0]);
        let beside_bssid = row.get(if named_first { 0 } else { bssid + 1 });
        let network = row.iter().find(|field| field.ends_with("_nomap")).or(beside_bssid);
        let dbm = percentage(&row[signal]).map(|quality| f32::from(3 * quality / 5) - 100.0);
        Reading { dbm, ..entry(&row[bssid], network.map_or("", String::as_str)) }
    };
    Ok(rows.iter().map(reading).collect())
}

/// The order of the fields is the user's, and a channel or a name can be a small number too.
fn signal_field(rows: &[Vec<String>], width: usize) -> Option<usize> {
    let all = |field: usize, test: fn(&str) -> bool| rows.iter().all(|row| test(&row[field]));
    let is_channel = |text: &str| percentage(text).is_some_and(|n| n < 15 || n >= 32 && n % 4 == 0);
    let is_measure =
        |text: &str| text.contains(' ') && text.starts_with(|c: char| c.is_ascii_digit());
    let mut fields: Vec<_> =
        (0..width).filter(|&f| all(f, |text| percentage(text).is_some())).collect();
    if fields.iter().any(|&field| !all(field, is_channel)) {
        fields.retain(|&field| !all(field, is_channel));
    }
    if fields.len() > 1 {
        // In the advised order the signal follows the frequency, and in the default one the rate.
        fields.retain(|&field| field > 0 && all(field - 1, is_measure));
    }
    <[usize; 1]>::try_from(fields).ok().map(|[field]| field)
}

/// Where the signal column starts, in characters, if this is the table's header.
fn signal_offset(line: &str) -> Option<usize> {
    let has = |name| line.split(' ').any(|word| word == name);
    let is_header = line.contains("  ") && has("BSSID") && has("SIGNAL");
    line.split_once("SIGNAL").filter(|_| is_header).map(|(before, _)| before.chars().count())
}

/// The BSSID, network and signal on a line of the table.
fn aligned_fields(line: &str, signal_offset: usize) -> Vec<String> {
    let bssid = cell::find_bssid(line).unwrap_or_default();
    let mut cells = line.split("  ").map(str::trim);
    let opted_out = cells.clone().find(|cell| cell.ends_with("_nomap"));
    let network = opted_out.or_else(|| cells.find(|cell| !["", "*", bssid].contains(cell)));
    // Wide characters in a name shift the columns, but by default the signal follows the rate.
    let after_rate = line.rsplit_once("bit/s").and_then(|(_, rest)| rest.split_whitespace().next());
    let at_offset: String = line.chars().skip(signal_offset).take(3).collect();
    let signal = after_rate.filter(|word| percentage(word).is_some()).unwrap_or(at_offset.trim());
    // A name that is a number must not pass for the signal.
    let network = network.filter(|name| percentage(name).is_none()).unwrap_or_default();
    vec![bssid.into(), network.into(), signal.into()]
}

/// The fields of `nmcli -t`, which are separated by colons and escaped with backslashes.
fn terse_fields(line: &str) -> Vec<String> {
    let (mut fields, mut field) = (Vec::new(), String::new());
    let mut characters = line.trim_end().chars().take(1024);
    while let Some(character) = characters.next().filter(|_| fields.len() < 32) {
        match character {
            ':' => fields.push(std::mem::take(&mut field).trim().into()),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
