//! What a device may do between two scans, and how likely each is.

use wifix_core::Point;

use super::Filter;
use super::evidence::Evidence;
use super::posterior::Posterior;
use super::state::{Measurement, Motion, Plane, State};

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
    /// The position of the last scan, and that of this one.
    scans: [Measurement; 2],
    pub moved: Option<Plane>,
    /// Whether the scan before had a `moved` too.
    had_motion: bool,
}

/// The chance of an event with this rate, within this time.
pub(super) fn within(rate: f32, time: f32) -> f32 {
    -(-rate * time).exp_m1()
}

impl<'a> Transition<'a> {
    pub fn new(filter: &'a Filter, last: &Posterior, scan: &Evidence<'_>) -> Self {
        let had_motion = last.had_motion;
        // A sensor that has only ever said 0 may be dead.
        let moved = scan.moved.filter(|moved| had_motion || moved.norm_sqr() > 0.0);
        Self {
            filter,
            seconds: scan.seconds,
            scans: [last.position, scan.position],
            moved,
            had_motion,
        }
    }

    /// The chance of each mode after `last`.
    pub fn modes(&self, last: Mode) -> [(Mode, f32); 4] {
        let constants = &self.filter.constants;
        let rests = 1.0 - within(self.filter.settings.rest.recip(), self.seconds);
        let still = match last {
            // With `moved`, being guided by no distance stands for that.
            _ if self.moved.is_some() => 0.0,
            Mode::Still => rests,
            _ => rests * constants.stop_chance,
        };
        let guided = match last {
            _ if self.moved.is_none() => 0.0,
            Mode::Guided => 1.0 - constants.wrong_rate,
            Mode::Still | Mode::Moving if self.had_motion => constants.wrong_rate,
            _ => 1.0 - constants.wrong_at_first,
        };
        let (moves, jumps) =
            ((1.0 - guided) * (1.0 - still), within(constants.jump_rate, self.seconds));
        let lost = within(1.0, (self.metres(Mode::Moving) / constants.lost_metres).powi(2));
        // A restart would forget that the device's `moved` was found to be wrong.
        let strays = if self.moved.is_some() { jumps } else { lost.max(jumps) };
        [
            (Mode::Still, (1.0 - guided) * still),
            (Mode::Moving, moves * (1.0 - strays)),
            (Mode::Guided, guided * (1.0 - jumps)),
            (Mode::Restarted, moves * strays + guided * jumps),
        ]
    }

    /// A state after this time in a mode and the scan that ends it, with the density of that scan.
    pub fn carried(&self, last: &State, mode: Mode) -> (State, f32) {
        let predicted = last.predicted(self.motion(mode));
        if !self.filter.layout.points.has_coordinates() {
            return (predicted, 1.0);
        }
        // Without `moved`, smoothing is lag. So a scan keeps most of its say, however wide its radius.
        let most_jitter = self.moved.map_or(self.filter.constants.most_jitter, |_| f32::MAX);
        let (state, density) = predicted.updated(self.scans[1], most_jitter);
        (
            state,
            if mode == Mode::Guided { density * self.agreement(last.turn().0) } else { density },
        )
    }

    /// How much the way between two scans' positions speaks for `moved`, as it lies on the map by `turn`.
    fn agreement(&self, turn: Plane) -> f32 {
        let way = self.scans[1].xy - self.scans[0].xy;
        let (constants, told) = (&self.filter.constants, turn * self.moved.unwrap_or_default());
        let variance =
            constants.agreement_variance * self.scans[0].deviation * self.scans[1].deviation;
        let gain = (way.norm_sqr() - (way - told).norm_sqr()) / variance;
        gain.min(constants.most_agreement).max(-constants.most_agreement).exp()
    }

    /// How far a device goes in this mode.
    fn metres(&self, mode: Mode) -> f32 {
        match (mode, self.moved) {
            (Mode::Still, _) => 0.0,
            (Mode::Guided, Some(moved)) => moved.norm(),
            _ => self.filter.settings.speed * self.seconds,
        }
    }

    /// The square metres that a device's position gains if it moves and does not say how.
    fn wandering(&self) -> f32 {
        let turn_seconds = self.filter.constants.turn_seconds.max(self.seconds);
        self.filter.settings.speed.powi(2) * self.seconds * turn_seconds
    }

    pub fn motion(&self, mode: Mode) -> Motion {
        let (constants, metres, seconds) =
            (&self.filter.constants, self.metres(mode), self.seconds);
        let variance = match mode {
            Mode::Still => (constants.still_drift * self.scans[1].deviation.powi(2) * seconds)
                .min(constants.most_still_drift * self.wandering()),
            Mode::Guided => constants.drift_a_metre * metres + constants.drift_a_second * seconds,
            _ => self.wandering(),
        };
        Motion {
            moved: self.moved.filter(|_| mode == Mode::Guided).unwrap_or_default(),
            variance,
            kept: match mode {
                Mode::Still => -seconds / constants.shared_seconds,
                _ => -metres / constants.shared_metres,
            }
            .exp(),
            shared: constants.shared,
            taken_up: if mode == Mode::Guided {
                [0.0; 2]
            } else {
                self.scans.map(|scan| scan.deviation)
            },
        }
    }

    /// How likely a device in this mode goes from the area of one point to that of another.
    ///
    /// With coordinates it is 1 for any area within easy reach, since the position tells those apart.
    /// A guided position says which area it has `reached`, and then staying behind is the less likely.
    pub fn passage(&self, mode: Mode, from: Point, to: Point, reached: Option<u32>) -> f32 {
        let Filter { layout, constants, .. } = self.filter;
        let leaves = within(constants.room_metres.recip(), self.metres(mode));
        let weight = match mode {
            _ if reached == Some(to.area) => 1.0,
            _ if from.area == to.area => reached.map_or(1.0, |_| leaves.max(constants.left_behind)),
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
