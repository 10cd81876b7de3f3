//! How figures and names are written, the same way everywhere.

use std::time::Duration;

pub(crate) fn metres(value: f64) -> String {
    format!("{value:.2} m")
}

/// A share from 0 to 1, as a percentage.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A time, in the unit that suits it.
pub fn duration(time: Duration) -> String {
    scaled(time.as_secs_f64() * 1e6, &["µs", "ms", "s"])
}

/// A size, in the unit that suits it.
pub fn bytes(count: u64) -> String {
    scaled(count as f64 / 1e3, &["kB", "MB", "GB"])
}

/// The value in the largest of `units`, each a thousand times the last, that keeps it above 1.
fn scaled(value: f64, units: &[&str]) -> String {
    match units {
        [_, larger @ ..] if value >= 1e3 && !larger.is_empty() => scaled(value / 1e3, larger),
        _ => format!("{value:.1} {}", units.first().unwrap_or(&"")),
    }
}

/// Text with no line break or terminal escape in it.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// One line of at most `limit` characters, with an ellipsis where it was cut.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit.saturating_sub(1)) {
        Some((cut, _)) if text[cut..].chars().nth(1).is_some() => one_line(&text[..cut]) + "…",
        _ => one_line(text),
    }
}
