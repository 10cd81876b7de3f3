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
    /// Or, for a device that is still, over this many seconds.
    pub shared_seconds: f32,
    /// The largest errors last longest, so a track's radius is at least the scan's own, or this share
    /// of it while the device is guided by `moved`.
    pub least_radius: f32,
    // The error of a scan's area.
    /// However unlikely a scan finds an area, it keeps this chance for a device that is still.
    pub least_still_chance: f32,
    /// And this for one that moves.
    pub least_moving_chance: f32,
    /// For a still device, that chance is also raised to 1 less this power.
    pub tempering: f32,
    /// And divided by this power of the sum of them all, or vague scans would pass for a rest.
    pub normalising: f32,
    /// These allow for successive scans that err alike, so they fade over this many seconds.
    pub alike_seconds: f32,
    // Modes.
    /// The chance at each scan that a moving device has stopped. It is far under the true one,
    /// because a walker's successive scans are so alike that they would soon pass for a rest.
    pub stop_chance: f32,
    /// The chance, in a second, that a moving device is somewhere else altogether.
    pub jump_rate: f32,
    /// It most likely is, once it has had the time to go this far without `moved`.
    pub lost_metres: f32,
    /// The chance that a device's first `moved` is wrong.
    pub wrong_at_first: f32,
    /// The chance at each scan that its `moved` goes wrong, or comes right.
    pub wrong_rate: f32,
    /// The odds that `moved` is right grow by e for each such share of a scan's variance by which
    /// it lessens the squared distance from the last scan's position to this one's.
    pub agreement_variance: f32,
    /// In one scan their log changes by at most this, since a scan may be far out.
    pub most_agreement: f32,
    // Motion.
    /// The share of a scan's variance that a still device's position gains in a second. A short walk
    /// can pass for a rest, and averaging a true rest gains little.
    pub still_drift: f32,
    /// But it gains at most this share of what a moving one's does.
    pub most_still_drift: f32,
    /// A device without `moved` wanders, with the variance that this many seconds' straight travel
    /// gives in each such time.
    pub turn_seconds: f32,
    /// A scan's own variance then counts as at most this many square metres.
    pub most_jitter: f32,
    /// The square metres that a position from `moved` gains for each metre.
    pub drift_a_metre: f32,
    /// And for each second.
    pub drift_a_second: f32,
    /// The variance of a device's turn and scale around the survey's.
    pub turn_variance: f32,
    /// Over this many metres a device most likely leaves its room.
    pub room_metres: f32,
    /// The least weight of staying in a room that a guided position has left.
    pub left_behind: f32,
    /// The chance, in a second, that a moving device goes to one other floor.
    pub floor_rate: f32,
    // Being off the survey.
    /// A device leaves or comes back about once in this many seconds.
    pub presence_seconds: f32,
    /// Scans on the survey are nearly all sure of that, so a scan's doubt counts this many times.
    pub doubt_weight: f32,
    /// The errors of successive scans are alike, so a fix keeps at least this share of its scan's doubt.
    pub least_doubt: f32,
    /// The chance that a scan on the survey is unknown all the same.
    pub unknown_by_chance: f32,
    /// And that one off it is located.
    pub located_by_chance: f32,
}

pub(super) const CONSTANTS: Constants = Constants {
    deviation: 0.75,
    shared: 0.32,
    shared_metres: 45.0,
    shared_seconds: 5.0,
    least_radius: 0.8,
    least_still_chance: 0.008,
    least_moving_chance: 0.001,
    tempering: 0.5,
    normalising: 0.2,
    alike_seconds: 60.0,
    stop_chance: 2e-6,
    jump_rate: 0.0003,
    lost_metres: 50.0,
    wrong_at_first: 0.4,
    wrong_rate: 0.0002,
    agreement_variance: 0.2,
    most_agreement: 10.0,
    still_drift: 0.3,
    most_still_drift: 0.25,
    turn_seconds: 9.0,
    most_jitter: 8.0,
    drift_a_metre: 0.2,
    drift_a_second: 0.7,
    turn_variance: 0.0025,
    room_metres: 12.0,
    left_behind: 0.3,
    floor_rate: 0.01,
    presence_seconds: 200.0,
    doubt_weight: 2.0,
    least_doubt: 0.45,
    unknown_by_chance: 0.1,
    located_by_chance: 0.05,
};
