//! What the cells of a column are, judged by a table's first rows.

use std::convert::Infallible;

use crate::options::ReadOptions;
use crate::table::batch::Batch;
use crate::table::cells::Value;
use crate::value::cell::{self, STRONGEST_USUAL};

/// With fewer rows, a pattern in a column may well be chance.
pub(crate) const ENOUGH_ROWS: usize = 8;

/// How many cells of each kind a column has.
#[derive(Default, Clone, Copy)]
pub(super) struct Census {
    strengths: usize,
    fractions: usize,
    /// Negative numbers above the usual strengths.
    louds: usize,
    other_numbers: usize,
    texts: usize,
    pub has_blanks: bool,
    /// A number in it that tools write for "not heard".
    pub marker: Option<f32>,
}

impl Census {
    pub fn of(sample: &Batch, column: usize, options: &ReadOptions) -> Self {
        let (mut census, mut filled) = (Self::default(), 0);
        let Ok(()) = sample.for_each_value::<Infallible>(column, None, |_, cell| {
            if matches!(cell, Value::Text(text) if cell::is_blank(text)) {
                return Ok(());
            }
            filled += 1;
            let Some(written) = cell.signal() else {
                census.texts += 1;
                return Ok(());
            };
            match options.scale.dbm(written) {
                _ if Some(written) == options.unheard => census.marker = Some(written),
                _ if written == 0.0 => census.marker = Some(written),
                cell::WEAKEST..=STRONGEST_USUAL => {
                    census.strengths += 1;
                    census.fractions += usize::from(written.fract() != 0.0);
                }
                dbm if cell::MARKERS.contains(&dbm.abs()) || dbm.is_infinite() => {
                    census.marker = Some(written);
                }
                STRONGEST_USUAL..0.0 => census.louds += 1,
                _ => census.other_numbers += 1,
            }
            Ok(())
        });
        Self { has_blanks: filled < sample.len(), ..census }
    }

    /// A column with some text among its readings counts, so that the text is refused by its line.
    pub fn has_strengths(self) -> bool {
        self.strengths > 0
            && self.strengths >= (self.louds + self.other_numbers).max(self.texts / 10)
    }

    /// Whether it holds nothing but what a scanner reports: whole numbers of dBm.
    pub fn has_only_whole_strengths(self) -> bool {
        self.has_strengths() && self.fractions + self.other_numbers == 0
    }

    /// Whether its only fault, as a column of strengths, is to be too strong.
    pub fn is_only_loud(self) -> bool {
        self.louds > 0 && self.other_numbers + self.texts == 0
    }

    pub fn is_filled(self) -> bool {
        !self.is_never_heard() || self.marker.is_some()
    }

    pub fn is_always_heard(self) -> bool {
        self.marker.is_none() && !self.has_blanks
    }

    pub fn is_never_heard(self) -> bool {
        self.strengths + self.louds + self.other_numbers + self.texts == 0
    }

    pub fn is_mostly_fractions(self) -> bool {
        self.strengths >= 10 && self.fractions * 2 > self.strengths
    }
}

/// Whether these numbers count rows: they are whole, and go up by one or are a shuffled count.
pub(super) fn counts_rows(numbers: &[f64]) -> bool {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    let steps = |all: &[f64]| all.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    let is_distinct = sorted.windows(2).all(|pair| pair[0] != pair[1]);
    // Some rows may have been deleted.
    let is_count = steps(numbers) * 5 >= (numbers.len().max(5) - 1) * 4
        || numbers.len() >= 2 * ENOUGH_ROWS && steps(&sorted) + 1 == numbers.len();
    is_distinct && is_count && numbers.iter().all(|number| number.fract() == 0.0)
}

/// Whether these numbers count rows or groups of rows, perhaps starting again now and then. A
/// coordinate on a grid may do so too, but no signal does.
pub(super) fn counts_up(numbers: &[f64]) -> bool {
    let steps = numbers.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step != 0.0);
    let (ones, all) = (steps.clone().filter(|step| *step == 1.0).count(), steps.count());
    counts_rows(numbers) || numbers.len() >= ENOUGH_ROWS && ones >= 3 && ones * 4 >= all * 3
}
