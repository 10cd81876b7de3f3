//! The logs of GetSensorData, the app of the IPIN competitions.

use foldhash::HashSet;
use wifix_core::{Labels, Position};

use super::raw::{Collector, RawScan, Reading};
use super::waypoints::{Walk, number, vector, wrong_fields};
use crate::bytes::text::Text;
use crate::error::Result;
use crate::value::cell;
use crate::value::time::TimeStyle;

/// The lines of one scan are written within this many milliseconds, and scans take far longer.
const ONE_SCAN: u64 = 200;

pub(super) fn is_own_line(line: &str) -> bool {
    let is_data = line.split_once(';').is_some_and(|(kind, rest)| {
        let mut fields = rest.split(';');
        let is_timed =
            fields.next().is_some_and(|time| time.contains('.') && time.parse::<f64>().is_ok());
        is_timed
            && (matches!(kind, "POSI" | "ACCE") || kind == "WIFI" && fields.any(cell::is_bssid))
    });
    is_data || line.starts_with('%') && line.contains("GetSensorData")
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut walk, mut device, mut start) = (Walk::default(), None, 0.0);
    let (mut scan_time, mut heard) = (0, HashSet::default());
    let milliseconds =
        |seconds: &str| number(seconds).map(|seconds| (seconds * 1e3).round() as i64);
    text.for_each_line(|line| {
        let Some((kind @ ("POSI" | "WIFI" | "ACCE" | "AHRS"), rest)) = line.split_once(';') else {
            let comment = line.strip_prefix('%').and_then(|comment| comment.split_once(':'));
            match comment.map(|(name, value)| (name.trim(), value.trim())) {
                Some(("Model" | "Phone", model)) => device = cell::label(model)?,
                Some(("Date of creation", date)) => {
                    start = TimeStyle::default().seconds(date).unwrap_or(0.0);
                }
                _ => {}
            }
            return Ok(());
        };
        let fields: Vec<&str> = rest.trim_end().trim_end_matches(';').splitn(64, ';').collect();
        match (kind, &fields[..]) {
            ("POSI", &[time, _, lat, lon, floor, building]) => {
                let (lat, lon) = (number(lat)?, number(lon)?);
                // The app writes zeros, which the surveyor replaces afterwards.
                if lat == 0.0 && lon == 0.0 {
                    return Ok(());
                }
                let position = Some(Position::Degrees { lat, lon });
                let (floor, building) = (cell::label(floor)?, cell::label(building)?);
                walk.mark(
                    milliseconds(time)?,
                    Labels { position, floor, building, ..Labels::default() },
                )
            }
            ("WIFI", &[time, seen, ref rest @ .., dbm]) => {
                // A network's name may have semicolons, and later versions add the frequency.
                let at = rest.iter().rposition(|field| cell::is_bssid(field));
                let at = at.ok_or_else(|| wrong_fields(kind))?;
                let time = milliseconds(time)?;
                let is_same_scan = !heard.is_empty()
                    && time.abs_diff(scan_time) <= ONE_SCAN
                    && (time == scan_time || !heard.contains(rest[at]));
                if !is_same_scan {
                    scan_time = time;
                    heard.clear();
                }
                heard.insert(rest[at].to_owned());
                let reading = Reading {
                    access_point: rest[at].into(),
                    network: rest[..at].join(";"),
                    dbm: cell::strength(number(dbm)? as f32)?,
                    heard_at: Some(number(seen)?),
                };
                walk.hear(scan_time, reading)
            }
            ("ACCE", &[time, _, x, y, z, ..]) => {
                walk.pedometer.accelerate(milliseconds(time)?, vector([x, y, z]))
            }
            ("AHRS", &[time, _, _, _, _, x, y, z, ..]) => {
                walk.pedometer.turn(milliseconds(time)?, vector([x, y, z]));
                Ok(())
            }
            // A log that was stopped may end in the middle of such a line.
            ("ACCE" | "AHRS", _) => Ok(()),
            _ => Err(wrong_fields(kind)),
        }
    })?;
    if !walk.has_waypoints() && !scans.options().has_model() {
        scans.notes().remark("no POSI line has a latitude and longitude to place the scans by");
    }
    // Logs with no date all start at 0, so those of one phone could not be told apart.
    let device = device.filter(|_| start != 0.0).or_else(|| Some(scans.walker()));
    walk.into_scans().try_for_each(|(readings, labels)| {
        let (device, time) = (device.clone(), labels.time.map(|seconds| start + seconds));
        scans.push(RawScan::new(readings, Labels { device, time, ..labels }))
    })
}
