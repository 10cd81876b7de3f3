//! What the survey heard at each point.

use serde::{Deserialize, Serialize};
use wifix_core::store::{indices, packed};
use wifix_core::{Dataset, Error, Result, Size};
use wifix_radio::Profiles;

/// How often and how strongly each surveyed point heard each access point: its [`Profiles`],
/// rounded for storing.
///
/// Health is judged against this, so it means the same whichever pipeline was trained.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    access_points: usize,
    /// Where each point's entries start in the three lists below.
    #[serde(with = "packed")]
    starts: Vec<u64>,
    #[serde(with = "indices")]
    columns: Vec<u32>,
    /// In 255ths of the point's scans.
    #[serde(with = "packed")]
    shares: Vec<u8>,
    #[serde(with = "packed")]
    dbm: Vec<i16>,
}

/// One access point, as the survey heard it at one point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Usual {
    pub column: u32,
    /// The share of the point's scans that heard it.
    pub share: f32,
    /// Their mean reading.
    pub dbm: f32,
}

impl Baseline {
    /// Summarises a dataset of raw readings, as [`Site::learn`](wifix_core::Site::learn) gives it.
    pub fn fit(data: &Dataset) -> Result<Self> {
        data.features().check_for_fit()?;
        let (profiles, access_points) = (Profiles::of(data), data.features().width());
        let (starts, columns, shares, dbm) = Default::default();
        let mut baseline = Self { access_points, starts, columns, shares, dbm };
        for profile in &profiles.all {
            // A point with no scans starts where the next one does.
            baseline.starts.resize(profile.number as usize + 1, baseline.columns.len() as u64);
            for heard in &profile.heard {
                baseline.columns.push(heard.column);
                baseline.shares.push((255.0 * heard.rate).round().max(1.0) as u8);
                baseline.dbm.push((profiles.faint + heard.level).round() as i16);
            }
        }
        baseline.starts.resize(data.points().len() + 1, baseline.columns.len() as u64);
        Ok(baseline)
    }

    /// Refuses a loaded baseline that is not a sound one of this size.
    pub fn validate(&self, size: Size) -> Result<()> {
        let entries = self.columns.len();
        let is_sound = self.access_points == size.inputs
            && self.starts.len() == size.points + 1
            && self.starts.is_sorted()
            && self.starts.last() == Some(&(entries as u64))
            && [self.shares.len(), self.dbm.len()] == [entries; 2]
            && self.columns.iter().all(|&column| (column as usize) < size.inputs);
        Error::intact(is_sound, "health baseline")
    }

    /// The weakest mean reading of any access point at any point.
    pub(crate) fn weakest(&self) -> f32 {
        self.dbm.iter().copied().min().unwrap_or(0).into()
    }

    /// What was heard at a point, in ascending order of column.
    pub(crate) fn at(&self, point: u32) -> impl Iterator<Item = Usual> {
        let point = point as usize;
        (self.starts[point] as usize..self.starts[point + 1] as usize).map(|entry| Usual {
            column: self.columns[entry],
            share: f32::from(self.shares[entry]) / 255.0,
            dbm: f32::from(self.dbm[entry]),
        })
    }
}
