//! What was worked out, and what was left out, while reading.

use std::collections::BTreeMap;

use crate::error::quoted;
use crate::role::Role;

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
    /// The output of macOS's `airport`.
    Airport,
    /// The output of `iwlist` or of OpenWrt's `iwinfo`.
    Iwlist,
    /// An ESP module's reply to `AT+CWLAP`.
    Esp,
    /// Scans between waypoints.
    Walk,
    /// A log of the GetSensorData app.
    SensorLog,
    /// Access points and their dBm, in memory.
    Readings,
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
            Self::Airport => "airport output",
            Self::Iwlist => "iwlist or iwinfo output",
            Self::Esp => "an AT+CWLAP reply",
            Self::Walk => "walks",
            Self::SensorLog => "a GetSensorData log",
            Self::Readings => "lists of readings",
        })
    }
}

/// Why something in a file was not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Omission {
    /// A title, comment, row of units, repeated header or total.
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
    /// A scan with neither a position nor a place, where the options ask for that or its position
    /// was a poor one.
    Unlabelled,
    /// A time in no known form. Its scan is kept.
    Time,
    /// A `moved` that is a single value. Its scan is kept.
    Motion,
    /// A reading of a cell tower.
    CellTower,
    /// A phone's position that is too vague, or too far in time from its scan.
    PoorPosition,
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
            Self::Motion => {
                "values of `moved` that are not metres east and north, such as [1.5, -0.2]"
            }
            Self::CellTower => "readings of cell towers",
            Self::PoorPosition => "positions unsure by over 200 m, or over 20 s from their scan",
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
    /// The files of a folder that hold no scans.
    pub other_files: Vec<String>,
    /// What else was decided.
    pub remarks: Vec<String>,
    omitted: BTreeMap<Omission, usize>,
    /// How to name the location, if a table had none.
    pub(crate) location_advice: Option<String>,
    /// How `--column` names the two columns that were read as plain x and y.
    pub(crate) axes: Option<[String; 2]>,
}

impl Notes {
    /// How many rows, readings or scans were left out for this reason.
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
        lines.extend(self.roles());
        lines.extend(self.unheard.map(|marker| format!("{marker} means not heard")));
        lines.extend(self.remarks.iter().cloned());
        let omitted = self.omitted.iter();
        lines
            .extend(omitted.map(|(why, count)| format!("left out {}: {count}", why.description())));
        if !self.other_files.is_empty() {
            lines.push(format!("left out files that hold no scans: {}", listed(&self.other_files)));
        }
        lines
    }

    /// Drops what was noted of columns that no longer say where the scans are.
    pub(crate) fn forget_location(&mut self) {
        use Role::*;
        self.columns
            .retain(|(role, _)| ![X, Y, Z, Lat, Lon, Floor, Building, Place].contains(role));
        self.remarks.retain(|remark| Some(remark) != self.location_advice.as_ref());
        (self.axes, self.location_advice) = (None, None);
    }

    /// The columns that were read as labels, and those that were not read.
    pub(crate) fn roles(&self) -> Vec<String> {
        let (ignored, used): (Vec<_>, Vec<_>) =
            self.columns.iter().partition(|(role, _)| *role == Role::Ignore);
        let used =
            Vec::from_iter(used.iter().map(|(role, name)| format!("{} as {role}", quoted(name))));
        let ignored = Vec::from_iter(ignored.iter().map(|(_, name)| name));
        let lines = [
            (!used.is_empty()).then(|| format!("read {}", used.join(", "))),
            (!ignored.is_empty()).then(|| format!("ignored columns: {}", listed(&ignored))),
        ];
        lines.into_iter().flatten().collect()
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
        if let Some(marker) = other.unheard
            && *self.unheard.get_or_insert(marker) != marker
        {
            self.remark(format!("in some files, {marker} means not heard"));
        }
        self.location_advice = self.location_advice.take().or(other.location_advice);
        self.axes = self.axes.take().or(other.axes);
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
