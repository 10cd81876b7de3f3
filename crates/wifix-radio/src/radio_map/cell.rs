//! What is expected of one access point at each node of a tile, and how likely a reading is there.

use serde::{Deserialize, Serialize};
use wifix_math::simd::{LANES, ln};

use super::constants::Constants;
use super::{Lanes, lanes};

// How a cell is made.
/// Another day and device add this to a reading's variance, in dB².
const DRIFT_VARIANCE: f32 = 8.0;
/// The variance of a reading from an access point that the survey never heard nearby, in dB².
const STRAY_VARIANCE: f32 = 150.0;
/// The chance of hearing such an access point.
const STRAY_RATE: f32 = 0.008;
/// Below 1, since devices differ in how much they hear.
const RATE_POWER: f32 = 0.75;
/// Where an access point is seldom heard, up to this share comes off its kriged level.
const FADE: f32 = 0.3;
/// A reading this many deviations from the map is an eighth as likely as one on it.
const WIDTH_DEVIATIONS: f32 = 1.64;
/// The chance of hearing a strong access point that the survey always heard.
const STILL_HEARD: f32 = 0.71;
/// That chance is halved at about this level.
const FAINT_LEVEL: f32 = 3.0;
/// Multiplies the log-likelihood of not hearing it.
const SILENCE_WEIGHT: f32 = 0.9;

// How a cell is stored.
/// Stored levels start this many dB below a faint reading, and rise in half dB.
const LOWEST_LEVEL: f32 = 16.0;
/// One step of a byte that holds a number from 0 to 1.
const STEP: f32 = 1.0 / 255.0;
/// One step of a stored sharpness, by dB, and of a stored silence.
const SHARPNESS_STEP: f32 = STEP / 4.0;
const SILENCE_STEP: f32 = -2.0 * STEP;

/// Four bytes for each node.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct Cell {
    levels: [u8; LANES],
    /// One over the width of the distribution of readings.
    sharpnesses: [u8; LANES],
    /// The square root of the likelihood of a reading at exactly the expected level.
    peaks: [u8; LANES],
    silences: [u8; LANES],
}

impl Cell {
    /// From the chance of hearing the access point, and its level and variance when it is heard.
    #[inline(always)]
    pub fn new(rates: &Lanes, levels: &Lanes, variances: &Lanes) -> Self {
        let mut cell: Self = bytemuck::Zeroable::zeroed();
        let byte = |steps: f32| (steps + 0.5) as u8;
        for lane in 0..LANES {
            let (rate, deviation) = (rates[lane], (variances[lane] + DRIFT_VARIANCE).sqrt());
            let level = levels[lane] * (1.0 - FADE * (1.0 - rate.sqrt()));
            // Halfway to a true density, which would trust the variances more than they deserve.
            let height = 0.35 + 1.75 / deviation;
            let peak = wifix_math::simd::exp(RATE_POWER * ln(rate + STRAY_RATE)) * height;
            let strength = level.max(0.0) + 1.0;
            let heard_again = STILL_HEARD * rate * strength / (strength + FAINT_LEVEL);
            cell.levels[lane] = byte(2.0 * (level + LOWEST_LEVEL));
            cell.sharpnesses[lane] = byte(1.0 / (WIDTH_DEVIATIONS * deviation * SHARPNESS_STEP));
            cell.peaks[lane] = byte(peak.sqrt() / STEP);
            cell.silences[lane] = byte(SILENCE_WEIGHT * ln(1.0 - heard_again) / SILENCE_STEP);
        }
        cell
    }

    /// What [`Cell::new`] takes where the survey never heard the access point.
    pub fn stray() -> [Lanes; 3] {
        [[0.0; LANES], [0.0; LANES], [STRAY_VARIANCE; LANES]]
    }

    /// The log-likelihood of not hearing the access point.
    #[inline(always)]
    pub fn silence(&self) -> Lanes {
        lanes(
            #[inline(always)]
            |lane| SILENCE_STEP * f32::from(self.silences[lane]),
        )
    }

    /// How many dB a reading at `level` is above the map.
    #[inline(always)]
    pub fn excess(&self, level: f32) -> Lanes {
        lanes(
            #[inline(always)]
            |lane| level + LOWEST_LEVEL - 0.5 * f32::from(self.levels[lane]),
        )
    }

    /// Adds roughly how much likelier a reading makes each node, as a log, for each device. Cheap.
    #[inline(always)]
    pub fn add_rough_gains(&self, tent: Tent, scores: &mut [Lanes; 3]) {
        let Self { levels, peaks, .. } = *self;
        let levels = lanes(
            #[inline(always)]
            |lane| f32::from(levels[lane]),
        );
        let scales = lanes(
            #[inline(always)]
            |lane| tent.scale * f32::from(peaks[lane]),
        );
        for (scores, centre) in scores.iter_mut().zip(tent.centres) {
            *scores = lanes(
                #[inline(always)]
                |lane| {
                    let height = tent.height - (levels[lane] - centre).abs();
                    scores[lane]
                        + scales[lane] * if height > tent.least { height } else { tent.least }
                },
            );
        }
    }

    /// The log-likelihood of a reading that is `misses` dB above the map. Its tails are heavy.
    #[inline(always)]
    pub fn log_likelihood(&self, misses: &Lanes, constants: &Constants) -> Lanes {
        // A load under a condition would keep the loop from vectorising.
        let Constants { shortfall, outlier, .. } = *constants;
        lanes(
            #[inline(always)]
            |lane| {
                let miss = misses[lane] * if misses[lane] < 0.0 { shortfall } else { 1.0 };
                let closeness = 1.0 / (1.0 + (miss * self.sharpness(lane)).powi(2));
                ln((STEP * f32::from(self.peaks[lane])).powi(2) * closeness.powi(3) + outlier)
            },
        )
    }

    /// The weight of a reading in the fit of a device, by dB². One far from the map counts less.
    #[inline(always)]
    pub fn precision(&self, excess: &Lanes, constants: &Constants) -> Lanes {
        lanes(
            #[inline(always)]
            |lane| {
                let sharpness = self.sharpness(lane).powi(2);
                constants.fit_precision * sharpness
                    / (1.0 + (constants.fit_narrowness * excess[lane]).powi(2) * sharpness)
            },
        )
    }

    #[inline(always)]
    fn sharpness(&self, lane: usize) -> f32 {
        SHARPNESS_STEP * f32::from(self.sharpnesses[lane])
    }
}

/// The rough log-likelihood of one reading, in the steps of a cell's stored levels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tent {
    /// Its peak for a device that reads low, for a usual one and for one that reads high.
    centres: [f32; 3],
    height: f32,
    least: f32,
    scale: f32,
}

impl Tent {
    pub fn new(level: f32, weight: f32, constants: &Constants) -> Self {
        let slope = 0.5 * constants.tent_slope;
        let rise = constants.tent_rise * level.max(0.0).min(constants.tent_loud_level);
        Self {
            centres: [1.0, 0.0, -1.0]
                .map(|sign| 2.0 * (level + LOWEST_LEVEL + sign * constants.rough_offset)),
            height: (constants.tent_height + rise) / slope,
            least: constants.tent_least / slope,
            scale: weight * STEP * slope,
        }
    }
}
