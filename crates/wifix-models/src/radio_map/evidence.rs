//! How well each node of a tile explains a scan, allowing for the device that took it.

use wifix_core::Row;
use wifix_core::simd::{self, LANES, add_scaled};

use super::cell::Cell;
use super::{FittedMap, Lanes, lanes};

/// A reading counts this much more for each dB that it is above `USUAL_LEVEL`, up to `LOUD_LEVEL`.
const STRENGTH_WEIGHT: f32 = 0.02;
const USUAL_LEVEL: f32 = 15.0;
const LOUD_LEVEL: f32 = 50.0;
/// Readings err together, so their log-likelihood is divided by this times the root of their number.
const TEMPERATURE: f32 = 0.29;
/// A device's scale typically stretches by this much for each dB of its typical offset.
const STRETCH_BY_OFFSET: f32 = 0.02;
const FIT_STEPS: usize = 2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    pub column: u32,
    pub level: f32,
    /// How much its access point counts.
    vote: f32,
    /// How much the reading does.
    pub weight: f32,
}

/// One scan, as the map weighs it.
#[derive(Debug, Default)]
pub(super) struct Evidence {
    pub readings: Vec<Reading>,
    /// The factor from a log-likelihood to a log-probability.
    pub credence: f32,
    mean_level: f32,
}

impl Evidence {
    pub fn read(&mut self, map: &FittedMap, scan: Row<'_>) {
        self.readings.clear();
        let (mut weights, mut levels) = (f32::MIN_POSITIVE, 0.0);
        for (column, dbm) in scan.iter() {
            let (level, vote) = ((dbm - map.faint).clamp(-50.0, 150.0), map.votes[column as usize]);
            let weight = vote * simd::exp(STRENGTH_WEIGHT * (level.min(LOUD_LEVEL) - USUAL_LEVEL));
            self.readings.push(Reading { column, level, vote, weight });
            (weights, levels) = (weights + weight, levels + weight * level);
        }
        self.credence = 1.0 / (TEMPERATURE * (weights + 1.0).sqrt());
        self.mean_level = levels / weights;
    }

    /// How much likelier the scan is than silence at each node, as a log.
    ///
    /// `cells` has the tile's cell for each reading. Each node takes the device to be the one that
    /// suits it best, and pays for an unusual one.
    #[inline(always)]
    pub fn gain(&self, cells: &[&Cell], device_offset: f32) -> Lanes {
        let typical = device_offset.max(0.01);
        let stiffness = [typical.powi(-2), (typical * STRETCH_BY_OFFSET).powi(-2)];
        let mut device = Device::default();
        for _ in 0..FIT_STEPS {
            device = self.refit(&device, cells, stiffness);
        }
        let mut gains = lanes(
            #[inline(always)]
            |lane| {
                -0.5 * (stiffness[0] * device.offsets[lane].powi(2)
                    + stiffness[1] * device.stretches[lane].powi(2))
            },
        );
        for (reading, cell) in self.readings.iter().zip(cells) {
            let misses = device.misses(cell.excess(reading.level), reading.level - self.mean_level);
            add_scaled(&mut gains, reading.weight, &cell.log_likelihood(&misses));
            add_scaled(&mut gains, -reading.vote, &cell.silence());
        }
        gains
    }

    /// One step of a reweighted least-squares fit, in which readings far from `device` count little.
    #[inline(always)]
    fn refit(&self, device: &Device, cells: &[&Cell], stiffness: [f32; 2]) -> Device {
        // The normal equations of a line, with the reading's height above the mean level as `x`.
        let [mut ones, mut xs, mut squares] =
            [stiffness[0], 0.0, stiffness[1]].map(|sum| [sum; LANES]);
        let [mut ys, mut products] = [[0.0; LANES]; 2];
        for (reading, cell) in self.readings.iter().zip(cells) {
            let (x, excess, weight) =
                (reading.level - self.mean_level, cell.excess(reading.level), reading.weight);
            let precision = cell.precision(&device.misses(excess, x));
            let pull = lanes(
                #[inline(always)]
                |lane| precision[lane] * excess[lane],
            );
            add_scaled(&mut ones, weight, &precision);
            add_scaled(&mut xs, weight * x, &precision);
            add_scaled(&mut squares, weight * x * x, &precision);
            add_scaled(&mut ys, weight, &pull);
            add_scaled(&mut products, weight * x, &pull);
        }
        let mut device = Device::default();
        for lane in 0..LANES {
            let scale = 1.0 / (ones[lane] * squares[lane] - xs[lane] * xs[lane]);
            device.offsets[lane] = scale * (squares[lane] * ys[lane] - xs[lane] * products[lane]);
            device.stretches[lane] = scale * (ones[lane] * products[lane] - xs[lane] * ys[lane]);
        }
        device
    }
}

/// How a device's readings would differ from the survey's, if it were at each node.
#[derive(Debug, Default)]
struct Device {
    offsets: Lanes,
    stretches: Lanes,
}

impl Device {
    /// What is left unexplained of the `excess` of a reading `height` dB above the scan's mean.
    #[inline(always)]
    fn misses(&self, excess: Lanes, height: f32) -> Lanes {
        lanes(
            #[inline(always)]
            |lane| excess[lane] - self.offsets[lane] - height * self.stretches[lane],
        )
    }
}
