//! What one scan says about each access point that it heard, or should have heard.

use wifix_math::stats::quantile;

use super::matcher::{Matcher, Using};

/// A reading further than this from the survey's, in dB, is out of place.
const TOLERANCE_DB: f32 = 13.0;
/// Within this many dB of a scan's weakest reading, being heard is a matter of luck.
const FRINGE_DB: f32 = 10.0;
/// An access point with a lesser chance than this is not expected at all.
const UNEXPECTED: f32 = 0.02;
/// Access points with a greater chance than this tell the device's offset.
const DEPENDABLE: f32 = 0.2;

/// Counts of scans for one access point. A scan may count in part.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Evidence {
    /// Scans that should have heard it.
    pub expected: f32,
    /// Scans that heard it as the survey did.
    pub found: f32,
    /// Scans that heard it where the survey did not, or far louder or fainter.
    pub stray: f32,
    /// Scans that did not hear it, by devices that may be unable to.
    pub excused: f32,
}

impl Evidence {
    /// How many scans it amounts to.
    pub fn weight(self) -> f32 {
        self.expected.max(self.found + self.stray)
    }

    pub fn is_heard(self) -> bool {
        self.found + self.stray > 0.0
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            expected: self.expected + other.expected,
            found: self.found + other.found,
            stray: self.stray + other.stray,
            excused: self.excused + other.excused,
        }
    }

    pub fn times(self, factor: f32) -> Self {
        let Self { expected, found, stray, excused } = self;
        let [expected, found, stray, excused] =
            [expected, found, stray, excused].map(|count| count * factor);
        Self { expected, found, stray, excused }
    }
}

/// One access point near one scan.
#[derive(Clone, Copy, Default)]
struct Comparison {
    /// The chance that the survey heard it there.
    chance: f32,
    /// The survey's mean reading, times `chance`.
    weighted_dbm: f32,
    heard: Option<f32>,
}

impl Comparison {
    fn usual_dbm(self) -> f32 {
        self.weighted_dbm / self.chance.max(f32::MIN_POSITIVE)
    }

    /// `offset` is how much louder this device reads, and `weakest` the least that it reported.
    fn evidence(self, offset: f32, weakest: f32) -> Evidence {
        let due = self.usual_dbm() + offset;
        let audible =
            |dbm: f32, at_weakest: f32| (at_weakest + (dbm - weakest) / FRINGE_DB).clamp(0.0, 1.0);
        let (found, stray) = match self.heard {
            None => (0.0, 0.0),
            Some(dbm) if self.chance < UNEXPECTED => (0.0, audible(dbm, 0.25)),
            Some(dbm) if (dbm - due).abs() < TOLERANCE_DB => (1.0, 0.0),
            Some(_) => (0.0, 1.0),
        };
        Evidence { expected: self.chance * audible(due, 0.5), found, stray, excused: 0.0 }
    }
}

/// Compares scans with the survey, and keeps its working space between them.
pub(super) struct Comparer {
    /// For each access point, its place in `comparisons` while a scan is examined.
    places: Vec<Option<u32>>,
    comparisons: Vec<(u32, Comparison)>,
}

impl Comparer {
    pub fn new(access_points: usize) -> Self {
        Self { places: vec![None; access_points], comparisons: Vec::new() }
    }

    /// The evidence by column, or `None` if the scan is too unlike the survey to judge by.
    pub fn examine(
        &mut self,
        matcher: &Matcher,
        readings: &[(u32, f32)],
    ) -> Option<Vec<(u32, Evidence)>> {
        // Where nothing is trusted any more, only the distrusted can show that they are back.
        [Using::Trusted, Using::All]
            .into_iter()
            .find_map(|using| self.compare(matcher, readings, using))
    }

    fn compare(
        &mut self,
        matcher: &Matcher,
        readings: &[(u32, f32)],
        using: Using,
    ) -> Option<Vec<(u32, Evidence)>> {
        self.comparisons.drain(..).for_each(|(column, _)| self.places[column as usize] = None);
        for (point, weight) in matcher.neighbours(readings, using) {
            for usual in matcher.baseline().at(point) {
                let comparison = self.comparison(usual.column);
                comparison.chance += weight * usual.share;
                comparison.weighted_dbm += weight * usual.share * usual.dbm;
            }
        }
        readings.iter().for_each(|&(column, dbm)| self.comparison(column).heard = Some(dbm));

        let offsets: Vec<f32> = (self.comparisons.iter())
            .filter(|(column, near)| near.chance > DEPENDABLE && matcher.uses(*column, using))
            .filter_map(|(_, near)| Some(near.heard? - near.usual_dbm()))
            .collect();
        // One access point in common would explain any reading as the device's offset.
        let offset = (offsets.len() >= 2).then(|| quantile(offsets, 0.5))??;
        let weakest = readings.iter().map(|reading| reading.1).reduce(f32::min)?;
        let evidence =
            |&(column, near): &(u32, Comparison)| (column, near.evidence(offset, weakest));
        Some(
            self.comparisons
                .iter()
                .map(evidence)
                .filter(|entry| entry.1.weight() >= UNEXPECTED)
                .collect(),
        )
    }

    fn comparison(&mut self, column: u32) -> &mut Comparison {
        let place = *self.places[column as usize].get_or_insert_with(|| {
            self.comparisons.push((column, Comparison::default()));
            self.comparisons.len() as u32 - 1
        });
        &mut self.comparisons[place as usize].1
    }
}
