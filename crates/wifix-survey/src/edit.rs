//! What each edit does to a scan, and to its line.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde::Deserialize;
use serde_json::value::RawValue;
use wifix::ingest::{json_line, scan_from_line};
use wifix::{Label, Labels, Location, Scan, Survey, access_point_id};

use crate::error::{Result, refuse};
use crate::{Selection, Spot};

/// A change to a survey's scans.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase", deny_unknown_fields)]
pub enum Edit {
    /// Gives scans another place name.
    Rename {
        /// Which.
        scans: Selection,
        /// The new name.
        to: Label,
    },
    /// Gives scans each label that `to` has, and leaves them their others.
    Move {
        /// Which.
        scans: Selection,
        /// Where they were really taken.
        to: Spot,
    },
    /// Takes scans out of the survey.
    Remove {
        /// Which.
        scans: Selection,
    },
    /// Gives an old access point's readings to the new one that stands in its place.
    Replace {
        /// The one that is gone.
        old: String,
        /// The new one. A scan that heard both keeps its reading of this.
        new: String,
    },
}

impl Edit {
    /// The names that it would write into the survey.
    pub fn new_names(&self) -> Vec<&str> {
        match self {
            Self::Rename { to, .. } => vec![to.as_str()],
            Self::Move { to, .. } => [&to.place, &to.floor, &to.building]
                .into_iter()
                .flatten()
                .map(Label::as_str)
                .collect(),
            Self::Remove { .. } => Vec::new(),
            Self::Replace { new, .. } => vec![new],
        }
    }

    /// The indices of the scans that it applies to, ascending.
    pub(crate) fn targets(&self, survey: &Survey) -> Result<Vec<usize>> {
        match self {
            Self::Replace { old, new } => hearing_without(survey, old, new),
            Self::Rename { scans, .. } | Self::Move { scans, .. } | Self::Remove { scans } => {
                let found = scans.find(survey.labels())?;
                self.check_coordinates(survey.labels(), &found).map(|()| found)
            }
        }
    }

    fn check_coordinates(&self, scans: &[Labels], targets: &[usize]) -> Result<()> {
        let Self::Move { to, .. } = self else { return Ok(()) };
        let Some(new) = to.location()?.position else { return Ok(()) };
        let others = (0..scans.len()).filter(|scan| targets.binary_search(scan).is_err());
        let mut kept = others.filter_map(|scan| scans[scan].position);
        if kept.any(|kept| discriminant(&kept) != discriminant(&new)) {
            return refuse("a survey cannot mix x and y with latitude and longitude");
        }
        Ok(())
    }

    /// What becomes of a scan's line, which has no line break. `None` if it is removed.
    pub(crate) fn line(&self, line: &str) -> Result<Option<String>> {
        let mut scan = scan_from_line(line.as_bytes())?;
        match self {
            Self::Remove { .. } => return Ok(None),
            Self::Rename { to, .. } => {
                relabel(&mut scan.labels, &Spot { place: Some(to.clone()), ..Spot::default() })?;
            }
            Self::Move { to, .. } => relabel(&mut scan.labels, to)?,
            Self::Replace { old, new } => {
                if let Some(dbm) = scan.readings.remove(&access_point_id(old)) {
                    scan.readings.entry(access_point_id(new)).or_insert(dbm);
                }
            }
        }
        rewritten(line, &scan).map(Some)
    }

    /// What it did to this many scans.
    pub(crate) fn description(&self, count: usize) -> String {
        let counted = format!("{count} scan{}", if count == 1 { "" } else { "s" });
        match self {
            Self::Rename { scans, to } => format!("renamed {counted}{scans} to {to}"),
            Self::Move { scans, to } => format!("moved {counted}{scans} to {to}"),
            Self::Remove { scans } => format!("removed {counted}{scans}"),
            Self::Replace { old, new } => format!("replaced {old} by {new} in {counted}"),
        }
    }
}

/// The scans that hear `old`, unless most of them hear `new` too.
fn hearing_without(survey: &Survey, old: &str, new: &str) -> Result<Vec<usize>> {
    let hears = |name: &str| {
        let id = access_point_id(name);
        let number = survey.access_points().iter().position(|known| *known == id);
        move |scan: &usize| survey.readings(*scan).iter().any(|it| Some(it.0 as usize) == number)
    };
    let found = Vec::from_iter((0..survey.len()).filter(hears(old)));
    if found.is_empty() {
        refuse(format!("no scan of the survey hears `{old}`"))
    } else if 2 * found.iter().copied().filter(hears(new)).count() > found.len() {
        refuse(format!("most scans that hear `{old}` hear `{new}` too, so it is no replacement"))
    } else {
        Ok(found)
    }
}

fn relabel(labels: &mut Labels, to: &Spot) -> Result<()> {
    let to = to.location()?;
    if to == Location::default() {
        return refuse("the new name or position is missing");
    }
    labels.position = to.position.or(labels.position);
    labels.floor = to.floor.or(labels.floor.take());
    labels.building = to.building.or(labels.building.take());
    labels.place = to.place.or(labels.place.take());
    Ok(())
}

/// The line of an edited scan, with those fields of its old line that do not contradict it.
fn rewritten(old: &str, scan: &Scan) -> Result<String> {
    type Fields<'a> = BTreeMap<String, &'a RawValue>;
    // These two are not written, and may be lost with a field that cannot be kept.
    let essence = |scan: Scan| (scan.readings, Labels { id: None, group: None, ..scan.labels });
    let wanted = essence(scan.clone());
    let holds =
        |line: &str| scan_from_line(line.as_bytes()).is_ok_and(|read| essence(read) == wanted);

    let plain = json_line(scan);
    let mut line = plain.trim_end().to_owned();
    if !holds(&line) {
        return refuse("that name stands for no value, or cannot be stored as it is");
    }
    let [written, others] =
        [&plain, old].map(|it| serde_json::from_str::<Fields>(it).unwrap_or_default());
    for (key, value) in others.into_iter().filter(|field| !written.contains_key(&field.0)) {
        let longer =
            format!("{},{}:{value}}}", &line[..line.len() - 1], serde_json::Value::from(key));
        if holds(&longer) {
            line = longer;
        }
    }
    Ok(line)
}
