//! How strong each access point is at a spot, before any device listens.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use wifix_core::Rng;

use crate::layout::{Block, Spot};

/// The weakest reading that a device reports, in dBm.
pub(crate) const HEARING_THRESHOLD: f64 = -92.0;
/// Shadowing, fading and a device's offset all but never lift a level below this into hearing.
const NEGLIGIBLE: f64 = HEARING_THRESHOLD - 16.0;
/// No access point is heard from further away, in metres.
const RANGE: f64 = 120.0;

const DBM_AT_ONE_METRE: f64 = -38.0;
const POWER_SPREAD_DB: f64 = 2.5;
const PATH_LOSS_EXPONENT: f64 = 2.6;
const INNER_WALL_DB: f64 = 3.5;
const OUTER_WALL_DB: f64 = 8.0;
const FLOOR_DB: f64 = 12.0;
const FLOOR_HEIGHT: f64 = 3.5;
const SHADOWING_DB: f64 = 4.0;
/// Spots twice this many metres apart are shadowed independently.
const SHADOWING_SCALE: f64 = 6.0;
/// How far an access point's power wanders between the survey and a later day.
const DRIFT_DB: f64 = 1.5;

pub(crate) fn gaussian(rng: &mut Rng, deviation: f64) -> f64 {
    deviation * rng.sample::<f64, _>(StandardNormal)
}

#[derive(Debug, Clone)]
pub(crate) struct AccessPoint {
    pub drift: f64,
    block: usize,
    spot: Spot,
    power: f64,
    shadow_seed: u64,
}

impl AccessPoint {
    /// An access point mounted within two metres of `near` along each axis.
    pub fn new(block: usize, near: Spot, rng: &mut Rng) -> Self {
        let [x, y] = [near.x, near.y].map(|metres| metres + rng.random_range(-2.0..2.0));
        Self {
            block,
            spot: Spot { x, y, ..near },
            power: DBM_AT_ONE_METRE + gaussian(rng, POWER_SPREAD_DB),
            drift: gaussian(rng, DRIFT_DB),
            shadow_seed: rng.random(),
        }
    }

    pub fn may_reach(&self, block: &Block) -> bool {
        block.gap(self.spot) < RANGE
    }

    /// The mean level in dBm at a spot in `blocks[block]`, unless it is far below hearing.
    pub fn level(&self, blocks: &[Block], block: usize, spot: Spot) -> Option<f64> {
        let floors = self.spot.floor.abs_diff(spot.floor) as f64;
        let squared = self.spot.distance(spot).powi(2) + (floors * FLOOR_HEIGHT).powi(2);
        let path_loss = 5.0 * PATH_LOSS_EXPONENT * squared.max(1.0).log10();
        let inner = |block: &Block| INNER_WALL_DB * block.walls_between(self.spot, spot) as f64;
        let way_out = |block: &Block| inner(block) + OUTER_WALL_DB * f64::from(block.indoors);
        let obstacles = if block == self.block {
            inner(&blocks[block]) + FLOOR_DB * floors
        } else {
            way_out(&blocks[block]) + way_out(&blocks[self.block])
        };
        let level = self.power - path_loss - obstacles;
        (level > NEGLIGIBLE).then(|| level + self.shadowing(spot))
    }

    /// Blends independent draws at the corners of a lattice, so that nearby spots are alike.
    fn shadowing(&self, spot: Spot) -> f64 {
        let [x, y] = [spot.x, spot.y].map(|metres| metres / SHADOWING_SCALE);
        let (mut sum, mut squares) = (0.0, 0.0);
        for [east, north] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let [column, row] = [x.floor() + east, y.floor() + north];
            let weight = (1.0 - (x - column).abs()) * (1.0 - (y - row).abs());
            let corner = [column as i64 as u64, row as i64 as u64, spot.floor as u64];
            let seed = corner
                .iter()
                .fold(self.shadow_seed, |seed, part| seed.rotate_left(21).wrapping_add(*part));
            sum += weight * gaussian(&mut Rng::seed_from_u64(seed), SHADOWING_DB);
            squares += weight * weight;
        }
        // Without this the variance would dip between the corners.
        sum / squares.sqrt()
    }
}
