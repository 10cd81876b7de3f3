//! What the survey heard at each point.

use wifix_core::{Dataset, Features, Point};
use wifix_math::stats::quantile;

/// Each profile lists this many of the nearest.
const NEIGHBOURS: usize = 24;
/// An access point's steadiness is judged between each point and this many others.
const STEADY_NEIGHBOURS: usize = 4;

/// One point's summary of one access point.
#[derive(Debug, Clone, Copy)]
pub struct Heard {
    /// The access point.
    pub column: u32,
    /// The share of the point's scans that heard it.
    pub rate: f32,
    /// Its mean level in those scans.
    pub level: f32,
    /// The variance of that level.
    pub variance: f32,
}

/// One surveyed point and its scans.
#[derive(Debug)]
pub struct Profile {
    /// Its number in the site.
    pub number: u32,
    /// Where it is.
    pub point: Point,
    /// Its scans.
    pub rows: Vec<usize>,
    /// In ascending order of column.
    pub heard: Vec<Heard>,
    /// The nearest profiles on its level, itself first, with their distances.
    pub neighbours: Vec<(u32, f32)>,
}

/// A summary of every point that has scans.
#[derive(Debug)]
pub struct Profiles {
    /// In ascending order of point number.
    pub all: Vec<Profile>,
    /// The dBm of a reading that is barely heard. A level is in dB above it.
    pub faint: f32,
    /// The usual distance between neighbouring points.
    pub spacing: f32,
    width: usize,
}

impl Profiles {
    /// Summarises a dataset of raw readings.
    pub fn of(data: &Dataset) -> Self {
        let (classes, readings) = (data.classes(), data.features());
        let (faint, rows) = (faint_reading(readings), classes.rows());
        let moment = |power| {
            let powers = readings.map(|_, dbm| (dbm - faint).powi(power));
            group_means(&powers, rows.iter().map(Vec::as_slice))
        };
        let [rates, levels, squares] = [0, 1, 2].map(moment);
        let heard = |class: usize| {
            let moments = levels.row(class).values.iter().zip(squares.row(class).values);
            let summary = |((column, rate), (level, square)): ((u32, f32), (&f32, &f32))| {
                let level = level / rate;
                Heard { column, rate, level, variance: (square / rate - level * level).max(0.0) }
            };
            rates.row(class).iter().zip(moments).map(summary).collect()
        };
        let neighbourhoods = data.points().neighbourhoods(&classes.points, NEIGHBOURS);
        let profile = |(class, (rows, neighbours))| {
            let number: u32 = classes.points[class];
            let point = data.points()[number as usize];
            Profile { number, point, rows, heard: heard(class), neighbours }
        };
        Self {
            all: rows.into_iter().zip(neighbourhoods).enumerate().map(profile).collect(),
            faint,
            spacing: data.points().spacing(&classes.points, 2).unwrap_or(1.0),
            width: readings.width(),
        }
    }

    /// The profile of a point that has scans.
    pub(crate) fn at(&self, point: u32) -> &Profile {
        &self.all[self.all.partition_point(|profile| profile.number < point)]
    }

    /// For each access point, the chance that it is heard near a spot where it was heard once.
    ///
    /// It is low for a phone's hotspot, or an access point that only some devices can hear.
    pub(crate) fn steadiness(&self) -> Vec<f32> {
        // With little to go on, the chance is 1 in 4.
        let mut tallies = vec![(0.5, 2.0); self.width];
        for profile in &self.all {
            // A place has no neighbours, so its own scans are compared.
            let others = profile.neighbours.iter().skip(usize::from(profile.neighbours.len() > 1));
            for &(other, _) in others.take(STEADY_NEIGHBOURS) {
                let there = &self.all[other as usize].heard;
                for here in &profile.heard {
                    let (again, once) = &mut tallies[here.column as usize];
                    let found = there.binary_search_by_key(&here.column, |heard| heard.column);
                    *again += found.map_or(0.0, |entry| here.rate * there[entry].rate);
                    *once += here.rate;
                }
            }
        }
        tallies.iter().map(|(again, once)| again / once).collect()
    }
}

/// The dBm of a reading that is barely heard: only 2% of the survey's are weaker.
pub(crate) fn faint_reading(readings: &Features) -> f32 {
    let sample = readings.values().iter().step_by(1 + readings.values().len() / 50_000);
    quantile(sample.copied(), 0.02).unwrap_or(0.0)
}

/// How the scans of a point become fingerprints: as up to `means` groups of successive ones.
///
/// A place may have several patterns that a mean would blur, so up to `singles` of its scans stay apart.
pub(crate) fn fingerprint_groups(
    rows: &[usize],
    has_coordinates: bool,
    [means, singles]: [usize; 2],
) -> impl Iterator<Item = &[usize]> + Clone {
    let (size, step) = match has_coordinates {
        true => (rows.len().div_ceil(means), 1),
        false => (1, rows.len().div_ceil(singles)),
    };
    rows.chunks(size).step_by(step)
}

/// The mean of each group of rows, where an absent entry counts as 0.
pub(crate) fn group_means<'a>(
    features: &Features,
    groups: impl Iterator<Item = &'a [usize]>,
) -> Features {
    let mut means = Features::sparse(features.width());
    let (mut totals, mut met) = (vec![None; features.width()], Vec::new());
    for rows in groups {
        for (column, value) in rows.iter().flat_map(|&row| features.row(row).iter()) {
            *totals[column as usize].get_or_insert_with(|| {
                met.push(column);
                0.0
            }) += value / rows.len() as f32;
        }
        met.sort_unstable();
        let mean = |column: u32| Some((column, totals[column as usize].take()?));
        means.push(met.drain(..).filter_map(mean));
    }
    means
}
