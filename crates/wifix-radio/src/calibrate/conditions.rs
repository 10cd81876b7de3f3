//! The conditions under which real scans are taken, imitated on surveyed ones.

use rand::RngExt;
use rand::seq::SliceRandom;
use wifix_core::{Dataset, Features, Result, Rng, Row};

use crate::disturbance::{Disturbance, Disturbed};
use crate::profiles::faint_reading;

/// The most that another day and device change an ordinary scan.
pub(super) const ANOTHER_DAY: Disturbance =
    Disturbance { offset: 4.0, noise: 5.0, most_lost: 0.3, most_mixed: 0.0, stray_chance: 0.0 };
/// This share of the scans under the other conditions are from another day as well.
const ALSO_ANOTHER_DAY: f64 = 0.12;
/// This share of the short scans have the connected access point alone.
const CONNECTED_SHARE: f64 = 0.06;
/// The rest keep from 1 to this many readings, and more often few.
const LONGEST_SHORT: f32 = 12.0;
/// The dB that a device which is far out reads above the survey's.
const FAR_OFFSETS: [std::ops::Range<f32>; 3] = [-22.0..-8.0, -18.0..-12.0, 8.0..14.0];
/// It reports nothing under one of these dB above the survey's faint readings: it is deaf, or only
/// its scale is wrong.
const SENSITIVITIES: [f32; 4] = [0.0, -6.0, -40.0, -40.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    AsSurveyed,
    AnotherDay,
    /// Only its strongest readings, or only that of the access point it is connected to.
    Short,
    /// From a device that reads far too low or high.
    Offset,
    /// Without about half of the access points: it hears one band, or they have been replaced.
    Partial,
}

impl Condition {
    /// Scans take these in turn.
    const CYCLE: [Self; 10] = {
        use Condition::*;
        [
            AsSurveyed, AnotherDay, Short, AsSurveyed, Offset, AnotherDay, Short, AsSurveyed,
            Partial, Short,
        ]
    };

    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::AsSurveyed | Self::AnotherDay)
    }

    /// The readings of `scan` under this condition.
    fn apply(self, scan: Row<'_>, faint: f32, rng: &mut Rng) -> Vec<(u32, f32)> {
        let mut readings = Vec::from_iter(scan.iter());
        if self == Self::AnotherDay || (!self.is_ordinary() && rng.random_bool(ALSO_ANOTHER_DAY)) {
            let (mut disturbed, severity) = (Disturbed::default(), rng.random::<f32>());
            let disturbance = Disturbance {
                noise: severity * ANOTHER_DAY.noise,
                most_lost: severity * ANOTHER_DAY.most_lost,
                offset: severity.sqrt() * ANOTHER_DAY.offset,
                ..ANOTHER_DAY
            };
            disturbance.apply(&mut disturbed, [scan; 3], rng);
            readings = disturbed.iter().collect();
        }
        readings.sort_by(|a, b| b.1.total_cmp(&a.1));
        let count = readings.len();
        match self {
            Self::AsSurveyed | Self::AnotherDay => {}
            Self::Short if rng.random_bool(CONNECTED_SHARE) => {
                // A device stays connected to an access point well after it has left it.
                readings = vec![readings[rng.random_range(0..count.div_ceil(2))]];
            }
            Self::Short => {
                readings.truncate(LONGEST_SHORT.min(count as f32).powf(rng.random()) as usize)
            }
            Self::Offset => {
                let offsets = FAR_OFFSETS[rng.random_range(0..FAR_OFFSETS.len())].clone();
                let (offset, least) = (
                    rng.random_range(offsets),
                    faint + SENSITIVITIES[rng.random_range(0..SENSITIVITIES.len())],
                );
                readings.iter_mut().for_each(|reading| reading.1 += offset);
                readings.truncate(readings.partition_point(|reading| reading.1 >= least).max(1));
            }
            Self::Partial => {
                readings.shuffle(rng);
                readings.truncate((rng.random_range(0.35..0.8) * count as f32).ceil() as usize);
            }
        }
        readings
    }
}

/// Surveyed scans, as a model that was not trained on them could meet them.
pub(super) struct Imitated {
    pub scans: Dataset,
    /// The row of the survey that each came from, and its condition.
    pub sources: Vec<(usize, Condition)>,
}

/// Imitates each of `rows` for a model that was trained on the rows in `train`.
///
/// A scan that is left with none of their access points is dropped, since it would have no signal.
pub(super) fn imitate(
    data: &Dataset,
    rows: &[usize],
    train: &[usize],
    rng: &mut Rng,
) -> Result<Imitated> {
    let (mut scans, faint) =
        (Features::sparse(data.features().width()), faint_reading(data.features()));
    let (mut sources, known) = (Vec::new(), data.features().used_columns(train.iter().copied()));
    for (&row, &condition) in rows.iter().zip(Condition::CYCLE.iter().cycle()) {
        let scan = data.features().row(row);
        if scan.values.is_empty() {
            continue;
        }
        let mut readings = condition.apply(scan, faint, rng);
        readings.retain(|reading| known[reading.0 as usize]);
        if !readings.is_empty() {
            scans.push(readings);
            sources.push((row, condition));
        }
    }
    let rows = Vec::from_iter(sources.iter().map(|source| source.0));
    Ok(Imitated { scans: data.select(&rows).with_features(scans)?, sources })
}

/// `count` of the rows at random, with repeats only if there are too few.
pub(super) fn sample(rows: &[usize], count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut rows = rows.to_vec();
    rows.shuffle(rng);
    let mut drawn = Vec::from_iter(rows.into_iter().cycle().take(count));
    drawn.shuffle(rng);
    drawn
}
