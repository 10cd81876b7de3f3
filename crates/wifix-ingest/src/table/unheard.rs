//! The number that a table writes for "not heard".

use foldhash::HashMap;
use wifix_core::Survey;

use super::head::Sample;
use super::layout::Layout;
use crate::{Error, Notes, Omission, ReadOptions, Result, Role, Scale, cell};

/// Possible readings that tools also use as the marker.
const USUAL_FLOORS: [f32; 7] = [-100.0, -105.0, -110.0, -120.0, -127.0, -128.0, -150.0];
/// With fewer repeats than this, the commonest value may be so by chance.
const CONVINCING: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Unheard {
    pub marker: Option<f32>,
    scale: Scale,
    /// The first rows heard everything, so the marker may be yet to come.
    is_open: bool,
}

/// How often each value occurs.
#[derive(Default)]
struct Tally(HashMap<u32, usize>);

impl Tally {
    fn add(&mut self, value: f32, count: usize) {
        *self.0.entry((value + 0.0).to_bits()).or_default() += count;
    }

    /// The commonest value that passes the test, and its count.
    fn commonest(&self, test: impl Fn(f32) -> bool) -> Option<(f32, usize)> {
        let counts = self.0.iter().filter(|(bits, _)| test(f32::from_bits(**bits)));
        let (bits, count) = counts.max_by_key(|(bits, count)| (**count, **bits))?;
        Some((f32::from_bits(*bits), *count))
    }

    fn has(&self, test: impl Fn(f32) -> bool) -> bool {
        self.commonest(test).is_some()
    }

    /// Zero, or a very weak value, that is far commoner than its neighbours.
    fn spike(&self) -> Option<f32> {
        let (value, count) = self.commonest(|value| value == 0.0 || value <= -95.0)?;
        let near = self.commonest(|other| other != value && (other - value).abs() <= 10.0);
        let is_outermost = !self.has(|other| other < value);
        let is_usual = value == 0.0 || USUAL_FLOORS.contains(&value);
        let is_commonest = self.commonest(|_| true).is_some_and(|(_, most)| most == count);
        let towers = count >= CONVINCING && count >= 4 * near.map_or(0, |(_, count)| count);
        (towers && (is_usual || is_outermost && is_commonest)).then_some(value)
    }
}

impl Unheard {
    pub fn new(layout: &Layout, sample: &Sample, options: &ReadOptions) -> Self {
        if options.scale != Scale::Dbm {
            return Self {
                marker: options.unheard.or(Some(0.0)),
                scale: options.scale,
                is_open: false,
            };
        } else if options.unheard.is_some() {
            return Self { marker: options.unheard, scale: options.scale, is_open: false };
        }
        let is_long = layout.column(Role::AccessPoint).is_some();
        let (mut tally, mut has_blanks) = (Tally::default(), is_long);
        let columns: Vec<usize> = layout.columns(Role::Signal).collect();
        for row in &sample.0 {
            for run in columns.chunk_by(|&a, &b| row[a] == row[b]) {
                match cell::signal(&row[run[0]]) {
                    Some(value) => tally.add(value, run.len()),
                    None => has_blanks = true,
                }
            }
        }
        let impossible = tally.commonest(|value| !cell::is_dbm(value)).filter(|&(value, count)| {
            let is_commonest = tally.commonest(|_| true).is_some_and(|(_, most)| most == count);
            let is_only_positive = !tally.has(|other| other > 0.0 && other != value);
            cell::strength(value).is_ok() || is_commonest && is_only_positive && count >= CONVINCING
        });
        let spike = tally.spike().filter(|&spike| {
            let count = tally.commonest(|value| value == spike).map_or(0, |(_, count)| count);
            impossible.is_none_or(|(_, impossible)| count > impossible)
        });
        let has_model = !options.known_access_points.is_empty() || options.survey_unheard.is_some();
        let marker =
            spike.or(impossible.map(|(value, _)| value)).filter(|marker| marker.is_finite());
        let marker = marker.or_else(|| {
            let of_survey = options.survey_unheard.filter(|_| sample.0.len() < CONVINCING);
            let occurs = |marker: &f32| tally.has(|value| value == *marker);
            let is_weakest = |floor: &f32| occurs(floor) && !tally.has(|value| value < *floor);
            let floor = USUAL_FLOORS.into_iter().filter(|_| !has_model).find(is_weakest);
            let usual = Some(0.0).filter(occurs).or(floor).filter(|_| !has_blanks);
            of_survey.or(options.survey_unheard.filter(occurs)).or(usual)
        });
        Self { marker, scale: options.scale, is_open: marker.is_none() && !has_blanks }
    }

    /// The strength in a cell with this number, if its access point was heard.
    pub fn strength(self, value: f32, notes: &mut Notes) -> Result<Option<f32>> {
        if Some(value) == self.marker || value.is_nan() {
            return Ok(None);
        }
        let dbm = cell::strength(self.scale.dbm(value)).map_err(|error| {
            Error::invalid(format!(
                "{error}; use --unheard {value} if it means not heard, --scale for other units, \
                 or --column ignore=NAME if the column is no access point"
            ))
        })?;
        notes.omit(Omission::NoStrength, usize::from(dbm.is_none()));
        Ok(dbm)
    }

    /// The strength in a cell, if its access point was heard.
    pub fn strength_in(self, text: &str, notes: &mut Notes) -> Result<Option<f32>> {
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
            let mut tally = Tally::default();
            let readings = (0..block.len()).flat_map(|scan| block.readings(scan));
            readings.for_each(|&(_, dbm)| tally.add(dbm, 1));
            self.marker = tally.spike().or(tally.has(|value| value == 0.0).then_some(0.0));
        }
        if let Some(marker) = self.marker.filter(|_| self.is_open) {
            block.retain_readings(|_, dbm| dbm != marker);
        }
    }
}
