//! Which columns of a wide table are access points.

use foldhash::{HashMap, HashSet};
use wifix_core::access_point_id;

use super::columns::Roles;
use super::head::Sample;
use crate::cell::{self, find_bssid, is_bssid};
use crate::notes::listed;
use crate::{Error, Notes, ReadOptions, Result, Role};

/// Even beside the antenna a receiver seldom reports more. Small negative numbers are not dBm.
const STRONGEST_USUAL: f32 = -15.0;

/// What the cells of a column are.
#[derive(Default, Clone, Copy)]
struct Census {
    strengths: usize,
    fractions: usize,
    /// Zeros and other numbers that tools write for "not heard".
    markers: usize,
    others: usize,
}

impl Census {
    fn of(sample: &Sample, column: usize, marker: Option<f32>) -> Self {
        let mut census = Self::default();
        for row in sample.0.iter().map(|row| &*row[column]).filter(|cell| !cell.is_empty()) {
            match cell::number(row).map(|number| number as f32) {
                Some(value) if Some(value) == marker => census.markers += 1,
                Some(value @ cell::WEAKEST..=STRONGEST_USUAL) => {
                    census.strengths += 1;
                    census.fractions += usize::from(value.fract() != 0.0);
                }
                Some(value) if is_marker(value) => census.markers += 1,
                _ => census.others += usize::from(!cell::is_blank(row)),
            }
        }
        census
    }

    fn has_strengths(self) -> bool {
        self.strengths > 0 && self.strengths >= self.others
    }
}

fn is_marker(value: f32) -> bool {
    [0.0, 100.0, 127.0, 200.0, 255.0, 999.0, 9999.0].contains(&value.abs()) || value.is_infinite()
}

pub(super) fn has_strengths(sample: &Sample, column: usize) -> bool {
    Census::of(sample, column, None).has_strengths()
}

/// The access point that a column's name stands for.
pub(super) fn access_point(name: &str) -> String {
    access_point_id(find_bssid(name).unwrap_or(name))
}

/// Gives the role of a signal to each open column that is one.
pub(super) fn find(roles: &mut Roles, options: &ReadOptions, notes: &mut Notes) -> Result<()> {
    let (head, sample) = (roles.head, roles.sample);
    let known: HashSet<&str> = options.known_access_points.iter().map(String::as_str).collect();
    let (mut signals, mut doubtful) = (Vec::new(), Vec::new());
    for column in roles.open() {
        let (text, name) = (&head.names[column], &roles.names[column]);
        let is_certain = name.is_numbered_access_point()
            || is_bssid(text)
            || head.has_header && !known.is_empty() && known.contains(&*access_point(text));
        let is_other = || {
            let is_label = name.role().is_some_and(|(role, _)| {
                !matches!(role, Role::Signal | Role::AccessPoint | Role::Network)
            });
            text.is_empty() || is_label || name.is_other_quantity() && find_bssid(text).is_none()
        };
        if is_certain {
            signals.push(column);
        } else if !is_other() {
            doubtful.push((column, Census::of(sample, column, options.unheard)));
        }
    }

    // Coordinates can be negative too. Among whole readings, their fractions give them away.
    let heard = || doubtful.iter().filter(|(_, census)| census.has_strengths());
    let is_fractional =
        |census: &Census| census.strengths >= 10 && census.fractions * 2 > census.strengths;
    let fractional = heard().filter(|(_, census)| is_fractional(census)).count();
    let is_whole_table = fractional * 4 <= heard().count() + signals.len();
    for (column, census) in &doubtful {
        let stands_out = is_whole_table && is_fractional(census) && census.markers == 0;
        let is_never_heard = census.strengths + census.others == 0;
        if census.has_strengths() && !stands_out || is_never_heard {
            signals.push(*column);
        }
    }
    signals.sort_unstable();

    let strangers = strangers(roles, &signals);
    let is_silent = |&column: &usize| !has_strengths(sample, column);
    let is_unknown = |&column: &usize| !known.contains(&*access_point(&head.names[column]));
    let (silent, heard): (Vec<_>, Vec<_>) =
        strangers.into_iter().filter(is_unknown).partition(is_silent);
    signals.retain(|column| silent.binary_search(column).is_err());
    if !heard.is_empty() {
        let names: Vec<_> = heard.iter().map(|&column| &head.names[column]).collect();
        notes.remark(format!(
            "read as access points, though named unlike the rest: {} (--column ignore=NAME leaves one out)",
            listed(&names)
        ));
    }
    signals.into_iter().for_each(|column| roles.roles[column] = Some(Role::Signal));
    if roles.column(Role::Signal).is_none() {
        return Err(Error::invalid(format!(
            "no column holds signal strengths in dBm (negative numbers, such as -58); the columns are {}",
            listed(&head.names)
        )));
    }
    Ok(())
}

/// The signal columns whose names are unlike those that most of them share.
fn strangers(roles: &Roles, signals: &[usize]) -> Vec<usize> {
    let family = |column: usize| {
        let name = &roles.head.names[column];
        if is_bssid(name) || find_bssid(name).is_some() { ":" } else { roles.names[column].stem() }
    };
    let families: Vec<&str> = signals.iter().map(|&column| family(column)).collect();
    let mut sizes = HashMap::<&str, usize>::default();
    families.iter().for_each(|family| *sizes.entry(family).or_default() += 1);
    let has_majority = sizes.values().any(|&size| size > 1 && size * 2 >= signals.len());
    let is_stranger = |column: usize, family: &str| {
        has_majority
            && sizes[family] == 1
            && family != ":"
            && !roles.names[column].is_numbered_access_point()
    };
    let columns = signals.iter().copied().zip(families.iter());
    columns
        .filter(|&(column, family)| is_stranger(column, family))
        .map(|(column, _)| column)
        .collect()
}
