//! The access points of a table with no header. They go by their order, so one column more or
//! less would give the readings of all that follow it to the wrong access point.

use super::columns::Roles;
use crate::{Error, Notes, Result};

/// With fewer rows, an access point may well be heard in all of them.
const ENOUGH_ROWS: usize = 8;

impl Roles<'_> {
    /// Completes the columns that hold usual strengths, and holds them to the survey's number.
    pub fn unnamed_signals(&self, found: Vec<usize>, notes: &mut Notes) -> Result<Vec<usize>> {
        let Some((&first, &last)) = found.first().zip(found.last()) else { return Ok(found) };
        let open = self.open();
        let is_signal = |column: usize, may_be_outside: bool| {
            let is_inside = (first..last).contains(&column);
            found.binary_search(&column).is_ok()
                || (is_inside || may_be_outside) && self.census(column).is_only_loud()
        };
        // Zeros that lie apart from every strength are a label, such as the only building.
        let is_heard = |run: &[usize]| run.iter().any(|&c| self.census(c).has_strengths());
        let mut runs = Vec::from_iter(open.split(|&column| !is_signal(column, false)));
        if runs.iter().any(|run| is_heard(run)) {
            runs.retain(|run| is_heard(run));
        }
        let signals = runs.concat();
        let Some(expected) = self.options.survey_columns else {
            self.doubt_the_ends(&signals, notes);
            notes.numbered_columns = Some(signals.len());
            return Ok(signals);
        };
        notes.numbered_columns = Some(expected);
        // A separator at the end of each line makes one more column, which moves no other.
        let is_blank = |&column: &usize| self.sample.filled(column).next().is_none();
        if signals.get(expected..).is_some_and(|extra| extra.iter().all(is_blank)) {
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

    /// Whole, negative coordinates look like strengths, but for never being "not heard".
    fn doubt_the_ends(&self, signals: &[usize], notes: &mut Notes) {
        let is_always_heard = |&&column: &&usize| self.census(column).is_always_heard();
        let is_usual = signals.iter().take(20).filter(is_always_heard).count() > 2;
        let has_labels = self.options.labels.is_empty() && signals.len() < self.open().len();
        if is_usual || !has_labels || signals.len() < 4 || self.sample.0.len() < ENOUGH_ROWS {
            return;
        }
        for column in signals.first().into_iter().chain(signals.last()).filter(is_always_heard) {
            notes.remark(format!(
                "column {} is read as an access point, though unlike the rest it is heard in every \
                 row; if it is a coordinate, name each label, as in --column x={0}",
                column + 1
            ));
        }
    }
}
