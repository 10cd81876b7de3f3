//! Surveyed scans, changed as another day and device would change them.

use rand::RngExt;
use rand::seq::IndexedRandom;
use wifix_core::{Rng, Row};
use wifix_math::stats::bell;

/// How much a scan is changed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Disturbance {
    /// The standard deviation of a device's offset, in dB.
    pub offset: f32,
    /// That of the change in each reading.
    pub noise: f32,
    /// A scan loses up to this share of its readings, but never all.
    pub most_lost: f32,
    /// Up to this share of its access points are heard as in a scan from nearby.
    pub most_mixed: f32,
    /// The chance that it hears an access point from elsewhere, as if that had moved.
    pub stray_chance: f32,
}

/// A disturbed scan. Its columns are in no order, and a stray may repeat one.
#[derive(Debug, Default)]
pub(crate) struct Disturbed {
    pub columns: Vec<u32>,
    pub readings: Vec<f32>,
}

impl Disturbed {
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        Row { columns: &self.columns, values: &self.readings }.iter()
    }

    #[inline(always)]
    fn extend(&mut self, reading: Option<(&u32, &f32)>) {
        self.columns.extend(reading.map(|reading| reading.0));
        self.readings.extend(reading.map(|reading| reading.1));
    }
}

impl Disturbance {
    /// Overwrites `scan` with a disturbed `own`.
    #[inline(always)]
    pub fn apply(
        &self,
        scan: &mut Disturbed,
        [own, nearby, elsewhere]: [Row<'_>; 3],
        rng: &mut Rng,
    ) {
        let offset = self.offset * bell(rng);
        // A hash of the column chooses between the scans, so both agree without being merged.
        let [(mix_salt, mixed), (loss_salt, lost)] =
            [self.most_mixed, self.most_lost].map(|most| {
                (rng.random::<u32>() | 1, (most * rng.random::<f32>() * u32::MAX as f32) as u32)
            });
        let is_mixed = |column: u32| hash(column, mix_salt) < mixed;
        let most = own.columns.len() + nearby.columns.len();
        scan.columns.resize(most, 0);
        scan.readings.resize(most, 0.0);
        let (columns, readings, mut kept) =
            (&mut scan.columns[..most], &mut scan.readings[..most], 0);
        for (source, is_nearby) in [(own, false), (nearby, true)] {
            // Writing every reading costs less than a branch that cannot be predicted.
            for (column, dbm) in source.iter() {
                (columns[kept], readings[kept]) = (column, dbm);
                kept += usize::from(
                    (is_mixed(column) == is_nearby) & (hash(column, loss_salt) >= lost),
                );
            }
        }
        scan.columns.truncate(kept);
        scan.readings.truncate(kept);
        if kept == 0 {
            let spared = rng.random_range(0..own.columns.len().max(1));
            scan.extend(own.columns.get(spared).zip(own.values.get(spared)));
        }
        scan.readings.iter_mut().for_each(|dbm| *dbm += offset + self.noise * bell(rng));
        if rng.random::<f32>() < self.stray_chance {
            scan.extend(elsewhere.columns.choose(rng).zip(own.values.choose(rng)));
        }
    }
}

#[inline(always)]
fn hash(column: u32, salt: u32) -> u32 {
    (column ^ salt).wrapping_mul(0x9e37_79b1).rotate_left(15).wrapping_mul(salt)
}
