//! One device's track: the area it is held in, and its smoothed position.

use wifix_core::{Answer, Decision, Point, Points, Xy, distance};

/// Scans in a row that must be against the held area before a still device leaves it.
const SCANS_TO_LEAVE: u32 = 3;
/// A scan is against the held area if it gives it less than this share of the best area's chance.
const DISSENT: f32 = 0.5;
/// The weight of each scan in the running chance of the held area, and in the trailing position.
const RECENCY: f32 = 0.3;
/// A device this many deviations ahead of its trailing position is on the move.
const MOVING: f32 = 1.0;

/// How far a device may go in a second, in metres. It is generous, since lag costs more than noise.
const PACE: f32 = 3.0;
/// In metres a second. A track moves no faster while its scans keep within reach.
const TOP_SPEED: f32 = 2.9;
/// Scans in a row that must be out of reach before the track jumps to them.
const SCANS_TO_JUMP: u32 = 2;
/// Scans with equal times were taken apart, by a clock that is too coarse to show it.
const LEAST_SECONDS: f32 = 0.5;
/// A position's deviation along one axis, as a share of its 95% radius.
const DEVIATION_OF_RADIUS: f32 = 0.3;

/// What one scan says by itself.
pub(crate) struct Observation<'a> {
    pub answer: &'a Answer,
    pub decision: Decision,
}

impl Observation<'_> {
    /// Of its position, in square metres. A model's own spread serves if it is not calibrated.
    fn variance(&self) -> f32 {
        let radius = self.answer.certainty.and_then(|certainty| certainty.radius);
        radius.map_or(self.decision.spread, |radius| DEVIATION_OF_RADIUS * radius).powi(2) + 1.0
    }

    fn chance_of(&self, area: u32, points: &Points) -> f32 {
        let probabilities = self.answer.probabilities.iter();
        probabilities
            .filter(|belief| points[belief.0 as usize].area == area)
            .map(|belief| belief.1)
            .sum()
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Track {
    /// Where the device is taken to be.
    pub spot: Point,
    /// The running chance of that area.
    pub support: f32,
    /// Of the position, in square metres.
    variance: f32,
    /// A slower average of the position, which a walker leaves behind.
    trailing: Xy,
    scans_against: u32,
    scans_out_of_reach: u32,
}

impl Track {
    /// A track that begins where one scan was placed.
    pub fn start(scan: &Observation) -> Self {
        let Decision { xy, level, area, probability, .. } = scan.decision;
        Self {
            spot: Point { xy, level, area },
            support: probability,
            variance: scan.variance(),
            trailing: xy,
            scans_against: 0,
            scans_out_of_reach: 0,
        }
    }

    /// Takes the next scan, `seconds` after the last.
    pub fn follow(&mut self, scan: &Observation, seconds: f32, points: &Points) {
        // Judged before this scan, so that one wild scan does not pass for a walk.
        let is_moving = distance(self.spot.xy, self.trailing) > MOVING * scan.variance().sqrt();
        self.move_towards(scan, seconds.max(LEAST_SECONDS));
        self.trailing = between(self.trailing, self.spot.xy, RECENCY);

        let Decision { level, area, probability, .. } = scan.decision;
        let chance = if area == self.spot.area {
            probability
        } else {
            scan.chance_of(self.spot.area, points)
        };
        self.support += RECENCY * (chance - self.support);
        self.scans_against =
            if chance < DISSENT * probability { self.scans_against + 1 } else { 0 };

        // Patience that steadies a still phone would keep a walker a room behind.
        let has_walked_out = is_moving
            && self.scans_out_of_reach == 0
            && level == self.spot.level
            && self.scans_against > 0;
        if has_walked_out {
            (self.spot.area, self.support, self.scans_against) = (area, probability, 0);
        } else if self.scans_against >= SCANS_TO_LEAVE {
            *self = Self { scans_out_of_reach: self.scans_out_of_reach, ..Self::start(scan) };
        }
    }

    /// A Kalman filter for a device that wanders, with a limit on its speed.
    fn move_towards(&mut self, scan: &Observation, seconds: f32) {
        let (gap, reach) = (distance(self.spot.xy, scan.decision.xy), TOP_SPEED * seconds);
        let doubt = self.variance + (PACE * seconds).powi(2);
        let is_out_of_reach = gap > reach + 2.0 * (doubt + scan.variance()).sqrt();
        self.scans_out_of_reach =
            if is_out_of_reach { self.scans_out_of_reach.saturating_add(1) } else { 0 };
        // The track began in the wrong place, or the device is in a vehicle.
        if self.scans_out_of_reach >= SCANS_TO_JUMP {
            (self.spot.xy, self.variance) = (scan.decision.xy, scan.variance());
            return;
        }
        let gain = (doubt / (doubt + scan.variance())).min(reach / gap);
        self.spot.xy = between(self.spot.xy, scan.decision.xy, gain);
        self.variance = (1.0 - gain) * doubt;
    }
}

fn between(from: Xy, to: Xy, share: f32) -> Xy {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}
