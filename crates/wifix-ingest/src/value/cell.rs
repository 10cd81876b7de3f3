//! Numbers and names as people write them.

use unicode_normalization::UnicodeNormalization;
use wifix_core::{Label, access_point_id};

use crate::error::{Error, Result, quoted};
use crate::options::Scale;

/// The weakest strength that any receiver reports. LoRa reaches about -140 dBm.
pub(crate) const WEAKEST: f32 = -150.0;

/// Even beside the antenna a receiver seldom reports more. Small negative numbers are not dBm.
pub(crate) const STRONGEST_USUAL: f32 = -15.0;

/// Numbers that tools write for "not heard", with either sign.
pub(crate) const MARKERS: [f32; 6] = [100.0, 127.0, 200.0, 255.0, 999.0, 9999.0];

/// Possible readings that tools also write for "not heard".
pub(crate) const ROUND_FLOORS: [f32; 7] = [-100.0, -105.0, -110.0, -120.0, -127.0, -128.0, -150.0];

pub(crate) fn is_round_floor(value: f64) -> bool {
    ROUND_FLOORS.contains(&(value as f32))
}

/// Whether a receiver could have measured this.
pub(crate) fn is_dbm(value: f32) -> bool {
    (WEAKEST..=0.0).contains(&value)
}

/// The strength that a number stands for, or `None` for the numbers that tools write for none.
pub(crate) fn strength(value: f32) -> Result<Option<f32>> {
    if is_dbm(value) {
        Ok(Some(value))
    } else if value > 0.0 && !MARKERS.contains(&value) {
        Err(Error::invalid(format!("{value} is not a strength in dBm, which is 0 or negative")))
    } else {
        Ok(None)
    }
}

/// Whether a cell is empty, or says that it is.
pub(crate) fn is_blank(cell: &str) -> bool {
    let words = ["", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "nil", "-", "--", "?"];
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The number in a trimmed cell. It may have a decimal comma, a typographic minus or a unit.
pub(crate) fn number(cell: &str) -> Option<f64> {
    if let Ok(whole) = cell.parse::<i32>() {
        return Some(whole.into());
    }
    let tidied = || {
        let bare = ["dBm", "dbm", "DBM", "dB", "m", "°"].iter().find_map(|u| cell.strip_suffix(u));
        let digits = Some(bare.unwrap_or(cell).trim_end());
        let digits = digits.filter(|digits| digits.ends_with(|c: char| c.is_ascii_digit()))?;
        digits.replace(['\u{2212}', '\u{2013}'], "-").replace(',', ".").parse().ok()
    };
    cell.parse().ok().or_else(tidied).filter(|number: &f64| !number.is_nan())
}

/// The number in a cell of a signal column. One with a percent sign is turned into dBm.
pub(crate) fn signal(cell: &str) -> Option<f32> {
    let quality = || number(cell.strip_suffix('%')?.trim_end());
    let from_quality = || quality().map(|quality| Scale::Percent.dbm(quality as f32));
    number(cell).map(|value| value as f32).or_else(from_quality)
}

/// The number in a cell that must hold one or be blank.
pub(crate) fn optional_number(cell: &str) -> Result<Option<f64>> {
    match number(cell) {
        None if !is_blank(cell) => Err(Error::invalid(format!("{} is not a number", quoted(cell)))),
        number => Ok(number),
    }
}

/// How many decimals a number needs, up to 9.
pub(crate) fn decimals(number: f64) -> i32 {
    let is_enough = |&count: &i32| {
        let scaled = number * 10_f64.powi(count);
        (scaled - scaled.round()).abs() < 1e-9 * 10_f64.powi(count)
    };
    (0..9).find(is_enough).unwrap_or(9)
}

/// The name in a cell, with one spelling for accents and spaces.
pub(crate) fn label(cell: &str) -> Result<Option<Label>> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    if cell.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::invalid(format!(
            "{} is not UTF-8; save the file as UTF-8",
            quoted(cell)
        )));
    }
    Ok(match cell {
        "" => None,
        _ if cell.is_ascii() => Some(cell.into()),
        _ => Some(cell.replace('\u{a0}', " ").nfc().collect::<String>().into()),
    })
}

/// A table's cell without the mark that keeps a formula from running, or empty if it says so.
pub(crate) fn unescaped(cell: &str) -> &str {
    match cell {
        "NaN" | "nan" | "NA" | "N/A" | "#N/A" | "null" | "NULL" => "",
        _ => cell.strip_prefix('\'').filter(|rest| starts_formula(rest)).unwrap_or(cell),
    }
}

/// Whether a spreadsheet would run this text.
pub(crate) fn starts_formula(text: &str) -> bool {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    text.starts_with(['\t', '\r'])
        || !is_number && text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Whether this is a BSSID, in any spelling.
pub(crate) fn is_bssid(name: &str) -> bool {
    is_colon_bssid(name.as_bytes())
        || (11..=19).contains(&name.len()) && is_colon_bssid(access_point_id(name).as_bytes())
}

/// The first BSSID within a longer text, such as `wifi-0c:11:22:33:44:55`.
pub(crate) fn find_bssid(text: &str) -> Option<&str> {
    let bytes = text.as_bytes();
    let is_whole = |start: usize| {
        let goes_on = matches!(bytes[start + 17..], [b':', digit, ..] if digit.is_ascii_hexdigit());
        let began_earlier = start >= 3 && is_colon_bssid(&bytes[start - 3..start + 14]);
        !goes_on && !began_earlier
    };
    let mut windows = bytes.windows(17).enumerate();
    let (start, _) = windows.find(|&(start, window)| is_colon_bssid(window) && is_whole(start))?;
    text.get(start..start + 17)
}

fn is_colon_bssid(bytes: &[u8]) -> bool {
    let fits = |(index, byte): (usize, &u8)| match index % 3 {
        2 => *byte == b':',
        _ => byte.is_ascii_hexdigit(),
    };
    bytes.len() == 17 && bytes.iter().enumerate().all(fits)
}
