//! What a device may do between two scans, and how likely each is.

use wifix_core::Point;

use super::Filter;
use super::evidence::Evidence;
use super::state::{Motion, Plane};

/// What a device did since its last scan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It stayed where it was.
    Still,
    /// It went some way that it does not tell, or tells wrongly.
    Moving,
    /// It went as its `moved` says.
    Guided,
    /// Nothing links it to the earlier scans. The next one shows whether it jumped or this one erred.
    Restarted,
}

/// The time between two scans.
pub(super) struct Transition<'a> {
    filter: &'a Filter,
    seconds: f32,
    moved: Option<Plane>,
    /// Whether the scan before had a `moved` too.
    had_motion: bool,
}

/// The chance of an event with this rate, within this time.
pub(super) fn within(rate: f32, time: f32) -> f32 {
    -(-rate * time).exp_m1()
}

impl<'a> Transition<'a> {
    pub fn new(filter: &'a Filter, scan: &Evidence<'_>, had_motion: bool) -> Self {
        Self { filter, seconds: scan.seconds, moved: scan.moved, had_motion }
    }

    /// The chance of each mode after `last`.
    pub fn modes(&self, last: Mode) -> [(Mode, f32); 4] {
        let constants = &self.filter.constants;
        let rests = 1.0 - within(self.filter.settings.rest.recip(), self.seconds);
        let still = rests
            * match last {
                Mode::Still => 1.0,
                Mode::Restarted => constants.still_at_first,
                Mode::Moving | Mode::Guided => {
                    within(constants.stop_rate, self.seconds).min(constants.still_at_first)
                }
            };
        let guided = match last {
            _ if self.moved.is_none() => 0.0,
            Mode::Guided => 1.0 - constants.wrong_rate,
            Mode::Still | Mode::Moving if self.had_motion => constants.wrong_rate,
            _ => 1.0 - constants.wrong_at_first,
        };
        let (moves, jumps) =
            ((1.0 - guided) * (1.0 - still), within(constants.jump_rate, self.seconds));
        [
            (Mode::Still, (1.0 - guided) * still),
            (Mode::Moving, moves * (1.0 - jumps)),
            (Mode::Guided, guided * (1.0 - jumps)),
            (Mode::Restarted, (moves + guided) * jumps),
        ]
    }

    /// How far a device goes in this mode.
    fn metres(&self, mode: Mode) -> f32 {
        match (mode, self.moved) {
            (Mode::Still, _) => 0.0,
            (Mode::Guided, Some(moved)) => moved.norm(),
            _ => self.filter.settings.speed * self.seconds,
        }
    }

    pub fn motion(&self, mode: Mode) -> Motion {
        /// Square metres a second. Without any, the smoother would divide by zero.
        const SWAY: f32 = 1e-3;
        let (constants, metres, seconds) =
            (&self.filter.constants, self.metres(mode), self.seconds);
        let variance = match mode {
            Mode::Still => SWAY * seconds,
            Mode::Guided => constants.drift_a_metre * metres + constants.drift_a_second * seconds,
            _ => metres * self.filter.settings.speed * constants.turn_seconds.max(seconds),
        };
        Motion {
            moved: self.moved.filter(|_| mode == Mode::Guided).unwrap_or_default(),
            variance,
            kept: (-metres / constants.shared_metres - seconds / constants.shared_seconds).exp(),
            shared: constants.shared,
        }
    }

    /// How likely a device in this mode goes from the area of one point to that of another.
    ///
    /// With coordinates it is 1 for any area within easy reach, since the position tells those apart.
    pub fn passage(&self, mode: Mode, from: Point, to: Point) -> f32 {
        let Filter { layout, constants, .. } = self.filter;
        let leaves = within(constants.room_metres.recip(), self.metres(mode));
        let weight = match mode {
            _ if from.area == to.area => 1.0,
            Mode::Still => 0.0,
            _ if from.level != to.level => within(constants.floor_rate, self.seconds),
            _ if layout.adjoin(from.area, to.area) => leaves,
            _ => leaves.powi(3),
        };
        if layout.points.has_coordinates() {
            return weight;
        }
        let near = layout.neighbours(from.area);
        weight / (1.0 + leaves * near + leaves.powi(3) * (layout.extent - 1.0 - near))
    }
}
