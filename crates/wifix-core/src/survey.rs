//! Many scans, stored compactly.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Labels, Scan, access_point_id};

/// Scans in the order they were read. Those to train on carry labels; those to locate need none.
///
/// Each access point's name is stored once, and a reading refers to it by number.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    access_points: Vec<String>,
    numbers: HashMap<String, u32>,
    readings: Vec<(u32, f32)>,
    ends: Vec<usize>,
    labels: Vec<Labels>,
    sources: Vec<Option<Source>>,
}

/// Where a scan stands in its user's input. It stays with the scan when others are left out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its number from 1, counted across all the files.
    pub number: usize,
    /// If there are several files, its own, and how many scans the files before that have.
    pub file: Option<Arc<(String, usize)>>,
}

/// Prints as a user would look the scan up: `scan 7`, or `scan 2 of later.csv`.
impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.file.as_deref() {
            Some((file, before)) => {
                write!(formatter, "scan {} of {file}", self.number.saturating_sub(*before))
            }
            None => write!(formatter, "scan {}", self.number),
        }
    }
}

impl Survey {
    /// The number of scans.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no scans.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Every access point named so far, heard or not, by number.
    pub fn access_points(&self) -> &[String] {
        &self.access_points
    }

    /// The labels of each scan.
    pub fn labels(&self) -> &[Labels] {
        &self.labels
    }

    /// The labels of each scan, to fill in or correct.
    pub fn labels_mut(&mut self) -> &mut [Labels] {
        &mut self.labels
    }

    /// Where a scan was read from, or else where it is in this survey. Panics past the last scan.
    pub fn source(&self, scan: usize) -> Source {
        self.sources[scan].clone().unwrap_or(Source { number: scan + 1, file: None })
    }

    /// Says where a scan was read from. Panics past the last scan.
    pub fn set_source(&mut self, scan: usize, source: Source) {
        self.sources[scan] = Some(source);
    }

    /// Gives the scans consecutive sources, starting with `first`.
    pub fn set_sources(&mut self, first: &Source) {
        for (number, source) in (first.number..).zip(&mut self.sources) {
            *source = Some(Source { number, file: first.file.clone() });
        }
    }

    /// A scan's access point numbers, ascending, with their dBm. Panics past the last scan.
    pub fn readings(&self, scan: usize) -> &[(u32, f32)] {
        let start = scan.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.readings[start..self.ends[scan]]
    }

    /// Copies of the scans, in order.
    pub fn scans(&self) -> impl Iterator<Item = Scan> {
        let named =
            |&(number, dbm): &(u32, f32)| (self.access_points[number as usize].clone(), dbm);
        self.labels.iter().enumerate().map(move |(scan, labels)| Scan {
            readings: self.readings(scan).iter().map(named).collect(),
            labels: labels.clone(),
        })
    }

    /// The number of the access point with this name, however it is spelt. A new one is added.
    pub fn access_point(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        *self.numbers.entry(access_point_id(name)).or_insert_with_key(|id| {
            self.access_points.push(id.clone());
            self.access_points.len() as u32 - 1
        })
    }

    /// Appends a scan.
    pub fn push(&mut self, scan: &Scan) {
        let numbered = scan.readings.iter().map(|(name, &dbm)| (self.access_point(name), dbm));
        let readings: Vec<_> = numbered.collect();
        self.push_numbered(readings, scan.labels.clone());
    }

    /// Appends a scan whose access points were numbered by [`Survey::access_point`].
    ///
    /// One that occurs twice keeps its stronger reading. NaN counts as not heard.
    pub fn push_numbered(
        &mut self,
        readings: impl IntoIterator<Item = (u32, f32)>,
        labels: Labels,
    ) {
        let start = self.readings.len();
        let known = self.access_points.len() as u32;
        let heard = |&(number, dbm): &(u32, f32)| number < known && !dbm.is_nan();
        self.readings.extend(readings.into_iter().filter(heard));
        if !self.readings[start..].is_sorted_by(|a, b| a.0 < b.0) {
            let mut row = self.readings.split_off(start);
            row.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            row.dedup_by_key(|reading| reading.0);
            self.readings.append(&mut row);
        }
        self.ends.push(self.readings.len());
        self.labels.push(labels);
        self.sources.push(None);
    }

    /// Appends another survey's scans, matching access points by name.
    pub fn append(&mut self, other: &Self) {
        self.append_scans(other, 0..other.len());
    }

    /// As [`Survey::append`], and quicker where both have the same access points in the same order.
    pub fn absorb(&mut self, mut other: Self) {
        if self.access_points.is_empty() && self.is_empty() {
            *self = other;
        } else if self.access_points == other.access_points {
            self.ends.extend(other.ends.iter().map(|end| end + self.readings.len()));
            self.readings.append(&mut other.readings);
            self.labels.append(&mut other.labels);
            self.sources.append(&mut other.sources);
        } else {
            self.append(&other);
        }
    }

    /// A survey of these scans only. Panics if one is past the last.
    pub fn select(&self, scans: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::default();
        selected.append_scans(self, scans);
        selected
    }

    /// At most `most` of the scans, evenly spread.
    pub fn sample(&self, most: usize) -> Self {
        self.select((0..self.len()).step_by(self.len().div_ceil(most.max(1)).max(1)))
    }

    /// The same scans, after `change` has been given the readings of each.
    pub fn map_readings(&self, mut change: impl FnMut(&mut Vec<(u32, f32)>)) -> Self {
        let mut changed = self.select([]);
        for (scan, labels) in self.labels.iter().enumerate() {
            let mut readings = self.readings(scan).to_vec();
            change(&mut readings);
            changed.push_numbered(readings, labels.clone());
        }
        Self { sources: self.sources.clone(), ..changed }
    }

    /// Keeps the readings for which `keep(access point number, dBm)` holds. No scan is removed.
    pub fn retain_readings(&mut self, mut keep: impl FnMut(u32, f32) -> bool) {
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.ends {
            for index in start..*end {
                let (number, dbm) = self.readings[index];
                self.readings[kept] = (number, dbm);
                kept += usize::from(keep(number, dbm));
            }
            start = std::mem::replace(end, kept);
        }
        self.readings.truncate(kept);
    }

    fn append_scans(&mut self, other: &Self, scans: impl IntoIterator<Item = usize>) {
        let ours: Vec<u32> =
            other.access_points.iter().map(|name| self.access_point(name)).collect();
        for scan in scans {
            let readings =
                other.readings(scan).iter().map(|&(theirs, dbm)| (ours[theirs as usize], dbm));
            self.push_numbered(readings, other.labels[scan].clone());
            self.sources[self.ends.len() - 1].clone_from(&other.sources[scan]);
        }
    }
}

impl FromIterator<Scan> for Survey {
    fn from_iter<I: IntoIterator<Item = Scan>>(scans: I) -> Self {
        let mut survey = Self::default();
        scans.into_iter().for_each(|scan| survey.push(&scan));
        survey
    }
}
