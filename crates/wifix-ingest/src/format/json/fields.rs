//! What the keys of a JSON object mean, and the labels that they give.

use serde_json::value::RawValue;
use wifix_core::{Labels, Position};

use super::node::{Node, is_nested, scalar};
use crate::error::{Error, Result, quoted};
use crate::limits;
use crate::notes::{Notes, Omission};
use crate::options::ReadOptions;
use crate::role::Role::{self, *};
use crate::value::labels::{Gps, LabelBuilder, wrong_motion};
use crate::value::name::Name;
use crate::value::time::TimeStyle;

/// The keys of objects that hold a scan's labels. Others with an x and a y may be any sensor's.
const HOLDERS: [&str; 11] = [
    "position",
    "gps",
    "pose",
    "pos",
    "location",
    "coords",
    "coordinate",
    "coordinates",
    "point",
    "label",
    "labels",
];
/// A field of the record itself ranks before any in such an object.
const NESTED_RANK: usize = 1000;
/// As deep as ROS nests a position: `pose.pose.position`.
const DEEPEST: usize = 3;

/// The role of a key, and its rank among the keys with that role.
pub(super) fn role_of(key: &str, options: &ReadOptions) -> Option<(Role, usize)> {
    if let Some(role) = options.role_of(key) {
        return Some((role, 0));
    }
    let (role, rank) = match key {
        // These are in every record or entry of a long file, so they skip the search.
        "bssid" | "macAddress" => (AccessPoint, 0),
        "rssi" | "signalStrength" => (Signal, 0),
        "x" => (X, 0),
        "y" => (Y, 0),
        "floor" => (Floor, 0),
        "building" => (Building, 0),
        "place" => (Place, 0),
        "device" => (Device, 0),
        "time" => (Time, 0),
        "moved" => (Moved, 0),
        "l" | "L" => (Place, 100),
        "d" | "D" => (Device, 100),
        _ => Name::new(key).role()?,
    };
    Some((role, rank + 1))
}

struct Field<'a> {
    role: Role,
    rank: usize,
    key: String,
    value: &'a RawValue,
    /// It is in one of the [`HOLDERS`] other than `position` and `gps`.
    is_guess: bool,
}

/// The fields of one object that have a role.
#[derive(Default)]
pub(super) struct Fields<'a>(Vec<Field<'a>>);

impl<'a> Fields<'a> {
    pub fn add(&mut self, key: String, value: &'a RawValue, options: &ReadOptions) -> Result<()> {
        self.add_at(0, true, key, value, options)
    }

    /// `is_held` tells whether the objects round the value are all [`HOLDERS`].
    fn add_at(
        &mut self,
        depth: usize,
        is_held: bool,
        key: String,
        value: &'a RawValue,
        options: &ReadOptions,
    ) -> Result<()> {
        let is_holder = is_held && HOLDERS.iter().any(|holder| key.eq_ignore_ascii_case(holder));
        // A key that the options name is found in any object.
        if value.get().starts_with('{')
            && depth < DEEPEST
            && (is_holder || !options.columns.is_empty())
        {
            let Some(Node::Object(members)) = Node::of(value)? else { return Ok(()) };
            let first = self.0.len();
            let add = |(key, value)| self.add_at(depth + 1, is_holder, key, value, options);
            members.into_iter().try_for_each(add)?;
            let is_usual = HOLDERS[..2].iter().any(|holder| key.eq_ignore_ascii_case(holder));
            self.0[first..]
                .iter_mut()
                .for_each(|field| field.is_guess = !is_usual && field.rank > 0);
            return Ok(());
        }
        let role = match role_of(&key, options) {
            role @ Some((_, 0)) => role,
            role if depth == 0 => role,
            _ if !is_held => None,
            Some((Age, rank)) => Some((PositionAge, rank)),
            // A position's time and its `level` are not the scan's time and floor.
            role @ Some((X | Y | Lat | Lon | Accuracy | Place | Building, _) | (Floor, 1)) => role,
            _ => None,
        };
        // Only the plain names are sure to be meant as labels, whatever they hold.
        let is_plain = |&(_, rank): &(Role, usize)| !is_nested(value) || rank <= 1 && depth == 0;
        if let Some((role, rank)) = role.filter(is_plain) {
            self.0.push(Field {
                role,
                rank: if rank == 0 { 0 } else { rank + depth * NESTED_RANK },
                key,
                value,
                is_guess: false,
            });
        }
        limits::check(self.0.len(), 100, "labels in a record")
    }

    /// A record of ours that has a location needs none from other fields, which it may use freely.
    pub fn prefer_own_location(&mut self) {
        if self.0.iter().any(|field| !field.is_guess && matches!(field.role, X | Lat | Place)) {
            self.0.retain(|field| !field.is_guess);
        }
    }

    fn best(&self, role: Role) -> Option<&Field<'a>> {
        self.0.iter().filter(|field| field.role == role).min_by_key(|field| field.rank)
    }

    pub fn has(&self, role: Role) -> bool {
        self.best(role).is_some()
    }

    /// Whether a field with this role holds a single value, and not a list or an object.
    pub fn has_scalar(&self, role: Role) -> bool {
        self.best(role).is_some_and(|field| !is_nested(field.value))
    }

    pub fn has_location(&self) -> bool {
        [X, Lat, Place].into_iter().any(|role| self.has(role))
    }

    pub fn has_labels(&self) -> bool {
        self.0.iter().any(|field| field.role.is_label() && field.role != Group)
    }

    /// Reads the field with this role, if there is one. An error names its key.
    pub fn read<T>(&self, role: Role, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let read = |field: &Field| {
            let value = scalar(field.value).and_then(|text| read(text.trim()));
            value.map_err(|error| Error::invalid(format!("{}: {error}", quoted(&field.key))))
        };
        self.best(role).map(read).transpose()
    }

    /// The labels of a scan in a file.
    pub fn labels(&self, style: TimeStyle, notes: &mut Notes) -> Result<(Labels, Gps)> {
        let mut builder = LabelBuilder::default();
        // Of a position in metres and one in degrees, the record's own counts.
        let is_nested = |role| self.best(role).is_some_and(|field| field.rank >= NESTED_RANK);
        let has_own_degrees = self.has(Lat) && !is_nested(Lat) && is_nested(X);
        let metres = [X, Y].into_iter().filter(|_| !has_own_degrees);
        for role in metres.chain([Lat, Lon, Floor, Building, Place, Device, Time, Date]) {
            self.read(role, |text| builder.set(role, text, 1.0))?;
        }
        self.read_motion(&mut builder)?;
        for role in
            [Accuracy, PositionAge, Scan, Group].into_iter().filter(|&role| self.has_scalar(role))
        {
            self.read(role, |text| builder.set(role, text, 1.0))?;
        }
        let gps = builder.gps;
        let mut labels = builder.finish(style, notes)?;
        // FIND3 clients with no GPS fix send zeros.
        if is_nested(Lat) {
            labels.position.take_if(|at| *at == Position::Degrees { lat: 0.0, lon: 0.0 });
        }
        Ok((labels, gps))
    }

    fn read_motion(&self, builder: &mut LabelBuilder<'_>) -> Result<()> {
        for role in [MovedEast, MovedNorth] {
            self.read(role, |text| builder.set(role, text, 1.0))?;
        }
        let moved = self.best(Moved).map(|field| field.value.get()).filter(|&text| text != "null");
        moved.map_or(Ok(()), |text| builder.set(Moved, text.trim_matches('"'), 1.0))
    }

    /// The device, time and motion of a request. Its client sees no notes, so a bad one is an error.
    pub fn request_labels(&self) -> Result<Labels> {
        let (mut builder, mut notes) = (LabelBuilder::default(), Notes::default());
        let is_plain = |role| self.best(role).is_some_and(|field| field.rank <= 1);
        for role in [Device, Time] {
            let outcome = self.read(role, |text| builder.set(role, text, 1.0));
            if is_plain(role) {
                outcome?;
            }
        }
        self.read_motion(&mut builder)?;
        let labels = builder.finish(TimeStyle::default(), &mut notes)?;
        if notes.omitted(Omission::Motion) > 0 {
            return Err(wrong_motion());
        }
        if is_plain(Time) && notes.omitted(Omission::Time) > 0 {
            let reason = "`time` must be seconds since 1970, or like 2025-03-03T09:00:00Z";
            return Err(Error::invalid(reason));
        }
        Ok(labels)
    }
}
