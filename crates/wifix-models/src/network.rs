//! A small network that learns from scans disturbed as other days and devices would disturb them.
//!
//! It has an output for every surveyed point, but only ever computes a few: in training those of
//! the true point's rivals, and in prediction those of the points that sound most like the scan.
//! So the cost of a scan does not grow with the site, as it would with a dense last layer.

mod disturb;
mod training;

use serde::{Deserialize, Serialize};
use wifix_core::simd::{self, LANES, add_scaled};
use wifix_core::store::packed;
use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Metric, Model, NeighbourIndex, Result, Row, Run,
    Shape, Size, Xy,
};

use crate::profiles::{Profiles, settle};

const HIDDEN: usize = 128;
/// An input is the square of a reading's dB above silence, which is this far below a faint reading.
const BELOW_FAINT: f32 = 9.0;
const LOUDEST: f32 = 60.0;
/// The outputs that are computed for a scan.
const CANDIDATES: usize = 48;
/// The targets are blurred over nearby points, so the outputs are sharpened again.
const SHARPNESS: f32 = 1.3;

type Vector = [f32; HIDDEN];
type Input = Vec<(u32, f32)>;

/// One hidden layer, and a softmax over the surveyed points.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AugmentedNetwork {
    /// How many disturbed scans it learns from for each surveyed point.
    pub scans_per_point: usize,
}

impl Default for AugmentedNetwork {
    fn default() -> Self {
        Self { scans_per_point: 250 }
    }
}

#[typetag::serde(name = "augmented-network")]
impl Learner for AugmentedNetwork {
    fn check(&self, input: Shape) -> Result<()> {
        let reason = "needs from 1 to 100000 `scans_per_point`";
        Error::require((1..=100_000).contains(&self.scans_per_point), "augmented-network", reason)?;
        input.require_readings("augmented-network")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        let (profiles, classes) = (Profiles::of(data), data.classes());
        let silence = profiles.faint - BELOW_FAINT;
        let index = NeighbourIndex::new(
            classes.means(&inputs(data.features(), silence)),
            Metric::Sorensen,
        )?;
        let lessons = training::Lessons::new(data.features(), &profiles, &index, silence);
        Ok(Box::new(FittedNetwork {
            layers: lessons.teach(self.scans_per_point, run),
            silence,
            spacing: profiles.spacing,
            positions: profiles.all.iter().map(|profile| profile.point.xy).collect(),
            points: classes.points,
            index,
        }))
    }
}

/// Turns readings into an input of length 1, in place.
#[inline(always)]
fn scale(readings: &mut Input, silence: f32) {
    let mut squares = 1e-6;
    for (_, value) in readings.iter_mut() {
        *value = (*value - silence).clamp(0.0, LOUDEST).powi(2);
        squares += *value * *value;
    }
    let factor = squares.sqrt().recip();
    readings.iter_mut().for_each(|(_, value)| *value *= factor);
}

fn inputs(readings: &Features, silence: f32) -> Features {
    let (mut inputs, mut input) = (Features::sparse(readings.width()), Input::new());
    for row in readings.rows() {
        input.extend(row.iter());
        scale(&mut input, silence);
        inputs.push(input.drain(..));
    }
    inputs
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
    fn hidden(&self, input: impl Iterator<Item = (u32, f32)>) -> Vector {
        let mut hidden = self.first[self.first.len() - 1];
        for (column, value) in input {
            add_scaled(&mut hidden, value, &self.first[column as usize]);
        }
        hidden.iter_mut().for_each(|unit| *unit = if *unit > 0.0 { *unit } else { 0.0 });
        hidden
    }

    #[inline(always)]
    fn output(&self, hidden: &Vector, class: u32) -> f32 {
        let mut sums = [0.0; LANES];
        let weights = self.last[class as usize].as_chunks::<LANES>().0;
        for (units, weights) in hidden.as_chunks::<LANES>().0.iter().zip(weights) {
            for lane in 0..LANES {
                sums[lane] += units[lane] * weights[lane];
            }
        }
        simd::sum(&sums)
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedNetwork {
    silence: f32,
    layers: Layers,
    /// The mean input of each point.
    index: NeighbourIndex,
    #[serde(with = "packed")]
    points: Vec<u32>,
    #[serde(with = "packed")]
    positions: Vec<Xy>,
    spacing: f32,
}

#[typetag::serde(name = "augmented-network")]
impl Model for FittedNetwork {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.index.rows().width())?;
        let mut searcher = self.index.searcher(features.unavailable());
        let answer = |input: Row<'_>| {
            let candidates = searcher.nearest(input, CANDIDATES);
            let mut chances = Vec::with_capacity(candidates.len());
            simd::vectorised(
                #[inline(always)]
                || {
                    let hidden = self.layers.hidden(input.iter());
                    for candidate in candidates {
                        chances.push(SHARPNESS * self.layers.output(&hidden, candidate.row));
                    }
                },
            );
            simd::softmax(&mut chances);
            let rows = candidates.iter().map(|candidate| candidate.row as usize).zip(chances);
            settle(
                rows.map(|(row, chance)| (self.points[row], self.positions[row], chance)),
                self.spacing,
            )
        };
        Ok(inputs(features, self.silence).rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        let rows = self.index.rows();
        let lengths = [self.layers.last.len(), self.points.len(), self.positions.len()];
        Error::intact(
            self.layers.first.len() == rows.width() + 1 && lengths == [rows.len(); 3],
            "network",
        )?;
        size.admit(rows.width(), &self.points)
    }
}
