//! Tables whose cells name their access points: long ones, pairs of columns, and lists in a cell.

use super::census::ENOUGH_ROWS;
use super::columns::{Columns, only};
use crate::error::{Error, Result};
use crate::format::pairs;
use crate::notes::listed;
use crate::options::Scale;
use crate::role::Role;
use crate::value::{cell, time};

impl Columns<'_> {
    /// Settles the columns of readings, and tells whether this is such a table.
    pub fn find_named_readings(&mut self) -> Result<bool> {
        let is_found = self.find_lists()? || self.find_pairs() || self.find_long()?;
        let count = |role| self.roles.iter().filter(|other| **other == Some(role)).count();
        if count(Role::AccessPoint) > 0 && count(Role::AccessPoint) != count(Role::Signal) {
            return Err(Error::invalid(
                "each column of access points needs one column of strengths; name them \
                 with --column ap=NAME --column signal=NAME",
            ));
        }
        Ok(is_found || count(Role::AccessPoint) > 0)
    }

    /// Columns whose cells are like `ap7:-58`, or are lists of readings.
    fn find_lists(&mut self) -> Result<bool> {
        let lists = self.open_where(|it| self.mostly(it, |cell| self.holds_readings(cell)));
        let is_single = |cell| pairs::split(cell).is_some_and(|pairs| pairs.len() == 1);
        let are_single = only(&lists).is_some_and(|it| self.sample.texts(it).all(is_single));
        // A wide table may have a remark such as `best:-40` beside its signals.
        let is_signal = |it| !self.is_named_otherwise(it) && self.census(it).has_strengths();
        let is_wide = || self.open_where(is_signal).len() > if are_single { 0 } else { 2 };
        if !lists.is_empty() && self.column(Role::Signal).is_none() && !is_wide() {
            if are_single && self.sample.len() >= ENOUGH_ROWS && lists[0] + 1 == self.roles.len() {
                return Err(Error::invalid(
                    "each row has one reading, with its access point in the same cell; put the \
                     two in columns of their own, called `ap` and `rssi`",
                ));
            }
            lists.into_iter().for_each(|column| self.give(column, Role::Readings));
        }
        if self.column(Role::Readings).is_none() {
            return Ok(false);
        }
        // Other columns may have heard nothing so far: they have the marker, or are still empty.
        let is_unheard = |(_, value): &(&str, &str)| {
            cell::signal(value).is_some_and(|it| it <= 0.0 || cell::MARKERS.contains(&it))
        };
        let has_markers = |cell: &str| {
            !time::is_clock(cell)
                && pairs::split(cell).is_some_and(|all| all.iter().all(is_unheard))
        };
        for column in self.open_where(|column| self.names[column].role().is_none()) {
            let follows = column > 0 && self.roles[column - 1] == Some(Role::Readings);
            if self.mostly(column, has_markers) || follows && !self.is_filled(column) {
                self.give(column, Role::Readings);
            }
        }
        Ok(true)
    }

    /// Whether most of a column's first texts pass a test.
    fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let cells = self.sample.texts(column).filter(|cell| !matches!(*cell, "[]" | "{}"));
        let cells = Vec::from_iter(cells.take(5));
        cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len()
    }

    fn holds_readings(&self, cell: &str) -> bool {
        match self.options.scale {
            Scale::Dbm => pairs::holds_readings(cell),
            // With no minus sign to go by, a time or a BSSID would pass for a pair.
            _ => pairs::split(cell).is_some() && !cell::is_bssid(cell) && !time::is_clock(cell),
        }
    }

    /// Several columns of names, and as many of strengths: `bssid1,rssi1,bssid2,rssi2`.
    fn find_pairs(&mut self) -> bool {
        let is_numbered = |column: usize, word: &str| {
            let name = &self.head.names[column];
            name.contains(|c: char| c.is_ascii_digit()) && name.to_lowercase().contains(word)
        };
        let has_bssids = |column| {
            let is_named = || is_numbered(column, "bssid") || is_numbered(column, "mac");
            self.has_bssids(column) || is_named() && !self.is_filled(column)
        };
        let has_networks = |column| {
            let first = || self.sample.filled(column).next();
            is_numbered(column, "ssid") && first().and_then(cell::number).is_none()
        };
        let candidates = [self.open_where(has_bssids), self.open_where(has_networks)];
        let is_several = |names: &Vec<usize>| names.len() > 1 && self.is_filled(names[0]);
        let Some(names) = candidates.into_iter().find(is_several) else { return false };
        let signals = self.open_where(|column| {
            let is_signal = is_numbered(column, "rss")
                || self.census(column).has_strengths()
                || is_numbered(column, "signal") && !self.is_filled(column);
            is_signal && !self.is_named_otherwise(column) && names.binary_search(&column).is_err()
        });
        if names.len() != signals.len() {
            return false;
        }
        for (name, signal) in names.into_iter().zip(signals) {
            self.give(name, Role::AccessPoint);
            self.give(signal, Role::Signal);
        }
        true
    }

    /// One column of access points and one of strengths.
    fn find_long(&mut self) -> Result<bool> {
        let by_values = || only(&self.open_where(|column| self.has_unnamed_bssids(column)));
        let names = self.best(Role::AccessPoint).or_else(by_values).or(self.best(Role::Network));
        let Some(names) = names else { return Ok(false) };
        let Some(signal) = self.long_signal(names)? else { return Ok(false) };
        self.give(names, Role::AccessPoint);
        self.give(signal, Role::Signal);
        for role in [Role::Network, Role::Radio, Role::Age] {
            self.best(role).into_iter().for_each(|column| self.give(column, role));
        }
        Ok(true)
    }

    fn has_bssids(&self, column: usize) -> bool {
        self.sample.texts(column).next().is_some_and(cell::is_bssid)
    }

    pub fn has_unnamed_bssids(&self, column: usize) -> bool {
        self.names[column].role().is_none() && self.has_bssids(column)
    }

    /// The strengths that go with a column of access points, unless the table is a wide one.
    fn long_signal(&self, names: usize) -> Result<Option<usize>> {
        let strengths = self.open_where(|it| it != names && self.census(it).has_strengths());
        let plain =
            Vec::from_iter(strengths.iter().copied().filter(|&it| !self.is_named_otherwise(it)));
        // A wide table may name the access point it was connected to, beside its many signals.
        let is_narrow = self.column(Role::AccessPoint).is_some()
            || plain.len() <= 2
            || self.options.scale != Scale::Dbm;
        let averages = self.open_where(|column| self.names[column].is_average_signal());
        let named = self.best(Role::Signal).or(only(&averages)).filter(|_| is_narrow);
        let signal = named.or(only(&plain));
        let names_vary = || {
            let mut cells = self.sample.filled(names);
            cells.next().is_some_and(|first| cells.any(|other| other != first))
        };
        let is_numbered = |&column: &usize| self.names[column].is_numbered_access_point();
        if signal.is_none() && plain.len() == 2 && !plain.iter().all(is_numbered) && names_vary() {
            return Err(Error::invalid(format!(
                "{} both hold strengths; if each row is one reading, choose with {} or {}, and if \
                 they are two access points, add {}",
                listed(&[&self.head.names[plain[0]], &self.head.names[plain[1]]]),
                self.advice([(Role::Signal, plain[0])]),
                self.advice([(Role::Signal, plain[1])]),
                self.advice([(Role::Ignore, names)]),
            )));
        }
        Ok(signal)
    }
}
