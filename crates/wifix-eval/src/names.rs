//! What locations are called, and the order in which they are listed.

use std::collections::BTreeMap;

use wifix_core::{Label, Location, Position};

use crate::format::one_line;
use crate::outcome::number;

/// A building, a floor and a place, each if it is named. It orders floor 2 before floor 10.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Area([Option<(Option<i64>, Label)>; 3]);

impl Area {
    /// The place of a location, with its floor and building.
    pub fn of(location: &Location) -> Self {
        let ranked = |label: &Option<Label>| {
            Some((number(label).map(|number| number.floor() as i64), label.clone()?))
        };
        Self([&location.building, &location.floor, &location.place].map(ranked))
    }

    /// The whole floor that a location is on.
    pub fn level(location: &Location) -> Self {
        let mut level = Self::of(location);
        level.0[2] = None;
        level
    }

    /// The building, the floor and the place.
    pub fn labels(&self) -> [Option<&Label>; 3] {
        self.0.each_ref().map(|part| part.as_ref().map(|part| &part.1))
    }

    /// Such as `library, floor 1, maps`.
    pub fn name(&self) -> String {
        let [building, floor, place] = &self.0;
        let part = |noun: &str, part: &Option<(Option<i64>, Label)>, always: bool| {
            let (number, label) = part.as_ref()?;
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
