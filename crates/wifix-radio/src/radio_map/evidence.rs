//! How well each node of a tile explains a scan, allowing for the device that took it.

use wifix_core::Row;
use wifix_math::simd::{self, LANES, add_scaled};

use super::cell::Cell;
use super::constants::Constants;
use super::{FittedMap, Lanes, lanes};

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
    pub inverse_temperature: f32,
    /// How much its silences count. A scan that was cut short says little by what it lacks.
    completeness: f32,
    mean_level: f32,
    votes: f32,
}

impl Evidence {
    pub fn read(&mut self, map: &FittedMap, scan: Row<'_>) {
        let constants = &map.constants;
        self.readings.clear();
        let mut sums = [f32::MIN_POSITIVE, 0.0, 0.0];
        for (column, dbm) in scan.iter() {
            let (level, vote) = ((dbm - map.faint).clamp(-50.0, 150.0), map.votes[column as usize]);
            let weight = vote
                * simd::exp(
                    constants.strength_weight
                        * (level.min(constants.loud_level) - constants.usual_level),
                );
            self.readings.push(Reading { column, level, vote, weight });
            add_scaled(&mut sums, 1.0, &[weight, weight * level, vote]);
        }
        let [weights, levels, votes] = sums;
        let weakest = self.readings.iter().map(|it| it.level).fold(f32::MAX, f32::min);
        let (cut, uncut) = (constants.cut_level, constants.uncut_level);
        self.completeness = ((cut - weakest) / (cut - uncut))
            .max(self.readings.len() as f32 / constants.whole_readings)
            .min(1.0);
        self.inverse_temperature = 1.0 / (constants.temperature * (weights + 1.0).sqrt());
        (self.mean_level, self.votes) = (levels / weights, votes);
    }

    /// Up to `count` of the strongest readings, and how much silence counts beside them.
    pub fn strongest(&mut self, count: usize) -> (&[Reading], f32) {
        if self.readings.len() <= count {
            return (&self.readings, self.completeness);
        }
        self.readings.select_nth_unstable_by(count, |a, b| b.level.total_cmp(&a.level));
        let weight = |readings: &[Reading]| readings.iter().map(|it| it.weight).sum::<f32>();
        let strongest = &self.readings[..count];
        (
            strongest,
            self.completeness * weight(strongest) / (weight(&self.readings) + f32::MIN_POSITIVE),
        )
    }

    /// The log-likelihood of the scan at each node of a tile.
    ///
    /// `cells` has the tile's cell for each reading, and `silence` is for hearing nothing there.
    /// Each node takes the device to be the one that suits it best, and pays for an unusual one.
    #[inline(always)]
    pub fn log_likelihood(&self, cells: &[&Cell], silence: &Lanes, map: &FittedMap) -> Lanes {
        let (typical, constants) = (map.device_offset.max(0.01), &map.constants);
        let prior_precision = [typical.powi(-2), (typical * constants.stretch_by_offset).powi(-2)];
        let [offsets, stretches] = self.fit_device(cells, prior_precision, constants);
        let (mut heard, mut unheard) = ([0.0; LANES], *silence);
        for (reading, cell) in self.readings.iter().zip(cells) {
            let mut misses = cell.excess(reading.level);
            add_scaled(&mut misses, -1.0, &offsets);
            add_scaled(&mut misses, self.mean_level - reading.level, &stretches);
            add_scaled(&mut heard, reading.weight, &cell.log_likelihood(&misses, constants));
            add_scaled(&mut unheard, -reading.vote, &cell.silence());
        }
        lanes(
            #[inline(always)]
            |lane| {
                let hearing = (1.0 + constants.deafness * offsets[lane])
                    .max(constants.least_hearing)
                    .min(1.0);
                let crowd =
                    constants.crowding * self.votes * simd::ln(2.0 - silence[lane].min(0.0));
                let offset = prior_precision[0] * offsets[lane].powi(2) / constants.offset_freedom;
                let device_penalty = constants.offset_freedom * simd::ln(1.0 + offset)
                    + prior_precision[1] * stretches[lane].powi(2);
                heard[lane] + self.completeness * (hearing * unheard[lane] - crowd)
                    - 0.5 * device_penalty
            },
        )
    }

    /// The offset and the stretch that best fit the scan to each node, by weighted least squares.
    #[inline(always)]
    fn fit_device(
        &self,
        cells: &[&Cell],
        prior_precision: [f32; 2],
        constants: &Constants,
    ) -> [Lanes; 2] {
        // The normal equations of a line, with a reading's height above the mean level as `x`.
        // The offset's heavy tails halve its pull towards 0.
        let (mut ones, mut squares) =
            ([0.5 * prior_precision[0]; LANES], [prior_precision[1]; LANES]);
        let [mut xs, mut ys, mut products] = [[0.0; LANES]; 3];
        for (reading, cell) in self.readings.iter().zip(cells) {
            let (x, weight) = (reading.level - self.mean_level, reading.weight);
            let excess = cell.excess(reading.level);
            let precision = cell.precision(&excess, constants);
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
