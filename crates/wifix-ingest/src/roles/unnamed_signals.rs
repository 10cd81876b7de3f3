//! The access points of a table with no header. They go by their order, so one column more or
//! less would give the readings of all that follow it to the wrong access point.

use super::census::ENOUGH_ROWS;
use super::columns::Columns;
use super::unnamed_labels::WITH_HEIGHT;
use crate::error::{Error, Result};
use crate::notes::Notes;
use crate::role::Role::Signal;
use crate::value::cell;

/// Wi-Fi is weaker than this somewhere in any survey. The Earth's field, in microtesla, is not.
const WEAK: f64 = -60.0;
/// A sensor has this many columns.
const AXES: usize = 3;

impl Columns<'_> {
    /// Completes the columns that hold usual strengths, and holds them to the survey's number.
    pub fn unnamed_signals(&self, mut found: Vec<usize>, notes: &mut Notes) -> Result<Vec<usize>> {
        let is_given = |column: usize| self.roles[column] == Some(Signal);
        let open = Vec::from_iter(
            (0..self.roles.len()).filter(|&it| is_given(it) || self.roles[it].is_none()),
        );
        found.extend(open.iter().filter(|&&column| is_given(column)));
        found.sort_unstable();
        let Some((&first, &last)) = found.first().zip(found.last()) else { return Ok(found) };
        let is_signal = |column: usize, may_be_outside: bool| {
            let is_inside = (first..last).contains(&column);
            found.binary_search(&column).is_ok()
                || (is_inside || may_be_outside) && self.census(column).is_only_loud()
        };
        // Zeros that lie apart from every strength are a label, such as the only building.
        let is_heard =
            |run: &[usize]| run.iter().any(|&it| is_given(it) || self.census(it).has_strengths());
        let mut runs = Vec::from_iter(open.split(|&column| !is_signal(column, false)));
        if runs.iter().any(|run| is_heard(run)) {
            runs.retain(|run| is_heard(run));
        }
        let signals = runs.concat();
        if self.column(Signal).is_none() {
            self.check_are_radio(&signals, open.len())?;
        }
        let Some(expected) = self.options.survey_columns else {
            self.check_the_ends(&signals)?;
            notes.numbered_columns = Some(signals.len());
            return Ok(signals);
        };
        notes.numbered_columns = Some(expected);
        // A separator at the end of each line makes one more column, which moves no other.
        if signals.get(expected..).is_some_and(|extra| !extra.iter().any(|&it| self.is_filled(it)))
        {
            return Ok(signals[..expected].to_vec());
        }
        let mut runs = open.split(|&column| !is_signal(column, true));
        runs.find(|run| run.len() == expected).map(<[usize]>::to_vec).ok_or_else(|| {
            Error::invalid(format!(
                "it has {} columns of strengths and the survey had {expected}; with no header, \
                 access points are known by their order alone (--column ROLE=NUMBER names a column \
                 that is none)",
                signals.len()
            ))
        })
    }

    /// A phone's other sensors give negative numbers too: fractions, among many other columns.
    fn check_are_radio(&self, signals: &[usize], columns: usize) -> Result<()> {
        let is_measured = |&column: &usize| {
            self.census(column).is_mostly_fractions() && self.census(column).is_always_heard()
        };
        let is_weak = |&column: &usize| self.sample.numbers(column).any(|number| number < WEAK);
        let has_many_others = columns - signals.len() > WITH_HEIGHT.len();
        if signals.len() <= 2 * AXES
            && signals.iter().all(is_measured)
            && (has_many_others || signals.len() <= AXES && !signals.iter().any(is_weak))
        {
            return Err(Error::empty(format!(
                "its negative numbers look like a magnetometer's or another sensor's; if they are \
                 dBm, add {}",
                self.advice(signals.iter().map(|&column| (Signal, column)))
            )));
        }
        Ok(())
    }

    /// Whole, negative coordinates look like strengths, but for never being "not heard".
    fn check_the_ends(&self, signals: &[usize]) -> Result<()> {
        let is_always_heard = |&&column: &&usize| self.census(column).is_always_heard();
        let is_usual = signals.iter().take(20).filter(is_always_heard).count() > 2;
        let labels =
            self.open_where(|it| signals.binary_search(&it).is_err() && self.is_filled(it));
        let is_telling = signals.len() >= 4 && self.sample.len() >= ENOUGH_ROWS && !is_usual;
        if !is_telling || !self.options.labels.is_empty() || self.has_given_labels() {
            return Ok(());
        }
        let is_doubtful = |&&column: &&usize| {
            let is_beside_labels = labels.iter().any(|label| label.abs_diff(column) == 1);
            is_beside_labels && self.roles[column].is_none() && !self.wavers(column, &labels)
        };
        let mut ends = signals.first().into_iter().chain(signals.last()).filter(is_always_heard);
        ends.find(is_doubtful).map_or(Ok(()), |&column| {
            let mut with_it = [&labels[..], &[column]].concat();
            with_it.sort_unstable();
            Err(Error::invalid(format!(
                "column {} could hold strengths, but unlike the others it is heard in every row; \
                 read it as an access point with {}, or as a coordinate with {}",
                column + 1,
                self.advice([(Signal, column)]),
                self.usual_advice(&with_it),
            )))
        })
    }

    /// Whether a column goes up and down while the labels stay the same, as no coordinate does.
    fn wavers(&self, column: usize, labels: &[usize]) -> bool {
        let same = |&a: &usize, &b: &usize| {
            labels.iter().all(|&it| self.sample.cell(a, it) == self.sample.cell(b, it))
        };
        let turns = |rows: &[usize]| {
            let values = rows.iter().filter_map(|&row| cell::number(self.sample.cell(row, column)));
            let mut values = Vec::from_iter(values);
            values.dedup();
            values.windows(3).filter(|it| (it[1] - it[0]) * (it[2] - it[1]) < 0.0).count()
        };
        Vec::from_iter(0..self.sample.len()).chunk_by(same).map(turns).sum::<usize>() >= 3
    }
}
