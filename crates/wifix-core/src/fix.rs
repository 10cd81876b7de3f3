//! What a user is told about a scan.

use serde::{Deserialize, Serialize};

use crate::{Label, Labels, Position};

/// Whether a scan could be placed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// It was taken in the surveyed area.
    Located,
    /// It is unlike anything in the survey.
    Unknown,
    /// It heard no access point that the model knows.
    NoSignal,
}

impl Status {
    /// The word for it in CSV and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Located => "located",
            Self::Unknown => "unknown",
            Self::NoSignal => "no-signal",
        }
    }
}

/// A spot at a site, with whichever parts the survey had.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// Coordinates of the survey's kind.
    pub position: Option<Position>,
    /// The floor.
    pub floor: Option<Label>,
    /// The building.
    pub building: Option<Label>,
    /// The room or other named place.
    pub place: Option<Label>,
}

/// The part of a scan's labels that says where it was taken.
impl From<&Labels> for Location {
    fn from(labels: &Labels) -> Self {
        let Labels { position, floor, building, place, .. } = labels.clone();
        Self { position, floor, building, place }
    }
}

/// Another place where a scan may have been taken.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alternative {
    /// The place, with its floor and building and no position.
    pub location: Location,
    /// The chance that it is the right one.
    pub probability: f32,
}

/// Where a scan was taken, and how sure that is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// Whether the scan could be placed.
    pub status: Status,
    /// The likeliest location, even when the status is `Unknown`. `None` only for `NoSignal`.
    pub best_guess: Option<Location>,
    /// The chance that the scan is from the surveyed area, that building, floor and place are
    /// right, and that it is within `radius`.
    pub confidence: Option<f32>,
    /// The distance in metres within which 95% of such scans were taken.
    pub radius: Option<f32>,
    /// The next likeliest named places, best first.
    pub alternatives: Vec<Alternative>,
}

impl Fix {
    /// The fix of a scan that heard no known access point.
    pub const NO_SIGNAL: Self = Self {
        status: Status::NoSignal,
        best_guess: None,
        confidence: None,
        radius: None,
        alternatives: Vec::new(),
    };

    /// The location, if the scan was taken in the surveyed area.
    pub fn location(&self) -> Option<&Location> {
        self.best_guess.as_ref().filter(|_| self.status == Status::Located)
    }
}
