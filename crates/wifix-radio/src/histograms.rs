//! Naive Bayes over every reading of the survey, as in Horus (Youssef and Agrawala, 2005).
//!
//! At a point with `N` scans, a reading `r` has the likelihood `floor + Σ K(r - x) / N`, over that
//! access point's readings `x` there. `K` is Student's t, with a width that shrinks as `N^(-1/5)`.
//! An access point that is not heard has the likelihood `1 - heard_again · rate`.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Answer, Dataset, Error, Features, Learner, Model, Result, Row, Run, Shape, Size};
use wifix_math::simd;
use wifix_math::stats::totals;

/// The kernel's width in dB for a point with one scan.
const WIDTH: f32 = 10.0;
/// The chance of hearing an access point that the survey always heard.
const HEARD_AGAIN: f32 = 0.7;
/// With fewer scans than this, a point has no distribution to speak of.
const LEAST_SCANS_A_POINT: usize = 3;
/// Its size and time grow with the readings, so it suits no survey with more than this.
const MOST_READINGS: usize = 1_000_000;

/// How a scan is answered. A model stores these.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Constants {
    /// However wrong a reading is, it keeps this likelihood.
    floor: f32,
    /// Readings err together, so the sum is divided by this times the root of their number.
    temperature: f32,
}

const CONSTANTS: Constants = Constants { floor: 0.0002, temperature: 0.45 };

/// Keeps each access point's distribution at each point, whatever its shape.
///
/// It suits places with many scans, where an access point may have several usual strengths.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Histograms {}

/// The readings of one access point at one point that round to one dBm.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Bin {
    /// The index of the point in `points`.
    class: u32,
    dbm: i16,
    /// Of the point's scans, in units of `SHARE_STEP`.
    share: u16,
}

const SHARE_STEP: f32 = 1.0 / u16::MAX as f32;

#[typetag::serde(name = "histograms")]
impl Learner for Histograms {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_readings("histograms")
    }

    fn suits(&self, data: &Dataset) -> bool {
        let is_small = data.features().values().len() <= MOST_READINGS;
        is_small && data.len() >= LEAST_SCANS_A_POINT * data.classes().points.len()
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        let classes = data.classes();
        let scans = Vec::from_iter(classes.rows().iter().map(|rows| rows.len() as f32));
        let (mut bins, mut starts, mut rates) =
            (Vec::new(), vec![0], Features::sparse(scans.len()));
        for column in data.features().transposed().rows() {
            let key = |(row, dbm): (u32, f32)| (classes.of_row[row as usize], dbm.round() as i16);
            let mut keys = Vec::from_iter(column.iter().map(key));
            keys.sort_unstable();
            let first = bins.len();
            bins.extend(keys.chunk_by(|a, b| a == b).map(|same| {
                let (class, dbm) = same[0];
                let share = same.len() as f32 / scans[class as usize];
                Bin { class, dbm, share: (share / SHARE_STEP).round() as u16 }
            }));
            starts.push(bins.len() as u32);
            rates.push(totals(
                bins[first..]
                    .iter()
                    .map(|bin: &Bin| (bin.class, SHARE_STEP * f32::from(bin.share))),
            ));
        }

        let silences = rates.map(|_, rate| (1.0 - HEARD_AGAIN * rate.min(1.0)).ln());
        let mut total_silences = vec![0.0; scans.len()];
        silences
            .rows()
            .flat_map(Row::iter)
            .for_each(|(class, it)| total_silences[class as usize] += it);

        Ok(Box::new(FittedHistograms {
            points: classes.points,
            sharpnesses: scans.iter().map(|scans| scans.powf(0.2) / WIDTH).collect(),
            starts,
            bins,
            silences,
            total_silences,
            constants: CONSTANTS,
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedHistograms {
    #[serde(with = "packed")]
    points: Vec<u32>,
    /// One over the kernel's width at each of them.
    #[serde(with = "packed")]
    sharpnesses: Vec<f32>,
    /// Where each access point's bins start. They are in order of point.
    #[serde(with = "packed")]
    starts: Vec<u32>,
    #[serde(with = "packed")]
    bins: Vec<Bin>,
    /// For each access point, the log-likelihood of not hearing it at each point that did.
    silences: Features,
    /// At each point, that of hearing nothing.
    #[serde(with = "packed")]
    total_silences: Vec<f32>,
    constants: Constants,
}

impl FittedHistograms {
    /// Adds how much likelier a reading makes each point than one where it is a stray.
    fn add_reading(&self, column: usize, dbm: f32, scores: &mut [f32]) {
        let bins = &self.bins[self.starts[column] as usize..self.starts[column + 1] as usize];
        for bins in bins.chunk_by(|a, b| a.class == b.class) {
            let (class, sharpness) =
                (bins[0].class as usize, self.sharpnesses[bins[0].class as usize]);
            let kernel = |bin: &Bin| {
                f32::from(bin.share)
                    / (1.0 + (sharpness * (dbm - f32::from(bin.dbm))).powi(2)).powi(3)
            };
            let density = SHARE_STEP * sharpness * bins.iter().map(kernel).sum::<f32>();
            scores[class] += simd::ln(1.0 + density / self.constants.floor);
        }
    }

    fn discount_silence(&self, column: u32, scores: &mut [f32]) {
        let silences = self.silences.row(column as usize).iter();
        silences.for_each(|(class, silence)| scores[class as usize] -= silence);
    }
}

#[typetag::serde(name = "histograms")]
impl Model for FittedHistograms {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.silences.len())?;
        let mut silent = self.total_silences.clone();
        features
            .unavailable()
            .iter()
            .for_each(|&column| self.discount_silence(column, &mut silent));
        let mut scores = silent.clone();
        let answer = |scan: Row<'_>| {
            scores.copy_from_slice(&silent);
            for (column, dbm) in scan.iter() {
                self.discount_silence(column, &mut scores);
                self.add_reading(column as usize, dbm, &mut scores);
            }
            let temperature = self.constants.temperature * (scan.values.len() as f32 + 1.0).sqrt();
            scores.iter_mut().for_each(|score| *score /= temperature);
            simd::softmax(&mut scores);
            Answer::from_dense(&self.points, &scores)
        };
        Ok(features.rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        let count = self.points.len();
        self.silences.check(count)?;
        let laid_out = [self.sharpnesses.len(), self.total_silences.len()] == [count; 2]
            && self.starts.len() == self.silences.len() + 1
            && self.starts.is_sorted()
            && self.starts.last() == Some(&(self.bins.len() as u32))
            && self.bins.iter().all(|bin| (bin.class as usize) < count);
        Error::intact(laid_out, "histograms")?;
        size.admit(self.silences.len(), &self.points)
    }
}
