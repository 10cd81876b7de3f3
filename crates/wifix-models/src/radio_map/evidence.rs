//! How well each node of a tile explains a scan, allowing for the device that took it.

use wifix_core::Row;
use wifix_core::simd::{self, LANES, add_scaled};

use super::cell::Cell;
use super::{FittedMap, Lanes, lanes};

/// A reading counts this much more for each dB that it is above `USUAL_LEVEL`, up to `LOUD_LEVEL`.
const STRENGTH_WEIGHT: f32 = 0.014;
const USUAL_LEVEL: f32 = 15.0;
const LOUD_LEVEL: f32 = 50.0;
/// Readings err together, so their log-likelihood is divided by this times the root of their number.
const TEMPERATURE: f32 = 0.36;
/// A device's scale typically stretches by this much for each dB of its typical offset.
const STRETCH_BY_OFFSET: f32 = 0.01;
/// Offsets follow Student's t with this many degrees of freedom: a few devices are far out.
const OFFSET_FREEDOM: f32 = 4.0;
/// For each dB that a device reads low, its silence counts this much less, down to `LEAST_HEARING`.
const DEAFNESS: f32 = 0.075;
const LEAST_HEARING: f32 = 0.3;
/// Holds back nodes that hear many access points, to which a keen device would else be drawn.
const CROWDING: f32 = 0.15;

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
    votes: f32,
}

impl Evidence {
    pub fn read(&mut self, map: &FittedMap, scan: Row<'_>) {
        self.readings.clear();
        let mut sums = [f32::MIN_POSITIVE, 0.0, 0.0];
        for (column, dbm) in scan.iter() {
            let (level, vote) = ((dbm - map.faint).clamp(-50.0, 150.0), map.votes[column as usize]);
            let weight = vote * simd::exp(STRENGTH_WEIGHT * (level.min(LOUD_LEVEL) - USUAL_LEVEL));
            self.readings.push(Reading { column, level, vote, weight });
            add_scaled(&mut sums, 1.0, &[weight, weight * level, vote]);
        }
        let [weights, levels, votes] = sums;
        self.credence = 1.0 / (TEMPERATURE * (weights + 1.0).sqrt());
        (self.mean_level, self.votes) = (levels / weights, votes);
    }

    /// The log-likelihood of the scan at each node of a tile.
    ///
    /// `cells` has the tile's cell for each reading, and `silence` is for hearing nothing there.
    /// Each node takes the device to be the one that suits it best, and pays for an unusual one.
    #[inline(always)]
    pub fn log_likelihood(&self, cells: &[&Cell], silence: &Lanes, device_offset: f32) -> Lanes {
        let typical = device_offset.max(0.01);
        let stiffness = [typical.powi(-2), (typical * STRETCH_BY_OFFSET).powi(-2)];
        let [offsets, stretches] = self.fit_device(cells, stiffness);
        let (mut heard, mut unheard) = ([0.0; LANES], *silence);
        for (reading, cell) in self.readings.iter().zip(cells) {
            let mut misses = cell.excess(reading.level);
            add_scaled(&mut misses, -1.0, &offsets);
            add_scaled(&mut misses, self.mean_level - reading.level, &stretches);
            add_scaled(&mut heard, reading.weight, &cell.log_likelihood(&misses));
            add_scaled(&mut unheard, -reading.vote, &cell.silence());
        }
        lanes(
            #[inline(always)]
            |lane| {
                let hearing = (1.0 + DEAFNESS * offsets[lane]).clamp(LEAST_HEARING, 1.0);
                let crowd = CROWDING * self.votes * simd::ln(2.0 - silence[lane].min(0.0));
                let offset = stiffness[0] * offsets[lane].powi(2) / OFFSET_FREEDOM;
                let oddness = OFFSET_FREEDOM * simd::ln(1.0 + offset)
                    + stiffness[1] * stretches[lane].powi(2);
                heard[lane] + hearing * unheard[lane] - crowd - 0.5 * oddness
            },
        )
    }

    /// The offset and the stretch that best fit the scan to each node, by weighted least squares.
    #[inline(always)]
    fn fit_device(&self, cells: &[&Cell], stiffness: [f32; 2]) -> [Lanes; 2] {
        // The normal equations of a line, with a reading's height above the mean level as `x`.
        // The offset's heavy tails halve its pull towards 0.
        let (mut ones, mut squares) = ([0.5 * stiffness[0]; LANES], [stiffness[1]; LANES]);
        let [mut xs, mut ys, mut products] = [[0.0; LANES]; 3];
        for (reading, cell) in self.readings.iter().zip(cells) {
            let (x, weight) = (reading.level - self.mean_level, reading.weight);
            let excess = cell.excess(reading.level);
            let precision = cell.precision(&excess);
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
        let [mut offsets, mut stretches] = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            let scale = 1.0 / (ones[lane] * squares[lane] - xs[lane] * xs[lane]);
            offsets[lane] = scale * (squares[lane] * ys[lane] - xs[lane] * products[lane]);
            stretches[lane] = scale * (ones[lane] * products[lane] - xs[lane] * ys[lane]);
        }
        [offsets, stretches]
    }
}
