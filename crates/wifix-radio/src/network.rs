//! A small network that learns from scans disturbed as other days and devices would disturb them.
//!
//! The score of point `p` is `vₚ · relu(x W + b)`, for a scan's levels `x`. Only a few scores are
//! ever computed: in training those of a sampled softmax (Jean and others, 2015), and in prediction
//! those of the points that sound most like the scan. So a scan's cost does not grow with the site.

#[cfg(feature = "networks")]
mod examples;
#[cfg(feature = "networks")]
mod training;

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Answer, Error, Features, Model, Result, Row, Size, Xy};
use wifix_math::simd::{self, add_scaled};

#[cfg(feature = "networks")]
pub use training::AugmentedNetwork;

use crate::Fingerprints;
use crate::vote::vote;

const HIDDEN: usize = 128;

type Vector = [f32; HIDDEN];

/// How a scan is answered. A model stores these.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Constants {
    /// The points that are scored.
    candidates: usize,
    /// Multiplies the scores. The targets were blurred over nearby points, and this undoes that.
    sharpness: f32,
    /// Points within this many spacings are averaged.
    softness: f32,
}

#[derive(Debug, Serialize, Deserialize)]
struct Layers {
    /// The weights from each access point, and last the biases.
    #[serde(with = "packed")]
    first: Vec<Vector>,
    /// The weights to each point.
    #[serde(with = "packed")]
    last: Vec<Vector>,
}

impl Layers {
    #[inline(always)]
    fn hidden(&self, levels: Row<'_>) -> Vector {
        let mut hidden = self.first[self.first.len() - 1];
        for (column, level) in levels.iter() {
            add_scaled(&mut hidden, level, &self.first[column as usize]);
        }
        hidden.iter_mut().for_each(|unit| *unit = if *unit > 0.0 { *unit } else { 0.0 });
        hidden
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedNetwork {
    layers: Layers,
    /// The mean input of each point.
    fingerprints: Fingerprints,
    #[serde(with = "packed")]
    points: Vec<u32>,
    #[serde(with = "packed")]
    positions: Vec<Xy>,
    spacing: f32,
    constants: Constants,
}

#[typetag::serde(name = "augmented-network")]
impl Model for FittedNetwork {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.fingerprints.levels().width())?;
        let Constants { candidates, sharpness, softness } = self.constants;
        let mut searcher = self.fingerprints.searcher(features.unavailable());
        let answer = |levels: Row<'_>| {
            let rows =
                Vec::from_iter(searcher.nearest(levels, candidates).iter().map(|near| near.row));
            let mut hidden = simd::vectorised(
                #[inline(always)]
                || self.layers.hidden(levels),
            );
            hidden.iter_mut().for_each(|unit| *unit *= sharpness);
            let mut chances = vec![0.0; rows.len()];
            simd::dots(&hidden, self.layers.last.as_flattened(), &rows, &mut chances);
            simd::softmax(&mut chances);
            let spot = |(&row, chance): (&u32, f32)| {
                (self.points[row as usize], self.positions[row as usize], chance)
            };
            let spots = rows.iter().zip(chances).map(spot);
            vote(spots, softness * self.spacing)
        };
        Ok(self.fingerprints.scaler().apply(features).rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        let levels = self.fingerprints.levels();
        let lengths = [self.layers.last.len(), self.points.len(), self.positions.len()];
        let are_sized =
            self.layers.first.len() == levels.width() + 1 && lengths == [levels.len(); 3];
        Error::intact(are_sized, "network")?;
        size.admit(levels.width(), &self.points)
    }
}
