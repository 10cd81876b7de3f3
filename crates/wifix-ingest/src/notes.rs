//! What was worked out, and what was left out, while reading.

use std::collections::BTreeMap;

use crate::Role;
use crate::error::quoted;

/// The kinds of input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One scan a row and one access point a column.
    #[default]
    WideTable,
    /// One reading a row.
    LongTable,
    /// JSON Lines, FIND3, geosubmit or `termux-wifi-scaninfo`.
    Json,
    /// The output of `iw`.
    Iw,
    /// The output of `nmcli`.
    Nmcli,
    /// The output of `netsh`.
    Netsh,
    /// Scans between waypoints.
    Walk,
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::WideTable => "a wide table",
            Self::LongTable => "a long table",
            Self::Json => "JSON",
            Self::Iw => "iw output",
            Self::Nmcli => "nmcli output",
            Self::Netsh => "netsh output",
            Self::Walk => "walks",
        })
    }
}

/// Why something in a file was not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Omission {
    /// A title, comment, row of units or repeated header.
    NotData,
    /// A row with nothing in it.
    EmptyRow,
    /// The last line of JSON Lines, whose writing was interrupted.
    CutLine,
    /// A row of a label file that no scan has the id of.
    UnusedLabels,
    /// A reading much older than the rest of its scan.
    Stale,
    /// A reading whose BSSID identifies nothing.
    InvalidBssid,
    /// A reading of a network that has opted out of positioning.
    NoMap,
    /// A reading of an access point that the options exclude.
    Excluded,
    /// A reading with no strength, or with a number that no receiver measures.
    NoStrength,
    /// A reading of 0, where there are so many that they stand for "not heard".
    Zero,
    /// The weaker reading of an access point that is twice in one scan.
    Repeated,
    /// A scan with neither a position nor a place, where the options ask for that.
    Unlabelled,
    /// A time in no known form. Its scan is kept.
    Time,
    /// A file in a folder that holds no scans.
    OtherFile,
}

impl Omission {
    fn description(self) -> &'static str {
        match self {
            Self::NotData => "titles, comments and other lines that are not data",
            Self::EmptyRow => "empty rows",
            Self::CutLine => "last lines that were cut short",
            Self::UnusedLabels => "rows of labels whose id no scan has",
            Self::Stale => "stale readings",
            Self::InvalidBssid => "readings with an invalid BSSID",
            Self::NoMap => "readings of _nomap networks",
            Self::Excluded => "readings of excluded access points",
            Self::NoStrength => "readings with no possible strength in dBm",
            Self::Zero => "zeros, which are too many to be readings",
            Self::Repeated => "weaker repeats of an access point within a scan",
            Self::Unlabelled => "scans with no position or place",
            Self::Time => "unreadable or ambiguous times (write them as 2024-01-31 09:30:00)",
            Self::OtherFile => "files that hold no scans",
        }
    }
}

/// An account of one input, for its user to check.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {
    /// What it was read as.
    pub format: Format,
    /// How many scans it gave.
    pub scans: usize,
    /// The number that was taken for "not heard".
    pub unheard: Option<f32>,
    /// The columns read as access points.
    pub signal_columns: Vec<String>,
    /// How many of those there are, if they go by their order because there is no header.
    pub numbered_columns: Option<usize>,
    /// Every other column, and what it was read as.
    pub columns: Vec<(Role, String)>,
    /// Decisions that the user may want to overrule.
    pub remarks: Vec<String>,
    omitted: BTreeMap<Omission, usize>,
}

impl Notes {
    /// How many rows, readings or files were left out for this reason.
    pub fn omitted(&self, reason: Omission) -> usize {
        self.omitted.get(&reason).copied().unwrap_or(0)
    }

    /// The account as lines of text.
    pub fn lines(&self) -> Vec<String> {
        let plural = if self.scans == 1 { "" } else { "s" };
        let mut lines = vec![format!("{} scan{plural}, read as {}", self.scans, self.format)];
        if !self.signal_columns.is_empty() {
            let (count, names) = (self.signal_columns.len(), listed(&self.signal_columns));
            lines.push(format!("access point columns ({count}): {names}"));
        }
        let (ignored, used): (Vec<_>, Vec<_>) =
            self.columns.iter().partition(|(role, _)| *role == Role::Ignore);
        if !used.is_empty() {
            let used = used.iter().map(|(role, name)| format!("{} as {role}", quoted(name)));
            lines.push(format!("read {}", used.collect::<Vec<_>>().join(", ")));
        }
        if !ignored.is_empty() {
            let names: Vec<_> = ignored.iter().map(|(_, name)| name).collect();
            lines.push(format!("ignored columns: {}", listed(&names)));
        }
        lines.extend(self.unheard.map(|marker| format!("{marker} means not heard")));
        lines.extend(self.remarks.iter().cloned());
        let omitted = self.omitted.iter();
        lines
            .extend(omitted.map(|(why, count)| format!("left out {}: {count}", why.description())));
        lines
    }

    pub(crate) fn omit(&mut self, reason: Omission, count: usize) {
        if count > 0 {
            *self.omitted.entry(reason).or_default() += count;
        }
    }

    pub(crate) fn remark(&mut self, remark: impl Into<String>) {
        let remark = remark.into();
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    /// Takes in the notes on another part of the same input.
    pub(crate) fn merge(&mut self, other: Self) {
        if self.signal_columns.is_empty() {
            self.signal_columns = other.signal_columns;
        }
        if !other.columns.is_empty() {
            let known: foldhash::HashSet<_> = self.columns.iter().cloned().collect();
            self.columns.extend(other.columns.into_iter().filter(|column| !known.contains(column)));
        }
        self.unheard = self.unheard.or(other.unheard);
        self.numbered_columns = self.numbered_columns.or(other.numbered_columns);
        other.remarks.into_iter().for_each(|remark| self.remark(remark));
        other.omitted.into_iter().for_each(|(reason, count)| self.omit(reason, count));
    }
}

/// Names for a message: all of a few, or the ends of a long list.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    match names {
        [first, second, .., last] if names.len() > 16 => {
            format!(
                "{}, ... {}",
                listed(&[first.as_ref(), second.as_ref()][..]),
                quoted(last.as_ref())
            )
        }
        _ => names.iter().map(|name| quoted(name.as_ref())).collect::<Vec<_>>().join(", "),
    }
}
