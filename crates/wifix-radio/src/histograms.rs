//! Naive Bayes over every reading of the survey, as in Horus (Youssef and Agrawala, 2005).
//!
//! At a point with `N` scans, a reading `r` has the likelihood `floor + Σ K(r - x) / N`, over that
//! access point's readings `x` there. `K` is Student's t, with a width that shrinks as `N^(-1/5)`.
//! An access point that is not heard has the likelihood `1 - heard_again · rate`.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Answer, Dataset, Error, Features, Learner, Model, Result, Row, Run, Shape, Size};
use wifix_math::simd;

/// The kernel's width in dB for a point with one scan.
const WIDTH: f32 = 10.0;
/// With fewer scans than this, a point has no distribution to speak of.
const LEAST_SCANS_A_POINT: usize = 3;
/// Its size grows with the readings, so it suits no survey with more than this.
const MOST_READINGS: usize = 1_000_000;

/// How a scan is answered. A model stores these.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Constants {
    /// However wrong a reading is, it keeps this likelihood.
    floor: f32,
    /// The chance of hearing an access point that the survey always heard.
    heard_again: f32,
    /// Readings err together, so the sum is divided by this times the root of their number.
    temperature: f32,
}

const CONSTANTS: Constants = Constants { floor: 0.0002, heard_again: 0.7, temperature: 0.45 };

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
    column: u32,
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

    /// With coordinates, most scans are from between the points, where it knows nothing.
    fn suits(&self, data: &Dataset) -> bool {
        !data.points().has_coordinates() && has_distributions(data)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        Ok(Box::new(FittedHistograms::of(data)))
    }
}

/// Whether the points have enough scans for histograms, and not too many.
pub(crate) fn has_distributions(data: &Dataset) -> bool {
    let is_small = data.features().values().len() <= MOST_READINGS;
    is_small && data.len() >= LEAST_SCANS_A_POINT * data.classes().points.len()
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FittedHistograms {
    width: usize,
    /// Ascending.
    #[serde(with = "packed")]
    points: Vec<u32>,
    /// One over the kernel's width at each of them.
    #[serde(with = "packed")]
    sharpnesses: Vec<f32>,
    /// Where each one's bins start. They are in order of access point.
    #[serde(with = "packed")]
    starts: Vec<u32>,
    #[serde(with = "packed")]
    bins: Vec<Bin>,
    constants: Constants,
}

impl FittedHistograms {
    pub fn of(data: &Dataset) -> Self {
        let classes = data.classes();
        let (mut bins, mut starts) = (Vec::new(), vec![0]);
        let mut sharpnesses = Vec::new();
        for rows in classes.rows() {
            let readings = rows.iter().flat_map(|&row| data.features().row(row).iter());
            let mut keys =
                Vec::from_iter(readings.map(|(column, dbm)| (column, dbm.round() as i16)));
            keys.sort_unstable();
            let scans = rows.len() as f32;
            bins.extend(keys.chunk_by(|a, b| a == b).map(|same| {
                let share = (same.len() as f32 / scans / SHARE_STEP).round() as u16;
                Bin { column: same[0].0, dbm: same[0].1, share }
            }));
            sharpnesses.push(scans.powf(0.2) / WIDTH);
            starts.push(bins.len() as u32);
        }
        let (width, points) = (data.features().width(), classes.points);
        Self { width, points, sharpnesses, starts, bins, constants: CONSTANTS }
    }

    /// The log-probability that a scan is from a point, but for a constant. `None` if the point
    /// had no scans.
    pub fn score(&self, point: u32, scan: Row<'_>, unavailable: &[u32]) -> Option<f32> {
        let class = self.points.binary_search(&point).ok()?;
        let bins = &self.bins[self.starts[class] as usize..self.starts[class + 1] as usize];
        let (constants, sharpness) = (self.constants, self.sharpnesses[class]);
        let (mut heard, mut excused) = (scan.iter().peekable(), unavailable.iter().peekable());
        // Each term is against that of a stray reading, so other access points add nothing.
        let mut sum = 0.0;
        for bins in bins.chunk_by(|a, b| a.column == b.column) {
            let column = bins[0].column;
            while heard.next_if(|reading| reading.0 < column).is_some() {}
            while excused.next_if(|&&other| other < column).is_some() {}
            if let Some((_, dbm)) = heard.next_if(|reading| reading.0 == column) {
                let kernel = |bin: &Bin| {
                    let miss = sharpness * (dbm - f32::from(bin.dbm));
                    f32::from(bin.share) / (1.0 + miss * miss).powi(3)
                };
                let density = SHARE_STEP * sharpness * bins.iter().map(kernel).sum::<f32>();
                sum += simd::ln(1.0 + density / constants.floor);
            } else if excused.peek() != Some(&&column) {
                let rate = SHARE_STEP * bins.iter().map(|bin| f32::from(bin.share)).sum::<f32>();
                sum += simd::ln(1.0 - constants.heard_again * rate.min(1.0));
            }
        }
        Some(sum / (constants.temperature * (scan.values.len() as f32 + 1.0).sqrt()))
    }
}

#[typetag::serde(name = "histograms")]
impl Model for FittedHistograms {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.width)?;
        let answer = |scan: Row<'_>| {
            let score = |&point| self.score(point, scan, features.unavailable());
            let mut scores = Vec::from_iter(self.points.iter().filter_map(score));
            simd::softmax(&mut scores);
            Answer::from_dense(&self.points, &scores)
        };
        Ok(features.rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        let count = self.points.len();
        let laid_out = self.sharpnesses.len() == count
            && self.points.is_sorted()
            && self.starts.len() == count + 1
            && self.starts.is_sorted()
            && self.starts.last() == Some(&(self.bins.len() as u32));
        Error::intact(laid_out, "histograms")?;
        size.admit(self.width, &self.points)
    }
}
