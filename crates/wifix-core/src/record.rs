//! A fix as the command line and the service print it.

use serde::Serialize;

use crate::{Alternative, Fix, Label, Position};

/// The fields of `wifix locate`, rounded to what they can mean. `None` does not apply.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FixRecord<'a> {
    /// The scan's number in its input, from 1.
    pub scan: usize,
    /// `located`, `unknown` or `no-signal`.
    pub status: &'static str,
    /// In the survey's units.
    pub x: Option<f64>,
    /// In the survey's units.
    pub y: Option<f64>,
    /// In degrees.
    pub lat: Option<f64>,
    /// In degrees.
    pub lon: Option<f64>,
    /// As the survey wrote it.
    pub floor: Option<&'a str>,
    /// As the survey wrote it.
    pub building: Option<&'a str>,
    /// As the survey wrote it.
    pub place: Option<&'a str>,
    /// See [`Fix::confidence`].
    pub confidence: Option<f64>,
    /// The 95% radius in metres.
    pub radius: Option<f64>,
    /// The next likeliest named places, best first.
    pub alternatives: Vec<AlternativeRecord<'a>>,
}

/// Another place where a scan may have been taken.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AlternativeRecord<'a> {
    /// As the survey wrote it.
    pub floor: Option<&'a str>,
    /// As the survey wrote it.
    pub building: Option<&'a str>,
    /// As the survey wrote it.
    pub place: Option<&'a str>,
    /// The chance that it is the right one.
    pub probability: f64,
}

impl<'a> FixRecord<'a> {
    /// An `unknown` fix shows only its status, unless `best_guess` is set.
    pub fn new(scan: usize, fix: &'a Fix, best_guess: bool) -> Self {
        let location = if best_guess { fix.best_guess.as_ref() } else { fix.location() };
        let (metres, degrees) = match location.and_then(|it| it.position).map(rounded_position) {
            Some(Position::Metres { x, y }) => (Some([x, y]), None),
            Some(Position::Degrees { lat, lon }) => (None, Some([lat, lon])),
            None => (None, None),
        };
        let shown = location.map_or(&[][..], |_| &fix.alternatives);
        Self {
            scan,
            status: fix.status.name(),
            x: metres.map(|xy| xy[0]),
            y: metres.map(|xy| xy[1]),
            lat: degrees.map(|both| both[0]),
            lon: degrees.map(|both| both[1]),
            floor: location.and_then(|location| text(&location.floor)),
            building: location.and_then(|location| text(&location.building)),
            place: location.and_then(|location| text(&location.place)),
            confidence: location.and(fix.confidence).map(rounded_chance),
            radius: location.and(fix.radius).map(rounded_radius),
            alternatives: shown.iter().map(AlternativeRecord::new).collect(),
        }
    }
}

impl<'a> AlternativeRecord<'a> {
    fn new(Alternative { location, probability }: &'a Alternative) -> Self {
        Self {
            floor: text(&location.floor),
            building: text(&location.building),
            place: text(&location.place),
            probability: rounded_chance(*probability),
        }
    }
}

impl Fix {
    /// The fix as a [`FixRecord`] gives it, so that it scores the same before and after printing.
    pub fn rounded(mut self) -> Self {
        self.best_guess.iter_mut().for_each(|it| it.position = it.position.map(rounded_position));
        let confidence = self.confidence.map(|chance| rounded_chance(chance) as f32);
        Self { confidence, radius: self.radius.map(|metres| rounded_radius(metres) as f32), ..self }
    }
}

/// To about a millimetre.
fn rounded_position(position: Position) -> Position {
    match position {
        Position::Metres { x, y } => Position::Metres { x: rounded(x, 3), y: rounded(y, 3) },
        Position::Degrees { lat, lon } => {
            Position::Degrees { lat: rounded(lat, 8), lon: rounded(lon, 8) }
        }
    }
}

fn rounded_chance(chance: f32) -> f64 {
    rounded(chance.into(), 3)
}

fn rounded_radius(metres: f32) -> f64 {
    rounded(metres.into(), 2)
}

fn text(label: &Option<Label>) -> Option<&str> {
    label.as_ref().map(Label::as_str)
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    // Adding 0 turns -0 into 0.
    (value * scale).round() / scale + 0.0
}
