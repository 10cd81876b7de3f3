//! Dates and times as seconds since 1970. One with no zone is taken as UTC.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::cell;

/// How one column writes its times, where a single cell cannot tell.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct TimeStyle {
    /// Whether `01/02/2024` is in February. Unknown until some day is past the 12th.
    day_first: Option<bool>,
    /// Numbers count days from 1900, as a spreadsheet's do.
    serial_days: bool,
}

impl TimeStyle {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let day_first = cells.clone().find_map(|cell| match numbers(cell)[..] {
            [13..=31, 1..=12, _, ..] if !is_time_of_day(cell) => Some(true),
            [1..=12, 13..=31, _, ..] if !is_time_of_day(cell) => Some(false),
            _ => None,
        });
        let this_century = |days: f64| (36_526.0..73_051.0).contains(&days);
        let mut filled = cells.filter(|cell| !cell.is_empty());
        let serial_days = filled.clone().all(|cell| cell::number(cell).is_some_and(this_century))
            && filled.any(|cell| cell.len() >= "45000.12345".len());
        Self { day_first, serial_days }
    }

    /// The style of the dates among the strings in some JSON.
    pub fn of_json(text: &str) -> Self {
        let is_date = |string: &&str| {
            let mut parts = string.split([' ', ',']).next().unwrap_or_default().split(['/', '-']);
            parts.clone().count() == 3 && parts.all(|part| part.parse::<u16>().is_ok())
        };
        Self { serial_days: false, ..Self::of(text.split('"').filter(is_date)) }
    }

    pub fn seconds(self, text: &str) -> Option<f64> {
        match cell::number(text) {
            Some(days) if self.serial_days => {
                Some(((days - 25_569.0) * 86_400.0).round()).filter(is_a_date)
            }
            Some(count) => {
                packed(text).and_then(|text| self.written_out(&text)).or(since_1970(count))
            }
            None => match text.parse::<jiff::Timestamp>() {
                Ok(instant) => Some(instant.as_duration().as_secs_f64()),
                Err(_) => self.written_out(text),
            },
        }
    }

    fn written_out(self, text: &str) -> Option<f64> {
        let mut parts = numbers(text);
        let lower = text.to_ascii_lowercase();
        let months = "jan feb mar apr may jun jul aug sep oct nov dec";
        if let Some(month) = months.split(' ').position(|month| lower.contains(month)) {
            let year = parts.iter().position(|&part| part > 1900)?;
            let year = parts.remove(year);
            parts.splice(..0, [year, month as i32 + 1]);
        } else if is_time_of_day(text) {
            parts.splice(..0, [1970, 1, 1]);
        } else if let [first @ 1..=31, second, year, ..] = parts[..] {
            let is_dotted = text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
            let day_first =
                is_dotted || first == second || first > 12 || second <= 12 && self.day_first?;
            let (day, month) = if day_first { (first, second) } else { (second, first) };
            parts.splice(..3, [if year < 100 { year + 2000 } else { year }, month, day]);
        }
        if let [_, _, _, clock] = parts[..] {
            parts.splice(3.., [clock / 10_000, clock / 100 % 100, clock % 100]);
        }
        let fraction = match text.rsplit_once(['.', ',']) {
            Some((_, rest)) if parts.len() == 7 => {
                let digits = String::from_iter(rest.chars().take_while(char::is_ascii_digit));
                format!("0.{digits}").parse().unwrap_or(0.0)
            }
            _ => 0.0,
        };
        parts.resize(6, 0);
        if lower.ends_with("am") || lower.ends_with("pm") {
            parts[3] = parts[3] % 12 + if lower.ends_with("pm") { 12 } else { 0 };
        }
        let part = |index: usize| i8::try_from(parts[index]).ok();
        let year = i16::try_from(parts[0]).ok()?;
        let civil =
            DateTime::new(year, part(1)?, part(2)?, part(3)?, part(4)?, part(5)?, 0).ok()?;
        Some(Offset::UTC.to_timestamp(civil).ok()?.as_second() as f64 + fraction)
    }
}

/// Whether a cell can be nothing but a moment of this century, even with no name above it.
pub(crate) fn is_moment(text: &str) -> bool {
    let either_way = TimeStyle { day_first: Some(false), serial_days: false };
    let is_written = text.contains(':') && !cell::is_bssid(text) || numbers(text).len() == 3;
    (is_written || cell::number(text).is_some())
        && either_way.seconds(text).is_some_and(|seconds| (9.5e8..4.1e9).contains(&seconds))
}

/// Whether a cell has a time of day in it, such as `Mon 9:30`.
pub(crate) fn is_clock(text: &str) -> bool {
    let is_clock = |word: &str| {
        let parts = Vec::from_iter(word.split(['.', '+', 'Z']).next().unwrap_or("").split(':'));
        let is_part = |part: &&str| part.len() <= 2 && part.parse::<u8>().is_ok_and(|it| it < 60);
        (2..=3).contains(&parts.len()) && parts[1].len() == 2 && parts.iter().all(is_part)
    };
    text.split([' ', 'T']).any(is_clock)
}

/// `20240131093000`, perhaps with milliseconds, written out. No Unix time has so many digits.
fn packed(digits: &str) -> Option<String> {
    let is_packed = matches!(digits.len(), 14 | 17) && digits.starts_with("20");
    let part = |range| digits.get(range).filter(|_| is_packed);
    Some(format!("{}-{}-{} {}", part(0..4)?, part(4..6)?, part(6..8)?, part(8..14)?))
}

/// Seconds from a count of seconds, milliseconds, microseconds or nanoseconds.
fn since_1970(count: f64) -> Option<f64> {
    [1.0, 1e3, 1e6, 1e9].into_iter().map(|unit| count / unit).find(is_a_date)
}

/// Whether these seconds are within some 3,000 years of 1970.
fn is_a_date(seconds: &f64) -> bool {
    seconds.abs() < 1e11
}

fn is_time_of_day(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(':')
}

fn numbers(text: &str) -> Vec<i32> {
    let groups = text.split(|c: char| !c.is_ascii_digit());
    groups.filter_map(|digits| digits.parse().ok()).take(8).collect()
}
