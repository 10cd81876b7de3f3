//! The number that a table writes for "not heard".

use wifix_core::Survey;

use super::layout::{Layout, Shape};
use crate::error::{Error, Result};
use crate::format::pairs;
use crate::notes::{Notes, Omission};
use crate::options::{ReadOptions, Scale};
use crate::role::Role;
use crate::table::batch::Batch;
use crate::table::cells::Value;
use crate::value::cell::{self, ROUND_FLOORS};

/// With fewer repeats than this, the commonest value may be so by chance.
const CONVINCING: usize = 8;
/// A value's neighbours are this many dB from it, or fewer.
const NEAR: f32 = 5.0;
/// The weakest readings thin out, but leave no gap as wide as this.
const FAR: f32 = 10.0;

#[derive(Clone, Copy)]
pub(crate) struct Unheard {
    pub marker: Option<f32>,
    scale: Scale,
    /// The first rows heard everything, so the marker may be yet to come.
    is_open: bool,
}

/// How often each value occurs, in rising order of value.
struct Tally(Vec<(f32, usize)>);

impl Tally {
    fn of(values: &[f32]) -> Self {
        // Most cells are the marker, so runs are counted before anything is sorted.
        let runs = values.chunk_by(|a, b| a == b).map(|run| (run[0] + 0.0, run.len()));
        let mut runs = Vec::from_iter(runs);
        runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total = |runs: &[(f32, usize)]| (runs[0].0, runs.iter().map(|run| run.1).sum());
        Self(runs.chunk_by(|a, b| a.0 == b.0).map(total).collect())
    }

    fn total(&self) -> usize {
        self.0.iter().map(|(_, count)| count).sum()
    }

    /// The commonest value that passes the test, and its count.
    fn commonest(&self, test: impl Fn(f32) -> bool) -> Option<(f32, usize)> {
        self.0.iter().copied().filter(|&(value, _)| test(value)).max_by_key(|&(_, count)| count)
    }

    fn has(&self, test: impl Fn(f32) -> bool) -> bool {
        self.commonest(test).is_some()
    }

    fn count(&self, value: f32) -> usize {
        self.0.iter().find(|entry| entry.0 == value).map_or(0, |entry| entry.1)
    }

    fn is_commonest(&self, value: f32) -> bool {
        self.commonest(|_| true).is_none_or(|(_, most)| most <= self.count(value))
    }

    /// The marker that the counts alone show, in a table with this many empty cells.
    fn evident(&self, blanks: usize) -> Option<f32> {
        let impossible = self.impossible();
        let rivals = blanks.max(impossible.map_or(0, |value| self.count(value)));
        // Zero would be the strongest of readings, so many zeros are a marker even beside blanks.
        let is_many_zeros =
            |value| value == 0.0 && impossible.is_none() && self.count(0.0) * 10 > self.total();
        self.spike()
            .filter(|&value| self.count(value) > rivals || is_many_zeros(value))
            .or(impossible)
    }

    /// The commonest number that cannot be a reading, unless it looks like a mistake.
    fn impossible(&self) -> Option<f32> {
        let (value, count) = self.commonest(|value| !cell::is_dbm(value))?;
        let is_only_positive = !self.has(|other| other > 0.0 && other != value);
        let is_habit = self.is_commonest(value) && is_only_positive && count >= CONVINCING;
        (cell::strength(value).is_ok() || is_habit).then_some(value)
    }

    /// Zero, or a very weak value, that is far commoner than its neighbours.
    fn spike(&self) -> Option<f32> {
        let (value, count) =
            self.commonest(|value| value == 0.0 || (cell::WEAKEST..=-95.0).contains(&value))?;
        let near = self.commonest(|other| other != value && (other - value).abs() <= NEAR);
        let towers = count >= CONVINCING && count >= 3 * near.map_or(0, |(_, count)| count);
        let is_usual = value == 0.0 || ROUND_FLOORS.contains(&value);
        let is_floor = self.is_commonest(value) && !self.has(|other| other < value);
        (towers && (is_usual || is_floor)).then_some(value)
    }

    /// Zero, or a round number below every reading. The nearer it lies, the more cells it needs.
    fn conventional(&self, may_ask: bool) -> Result<Option<f32>> {
        if self.count(0.0) > 0 {
            return Ok(Some(0.0));
        }
        let Some(&(floor, count)) = self.0.first() else { return Ok(None) };
        let gap = self.0.get(1).map_or(f32::INFINITY, |next| next.0 - floor);
        let is_rare = count * 10 < self.total();
        if !ROUND_FLOORS.contains(&floor) || gap < 3.0 || gap < FAR && is_rare {
            Ok(None)
        } else if gap >= FAR || count >= CONVINCING || gap > NEAR && count > 1 {
            Ok(Some(floor))
        } else if may_ask {
            Err(Error::invalid(format!(
                "too few cells have {floor} to tell whether it is a reading; add --unheard {floor} \
                 if it means not heard, or --unheard none if it is one"
            )))
        } else {
            Ok((gap > NEAR).then_some(floor))
        }
    }
}

impl Unheard {
    pub fn new(layout: &Layout, sample: &Batch, options: &ReadOptions) -> Result<Self> {
        let scale = options.scale;
        if options.unheard.is_some() || scale == Scale::Percent {
            let marker = options.unheard.or(Some(0.0)).filter(|marker| !marker.is_nan());
            return Ok(Self { marker, scale, is_open: false });
        }
        let mut values = Vec::new();
        for column in layout.columns(Role::Signal) {
            sample.for_each_value::<Error>(column, None, |_, cell| {
                values.extend(cell.signal().filter(|value| value.is_finite()));
                Ok(())
            })?;
        }
        let blanks = layout.columns(Role::Signal).count() * sample.len() - values.len();
        let listed = layout.columns(Role::Readings).flat_map(|column| sample.texts(column));
        let listed = listed.filter_map(pairs::split).flatten();
        values.extend(listed.filter_map(|(_, value)| cell::signal(value)));
        if scale == Scale::Unsigned {
            // Such a table has 0 for "not heard", unless it has the usual floor without its sign.
            values.iter_mut().for_each(|value| *value = scale.dbm(*value));
            let floor = Tally::of(&values).spike().filter(|it| ROUND_FLOORS.contains(it));
            return Ok(Self { marker: Some(floor.map_or(0.0, f32::abs)), scale, is_open: false });
        }
        let tally = Tally::of(&values);
        // A table that names what it hears has no need of a marker, nor has one with empty cells.
        let needs_one = blanks == 0 && layout.shape() == Shape::Wide;
        let has_model = options.has_model() || options.survey_unheard.is_some();
        let of_survey = options.survey_unheard.filter(|&marker| tally.count(marker) > 0);
        let marker = match tally.evident(blanks) {
            Some(marker) => Some(marker),
            None if has_model && sample.len() == 1 => options.survey_unheard,
            None if of_survey.is_none() && needs_one => tally.conventional(!has_model)?,
            None => of_survey,
        };
        Ok(Self { marker, scale, is_open: marker.is_none() && needs_one })
    }

    /// The strength in a cell with this number, if its access point was heard.
    fn strength(self, value: f32, notes: &mut Notes) -> Result<Option<f32>> {
        let is_zero = value == 0.0 && self.scale != Scale::Dbm;
        if Some(value) == self.marker || is_zero || value.is_nan() {
            return Ok(None);
        }
        let dbm = cell::strength(self.scale.dbm(value)).map_err(|error| {
            Error::invalid(format!(
                "{error}; correct the cell, or add --scale unsigned or percent if the table has no \
                 minus signs, --unheard {value} if it means not heard, or --column ignore=NAME if \
                 the column is no access point"
            ))
        })?;
        notes.omit(Omission::NoStrength, usize::from(dbm.is_none()));
        Ok(dbm)
    }

    /// The strength in a cell, if its access point was heard.
    #[inline]
    pub fn strength_in(self, cell: Value, notes: &mut Notes) -> Result<Option<f32>> {
        match cell {
            Value::Number(dbm) if self.is_plain(dbm) => Ok(Some(dbm)),
            Value::Number(value) => self.strength(value, notes),
            Value::Text(text) => self.strength_in_text(text, notes),
        }
    }

    /// Whether a number is a strength just as it stands, as nearly all are.
    fn is_plain(self, value: f32) -> bool {
        self.scale == Scale::Dbm && cell::is_dbm(value) && Some(value) != self.marker
    }

    fn strength_in_text(self, text: &str, notes: &mut Notes) -> Result<Option<f32>> {
        match cell::signal(text) {
            Some(value) if text.ends_with('%') => {
                Ok(Some(value).filter(|dbm| *dbm > -100.0 && *dbm < 0.0))
            }
            Some(value) => self.strength(value, notes),
            None => cell::optional_number(text).map(|_| None),
        }
    }

    /// Looks for a marker that the first rows did not have, and removes it from a block of scans.
    pub fn revise(&mut self, block: &mut Survey) {
        if self.is_open && self.marker.is_none() {
            let readings = (0..block.len()).flat_map(|scan| block.readings(scan));
            let tally = Tally::of(&Vec::from_iter(readings.map(|reading| reading.1)));
            self.marker = tally.spike().or((tally.count(0.0) > 0).then_some(0.0));
        }
        if let Some(marker) = self.marker.filter(|_| self.is_open) {
            block.retain_readings(|_, dbm| dbm != marker);
        }
    }
}
