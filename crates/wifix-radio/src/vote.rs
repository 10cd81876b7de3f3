//! From weighted spots to one answer.

use wifix_core::{Answer, Xy};
use wifix_math::plane::geometric_median;

/// Spots within this many spacings are averaged. Those further off only pull, as in a median.
pub(crate) const AVERAGED_SPACINGS: f32 = 4.5;

/// Each spot has the point that it stands for, its position and its weight.
///
/// The position is their geometric median, in which those within `softness` metres are averaged.
pub(crate) fn vote(spots: impl Iterator<Item = (u32, Xy, f32)>, softness: f32) -> Answer {
    let (weights, positions): (Vec<_>, Vec<_>) =
        spots.map(|(point, xy, weight)| ((point, weight), (xy, weight))).unzip();
    Answer {
        position: Some(geometric_median(&positions, softness)),
        ..Answer::from_weights(weights)
    }
}
