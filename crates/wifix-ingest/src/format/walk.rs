//! The walks of the Indoor Location Competition 2.0.

use wifix_core::Labels;

use super::raw::{Collector, RawScan, Reading};
use super::waypoints::{Walk, number, vector, wrong_fields};
use crate::bytes::text::Text;
use crate::error::Result;
use crate::value::cell;

/// A walker covers several metres in this time, so an older reading is of another place.
const STALE_SECONDS: f64 = 5.0;

pub(super) fn is_own_line(line: &str) -> bool {
    line.split_once("\tTYPE_").is_some_and(|(time, _)| time.parse::<i64>().is_ok())
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut walk, mut floor) = (Walk::default(), None);
    text.for_each_line(|line| {
        let fields: Vec<&str> = line.trim_end().splitn(16, '\t').collect();
        match fields[..] {
            [first, ..] if first.starts_with('#') => {
                if let Some(name) = fields.iter().find_map(|field| field.strip_prefix("FloorName:"))
                {
                    floor = cell::label(name)?;
                }
                Ok(())
            }
            [time, "TYPE_WAYPOINT", x, y] => {
                walk.mark(number(time)? as i64, Labels::at(number(x)?, number(y)?))
            }
            [time, "TYPE_WIFI", .., network, bssid, dbm, _, last_seen] => {
                let reading = Reading {
                    access_point: bssid.into(),
                    network: network.into(),
                    dbm: cell::strength(number(dbm)? as f32)?,
                    heard_at: Some(number(last_seen)?.trunc() / 1e3),
                };
                walk.hear(number(time)? as i64, reading)
            }
            [time, "TYPE_ACCELEROMETER", x, y, z, ..] => {
                walk.pedometer.accelerate(number(time)? as i64, vector([x, y, z]))
            }
            [time, "TYPE_ROTATION_VECTOR", x, y, z, ..] => {
                walk.pedometer.turn(number(time)? as i64, vector([x, y, z]));
                Ok(())
            }
            [_, kind @ ("TYPE_WAYPOINT" | "TYPE_WIFI"), ..] => Err(wrong_fields(kind)),
            _ => Ok(()),
        }
    })?;
    let device = Some(scans.walker());
    walk.into_scans().try_for_each(|(readings, labels)| {
        let labels = Labels { floor: floor.clone(), device: device.clone(), ..labels };
        scans.push(RawScan { stale_after: STALE_SECONDS, ..RawScan::new(readings, labels) })
    })
}
