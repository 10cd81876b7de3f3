//! Scans that are logged on a walk, and placed by the waypoints that the surveyor marked.

use std::collections::BTreeMap;

use wifix_core::{Labels, Position};

use super::pedometer::Pedometer;
use super::raw::Reading;
use crate::error::{Error, Result, quoted};
use crate::limits;
use crate::value::cell;

/// A walk's waypoints and readings, by their time in milliseconds.
#[derive(Default)]
pub(super) struct Walk {
    waypoints: BTreeMap<i64, Labels>,
    scans: BTreeMap<i64, Vec<Reading>>,
    held: usize,
    pub pedometer: Pedometer,
}

impl Walk {
    pub fn mark(&mut self, time: i64, waypoint: Labels) -> Result<()> {
        if !waypoint.position.is_some_and(Position::is_valid) {
            return Err(Error::invalid("the position is out of range"));
        }
        self.waypoints.insert(time, waypoint);
        self.count_line()
    }

    pub fn hear(&mut self, time: i64, reading: Reading) -> Result<()> {
        self.scans.entry(time).or_default().push(reading);
        self.count_line()
    }

    fn count_line(&mut self) -> Result<()> {
        self.held += 1;
        limits::check(self.held, limits::SCANS, "readings and waypoints in a walk")
    }

    pub fn has_waypoints(&self) -> bool {
        !self.waypoints.is_empty()
    }

    /// Each scan's readings, with its position, its floor, its motion and its time in seconds.
    pub fn into_scans(self) -> impl Iterator<Item = (Vec<Reading>, Labels)> {
        let Self { waypoints, scans, pedometer, .. } = self;
        let mut last = None;
        scans.into_iter().map(move |(time, readings)| {
            let labels = labels_at(time, &waypoints).unwrap_or_default();
            let moved = last.replace(time).and_then(|last| pedometer.moved(last, time));
            (readings, Labels { time: Some(time as f64 / 1e3), moved, ..labels })
        })
    }
}

/// Between two waypoints the walker keeps a steady pace, and is on the floor of the nearer one.
/// Before the first and after the last, they stand still.
fn labels_at(time: i64, waypoints: &BTreeMap<i64, Labels>) -> Option<Labels> {
    let (before, after) = (waypoints.range(..=time).next_back(), waypoints.range(time..).next());
    let ((&start, from), (&end, to)) = (before.or(after)?, after.or(before)?);
    let share =
        if start < end { time.abs_diff(start) as f64 / end.abs_diff(start) as f64 } else { 0.0 };
    let between = |from: f64, to: f64| from + share * (to - from);
    let position = match (from.position?, to.position?) {
        (Position::Metres { x, y }, Position::Metres { x: to_x, y: to_y }) => {
            Position::Metres { x: between(x, to_x), y: between(y, to_y) }
        }
        (Position::Degrees { lat, lon }, Position::Degrees { lat: to_lat, lon: to_lon }) => {
            Position::Degrees { lat: between(lat, to_lat), lon: between(lon, to_lon) }
        }
        _ => return None,
    };
    let nearer = if share <= 0.5 { from } else { to };
    Some(Labels { position: Some(position), ..nearer.clone() })
}

/// A time or a coordinate in a log.
pub(super) fn number(text: &str) -> Result<f64> {
    let number = cell::number(text.trim()).filter(|number| number.abs() < 1e15);
    number.ok_or_else(|| Error::invalid(format!("{} is not a number", quoted(text))))
}

/// A sensor's three axes. `None` if one is no number: a bad sample must not cost the walk its scans.
pub(super) fn vector(axes: [&str; 3]) -> Option<[f64; 3]> {
    let [x, y, z] = axes.map(|axis| cell::number(axis.trim()).filter(|it| it.abs() < 1e3));
    Some([x?, y?, z?])
}

pub(super) fn wrong_fields(kind: &str) -> Error {
    Error::invalid(format!("a {kind} line has the wrong number of fields"))
}
