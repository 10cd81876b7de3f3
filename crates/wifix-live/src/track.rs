//! One device's track: the area it is held in, and its smoothed position.

use wifix_core::{Answer, Decision, Point, Points, Xy, distance};

/// Scans in a row that must be against the held area before the track leaves it.
const SCANS_TO_LEAVE: u32 = 3;
/// A scan is against the held area if it gives it less than this share of the best area's chance.
const DISSENT: f32 = 0.5;
/// The weight of each scan in the running chance of the held area.
const SUPPORT_RATE: f32 = 0.3;

/// A brisk walk, in metres a second. A track moves no faster while its scans keep within reach.
const TOP_SPEED: f32 = 2.5;
/// How far a device is expected to go in a second, in metres.
const PACE: f32 = 1.5;
/// Scans in a row that must be out of reach before the track jumps to them.
const SCANS_TO_JUMP: u32 = 3;
/// Scans with equal times were taken apart, by a clock that is too coarse to show it.
const LEAST_SECONDS: f32 = 0.5;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Track {
    /// Where the device is taken to be.
    pub spot: Point,
    /// The running chance of that area.
    pub support: f32,
    /// Of the position, in square metres.
    variance: f32,
    scans_against: u32,
    scans_out_of_reach: u32,
}

impl Track {
    /// A track that begins where one scan was placed.
    pub fn start(alone: &Decision) -> Self {
        Self {
            spot: Point { xy: alone.xy, level: alone.level, area: alone.area },
            support: alone.probability,
            variance: variance(alone),
            scans_against: 0,
            scans_out_of_reach: 0,
        }
    }

    /// Takes the next scan, `seconds` after the last. `alone` is what its answer decides.
    pub fn follow(&mut self, answer: &Answer, alone: &Decision, seconds: f32, points: &Points) {
        let held =
            answer.beliefs.iter().filter(|belief| points[belief.0 as usize].area == self.spot.area);
        let chance = if alone.area == self.spot.area {
            alone.probability
        } else {
            held.map(|belief| belief.1).sum()
        };
        self.support += SUPPORT_RATE * (chance - self.support);
        let is_against = chance < DISSENT * alone.probability;
        self.scans_against = if is_against { self.scans_against + 1 } else { 0 };

        if self.scans_against >= SCANS_TO_LEAVE {
            if alone.level != self.spot.level {
                *self = Self::start(alone);
                return;
            }
            (self.spot.area, self.support, self.scans_against) = (alone.area, alone.probability, 0);
        }
        self.move_towards(alone, seconds.max(LEAST_SECONDS));
    }

    /// A Kalman filter for a device that wanders, with a limit on its speed.
    fn move_towards(&mut self, alone: &Decision, seconds: f32) {
        let (gap, reach) = (distance(self.spot.xy, alone.xy), TOP_SPEED * seconds);
        let doubt = self.variance + (PACE * seconds).powi(2);
        let is_out_of_reach = gap > reach + 2.0 * (doubt + variance(alone)).sqrt();
        self.scans_out_of_reach =
            if is_out_of_reach { self.scans_out_of_reach.saturating_add(1) } else { 0 };
        // The track began in the wrong place, or the device is in a vehicle.
        if self.scans_out_of_reach >= SCANS_TO_JUMP {
            (self.spot.xy, self.variance) = (alone.xy, variance(alone));
            return;
        }
        let gain = (doubt / (doubt + variance(alone))).min(reach / gap);
        self.spot.xy = between(self.spot.xy, alone.xy, gain);
        self.variance = (1.0 - gain) * doubt;
    }
}

fn variance(alone: &Decision) -> f32 {
    alone.spread.powi(2) + 1.0
}

fn between(from: Xy, to: Xy, share: f32) -> Xy {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}
