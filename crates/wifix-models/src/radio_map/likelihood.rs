//! How likely one reading, or its absence, is at each node of a tile.

use std::array::from_fn;

use wifix_core::simd::{LANES, ln};

use super::Lanes;

/// A cell's levels start this many dB below a barely heard one, and rise in half dB.
const LOWEST_LEVEL: f32 = 16.0;
/// Another day and device add this to a reading's variance, in dB².
const DRIFT_VARIANCE: f32 = 6.0;
const VARIANCE_FACTOR: f32 = 1.0;
const LEVEL_VARIANCE: f32 = 0.0;
/// The chance of hearing an access point where the survey never did.
const STRAY_RATE: f32 = 0.02;
const RATE_WEIGHT: f32 = 1.0;
/// The density, for each dB, of readings that have nothing to do with the map.
const OUTLIER_DENSITY: f32 = 0.001;
const OUTLIER_FLOOR: f32 = 0.00002;
/// The chance that an access point which the survey always heard is heard again.
const STILL_HEARD: f32 = 0.8;
const SILENCE_WEIGHT: f32 = 0.6;
const FAINT_LEVEL: f32 = 3.0;
/// Smaller values give the distribution of a reading heavier tails.
const TAILS: f32 = 6.0;
const FADE: f32 = 0.3;
const UNHEARD_LEVEL: f32 = 0.0;
const NORMALISE: f32 = 1.0;

/// One access point over one tile, in a byte for each node.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Cell {
    rates: [u8; LANES],
    levels: [u8; LANES],
    deviations: [u8; LANES],
}

/// A cell, unpacked for arithmetic.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Expected {
    rates: Lanes,
    levels: Lanes,
    precisions: Lanes,
}

impl Cell {
    /// An access point that the survey never heard here.
    pub const UNHEARD: Self =
        Self { rates: [0; LANES], levels: [32; LANES], deviations: [40; LANES] };

    /// Records the chance of hearing the access point at a node, and its level when it is heard.
    pub fn set(&mut self, lane: usize, rate: f32, level: f32, variance: f32) {
        self.rates[lane] = (rate.sqrt() * 255.0 + 0.5) as u8;
        self.levels[lane] = ((level + LOWEST_LEVEL) * 2.0 + 0.5) as u8;
        self.deviations[lane] = (variance.sqrt() * 8.0 + 0.5) as u8;
    }

    #[inline(always)]
    pub fn expected(&self) -> Expected {
        let rates: Lanes = from_fn(|lane| (f32::from(self.rates[lane]) * (1.0 / 255.0)).powi(2));
        let levels: Lanes = from_fn(|lane| {
            let level = f32::from(self.levels[lane]) * 0.5 - LOWEST_LEVEL;
            level
                - (level - UNHEARD_LEVEL)
                    * FADE
                    * (1.0 - f32::from(self.rates[lane]) * (1.0 / 255.0))
        });
        let precisions = from_fn(|lane| {
            1.0 / (VARIANCE_FACTOR * (f32::from(self.deviations[lane]) * 0.125).powi(2)
                + DRIFT_VARIANCE
                + LEVEL_VARIANCE * levels[lane].max(0.0))
        });
        Expected { rates, levels, precisions }
    }

    /// The log-likelihood of not hearing the access point.
    #[inline(always)]
    pub fn silence(&self) -> Lanes {
        self.expected().silence()
    }
}

impl Expected {
    #[inline(always)]
    pub fn silence(&self) -> Lanes {
        from_fn(|lane| {
            let level = self.levels[lane].max(0.0) + 1.0;
            SILENCE_WEIGHT
                * ln(1.0 - STILL_HEARD * self.rates[lane] * level / (level + FAINT_LEVEL))
        })
    }

    /// The log-likelihood of a reading at `level`, from a device that reads `offsets` too high.
    #[inline(always)]
    pub fn reading(&self, level: f32, offsets: &Lanes, sharpness: f32) -> Lanes {
        from_fn(|lane| {
            let miss = level - offsets[lane] - self.levels[lane];
            let precision = self.precisions[lane] * sharpness;
            let closeness = 1.0 / (1.0 + miss * miss * precision * (1.0 / TAILS));
            let density = 0.4
                * (NORMALISE * precision.sqrt() + (1.0 - NORMALISE) * 0.2)
                * closeness
                * closeness
                * closeness;
            let rate = self.rates[lane] + STRAY_RATE;
            ln(rate * (density + OUTLIER_DENSITY) + OUTLIER_FLOOR) + (RATE_WEIGHT - 1.0) * ln(rate)
        })
    }

    /// How far a reading is above the map, and how much that says about the device's offset.
    #[inline(always)]
    pub fn excess(&self, level: f32, offsets: &Lanes, sharpness: f32) -> (Lanes, Lanes) {
        let excesses: Lanes = from_fn(|lane| level - self.levels[lane]);
        let weights = from_fn(|lane| {
            let precision = self.precisions[lane] * sharpness;
            self.precisions[lane]
                / (1.0 + (excesses[lane] - offsets[lane]).powi(2) * precision * (1.0 / TAILS))
        });
        (excesses, weights)
    }
}
