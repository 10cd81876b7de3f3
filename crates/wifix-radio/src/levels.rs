//! From dBm to levels, in which strong readings count most and "not heard" is 0.
//!
//! `level = weight · clamp(dBm - silence, 0, ceiling) ^ exponent`, as in the powed readings of
//! Torres-Sospedra and others (2015). A scan's levels may then be normalised together.

use serde::{Deserialize, Serialize};
use wifix_core::Features;
use wifix_core::store::packed;
use wifix_math::simd;

/// How much of a scan's overall loudness is taken out, since that tells of the device too.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normalisation {
    /// None of it.
    Keep,
    /// Part: levels are divided by this power of their sum.
    Damp(f32),
    /// All: levels are scaled to a Euclidean length of 1.
    Unit,
}

impl Normalisation {
    /// The damping that matched scans best across devices.
    pub(crate) const DAMPED: Self = Self::Damp(0.4);
}

/// Scales readings to levels.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LevelScaler {
    /// The dBm that counts as not heard.
    pub silence: f32,
    /// A reading counts as at most this many dB above it.
    pub ceiling: f32,
    /// The power of those dB.
    pub exponent: f32,
    /// The weight of each access point. If it is empty, all have 1.
    #[serde(with = "packed")]
    pub weights: Vec<f32>,
    /// What is then done to each scan.
    pub normalisation: Normalisation,
}

impl LevelScaler {
    /// Squares the dB above `silence`, and does no more.
    pub fn squared(silence: f32) -> Self {
        let normalisation = Normalisation::Keep;
        Self { silence, ceiling: 200.0, exponent: 2.0, weights: Vec::new(), normalisation }
    }

    /// One reading's dB above silence, or below it.
    #[inline(always)]
    pub(crate) fn height(&self, dbm: f32) -> f32 {
        (dbm - self.silence).max(-self.ceiling).min(self.ceiling)
    }

    /// One reading's level, before its weight and the normalisation.
    #[inline(always)]
    pub fn level(&self, dbm: f32) -> f32 {
        let height = self.height(dbm).max(0.0);
        if self.exponent == 2.0 { height * height } else { height.powf(self.exponent) }
    }

    /// What damped levels were divided by, near enough, from the levels themselves.
    pub(crate) fn undamping(&self, levels: &[f32]) -> f32 {
        match self.normalisation {
            Normalisation::Damp(power) => simd::sum(levels).powf(power / (1.0 - power)),
            Normalisation::Keep | Normalisation::Unit => 1.0,
        }
    }

    /// The levels of each scan.
    pub fn apply(&self, scans: &Features) -> Features {
        scans.map_rows(|columns, readings| self.scale(columns, readings))
    }

    /// Turns one scan's readings into levels, in place.
    #[inline(always)]
    pub(crate) fn scale(&self, columns: &[u32], readings: &mut [f32]) {
        readings.iter_mut().for_each(|reading| *reading = self.level(*reading));
        if !self.weights.is_empty() {
            for (level, &column) in readings.iter_mut().zip(columns) {
                *level *= self.weights.get(column as usize).unwrap_or(&1.0);
            }
        }
        let factor = match self.normalisation {
            Normalisation::Keep => return,
            Normalisation::Damp(power) => (simd::sum(readings) + 1.0).powf(-power),
            Normalisation::Unit => (simd::dot(readings, readings) + 1e-6).sqrt().recip(),
        };
        readings.iter_mut().for_each(|level| *level *= factor);
    }
}
