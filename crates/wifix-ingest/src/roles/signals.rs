//! Which columns of a wide table are access points.

use foldhash::{HashMap, HashSet};

use super::census::{Census, ENOUGH_ROWS, counts_up};
use super::columns::{Columns, only};
use crate::error::{Error, Result};
use crate::notes::{Notes, listed};
use crate::options::Scale;
use crate::role::Role;
use crate::value::cell::{self, find_bssid, is_bssid};

/// The access point that a column's name stands for.
pub(crate) fn access_point(name: &str) -> String {
    wifix_core::access_point_id(find_bssid(name).unwrap_or(name))
}

impl<'a> Columns<'a> {
    /// Refuses a table that holds no readings, before anything else is asked of it. Tells whether
    /// its cells name their access points.
    pub fn check_has_readings(&mut self) -> Result<bool> {
        if self.find_named_readings()? {
            return Ok(true);
        }
        let known = self.known();
        let is_signal = |column: usize| {
            let could_be =
                || self.census(column).has_strengths() || self.census(column).is_only_loud();
            self.roles[column] == Some(Role::Signal)
                || self.is_named_as_access_point(column)
                || known(column)
                || !self.is_named_otherwise(column) && could_be()
                || !self.head.has_header && self.census(column).is_never_heard()
        };
        if (0..self.roles.len()).any(is_signal) { Ok(false) } else { Err(self.no_strengths()) }
    }

    /// Tells whether a column is named after one of the model's access points.
    fn known(&self) -> impl Fn(usize) -> bool + use<'a> {
        let (head, names) = (self.head, self.options.known_access_points.iter());
        let known = HashSet::from_iter(names.map(String::as_str));
        move |column| head.has_header && known.contains(&*access_point(&head.names[column]))
    }

    /// Gives the role of a signal to each open column that is one.
    pub fn find_signals(&mut self, notes: &mut Notes) -> Result<()> {
        let is_known = self.known();
        let (mut signals, mut doubtful): (Vec<_>, Vec<_>) = self
            .open()
            .into_iter()
            .partition(|&it| self.is_named_as_access_point(it) || is_known(it));
        let mut lookalikes =
            Vec::from_iter(doubtful.extract_if(.., |it| self.is_named_otherwise(*it)));
        signals.extend(self.by_values(&doubtful, &signals));
        signals.sort_unstable();
        self.drop_flags(&mut signals);
        if !self.head.has_header {
            signals = self.unnamed_signals(signals, notes)?;
        }

        let strangers = self.strangers(&signals).into_iter().filter(|&column| !is_known(column));
        let (strangers, silent): (Vec<_>, Vec<_>) =
            strangers.partition(|&column| self.census(column).has_strengths());
        signals.retain(|column| silent.binary_search(column).is_err());
        // A network may be called `Sky-Max`, which reads as the name of a measurement.
        lookalikes.retain(|&it| !self.names[it].is_technical() && !self.names[it].is_vague_place());
        lookalikes.retain(|&it| self.census(it).has_only_whole_strengths() && !self.is_count(it));
        // A column that the model does not know cannot change a fix.
        if !self.options.has_model() {
            self.check_generic(&signals)?;
            self.check_are_heard_alike(&strangers, "is named unlike the access points")?;
            self.check_are_heard_alike(&lookalikes, "is named like another measurement")?;
            signals.extend(lookalikes);
        }
        if let Some(column) = only(&signals).filter(|&column| !is_known(column)) {
            self.check_lone_signal(column)?;
        }
        signals.into_iter().for_each(|column| self.give(column, Role::Signal));
        self.column(Role::Signal).map(drop).ok_or_else(|| self.no_strengths())
    }

    fn is_named_as_access_point(&self, column: usize) -> bool {
        self.names[column].is_numbered_access_point() || is_bssid(&self.head.names[column])
    }

    /// With no minus sign to go by, the number of a row or of a point looks like a strength.
    pub fn is_count(&self, column: usize) -> bool {
        self.options.scale != Scale::Dbm && counts_up(&self.numbers(column))
    }

    /// The error for a table with no signal, with only such advice as would help.
    fn no_strengths(&self) -> Error {
        let could_be = |test: &dyn Fn(f64) -> bool| {
            self.open_where(|column| {
                let numbers = self.numbers(column);
                let fitting = numbers.iter().filter(|&&number| test(number)).count();
                fitting > 0 && fitting * 2 >= numbers.iter().filter(|it| **it != 0.0).count()
            })
        };
        let named_otherwise = self.open_where(|column| self.census(column).has_strengths());
        let mut unsigned = could_be(&|number| (15.0..=150.0).contains(&number));
        unsigned.retain(|&it| !self.is_named_otherwise(it) && !counts_up(&self.numbers(it)));
        let advice = if let Some(&column) = named_otherwise.first() {
            let option = self.advice([(Role::Signal, column)]);
            format!("if column {} does, add {option}", self.head.describe(column))
        } else if !unsigned.is_empty() && self.options.scale == Scale::Dbm {
            "for numbers with no minus sign add --scale unsigned, and for percentages --scale percent"
                .into()
        } else {
            "a reading is a number in a column of its own, or a cell like `ap7:-58`".into()
        };
        let names = listed(&self.head.names);
        Error::empty(format!(
            "no column holds strengths in dBm, such as -58; {advice}. The columns are {names}"
        ))
    }

    /// Columns with doubtful names are access points if, like one, they are sometimes not heard.
    fn check_are_heard_alike(&self, columns: &[usize], doubt: &str) -> Result<()> {
        let is_doubtful = |&&column: &&usize| {
            let census = self.census(column);
            let mut numbers = self.sample.numbers(column);
            census.is_always_heard() && !numbers.any(cell::is_round_floor)
                || self.options.scale != Scale::Dbm
        };
        columns.iter().find(is_doubtful).map_or(Ok(()), |&column| {
            Err(Error::invalid(format!(
                "column {} could hold strengths, but {doubt}; read it as an access point with {}, \
                 or leave it out with {}",
                self.head.describe(column),
                self.advice([(Role::Signal, column)]),
                self.advice([(Role::Ignore, column)]),
            )))
        })
    }

    /// Whether a column's name says that it holds strengths, but not whose.
    fn is_generic(&self, column: usize) -> bool {
        let name = &self.names[column];
        name.role().is_some_and(|(role, _)| role == Role::Signal) || name.is_average_signal()
    }

    /// One column of strengths is most likely a long table's.
    fn check_lone_signal(&self, column: usize) -> Result<()> {
        let has_bssids = !self.open_where(|other| self.has_unnamed_bssids(other)).is_empty();
        let is_settled =
            self.column(Role::Signal).is_some() || self.options.gives(Role::AccessPoint);
        if !is_settled && (has_bssids || self.is_generic(column) && self.roles.len() > 1) {
            return Err(Error::invalid(format!(
                "column {} is the only one of strengths; say whose they are with --column ap=NAME \
                 for a column or --column ap=@file for each file's name, or confirm that all are \
                 one access point's with {}",
                self.head.describe(column),
                self.advice([(Role::Signal, column)]),
            )));
        }
        Ok(())
    }

    /// A column that is just called `rssi` is no access point's, unless `rssi.1` follows it.
    fn check_generic(&self, signals: &[usize]) -> Result<()> {
        let Some(&column) = signals.iter().find(|&&it| self.is_generic(it)) else { return Ok(()) };
        let (name, others) = (&self.names[column], signals.iter().filter(|&&it| it != column));
        let mut alike = others.clone().filter(|&&it| self.names[it].stem() == name.stem());
        let advice = match (alike.next(), others.min()) {
            (Some(&twin), _) if self.is_generic(twin) => {
                "give each column a name of its own".into()
            }
            (None, Some(&other)) if self.roles[column].is_none() => format!(
                "read it as one more access point with {}, or leave out the one that is none, with \
                 {} or {}",
                self.advice([(Role::Signal, column)]),
                self.advice([(Role::Ignore, column)]),
                self.advice([(Role::Ignore, other)]),
            ),
            _ => return Ok(()),
        };
        Err(Error::invalid(format!(
            "column {} does not say whose strengths it holds, and others hold strengths too; {advice}",
            self.head.describe(column)
        )))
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
            census.is_never_heard()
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
        let signals = doubtful.iter().zip(&censuses).filter(|(_, census)| is_signal(census));
        signals.map(|(&column, _)| column).filter(|&column| !self.is_count(column)).collect()
    }

    /// Some tables mark Bluetooth devices as seen or not, in columns named like access points.
    fn drop_flags(&self, signals: &mut Vec<usize>) {
        let is_flag = |&column: &usize| self.sample.is_flags(column);
        let others = signals.iter().filter(|column| !is_flag(column)).take(20);
        let mut censuses = others.map(|&column| self.census(column));
        let has_other_marker =
            |census: Census| census.has_blanks || census.marker.is_some_and(|n| n != 0.0);
        let is_telling = self.sample.len() >= ENOUGH_ROWS && signals.iter().any(is_flag);
        if is_telling && censuses.any(has_other_marker) {
            signals.retain(|column| !is_flag(column));
        }
    }

    /// The signal columns whose names are unlike those that most of them share.
    fn strangers(&self, signals: &[usize]) -> Vec<usize> {
        let is_systematic = |column: usize| {
            self.is_named_as_access_point(column)
                || find_bssid(&self.head.names[column]).is_some()
                || self.is_generic(column)
        };
        let family = |column: usize| match self.names[column].words() {
            _ if is_systematic(column) => Some(""),
            // Networks share a word by chance, but other numbers may pass for unsigned strengths.
            _ if self.options.scale == Scale::Dbm => None,
            [first, _, ..] => Some(first.as_str()),
            _ => Some(self.names[column].stem()),
        };
        let mut sizes = HashMap::<&str, usize>::default();
        signals
            .iter()
            .filter_map(|&it| family(it))
            .for_each(|it| *sizes.entry(it).or_default() += 1);
        let is_majority = |size: usize| size > 1 && size * 2 > signals.len();
        let has_majority = sizes.values().any(|&size| is_majority(size));
        let is_stranger = |&column: &usize| {
            has_majority && !is_systematic(column) && family(column).is_none_or(|it| sizes[it] == 1)
        };
        signals.iter().copied().filter(is_stranger).collect()
    }
}
