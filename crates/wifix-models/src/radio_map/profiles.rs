//! What the survey heard at each point.

use wifix_core::simd::LANES;
use wifix_core::stats::quantile;
use wifix_core::{Dataset, Features, Point};

use super::likelihood::Cell;
use super::nodes::Tile;

/// The share of the survey's readings that are weaker than a barely heard one.
const WEAK_SHARE: f32 = 0.02;
/// The points around each that the map draws on.
const NEIGHBOURS: usize = 24;
/// The variance of a reading within a place, in dB², before its scans say otherwise.
const PLACE_VARIANCE: f32 = 25.0;
/// How many scans that guess is worth.
const PLACE_PRIOR_SCANS: f32 = 5.0;

/// One point's summary of one access point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Heard {
    pub column: u32,
    /// The share of the point's scans that heard it.
    pub rate: f32,
    /// Its mean level in those scans.
    pub level: f32,
    pub variance: f32,
}

/// One surveyed point and its scans.
#[derive(Debug)]
pub(crate) struct Profile {
    pub number: u32,
    pub point: Point,
    pub rows: Vec<usize>,
    pub heard: Vec<Heard>,
    /// The nearest profiles on its level, itself first, with their distances.
    pub neighbours: Vec<(u32, f32)>,
}

#[derive(Debug)]
pub(crate) struct Profiles {
    /// In ascending order of point number.
    pub all: Vec<Profile>,
    /// The dBm of a reading that is barely heard. Levels are in dB above it.
    pub weak: f32,
    /// The usual distance between neighbouring points.
    pub spacing: f32,
}

impl Profiles {
    pub fn of(data: &Dataset) -> Self {
        let (classes, readings) = (data.classes(), data.features());
        let weak = quantile(readings.values().iter().copied(), WEAK_SHARE.into()).unwrap_or(0.0);
        let mean_of = |power: i32| -> Features {
            classes.means(&readings.map(|_, dbm| (dbm - weak).powi(power)))
        };
        let [rates, levels, squares] = [0, 1, 2].map(mean_of);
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
            Profile {
                number,
                point: data.points()[number as usize],
                rows,
                heard: heard(class),
                neighbours,
            }
        };
        let all = classes.rows().into_iter().zip(neighbourhoods).enumerate().map(profile).collect();
        Self { all, weak, spacing: data.points().spacing(&classes.points, 2).unwrap_or(1.0) }
    }

    /// The index in `all` of a point that has scans.
    pub fn index(&self, point: u32) -> usize {
        self.all.partition_point(|profile| profile.number < point)
    }

    /// The cells of a tile of places, each of which is known from its own scans alone.
    pub fn cells(&self, tile: &Tile) -> Vec<(u32, Cell)> {
        let mut cells = std::collections::BTreeMap::new();
        for lane in 0..LANES {
            let profile = &self.all[self.index(tile.points[lane])];
            for heard in &profile.heard {
                let scans = heard.rate * profile.rows.len() as f32;
                let variance = (scans * heard.variance + PLACE_PRIOR_SCANS * PLACE_VARIANCE)
                    / (scans + PLACE_PRIOR_SCANS);
                let cell = cells.entry(heard.column).or_insert(Cell::UNHEARD);
                cell.set(lane, heard.rate, heard.level, variance);
            }
        }
        cells.into_iter().collect()
    }
}
