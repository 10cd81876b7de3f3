//! A new scan for every step of training, from the survey's scans.

use rand::RngExt;
use rand::seq::IndexedRandom;
use wifix_core::stats::bell;
use wifix_core::{Rng, Row};

use super::Input;

/// Standard deviations in dB: of a device's offset, and of the change in each reading.
const OFFSET_DB: f32 = 5.0;
const NOISE_DB: f32 = 3.0;
/// A scan loses up to this share of its readings.
const MOST_LOST: f32 = 0.5;
/// Up to this share of its access points are heard as at a neighbouring point.
const MOST_MIXED: f32 = 0.4;
/// The chance that it hears an access point from elsewhere, as if that had moved.
const STRAY_CHANCE: f32 = 0.5;

/// Overwrites `readings` with a disturbed blend of `own` with a scan from `nearby`.
#[inline(always)]
pub(super) fn disturb(readings: &mut Input, [own, nearby, elsewhere]: [Row<'_>; 3], rng: &mut Rng) {
    let (offset, lost) = (OFFSET_DB * bell(rng), MOST_LOST * rng.random::<f32>());
    // A hash of the column chooses between the scans, so both agree without being merged.
    let (salt, mixed) =
        (rng.random::<u32>() | 1, MOST_MIXED * rng.random::<f32>() * u32::MAX as f32);
    let is_mixed = |column: u32| {
        ((column ^ salt).wrapping_mul(0x9e37_79b1).rotate_left(15).wrapping_mul(salt) as f32)
            < mixed
    };
    readings.clear();
    for (scan, is_nearby) in [(own, false), (nearby, true)] {
        for (column, dbm) in scan.iter().filter(|reading| is_mixed(reading.0) == is_nearby) {
            if rng.random::<f32>() >= lost {
                readings.push((column, dbm + offset + NOISE_DB * bell(rng)));
            }
        }
    }
    if rng.random::<f32>() < STRAY_CHANCE {
        readings
            .extend(elsewhere.columns.choose(rng).copied().zip(own.values.choose(rng).copied()));
    }
}
