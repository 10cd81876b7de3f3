//! What the survey heard at each point.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Dataset, Error, Result, Size};

/// How often and how strongly each surveyed point heard each access point.
///
/// Health is judged against this, so it means the same whichever pipeline was trained.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    access_points: usize,
    /// Where each point's entries start in the three lists below.
    #[serde(with = "packed")]
    starts: Vec<u64>,
    #[serde(with = "packed")]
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
        let mut rows_at = vec![Vec::new(); data.points().len()];
        (0..).zip(data.targets()).for_each(|(row, &point)| rows_at[point as usize].push(row));

        let access_points = data.features().width();
        let (columns, shares, dbm) = Default::default();
        let mut baseline = Self { access_points, starts: vec![0], columns, shares, dbm };
        let (mut totals, mut heard) = (vec![(0.0_f64, 0.0); access_points], Vec::new());
        for rows in rows_at {
            for (column, dbm) in rows.iter().flat_map(|&row| data.features().row(row).iter()) {
                let (count, sum) = &mut totals[column as usize];
                if *count == 0.0 {
                    heard.push(column);
                }
                (*count, *sum) = (*count + 1.0, *sum + f64::from(dbm));
            }
            heard.sort_unstable();
            for column in heard.drain(..) {
                let (count, sum) = std::mem::take(&mut totals[column as usize]);
                baseline.columns.push(column);
                baseline.shares.push((255.0 * count / rows.len() as f64).ceil() as u8);
                baseline.dbm.push((sum / count).round() as i16);
            }
            baseline.starts.push(baseline.columns.len() as u64);
        }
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
