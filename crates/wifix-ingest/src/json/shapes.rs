//! The JSON shapes that hold scans. Their keys do not clash, so one visitor reads them all.
//!
//! Nothing is built for a field that is not needed, so memory follows the readings alone.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use wifix_core::Labels;

use crate::error::quoted;
use crate::labels::{LabelBuilder, overlay};
use crate::raw::{RawScan, Reading};
use crate::role::Name;
use crate::time::TimeStyle;
use crate::{Notes, Omission, Role, cell, limits};

/// What some JSON value holds: one scan's readings and labels, or a list of scans.
#[derive(Default)]
pub(super) struct Document {
    readings: Option<Vec<Reading>>,
    labels: Labels,
    scans: Option<Vec<RawScan>>,
    /// It is one entry of a scanner's list, not a scan.
    is_entry: bool,
    unread_times: usize,
}

impl Document {
    /// The scans, or `None` if this is JSON of some other kind.
    pub fn into_scans(self, notes: &mut Notes) -> Option<Vec<RawScan>> {
        notes.omit(Omission::Time, self.unread_times);
        let labels = self.labels;
        let readings = self.readings.filter(|_| !self.is_entry);
        readings.map(|readings| vec![RawScan { readings, labels }]).or(self.scans)
    }

    fn hear(&mut self, readings: impl IntoIterator<Item = Reading>) {
        self.readings.get_or_insert_default().extend(readings);
    }
}

/// The entries of `wifiAccessPoints`.
pub(super) fn geolocate_readings(list: &serde_json::Value) -> serde_json::Result<Vec<Reading>> {
    Ok(list.deserialize_seq(Within::Readings)?.readings.unwrap_or_default())
}

/// Where in a document a value lies, which decides what its keys mean.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    /// A scan, a list of scans, or a scanner's list of entries.
    Anything,
    /// Access points with their strengths, or a list of entries.
    Readings,
    /// FIND3's readings by kind of sensor.
    Sensors,
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Within::Anything)
    }
}

impl<'de> de::DeserializeSeed<'de> for Within {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Document, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Within {
    type Value = Document;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_unit<E>(self) -> Result<Document, E> {
        Ok(Document::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Document, A::Error> {
        let (mut whole, mut scans) = (Document::default(), Vec::new());
        while let Some(item) = list.next_element::<Document>()? {
            whole.unread_times += item.unread_times;
            if item.is_entry || self == Self::Readings {
                whole.hear(item.readings.unwrap_or_default());
            } else if let Some(inner) = item.scans {
                scans.extend(inner);
            } else if item.readings.is_some() || item.labels != Labels::default() {
                let readings = item.readings.unwrap_or_default();
                scans.push(RawScan { readings, labels: item.labels });
            } else {
                return Err(de::Error::custom(super::NO_READINGS));
            }
            let readings = whole.readings.as_ref().map_or(0, Vec::len);
            limits::check_held(scans.len(), 0, readings).map_err(de::Error::custom)?;
        }
        if scans.is_empty() {
            whole.hear([]);
        } else if whole.readings.is_some() {
            return Err(de::Error::custom("the list mixes scans with single readings"));
        } else {
            whole.scans = Some(scans);
        }
        Ok(whole)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Document, A::Error> {
        if self == Self::Anything {
            return record(map);
        }
        let mut readings = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            if self == Self::Readings {
                readings.push(named_reading(key, map.next_value()?)?);
                limits::check_held(0, 0, readings.len()).map_err(de::Error::custom)?;
            } else if key == "wifi" || key == "bluetooth" {
                readings.extend(map.next_value_seed(Self::Readings)?.readings.unwrap_or_default());
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Document { readings: Some(readings), ..Document::default() })
    }
}

/// Reads an object that is a scan, an entry of a scanner's list, or a wrapper round some scans.
fn record<'de, A: MapAccess<'de>>(mut map: A) -> Result<Document, A::Error> {
    let (mut whole, mut entry, mut fields) = (Document::default(), Reading::default(), Vec::new());
    let mut nested = Labels::default();
    while let Some(key) = map.next_key::<String>()? {
        match key.to_ascii_lowercase().as_str() {
            "readings" | "wifiaccesspoints" | "wifi" => {
                whole.hear(map.next_value_seed(Within::Readings)?.readings.unwrap_or_default());
            }
            "s" => whole.hear(map.next_value_seed(Within::Sensors)?.readings.unwrap_or_default()),
            "items" | "data" | "scans" => {
                let list: Document = map.next_value()?;
                whole.unread_times += list.unread_times;
                let has_entries = list.readings.as_ref().is_some_and(|all| !all.is_empty());
                whole.scans = Some(list.scans.unwrap_or_default());
                whole.readings = list.readings.filter(|_| has_entries).or(whole.readings);
            }
            "position" | "gps" => nested = map.next_value::<Document>()?.labels,
            "api_error" => {
                let reason = quoted(&map.next_value::<Scalar>()?.0);
                return Err(de::Error::custom(format!("the scanner failed: {reason}")));
            }
            "age" => entry.heard_at = map.next_value::<Scalar>()?.number()?.map(|ms| -ms / 1e3),
            _ if cell::is_bssid(&key) => whole.hear([named_reading(key, map.next_value()?)?]),
            lower => match role_of(lower) {
                Some((Role::AccessPoint, _)) => {
                    (entry.access_point, whole.is_entry) = (map.next_value::<Scalar>()?.0, true);
                }
                Some((Role::Network, _)) => entry.network = map.next_value::<Scalar>()?.0,
                Some((Role::Signal, _)) => {
                    (entry.dbm, whole.is_entry) = (map.next_value::<Scalar>()?.dbm()?, true);
                }
                Some((Role::Z | Role::Scan | Role::Ignore, _)) | None => {
                    map.next_value::<IgnoredAny>()?;
                }
                Some((role, rank)) => fields.push((rank, role, map.next_value::<Scalar>()?)),
            },
        }
        limits::check(fields.len(), 100, "labels in a record").map_err(de::Error::custom)?;
    }
    fields.sort_by_key(|(rank, role, _)| (*role as u8, *rank));
    fields.dedup_by_key(|(_, role, _)| *role);
    whole.is_entry &= whole.readings.is_none();
    // Android calls an entry's strength its `level`, which in a scan is the floor.
    let level = fields.iter().find(|(_, role, _)| *role == Role::Floor);
    if let Some((.., level)) = level.filter(|_| whole.is_entry && entry.dbm.is_none()) {
        entry.dbm = level.dbm()?;
    }
    if whole.is_entry {
        // Android stamps each entry in microseconds since the device started.
        let stamp = fields.iter().find(|(_, role, _)| *role == Role::Time);
        let stamp = stamp.and_then(|(.., stamp)| cell::number(&stamp.0));
        entry.heard_at = entry.heard_at.or(stamp.map(|microseconds| microseconds / 1e6));
        // Clients send 0 for a strength that they do not know.
        entry.dbm = entry.dbm.filter(|dbm| *dbm < 0.0);
        if entry.access_point.contains(':') && !cell::is_bssid(entry.access_point.trim()) {
            entry.access_point.clear();
        }
        whole.hear([entry]);
        return Ok(whole);
    }
    let (mut labels, mut notes) = (LabelBuilder::default(), Notes::default());
    for (_, role, Scalar(text)) in &fields {
        labels
            .set(*role, text, 1.0)
            .map_err(|error| de::Error::custom(format!("{role}: {error}")))?;
    }
    let labels = labels.finish(TimeStyle::default(), &mut notes).map_err(de::Error::custom)?;
    whole.unread_times += notes.omitted(Omission::Time);
    // FIND3 clients with no GPS fix send zeros.
    let null_island = wifix_core::Position::Degrees { lat: 0.0, lon: 0.0 };
    whole.labels.position = nested.position.filter(|position| *position != null_island);
    overlay(&mut whole.labels, &labels);
    Ok(whole)
}

fn role_of(key: &str) -> Option<(Role, usize)> {
    match key {
        // These are in every entry of a long list, so they skip the search.
        "bssid" | "macaddress" => Some((Role::AccessPoint, 0)),
        "rssi" | "signalstrength" => Some((Role::Signal, 0)),
        "l" => Some((Role::Place, usize::MAX)),
        "d" => Some((Role::Device, usize::MAX)),
        _ => Name::new(key).role(),
    }
}

fn named_reading<E: de::Error>(access_point: String, value: Scalar) -> Result<Reading, E> {
    let blame = |error: E| E::custom(format!("{}: {error}", quoted(&access_point)));
    Ok(Reading { dbm: value.dbm().map_err(blame)?, access_point, ..Reading::default() })
}

/// A number, a string or null, as the text that a table's cell would have.
struct Scalar(String);

impl Scalar {
    fn number<E: de::Error>(&self) -> Result<Option<f64>, E> {
        cell::optional_number(self.0.trim()).map_err(E::custom)
    }

    fn dbm<E: de::Error>(&self) -> Result<Option<f32>, E> {
        self.number()?.map_or(Ok(None), |value| cell::strength(value as f32).map_err(E::custom))
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(String::new()))
    }
}

impl Visitor<'_> for Scalar {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number or a string")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(text.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(number.to_string()))
    }
}
