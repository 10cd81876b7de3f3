//! The kinds of fault, with the advice for each.

use std::fmt;

use serde::{Serialize, Serializer};
use wifix_core::{Location, Position};

use crate::format::shortened;
use crate::names::axes;

const MOST_EXAMPLES: usize = 5;
const LONGEST_EXAMPLE: usize = 200;
const MOST_RUNS: usize = 40;

/// What is wrong with a survey, gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FaultKind {
    /// No model can be trained on it.
    Untrainable,
    /// Scans sound far more like somewhere else than like where they are labelled.
    DoubtfulLabels,
    /// Access points are strong in places far apart, or change at one place.
    MovingAccessPoints,
    /// Scans hear nothing.
    EmptyScans,
    /// Scans have exactly the readings of an earlier one.
    RepeatedScans,
    /// Floors or places have few scans.
    ThinPlaces,
    /// Points hear too few access points.
    WeakCoverage,
}

impl FaultKind {
    /// What stands before the number of each case, on a page and on its maps.
    pub(crate) fn letter(self) -> &'static str {
        match self {
            Self::Untrainable => "U",
            Self::DoubtfulLabels => "L",
            Self::MovingAccessPoints => "M",
            Self::EmptyScans => "E",
            Self::RepeatedScans => "R",
            Self::ThinPlaces => "T",
            Self::WeakCoverage => "W",
        }
    }
    /// The title and the advice.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Untrainable => (
                "Cannot be trained on",
                "Scans to locate need no labels, but a survey needs them at two points or more.",
            ),
            Self::DoubtfulLabels => (
                "Labels that look wrong",
                "Check the floor, place and coordinates of these scans. Correct or remove them.",
            ),
            Self::MovingAccessPoints => (
                "Access points that seem to move",
                "Leave out hotspots with --exclude. If a fixed one was moved, survey its area again.",
            ),
            Self::EmptyScans => (
                "Empty scans",
                "Training skips them. Check that Wi-Fi was on and the scanner had location permission.",
            ),
            Self::RepeatedScans => (
                "Repeated scans",
                "The scanner gave a cached result. Wait longer between scans, and never test on a \
                 random split, which puts copies on both sides.",
            ),
            Self::ThinPlaces => (
                "Thinly surveyed places",
                "Record more scans there, moving about between them, or correct the name if it is misspelt.",
            ),
            Self::WeakCoverage => (
                "Weak coverage",
                "Scan there with another device. If it hears as little, add an access point.",
            ),
        }
    }
}

/// One scan, place or access point that has a fault.
#[derive(Default)]
pub(super) struct Case {
    pub text: String,
    pub scans: Vec<usize>,
    pub locations: Vec<Location>,
}

/// Where a case of a fault is. It serialises flat, with the coordinates that the survey has.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    /// The case's number among those of its fault, from 1.
    pub case: usize,
    /// As the survey has it.
    pub location: Location,
}

impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let Location { position, floor, building, place } = &self.location;
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("case", &self.case)?;
        if let Some(at) = *position {
            let names =
                if matches!(at, Position::Metres { .. }) { ["x", "y"] } else { ["lon", "lat"] };
            names
                .iter()
                .zip(axes(at))
                .try_for_each(|(name, it)| fields.serialize_entry(name, &it))?;
        }
        for (name, label) in [("floor", floor), ("building", building), ("place", place)] {
            fields.serialize_entry(name, label)?;
        }
        fields.end()
    }
}

/// One kind of fault, everything that has it, and what to do about it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fault {
    /// The kind.
    pub kind: FaultKind,
    /// The kind, in words.
    pub title: &'static str,
    /// Each scan, place or access point that has the fault. Scans are numbered from 1.
    pub cases: Vec<String>,
    /// The numbers of all the scans that have it, ascending.
    pub scans: Vec<usize>,
    /// Where the cases are.
    pub marks: Vec<Mark>,
    /// What to do.
    pub advice: &'static str,
}

impl Fault {
    /// `None` if there are no cases.
    pub(super) fn among(kind: FaultKind, cases: impl IntoIterator<Item = Case>) -> Option<Self> {
        Some(Self::new(kind, cases)).filter(|fault| !fault.cases.is_empty())
    }

    pub(super) fn untrainable(cause: &wifix_core::Error) -> Self {
        Self::new(FaultKind::Untrainable, [Case { text: cause.to_string(), ..Case::default() }])
    }

    fn new(kind: FaultKind, cases: impl IntoIterator<Item = Case>) -> Self {
        let (title, advice) = kind.wording();
        let mut fault = Self { kind, title, cases: vec![], scans: vec![], marks: vec![], advice };
        for (case, Case { text, scans, locations }) in (1..).zip(cases) {
            fault.cases.push(text);
            fault.scans.extend(scans);
            let known = locations.into_iter().filter(|location| *location != Location::default());
            fault.marks.extend(known.map(|location| Mark { case, location }));
        }
        fault.scans.sort_unstable();
        fault
    }

    /// Such as `Scans 2-31, 40.`, if it has any.
    pub(crate) fn scan_numbers(&self) -> Option<String> {
        let mut runs = self.scans.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let listed = Vec::from_iter(runs.by_ref().take(MOST_RUNS)).join(", ");
        let rest = if runs.next().is_some() { ", and more that --json lists" } else { "" };
        (!listed.is_empty()).then(|| format!("Scans {listed}{rest}."))
    }

    /// The title with the number of cases.
    pub(crate) fn heading(&self) -> String {
        match self.kind {
            FaultKind::Untrainable => self.title.into(),
            _ => format!("{}: {}", self.title, self.cases.len()),
        }
    }

    /// The first cases, and how many more there are.
    fn examples(&self) -> impl Iterator<Item = String> {
        let more = self.cases.len().saturating_sub(MOST_EXAMPLES);
        let first = self.cases.iter().take(MOST_EXAMPLES);
        first
            .map(|case| shortened(case, LONGEST_EXAMPLE))
            .chain((more > 0).then(|| format!("and {more} more")))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}", self.heading())?;
        self.examples().try_for_each(|example| writeln!(formatter, "  - {example}"))?;
        if let Some(numbers) = self.scan_numbers().filter(|_| self.cases.len() > MOST_EXAMPLES) {
            writeln!(formatter, "  {numbers}")?;
        }
        write!(formatter, "  {}", self.advice)
    }
}
