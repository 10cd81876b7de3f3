//! The constants with which the map answers a scan. A model stores them.
//!
//! They were chosen together, on the development splits that `docs/accuracy.md` describes.

use serde::{Deserialize, Serialize};

use crate::vote::AVERAGED_SPACINGS;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Constants {
    // The likelihood of one reading.
    /// Multiplies the miss of a reading below the map: a body or a door only ever weakens a signal.
    pub shortfall: f32,
    /// However wrong a reading is, it keeps this likelihood: its access point may have moved.
    pub outlier: f32,
    /// The log of a reading's weight grows by this for each dB.
    pub strength_weight: f32,
    /// The level at which that weight is 1.
    pub usual_level: f32,
    /// The level from which it grows no more.
    pub loud_level: f32,
    // The likelihood of a scan.
    /// Readings err together, so the sum is divided by this times the root of their number.
    pub temperature: f32,
    /// Holds back nodes that hear many access points, to which a keen device would else be drawn.
    pub crowding: f32,
    /// A scan whose weakest level is above this may have been cut to its strongest readings.
    pub uncut_level: f32,
    /// From this weakest level on it has been, so its silences do not count.
    pub cut_level: f32,
    /// But they count by at least its share of this many readings.
    pub whole_readings: f32,
    // The device.
    /// Offsets follow Student's t with this many degrees of freedom: a few devices are far out.
    pub offset_freedom: f32,
    /// A device's scale typically stretches by this much for each dB of its typical offset.
    pub stretch_by_offset: f32,
    /// Turns a cell's squared sharpness into one over its variance.
    pub fit_precision: f32,
    /// A device is fitted with a wider distribution, since its offset is still in the readings.
    pub fit_narrowness: f32,
    /// For each dB that a device reads low, its silence counts this much less.
    pub deafness: f32,
    /// Its silence never counts less than this.
    pub least_hearing: f32,
    // The rough pass, in which a reading's log-likelihood is a tent.
    /// It takes this many of a scan's readings, the strongest.
    pub rough_readings: usize,
    /// Its height at level 0.
    pub tent_height: f32,
    /// Its rise for each dB of level.
    pub tent_rise: f32,
    /// The level from which it rises no more.
    pub tent_loud_level: f32,
    /// Its fall for each dB from the map.
    pub tent_slope: f32,
    /// Its floor.
    pub tent_least: f32,
    /// A device that reads this many dB low is tried too, and one as high.
    pub rough_offset: f32,
    /// What those two lose in log-likelihood.
    pub rough_cost: f32,
    /// Tiles whose rough log-probability is this far below the best are dropped.
    pub margin: f32,
    // The close pass.
    /// It visits about this many cells at most.
    pub cell_budget: usize,
    /// But it may always visit this many tiles.
    pub least_tiles: usize,
    /// Nodes with less than this share of the best one's probability are left out of the answer.
    pub negligible: f32,
    /// Nodes within this many spacings are averaged.
    pub softness: f32,
}

pub(super) const CONSTANTS: Constants = Constants {
    shortfall: 0.8,
    outlier: 0.0015,
    strength_weight: 0.014,
    usual_level: 15.0,
    loud_level: 50.0,
    temperature: 0.36,
    crowding: 0.15,
    uncut_level: 12.0,
    cut_level: 25.0,
    whole_readings: 12.0,
    offset_freedom: 4.0,
    stretch_by_offset: 0.01,
    fit_precision: 2.6896,
    fit_narrowness: 0.3,
    deafness: 0.075,
    least_hearing: 0.3,
    rough_readings: 12,
    tent_height: 4.5,
    tent_rise: 0.08,
    tent_loud_level: 40.0,
    tent_slope: 0.27,
    tent_least: 0.5,
    rough_offset: 9.0,
    rough_cost: 1.0,
    margin: 7.0,
    cell_budget: 300,
    least_tiles: 8,
    negligible: 0.01,
    softness: AVERAGED_SPACINGS,
};
