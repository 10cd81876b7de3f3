//! From the cells of a row, or the fields of a record, to a scan's labels.

use wifix_core::{Labels, Position};

use crate::error::quoted;
use crate::time::TimeStyle;
use crate::{Error, Notes, Omission, Result, Role, cell};

/// Labels under construction. Coordinates come one at a time, and are checked together.
#[derive(Default)]
pub(crate) struct LabelBuilder {
    labels: Labels,
    x: Option<f64>,
    y: Option<f64>,
    lat: Option<f64>,
    lon: Option<f64>,
    when: String,
}

impl LabelBuilder {
    /// Takes in a cell. `scale` is the metres in a unit of x or y, or the floors in a unit of z.
    pub fn set(&mut self, role: Role, text: &str, scale: f64) -> Result<()> {
        let number = || match cell::optional_number(text)? {
            Some(number) if !number.is_finite() => {
                Err(Error::invalid(format!("{} is not a finite number", quoted(text))))
            }
            number => Ok(number.map(|number| number * scale)),
        };
        match role {
            Role::X => self.x = number()?,
            Role::Y => self.y = number()?,
            Role::Lat => self.lat = number()?,
            Role::Lon => self.lon = number()?,
            Role::Z => {
                // A device is carried above its floor, and a floor's own height may be rounded.
                let floor = number()?.map(|floors| (floors + 0.25).floor() as i64);
                self.labels.floor = floor.map(|floor| floor.to_string().into());
            }
            Role::Floor => self.labels.floor = cell::label(text)?,
            Role::Building => self.labels.building = cell::label(text)?,
            Role::Place => self.labels.place = cell::label(text)?,
            Role::Device => self.labels.device = cell::label(text)?,
            Role::Date if !text.is_empty() => self.when = format!("{text} {}", self.when),
            Role::Time => self.when.push_str(text),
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
        Ok(Labels { position, time, ..self.labels })
    }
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
    };
}
