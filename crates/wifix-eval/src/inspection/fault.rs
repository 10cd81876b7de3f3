//! The kinds of fault, with the advice for each.

use std::fmt;

use serde::Serialize;

use crate::format::shortened;

const MOST_EXAMPLES: usize = 5;
const LONGEST_EXAMPLE: usize = 200;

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

/// One kind of fault, everything that has it, and what to do about it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fault {
    /// The kind.
    pub kind: FaultKind,
    /// The kind, in words.
    pub title: &'static str,
    /// Each scan, place or access point that has the fault. Scans are numbered from 1.
    pub cases: Vec<String>,
    /// What to do.
    pub advice: &'static str,
}

impl Fault {
    /// `None` if there are no cases.
    pub(super) fn among(kind: FaultKind, cases: impl IntoIterator<Item = String>) -> Option<Self> {
        Some(Self::new(kind, cases.into_iter().collect())).filter(|fault| !fault.cases.is_empty())
    }

    pub(super) fn untrainable(cause: &wifix_core::Error) -> Self {
        Self::new(FaultKind::Untrainable, vec![cause.to_string()])
    }

    fn new(kind: FaultKind, cases: Vec<String>) -> Self {
        let (title, advice) = kind.wording();
        Self { kind, title, cases, advice }
    }

    /// The title with the number of cases.
    pub(crate) fn heading(&self) -> String {
        match self.kind {
            FaultKind::Untrainable => self.title.into(),
            _ => format!("{}: {}", self.title, self.cases.len()),
        }
    }

    /// The first cases, and how many more there are.
    pub(crate) fn examples(&self) -> impl Iterator<Item = String> {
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
        write!(formatter, "  {}", self.advice)
    }
}
