//! What locations are called, and the order in which they are listed.

use std::collections::BTreeMap;

use wifix_core::{Label, Location, Position};

use crate::format::one_line;
use crate::outcome::number;

/// A label that sorts as a person would: -1 before 2, and `room 2` before `room 10`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ranked {
    number: Option<i64>,
    padded: String,
    pub label: Label,
}

impl Ranked {
    pub fn of(label: &Option<Label>) -> Option<Self> {
        let text = label.as_ref()?.canonical();
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let padded = runs.map(String::from_utf8_lossy).map(|run| {
            if run.starts_with(|it: char| it.is_ascii_digit()) {
                format!("{run:0>12}").into()
            } else {
                run
            }
        });
        let number = number(label).map(|number| number.floor() as i64);
        Some(Self { number, padded: padded.collect(), label: label.clone()? })
    }
}

/// A building, a floor and a place, each if it is named.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Area([Option<Ranked>; 3]);

impl Area {
    /// The place of a location, with its floor and building.
    pub fn of(location: &Location) -> Self {
        Self([&location.building, &location.floor, &location.place].map(Ranked::of))
    }

    /// The whole floor that a location is on.
    pub fn level(location: &Location) -> Self {
        Self([&location.building, &location.floor, &None].map(Ranked::of))
    }

    /// The building, the floor and the place.
    pub fn labels(&self) -> [Option<&Label>; 3] {
        self.0.each_ref().map(|part| part.as_ref().map(|part| &part.label))
    }

    /// Such as `library, floor 1, maps`.
    pub fn name(&self) -> String {
        let [building, floor, place] = &self.0;
        let part = |noun: &str, part: &Option<Ranked>, always: bool| {
            let Ranked { number, label, .. } = part.as_ref()?;
            let is_bare = !always && number.is_none();
            Some(if is_bare { label.to_string() } else { format!("{noun} {label}") })
        };
        let parts = [
            part("building", building, false),
            part("floor", floor, true),
            part("place", place, false),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "whole site".into() } else { one_line(&parts.join(", ")) }
    }
}

/// The eastward and the northward coordinate, in the survey's own units.
pub(crate) fn axes(position: Position) -> [f64; 2] {
    match position {
        Position::Metres { x, y } => [x, y],
        Position::Degrees { lat, lon } => [lon, lat],
    }
}

/// Coordinates as a person would look for them in the survey.
pub(crate) fn coordinates(position: Position) -> String {
    match position {
        Position::Metres { x, y } => format!("({x:.1}, {y:.1})"),
        Position::Degrees { lat, lon } => format!("({lat:.6}, {lon:.6})"),
    }
}

/// Such as `library, floor 1, maps (4.5, 12.0)`.
pub(crate) fn describe(location: &Location) -> String {
    match (Area::of(location), location.position.map(coordinates)) {
        (area, None) => area.name(),
        (area, Some(at)) if area == Area::default() => at,
        (area, Some(at)) => format!("{} {at}", area.name()),
    }
}

/// The items under each key, in order of key.
pub(crate) fn grouped<K: Ord, T>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups
}
