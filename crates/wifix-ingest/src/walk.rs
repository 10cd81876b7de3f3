//! Walks: scans logged between waypoints whose positions the surveyor marked.

use std::collections::BTreeMap;

use wifix_core::{Labels, Position};

use crate::error::quoted;
use crate::raw::{RawScan, Reading, Sink};
use crate::text::Text;
use crate::{Error, Result, cell, limits};

/// A walker covers several metres in this time, so an older reading is of another place.
const STALE_SECONDS: f64 = 5.0;

pub(crate) fn is_walk_line(line: &str) -> bool {
    line.split_once("\tTYPE_").is_some_and(|(time, _)| time.parse::<i64>().is_ok())
}

pub(crate) fn read(mut text: Text, sink: &mut Sink) -> Result<()> {
    let (mut waypoints, mut scans) = (BTreeMap::new(), BTreeMap::<i64, Vec<Reading>>::new());
    let (mut held, mut floor) = (0, None);
    text.for_each_line(|line| {
        let fields: Vec<&str> = line.trim_end().splitn(16, '\t').collect();
        match fields[..] {
            [first, ..] if first.starts_with('#') => {
                if let Some(name) = fields.iter().find_map(|field| field.strip_prefix("FloorName:"))
                {
                    floor = cell::label(name)?;
                }
            }
            [time, "TYPE_WAYPOINT", x, y] => {
                waypoints.insert(milliseconds(time)?, [number(x)?, number(y)?]);
            }
            [time, "TYPE_WIFI", .., network, bssid, dbm, _, last_seen] => {
                scans.entry(milliseconds(time)?).or_default().push(Reading {
                    access_point: bssid.into(),
                    network: network.into(),
                    dbm: cell::strength(number(dbm)? as f32)?,
                    heard_at: Some(milliseconds(last_seen)? as f64 / 1e3),
                });
            }
            [_, kind @ ("TYPE_WAYPOINT" | "TYPE_WIFI"), ..] => {
                return Err(Error::invalid(format!(
                    "a {kind} line has the wrong number of fields"
                )));
            }
            _ => return Ok(()),
        }
        held += 1;
        limits::check(held, limits::SCANS, "readings and waypoints in a walk")
    })?;
    for (time, readings) in scans {
        let position = position_at(time, &waypoints);
        let (floor, time) = (floor.clone(), Some(time as f64 / 1e3));
        let labels = Labels { position, floor, time, ..Labels::default() };
        sink.push(RawScan { readings, labels }, STALE_SECONDS)?;
    }
    Ok(())
}

/// Between two waypoints the walker keeps a steady pace. Before and after, they stand still.
fn position_at(time: i64, waypoints: &BTreeMap<i64, [f64; 2]>) -> Option<Position> {
    let (before, after) = (waypoints.range(..=time).next_back(), waypoints.range(time..).next());
    let ((&start, from), (&end, to)) = (before.or(after)?, after.or(before)?);
    let share =
        if start < end { time.abs_diff(start) as f64 / end.abs_diff(start) as f64 } else { 0.0 };
    let [x, y] = [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]));
    Some(Position::Metres { x, y })
}

fn milliseconds(text: &str) -> Result<i64> {
    number(text).map(|time| time as i64)
}

fn number(text: &str) -> Result<f64> {
    let number = cell::number(text.trim()).filter(|number| number.abs() < 1e15);
    number.ok_or_else(|| Error::invalid(format!("{} is not a number", quoted(text))))
}
