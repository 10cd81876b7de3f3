//! Which columns of a wide table are access points.

use foldhash::{HashMap, HashSet};

use super::columns::Roles;
use super::head::Sample;
use crate::cell::{self, find_bssid, is_bssid};
use crate::error::quoted;
use crate::notes::listed;
use crate::{Error, Notes, ReadOptions, Result, Role};

/// Even beside the antenna a receiver seldom reports more. Small negative numbers are not dBm.
const STRONGEST_USUAL: f32 = -15.0;

/// What the cells of a column are.
#[derive(Default, Clone, Copy)]
pub(super) struct Census {
    strengths: usize,
    fractions: usize,
    /// Negative numbers above the usual strengths.
    louds: usize,
    other_numbers: usize,
    texts: usize,
    has_blanks: bool,
    /// A number in it that tools write for "not heard".
    marker: Option<f32>,
}

impl Census {
    pub fn of(sample: &Sample, column: usize, options: &ReadOptions) -> Self {
        let mut census = Self::default();
        for cell in sample.0.iter().map(|row| &*row[column]) {
            let Some(written) = cell::signal(cell) else {
                census.has_blanks |= cell::is_blank(cell);
                census.texts += usize::from(!cell::is_blank(cell));
                continue;
            };
            match options.scale.dbm(written) {
                _ if Some(written) == options.unheard => census.marker = Some(written),
                cell::WEAKEST..=STRONGEST_USUAL => {
                    census.strengths += 1;
                    census.fractions += usize::from(written.fract() != 0.0);
                }
                dbm if dbm == 0.0 || cell::MARKERS.contains(&dbm.abs()) || dbm.is_infinite() => {
                    census.marker = Some(written);
                }
                STRONGEST_USUAL..0.0 => census.louds += 1,
                _ => census.other_numbers += 1,
            }
        }
        census
    }

    /// A column with some text among its readings counts, so that the text is refused by its line.
    pub fn has_strengths(self) -> bool {
        self.strengths > 0
            && self.strengths >= (self.louds + self.other_numbers).max(self.texts / 10)
    }

    /// Whether its only fault, as a column of strengths, is to be too strong.
    pub fn is_only_loud(self) -> bool {
        self.louds > 0 && self.other_numbers + self.texts == 0
    }

    pub fn is_always_heard(self) -> bool {
        self.marker.is_none() && !self.has_blanks
    }

    fn is_mostly_fractions(self) -> bool {
        self.strengths >= 10 && self.fractions * 2 > self.strengths
    }
}

/// The access point that a column's name stands for.
pub(super) fn access_point(name: &str) -> String {
    wifix_core::access_point_id(find_bssid(name).unwrap_or(name))
}

impl Roles<'_> {
    /// Gives the role of a signal to each open column that is one.
    pub fn find_signals(&mut self, notes: &mut Notes) -> Result<()> {
        let (head, options) = (self.head, self.options);
        let known: HashSet<&str> = options.known_access_points.iter().map(String::as_str).collect();
        let is_known =
            |column: usize| head.has_header && known.contains(&*access_point(&head.names[column]));
        let (mut signals, mut doubtful): (Vec<_>, Vec<_>) =
            self.open().into_iter().partition(|&c| {
                self.names[c].is_numbered_access_point() || is_bssid(&head.names[c]) || is_known(c)
            });
        let otherwise = doubtful.extract_if(.., |column| self.is_named_otherwise(*column));
        self.mention_lookalikes(&otherwise.collect::<Vec<_>>(), notes);
        signals.extend(self.by_values(&doubtful, &signals));
        signals.sort_unstable();
        self.drop_flags(&mut signals);
        if !head.has_header {
            signals = self.unnamed_signals(signals, notes)?;
        }

        let strangers = self.strangers(&signals).into_iter().filter(|&column| !is_known(column));
        let (heard, silent): (Vec<_>, Vec<_>) =
            strangers.partition(|&c| self.census(c).has_strengths());
        signals.retain(|column| silent.binary_search(column).is_err());
        if !heard.is_empty() {
            let names =
                listed(&heard.iter().map(|&column| &head.names[column]).collect::<Vec<_>>());
            notes.remark(format!(
                "read as access points, though named unlike the rest: {names} \
                 (--column ignore=NAME leaves one out)"
            ));
        }
        signals.iter().for_each(|&column| self.roles[column] = Some(Role::Signal));
        if let ([only], [_, ..]) = (&signals[..], &self.open()[..])
            && self.names[*only].role().is_some_and(|(role, _)| role == Role::Signal)
            && !is_known(*only)
        {
            return Err(Error::invalid(format!(
                "{} is the only column of strengths; name the column that says whose they are \
                 with --column ap=NAME, or confirm that there is none with --column signal={}",
                quoted(&head.names[*only]),
                only + 1
            )));
        }
        self.column(Role::Signal).map(drop).ok_or_else(|| {
            Error::invalid(format!(
                "no column holds strengths in dBm, such as -58 (for percentages or numbers with no \
                 minus sign, see --scale); the columns are {}",
                listed(&head.names)
            ))
        })
    }

    /// Whether a column's name shows it to be a coordinate or some other measurement.
    pub fn is_named_otherwise(&self, column: usize) -> bool {
        let (text, name) = (&self.head.names[column], &self.names[column]);
        let is_label = name.role().is_some_and(|(role, _)| match role {
            Role::X | Role::Y | Role::Z | Role::Lat | Role::Lon | Role::Time | Role::Scan => true,
            _ => !self.census(column).has_strengths(),
        });
        text.is_empty() || is_label || name.is_other_quantity() && find_bssid(text).is_none()
    }

    /// A network may be called `Sky-Max`, which reads as the name of a measurement.
    fn mention_lookalikes(&self, ignored: &[usize], notes: &mut Notes) {
        let is_alike = |&&column: &&usize| {
            let census = self.census(column);
            census.has_strengths()
                && census.fractions + census.other_numbers == 0
                && self.names[column].role().is_none()
        };
        let names = Vec::from_iter(ignored.iter().filter(is_alike).map(|&c| &self.head.names[c]));
        if !names.is_empty() {
            notes.remark(format!(
                "named like other measurements, though they could hold dBm: {} \
                 (--column signal=NAME reads one as an access point)",
                listed(&names)
            ));
        }
    }

    /// The columns, of those whose names tell nothing, that hold what the signals hold.
    fn by_values(&self, doubtful: &[usize], certain: &[usize]) -> Vec<usize> {
        let censuses: Vec<_> = doubtful.iter().map(|&column| self.census(column)).collect();
        let heard: Vec<Census> = (censuses.iter().copied().filter(|census| census.has_strengths()))
            .chain(certain.iter().take(20).map(|&column| self.census(column)))
            .collect();
        // Coordinates can be negative too. Among whole readings, their fractions give them away.
        let fractional = heard.iter().filter(|census| census.is_mostly_fractions()).count();
        let is_coordinate = |census: &Census| {
            !self.head.has_header
                && fractional * 2 < heard.len()
                && census.is_mostly_fractions()
                && census.is_always_heard()
        };
        // A column of zeros is an access point that is never heard only if zero is the marker.
        let markers: HashSet<u32> =
            heard.iter().filter_map(|c| c.marker.map(f32::to_bits)).collect();
        let hears_all = markers.is_empty() && !heard.iter().any(|census| census.has_blanks);
        let is_never_heard = |census: &Census| {
            census.strengths + census.louds + census.other_numbers + census.texts == 0
                && census
                    .marker
                    .is_none_or(|marker| hears_all || markers.contains(&marker.to_bits()))
        };
        let is_heard_up_close = |census: &Census| {
            let is_shared = |marker: f32| marker != 0.0 && markers.contains(&marker.to_bits());
            census.is_only_loud() && census.marker.is_some_and(is_shared)
        };
        let is_signal = |census: &Census| {
            census.has_strengths() && !is_coordinate(census)
                || is_never_heard(census)
                || is_heard_up_close(census)
        };
        doubtful
            .iter()
            .zip(&censuses)
            .filter(|(_, census)| is_signal(census))
            .map(|(c, _)| *c)
            .collect()
    }

    /// Some tables mark Bluetooth devices as seen or not, in columns named like access points.
    fn drop_flags(&self, signals: &mut Vec<usize>) {
        let rows = &self.sample.0;
        let is_flag = |&column: &usize| rows.iter().all(|row| matches!(&*row[column], "0" | "1"));
        let others = signals.iter().filter(|column| !is_flag(column)).take(20);
        let mut censuses = others.map(|&column| self.census(column));
        let has_other_marker =
            |census: Census| census.has_blanks || census.marker.is_some_and(|n| n != 0.0);
        if rows.len() >= 8 && signals.iter().any(is_flag) && censuses.any(has_other_marker) {
            signals.retain(|column| !is_flag(column));
        }
    }

    /// The signal columns whose names are unlike those that most of them share.
    fn strangers(&self, signals: &[usize]) -> Vec<usize> {
        let family = |&column: &usize| {
            let name = &self.head.names[column];
            if is_bssid(name) || find_bssid(name).is_some() {
                ":"
            } else {
                self.names[column].stem()
            }
        };
        let mut sizes = HashMap::<&str, usize>::default();
        signals.iter().for_each(|column| *sizes.entry(family(column)).or_default() += 1);
        let has_majority = sizes.values().any(|&size| size > 1 && size * 2 >= signals.len());
        let is_stranger = |column: &usize| {
            let is_alone = sizes[family(column)] == 1 && family(column) != ":";
            has_majority && is_alone && !self.names[*column].is_numbered_access_point()
        };
        signals.iter().copied().filter(is_stranger).collect()
    }
}
