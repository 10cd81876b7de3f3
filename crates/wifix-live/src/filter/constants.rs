//! The constants of the filter. A model stores them.
//!
//! They were chosen together, on the walks of the surveys and on simulated sites.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Constants {
    // The error of a scan's position.
    /// Its root mean square, as a share of the radius.
    pub deviation: f32,
    /// The share of its variance that successive scans have in common.
    pub shared: f32,
    /// That common error fades by a factor of e over this many metres.
    pub shared_metres: f32,
    /// And over this many seconds.
    pub shared_seconds: f32,
    /// The rest of its variance is multiplied by this for a device that is still.
    pub still_jitter: f32,
    /// And by this for one that moves without `moved`, whose wandering takes up part of it.
    pub moving_jitter: f32,
    /// Errors follow Student's t with this many degrees of freedom.
    pub freedom: f32,
    /// A track's radius is at least this share of the scan's own: the largest errors last longest.
    pub least_radius: f32,
    // The error of a scan's area.
    /// However unlikely a scan finds an area, it keeps this chance for a device that is still.
    pub least_still_chance: f32,
    /// And this for one that moves.
    pub least_moving_chance: f32,
    /// Both allow for successive scans that err alike, so they fade over this many seconds.
    pub alike_seconds: f32,
    // Modes.
    /// The chance that a new track is of a still device.
    pub still_at_first: f32,
    /// The chance that a moving device stops, in a second.
    pub stop_rate: f32,
    /// The chance, in a second, that a moving device is somewhere else altogether.
    pub jump_rate: f32,
    /// The chance that a device's first `moved` is wrong.
    pub wrong_at_first: f32,
    /// The chance at each scan that its `moved` goes wrong, or comes right.
    pub wrong_rate: f32,
    // Motion.
    /// A device without `moved` wanders, with the variance that this many seconds' straight travel
    /// gives in each such time.
    pub turn_seconds: f32,
    /// The square metres that a position from `moved` gains for each metre.
    pub drift_a_metre: f32,
    /// And for each second.
    pub drift_a_second: f32,
    /// The variance of a device's turn and scale around the survey's.
    pub turn_variance: f32,
    /// Over this many metres a device most likely leaves its room.
    pub room_metres: f32,
    /// The chance, in a second, that a moving device goes to one other floor.
    pub floor_rate: f32,
    // Being off the survey.
    /// A device leaves or comes back about once in this many seconds.
    pub presence_seconds: f32,
    /// The chance that a scan on the survey is unknown all the same.
    pub unknown_by_chance: f32,
    /// And that one off it is located.
    pub located_by_chance: f32,
}

pub(super) const CONSTANTS: Constants = Constants {
    deviation: 0.4,
    shared: 0.6,
    shared_metres: 15.0,
    shared_seconds: 300.0,
    still_jitter: 0.1,
    moving_jitter: 0.3,
    freedom: 4.0,
    least_radius: 0.8,
    least_still_chance: 0.05,
    least_moving_chance: 0.003,
    alike_seconds: 20.0,
    still_at_first: 0.3,
    stop_rate: 0.03,
    jump_rate: 0.002,
    wrong_at_first: 0.1,
    wrong_rate: 0.01,
    turn_seconds: 15.0,
    drift_a_metre: 0.2,
    drift_a_second: 0.2,
    turn_variance: 0.02,
    room_metres: 6.0,
    floor_rate: 0.005,
    presence_seconds: 200.0,
    unknown_by_chance: 0.4,
    located_by_chance: 0.05,
};
