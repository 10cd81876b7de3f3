//! Saying where, and which scans.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use wifix::ingest::coordinate_cells;
use wifix::{Label, Labels, Location, Position};

use crate::error::{Result, refuse};

/// Positions closer than this many metres are one point.
const SAME_POINT: f64 = 0.005;

/// A location, or part of one, with the fields that a survey's lines have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spot {
    /// In metres.
    pub x: Option<f64>,
    /// In metres.
    pub y: Option<f64>,
    /// In degrees.
    pub lat: Option<f64>,
    /// In degrees.
    pub lon: Option<f64>,
    /// The floor.
    pub floor: Option<Label>,
    /// The building.
    pub building: Option<Label>,
    /// The room or other named place.
    pub place: Option<Label>,
}

impl From<Location> for Spot {
    fn from(Location { position, floor, building, place }: Location) -> Self {
        let [x, y, lat, lon] = coordinate_cells(&Labels { position, ..Labels::default() });
        Self { x, y, lat, lon, floor, building, place }
    }
}

impl Spot {
    /// Refuses half a position, and one that is out of range. A blank name is none.
    pub fn location(&self) -> Result<Location> {
        let position = match (self.x, self.y, self.lat, self.lon) {
            (Some(x), Some(y), None, None) => Some(Position::Metres { x, y }),
            (None, None, Some(lat), Some(lon)) => Some(Position::Degrees { lat, lon }),
            (None, None, None, None) => None,
            _ => return refuse("a position is `x` and `y`, or else `lat` and `lon`"),
        };
        if position.is_some_and(|position| !position.is_valid()) {
            return refuse("the position is out of range");
        }
        let [floor, building, place] = [&self.floor, &self.building, &self.place].map(|name| {
            Some(name.as_ref()?.as_str().trim()).filter(|text| !text.is_empty()).map(Label::from)
        });
        Ok(Location { position, floor, building, place })
    }
}

/// Such as `library, floor 2, archive, (3.5, 12)`.
impl fmt::Display for Spot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = self.x.zip(self.y).or(self.lat.zip(self.lon));
        let parts = [
            self.building.as_ref().map(Label::to_string),
            self.floor.as_ref().map(|floor| format!("floor {floor}")),
            self.place.as_ref().map(Label::to_string),
            position.map(|(first, second)| format!("({first}, {second})")),
        ];
        formatter.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}

/// The scans that meet every condition that is given.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// They have each of these labels.
    pub at: Spot,
    /// They have none of the labels that `at` leaves out.
    pub exact: bool,
    /// They have no floor.
    pub no_floor: bool,
    /// This device took them.
    pub device: Option<Label>,
    /// They have one of these numbers in the survey, from 1.
    pub numbers: BTreeSet<usize>,
    /// They are among this many latest of the scans that meet the other conditions.
    pub last: Option<usize>,
}

impl Selection {
    /// Their indices, ascending. It is an error if there is no condition or no such scan.
    pub(crate) fn find(&self, scans: &[Labels]) -> Result<Vec<usize>> {
        let at = self.at.location()?;
        if (Self { at: at.clone().into(), exact: false, ..self.clone() }) == Self::default() {
            return refuse("say which scans: by place, position, floor, device or number");
        } else if let Some(number) = self.numbers.iter().find(|&&it| it == 0 || it > scans.len()) {
            return refuse(format!("there is no scan {number}; the survey has {}", scans.len()));
        }
        let is_chosen = |&scan: &usize| {
            self.is_at(&at, &scans[scan])
                && (self.device.is_none() || self.device == scans[scan].device)
                && !(self.no_floor && scans[scan].floor.is_some())
                && (self.numbers.is_empty() || self.numbers.contains(&(scan + 1)))
        };
        let mut found = Vec::from_iter((0..scans.len()).filter(is_chosen));
        found.drain(..found.len().saturating_sub(self.last.unwrap_or(usize::MAX)));
        let levels = found.iter().map(|&scan| (&scans[scan].building, &scans[scan].floor));
        match BTreeSet::from_iter(levels).len() {
            0 => refuse(format!("the survey has no scan{self}")),
            2.. if at.position.is_some() => {
                refuse("that position is on several floors; name the floor, and its building")
            }
            _ => Ok(found),
        }
    }

    fn is_at(&self, at: &Location, labels: &Labels) -> bool {
        let admits = |wanted: &Option<Label>, own: &Option<Label>| {
            wanted == own || wanted.is_none() && !self.exact
        };
        let is_there = match (at.position, labels.position) {
            (Some(wanted), own) => {
                own.and_then(|own| own.distance(wanted)).is_some_and(|gap| gap < SAME_POINT)
            }
            (None, own) => own.is_none() || !self.exact,
        };
        is_there
            && admits(&at.place, &labels.place)
            && admits(&at.floor, &labels.floor)
            && admits(&at.building, &labels.building)
    }
}

/// What follows "3 scans", such as ` of phone at hall`.
impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.no_floor {
            formatter.write_str(" with no floor")?;
        }
        self.device.iter().try_for_each(|device| write!(formatter, " of {device}"))?;
        if self.at == Spot::default() { Ok(()) } else { write!(formatter, " at {}", self.at) }
    }
}
