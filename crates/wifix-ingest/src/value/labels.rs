//! From the cells of a row, or the fields of a record, to a scan's labels.

use wifix_core::{Label, Labels, Position};

use super::cell;
use super::time::TimeStyle;
use crate::error::{Error, Result, quoted};
use crate::notes::{Notes, Omission};
use crate::role::Role;

/// Ichnaea's limits on a position that a phone reports, in metres and in seconds from the scan.
const WORST_ACCURACY: f64 = 200.0;
const LONGEST_DELAY: f64 = 20.0;
/// In metres, between two scans.
const FARTHEST_MOVE: f64 = 1e6;

/// What a phone says of the quality of its position.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Gps {
    accuracy: f64,
    /// When it was measured, in seconds from the report.
    measured_at: f64,
}

impl Gps {
    /// Removes a position in degrees that is too vague, or too far in time from the readings.
    pub fn check(self, labels: &mut Labels, heard_at: Option<f64>, notes: &mut Notes) {
        let delay = (self.measured_at - heard_at.unwrap_or(0.0)).abs();
        let is_poor = self.accuracy > WORST_ACCURACY || delay > LONGEST_DELAY;
        if is_poor && matches!(labels.position, Some(Position::Degrees { .. })) {
            labels.position = None;
            notes.omit(Omission::PoorPosition, 1);
        }
    }
}

/// The moment that an age in milliseconds stands for, in seconds from the report.
pub(crate) fn moment_of_age(text: &str) -> Result<Option<f64>> {
    Ok(cell::optional_number(text)?.map(|milliseconds| -milliseconds / 1e3))
}

/// Labels under construction. Coordinates come one at a time, and are checked together.
#[derive(Default)]
pub(crate) struct LabelBuilder<'a> {
    /// The labels of the row above.
    above: Option<&'a Labels>,
    labels: Labels,
    x: Option<f64>,
    y: Option<f64>,
    lat: Option<f64>,
    lon: Option<f64>,
    when: String,
    moved: [Option<f64>; 2],
    /// Whether `moved` held one value, and so is not ours.
    has_other_moved: bool,
    pub gps: Gps,
}

impl<'a> LabelBuilder<'a> {
    pub fn below(above: Option<&'a Labels>) -> Self {
        Self { above, ..Self::default() }
    }

    /// Where the coordinate with this role goes, if it is one.
    pub fn coordinate(&mut self, role: Role) -> Option<&mut Option<f64>> {
        match role {
            Role::X => Some(&mut self.x),
            Role::Y => Some(&mut self.y),
            Role::Lat => Some(&mut self.lat),
            Role::Lon => Some(&mut self.lon),
            _ => None,
        }
    }

    /// Takes in a cell. `scale` is the metres in a unit of x or y, or the floors in a unit of z.
    pub fn set(&mut self, role: Role, text: &str, scale: f64) -> Result<()> {
        let number = || match cell::optional_number(text)? {
            Some(number) if !number.is_finite() => {
                Err(Error::invalid(format!("{} is not a finite number", quoted(text))))
            }
            number => Ok(number.map(|number| number * scale)),
        };
        if let Some(slot) = self.coordinate(role) {
            *slot = number()?;
        }
        match role {
            Role::Z => {
                // A device is carried above its floor, and a floor's own height may be rounded.
                let floor = number()?.map(|floors| (floors + 0.25).floor() as i64);
                self.labels.floor = floor.map(|floor| floor.to_string().into());
            }
            Role::Floor => self.labels.floor = label(text, self.above.map(|it| &it.floor))?,
            Role::Building => {
                self.labels.building = label(text, self.above.map(|it| &it.building))?
            }
            Role::Place => self.labels.place = label(text, self.above.map(|it| &it.place))?,
            Role::Device => self.labels.device = label(text, self.above.map(|it| &it.device))?,
            Role::Group => self.labels.group = label(text, self.above.map(|it| &it.group))?,
            Role::Scan => self.labels.id = Some(text.into()),
            Role::Date if !text.is_empty() => self.when = format!("{text} {}", self.when),
            Role::Time => self.when.push_str(text),
            Role::MovedEast => self.moved[0] = number()?,
            Role::MovedNorth => self.moved[1] = number()?,
            Role::Moved => match pair(text)? {
                Some(both) => self.moved = both,
                None => self.has_other_moved = !cell::is_blank(text),
            },
            Role::Accuracy => self.gps.accuracy = cell::number(text).unwrap_or(0.0),
            Role::PositionAge => self.gps.measured_at = moment_of_age(text)?.unwrap_or(0.0),
            _ => {}
        }
        Ok(())
    }

    pub fn finish(self, style: TimeStyle, notes: &mut Notes) -> Result<Labels> {
        let position = match (self.x, self.y, self.lat, self.lon) {
            (Some(x), Some(y), ..) => Some(Position::Metres { x, y }),
            (None, None, Some(lat), Some(lon)) => Some(Position::Degrees { lat, lon }),
            (None, None, None, None) => None,
            _ => return Err(Error::invalid("a position needs both x and y, or both lat and lon")),
        };
        if position.is_some_and(|position| !position.is_valid()) {
            let reason = "the position is out of range (coordinates in metres are x and y)";
            return Err(Error::invalid(reason));
        }
        let when = Some(self.when.trim()).filter(|when| !cell::is_blank(when));
        let time = when.and_then(|when| style.seconds(when));
        notes.omit(Omission::Time, usize::from(when.is_some() && time.is_none()));
        notes.omit(Omission::Motion, usize::from(self.has_other_moved));
        let moved = match self.moved {
            [None, None] => None,
            [Some(east), Some(north)] if east.hypot(north) <= FARTHEST_MOVE => {
                Some([east as f32, north as f32])
            }
            _ => return Err(wrong_motion()),
        };
        Ok(Labels { position, time, moved, ..self.labels })
    }
}

/// The numbers of a list such as `[1.5, -0.2]`. `None` if the text is a single value.
fn pair(text: &str) -> Result<Option<[Option<f64>; 2]>> {
    let inner = text.trim().trim_matches(['[', ']', '(', ')']);
    let parts = inner.split([',', ';', '"', ' ', '\t', '\r', '\n']).filter(|part| !part.is_empty());
    let is_list = text.trim_start().starts_with(['[', '(', '{']);
    match *Vec::from_iter(parts.take(3).map(cell::optional_number)) {
        [Ok(east), Ok(north)] => Ok(Some([east, north])),
        [] if is_list => Ok(Some([None; 2])),
        _ if is_list => Err(wrong_motion()),
        _ => Ok(None),
    }
}

pub(crate) fn wrong_motion() -> Error {
    Error::invalid("`moved` needs two numbers, the metres east and north, and under 1,000 km")
}

/// Most rows repeat the names of the one above, and then share their memory.
fn label(text: &str, above: Option<&Option<Label>>) -> Result<Option<Label>> {
    match above {
        Some(Some(same)) if same.as_str() == text => Ok(Some(same.clone())),
        _ => cell::label(text),
    }
}

/// Where and by whom a scan was taken, as a key to look scans up by.
pub(crate) type Spot = (Option<[u64; 2]>, [Option<Label>; 4]);

pub(crate) fn spot(labels: &Labels) -> Spot {
    let Labels { position, floor, building, place, device, .. } = labels.clone();
    (position.map(Position::to_bits), [floor, building, place, device])
}

/// Whether a scan has what training needs.
pub(crate) fn is_labelled(labels: &Labels) -> bool {
    labels.position.is_some() || labels.place.is_some()
}

/// Gives `labels` whatever `others` has.
pub(crate) fn overlay(labels: &mut Labels, others: &Labels) {
    let (old, new) = (std::mem::take(labels), others.clone());
    *labels = Labels {
        position: new.position.or(old.position),
        floor: new.floor.or(old.floor),
        building: new.building.or(old.building),
        place: new.place.or(old.place),
        device: new.device.or(old.device),
        time: new.time.or(old.time),
        moved: new.moved.or(old.moved),
        id: old.id.or(new.id),
        group: new.group.or(old.group),
    };
}
