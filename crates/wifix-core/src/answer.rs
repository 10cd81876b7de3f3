//! What a model says about one row, and how that becomes one spot.

use wifix_math::plane::{distance, geometric_median};
use wifix_math::simd;
use wifix_math::stats::{heaviest, totals};

use crate::{Error, Points, Result, Xy};

/// Probabilities below this share of the largest are left out of an answer.
const NEGLIGIBLE: f32 = 1e-3;

/// How far an answer can be trusted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Certainty {
    /// The chance that the row is from a surveyed area, that the area is right, and that the
    /// position is within `radius`.
    pub confidence: f32,
    /// The chance that it is from another of the surveyed areas.
    pub other_areas: f32,
    /// The 95% radius in metres, where there are coordinates.
    pub radius: Option<f32>,
    /// Whether the row is unlike anything that was trained on.
    pub unknown: bool,
}

impl Certainty {
    /// The share of rows that a radius should hold.
    pub const COVERAGE: f32 = 0.95;

    /// The chance that the row is from a surveyed area. It is under one half if the row is unknown.
    pub fn surveyed(self) -> f32 {
        let right = self.confidence / self.radius.map_or(1.0, |_| Self::COVERAGE);
        match (right + self.other_areas).clamp(0.0, 1.0) {
            // A model may call a row unknown without lowering its confidence.
            chance if self.unknown != (chance < 0.5) => {
                if self.unknown {
                    0.1
                } else {
                    0.9
                }
            }
            chance => chance,
        }
    }
}

/// A model's answer: a probability for each surveyed point, a position of its own, or both.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// Point numbers with probabilities that sum to 1. Points left out have next to none.
    pub probabilities: Vec<(u32, f32)>,
    /// A position, which may lie between the points. Without it, the probabilities decide.
    pub position: Option<Xy>,
    /// Set by a calibrating stage.
    pub certainty: Option<Certainty>,
}

/// The one spot that an [`Answer`] comes down to.
#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    /// The position; zero when there are no coordinates.
    pub xy: Xy,
    /// The likeliest level.
    pub level: u32,
    /// The likeliest area on that level.
    pub area: u32,
    /// The probability of that area.
    pub probability: f32,
    /// The expected distance from `xy` to where the row belongs.
    pub spread: f32,
}

impl Answer {
    /// An answer from non-negative weights by point. A point may come more than once.
    pub fn from_weights(weights: impl IntoIterator<Item = (u32, f32)>) -> Self {
        let mut probabilities = totals(weights);
        let (total, count): (f32, _) =
            (probabilities.iter().map(|entry| entry.1).sum(), probabilities.len());
        let is_usable = total.is_normal();
        for entry in &mut probabilities {
            entry.1 = if is_usable { entry.1 / total } else { 1.0 / count as f32 };
        }
        Self { probabilities, ..Self::default() }
    }

    /// An answer from a weight for each of `points`, without the negligible ones.
    pub fn from_dense(points: &[u32], weights: &[f32]) -> Self {
        let mut kept = Vec::with_capacity(32);
        let weights = &weights[..weights.len().min(points.len())];
        simd::for_each_large(weights, NEGLIGIBLE, |at| kept.push((points[at], weights[at])));
        Self::from_weights(kept)
    }

    /// The likeliest point or class.
    pub fn likeliest(&self) -> Option<u32> {
        heaviest(&self.probabilities).map(|(point, _)| point)
    }

    /// By how much each area's chance is above what it should be: 1 for `area`, and 0 for the rest.
    ///
    /// Their squares sum to the Brier score. Panics if [`Answer::check`] would fail.
    pub fn misses(&self, area: u32, points: &Points) -> Vec<(u32, f32)> {
        let chances = self.probabilities.iter().map(|it| (points[it.0 as usize].area, it.1));
        totals(chances.chain([(area, -1.0)]))
    }

    /// Refuses an answer that says nothing, or names a point that `points` lacks.
    pub fn check(&self, points: &Points) -> Result<()> {
        let probabilities_hold = self
            .probabilities
            .iter()
            .all(|&(point, chance)| (point as usize) < points.len() && chance >= 0.0);
        let position_holds = self.position.map_or(!self.probabilities.is_empty(), |xy| {
            xy.iter().all(|metres| metres.is_finite())
        });
        if probabilities_hold && position_holds && !points.is_empty() {
            return Ok(());
        }
        Err(Error::Data("a model gave no finite position and no surveyed point".into()))
    }

    /// Picks the likeliest level, the likeliest area on it, and a position.
    ///
    /// The position is the model's own or else the geometric median of the probabilities, which has the
    /// least expected error. With no probabilities, the nearest point gives the level and area.
    /// The position draws on every area, so [`Site::fix`](crate::Site::fix) confines it to the one picked.
    pub fn decide(&self, points: &Points) -> Result<Decision> {
        self.check(points)?;
        let nearest;
        let mut probabilities = self.probabilities.as_slice();
        if let (Some(xy), []) = (self.position, probabilities) {
            nearest = [(points.nearest(xy, |_| true).unwrap_or(0), 1.0)];
            probabilities = &nearest;
        }
        let weighted =
            || probabilities.iter().map(|&(point, chance)| (points[point as usize], chance));
        let (level, _) = heaviest(&totals(weighted().map(|(point, chance)| (point.level, chance))))
            .unwrap_or_default();
        let on_level = weighted().filter(|(point, _)| point.level == level);
        let (area, probability) =
            heaviest(&totals(on_level.map(|(point, chance)| (point.area, chance))))
                .unwrap_or_default();
        let spots = || weighted().map(|(point, chance)| (point.xy, chance));
        let majority = || spots().find(|spot| spot.1 > 0.5).map(|spot| spot.0);
        let median = || geometric_median(&Vec::from_iter(spots()), 0.0);
        let xy = self.position.or_else(majority).unwrap_or_else(median);
        let spread = spots().map(|(spot, chance)| chance * distance(spot, xy)).sum();
        Ok(Decision { xy, level, area, probability: probability.min(1.0), spread })
    }
}
