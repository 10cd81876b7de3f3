//! Surveyed scans, changed to stand for new ones.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;
use wifix_core::stats::bell;
use wifix_core::{Dataset, Features, Result, Rng};

use super::novelty::Familiar;

/// Standard deviations in dB: of a device's offset, and of the change in each reading.
const OFFSET_DB: f32 = 4.0;
const NOISE_DB: f32 = 4.0;
/// A scan loses up to this share of its readings.
const MOST_LOST: f32 = 0.25;
/// A scan strays towards one of this many points that sound most like it, by up to this share.
const STRAY_TOWARDS: usize = 4;
const MOST_STRAYED: f32 = 0.7;

/// The scans as another day and device might hear them.
pub(super) fn disturbed(scans: &Features, rng: &mut Rng) -> Features {
    let mut disturbed = Features::sparse(scans.width());
    for scan in scans.rows() {
        let (offset, lost) = (OFFSET_DB * bell(rng), MOST_LOST * rng.random::<f32>());
        let spared = rng.random_range(0..scan.values.len().max(1));
        disturbed.push(scan.iter().enumerate().filter_map(|(index, (column, dbm))| {
            let is_heard = index == spared || rng.random::<f32>() >= lost;
            is_heard.then(|| (column, dbm + offset + NOISE_DB * bell(rng)))
        }));
    }
    disturbed
}

/// Each of `rows`, with some access points heard as at another point that sounds like it.
///
/// Under noise alone, a model would know a scan that it trained on by which ones it happened to hear.
pub(super) fn strayed(data: &Dataset, rows: &[usize], rng: &mut Rng) -> Result<Features> {
    let (scans, rows_by_class) = (data.features(), data.classes().rows());
    let own = scans.select(rows.iter().copied());
    let alike = Familiar::learn(data)?.alike(&own, 1 + STRAY_TOWARDS);
    let mut strayed = Features::sparse(scans.width());
    for (own, alike) in own.rows().zip(alike) {
        let class = alike.get(1..).and_then(|others| others.choose(rng));
        let other = class.map_or(own, |&class| scans.row(rows_by_class[class as usize][0]));
        let share = MOST_STRAYED * rng.random::<f32>();
        let columns = BTreeSet::from_iter(own.columns.iter().chain(other.columns).copied());
        strayed.push(columns.into_iter().filter_map(|column| {
            let source = if rng.random::<f32>() < share { other } else { own };
            Some((column, source.get(column)?))
        }));
    }
    Ok(strayed)
}
