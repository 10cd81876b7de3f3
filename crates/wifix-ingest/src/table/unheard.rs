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

    fn count(&self, value: f32) -> usize {
        self.0.get(&(value + 0.0).to_bits()).copied().unwrap_or(0)
    }

    fn is_commonest(&self, value: f32) -> bool {
        self.0.values().all(|&count| count <= self.count(value))
    }

    /// The marker that the counts alone show, in a table with this many empty cells.
    fn evident(&self, blanks: usize) -> Option<f32> {
        let impossible = self.impossible();
        let rivals = blanks.max(impossible.map_or(0, |value| self.count(value)));
        // Zero would be the strongest of readings, so many zeros are a marker even beside blanks.
        let is_many_zeros = |value| {
            value == 0.0 && impossible.is_none() && self.count(0.0) * 10 > self.0.values().sum()
        };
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
        let near = self.commonest(|other| other != value && (other - value).abs() <= 5.0);
        let towers = count >= CONVINCING && count >= 3 * near.map_or(0, |(_, count)| count);
        let is_usual = value == 0.0 || USUAL_FLOORS.contains(&value);
        let is_floor = self.is_commonest(value) && !self.has(|other| other < value);
        (towers && (is_usual || is_floor)).then_some(value)
    }

    /// Zero, or a round number that lies apart below every reading.
    fn conventional(&self) -> Option<f32> {
        let is_apart = |floor: f32| !self.has(|other| other != floor && other < floor + 3.0);
        let floors = USUAL_FLOORS.into_iter().filter(|&floor| is_apart(floor));
        [0.0].into_iter().chain(floors).find(|&value| self.count(value) > 0)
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
        let (mut tally, mut blanks) = (Tally::default(), 0);
        let columns: Vec<usize> = layout.columns(Role::Signal).collect();
        for row in &sample.0 {
            for run in columns.chunk_by(|&a, &b| row[a] == row[b]) {
                match cell::signal(&row[run[0]]).filter(|value| value.is_finite()) {
                    Some(value) => tally.add(value, run.len()),
                    None => blanks += run.len(),
                }
            }
        }
        // A long table has no need of a marker, and nor has one that leaves cells empty.
        let needs_one = blanks == 0 && layout.column(Role::AccessPoint).is_none();
        let has_model = !options.known_access_points.is_empty() || options.survey_unheard.is_some();
        let marker = tally.evident(blanks).or_else(|| {
            if has_model && sample.0.len() == 1 {
                return options.survey_unheard;
            }
            let of_survey = options.survey_unheard.filter(|&marker| tally.count(marker) > 0);
            of_survey.or(tally.conventional().filter(|_| needs_one))
        });
        Self { marker, scale: options.scale, is_open: marker.is_none() && needs_one }
    }

    /// The strength in a cell with this number, if its access point was heard.
    pub fn strength(self, value: f32, notes: &mut Notes) -> Result<Option<f32>> {
        if Some(value) == self.marker || value.is_nan() {
            return Ok(None);
        }
        let dbm = cell::strength(self.scale.dbm(value)).map_err(|error| {
            Error::invalid(format!(
                "{error}; use --scale for other units, --unheard {value} if it means not heard, \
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
            self.marker = tally.spike().or((tally.count(0.0) > 0).then_some(0.0));
        }
        if let Some(marker) = self.marker.filter(|_| self.is_open) {
            block.retain_readings(|_, dbm| dbm != marker);
        }
    }
}
