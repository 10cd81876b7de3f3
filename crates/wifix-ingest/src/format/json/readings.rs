//! The readings in a JSON value that is known to hold some.

use serde_json::value::RawValue;

use super::fields::{Fields, role_of};
use super::node::{Node, is_nested, scalar};
use crate::error::{Error, Result, quoted};
use crate::format::raw::Reading;
use crate::options::ReadOptions;
use crate::role::Role;
use crate::value::cell;
use crate::value::labels::moment_of_age;

pub(super) const NO_READINGS: &str = "a scan needs `readings`, an object of access points and their dBm, or a list of `bssid` and `rssi`";

/// Access points with their strengths, or a list of entries.
pub(super) fn readings(value: &RawValue, key: &str, options: &ReadOptions) -> Result<Vec<Reading>> {
    let malformed = || Error::invalid(format!("in {}, {NO_READINGS}", quoted(key)));
    match Node::of(value)? {
        Some(Node::Object(members)) => {
            members.into_iter().map(|(name, value)| named_reading(name, value, options)).collect()
        }
        Some(Node::List(items)) => {
            let reading = |item: &RawValue| match Node::of(item)? {
                Some(Node::Object(members)) => entry(&entry_fields(members, options)?),
                Some(Node::List(pair)) if pair.len() == 2 => {
                    named_reading(scalar(pair[0])?.into(), pair[1], options)
                }
                _ => Err(malformed()),
            };
            items.into_iter().map(reading).collect()
        }
        None if value.get() == "null" => Ok(Vec::new()),
        None => Err(malformed()),
    }
}

fn entry_fields<'a>(
    members: Vec<(String, &'a RawValue)>,
    options: &ReadOptions,
) -> Result<Fields<'a>> {
    let mut fields = Fields::default();
    for (key, value) in members {
        let is_plain = || role_of(&key, options).is_some_and(|(_, rank)| rank <= 1);
        if !is_nested(value) || is_plain() {
            fields.add(key, value, options)?;
        }
    }
    Ok(fields)
}

/// An access point's strength, alone or in an object with its other details.
pub(super) fn named_reading(
    access_point: String,
    value: &RawValue,
    options: &ReadOptions,
) -> Result<Reading> {
    let reading = || match Node::of(value)? {
        Some(Node::Object(members)) => entry(&entry_fields(members, options)?),
        _ => Ok(Reading { dbm: strength(scalar(value)?.trim())?, ..Reading::default() }),
    };
    match reading() {
        Ok(reading) => Ok(Reading { access_point, ..reading }),
        Err(error) => Err(Error::invalid(format!("{}: {error}", quoted(&access_point)))),
    }
}

/// FIND3's readings by kind of sensor.
pub(super) fn sensors(
    value: &RawValue,
    has_bluetooth: bool,
    options: &ReadOptions,
) -> Result<Vec<Reading>> {
    let Some(Node::Object(sensors)) = Node::of(value)? else { return Ok(Vec::new()) };
    let mut heard = Vec::new();
    for (kind, value) in
        sensors.iter().filter(|it| it.0 == "wifi" || has_bluetooth && it.0 == "bluetooth")
    {
        heard.extend(readings(value, kind, options)?);
    }
    Ok(heard)
}

/// The reading in an entry of a scanner's list.
pub(super) fn entry(fields: &Fields) -> Result<Reading> {
    let text = |role| Ok(fields.read(role, |text| Ok(text.to_owned()))?.unwrap_or_default());
    // Android calls an entry's strength its `level`, which in a scan is the floor.
    let signal = if fields.has(Role::Signal) { Role::Signal } else { Role::Floor };
    // It stamps each entry in microseconds since the device started.
    let stamp = || fields.read(Role::Time, |text| Ok(cell::number(text))).ok()??;
    let access_point: Result<String> = text(Role::AccessPoint);
    let is_malformed = |name: &String| name.contains(':') && !cell::is_bssid(name);
    Ok(Reading {
        access_point: Some(access_point?).filter(|name| !is_malformed(name)).unwrap_or_default(),
        network: text(Role::Network)?,
        // Clients send 0 for a strength that they do not know.
        dbm: fields.read(signal, strength)?.flatten().filter(|dbm| *dbm < 0.0),
        heard_at: (fields.read(Role::Age, moment_of_age)?.flatten())
            .or_else(|| stamp().map(|microseconds| microseconds / 1e6)),
    })
}

fn strength(text: &str) -> Result<Option<f32>> {
    cell::optional_number(text)?.map_or(Ok(None), |value| cell::strength(value as f32))
}
