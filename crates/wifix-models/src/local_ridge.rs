//! Kernel ridge regression of position, fitted afresh around each scan.

use serde::{Deserialize, Serialize};
use wifix_core::simd::{self, LANES};
use wifix_core::store::packed;
use wifix_core::{
    Answer, Classes, Dataset, Error, Features, Learner, Metric, Model, NeighbourIndex, Result, Row,
    Run, Shape, Size, Xy,
};

use crate::profiles::Profiles;
use crate::whiten::whiten;

/// One vector holds a neighbour's likeness to each neighbour and to the scan, then its position.
const NEIGHBOURS: usize = LANES - 3;
/// A reading this many dB below the survey's faint ones counts as not heard.
const BELOW_FAINT: f32 = 9.0;
/// An access point counts by this power of its steadiness.
const STEADINESS_POWER: f32 = 0.7;
/// A neighbour's weight falls with this power of its distance.
const FALL: f32 = 9.0;
/// The Sørensen distance over which the kernel falls by a factor of e.
const KERNEL_WIDTH: f32 = 0.5;
/// A place is wider than a point, so its scans are kept as up to this many means.
const MEANS_A_PLACE: usize = 64;
const RIDGE: f32 = 0.02;

/// Finds the points whose mean scans are nearest, and regresses position on those alone.
///
/// Unlike an average of neighbours, this allows for neighbours that repeat each other, and can
/// answer beyond them. Without coordinates it is a vote of the neighbours.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalRidge {}

#[typetag::serde(name = "local-ridge")]
impl Learner for LocalRidge {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_readings("local-ridge")
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        let profiles = Profiles::of(data);
        let scale = Scale {
            silence: profiles.faint - BELOW_FAINT,
            weights: profiles
                .steadiness()
                .iter()
                .map(|share| share.powf(STEADINESS_POWER))
                .collect(),
        };
        let parts = if data.points().has_coordinates() { 1 } else { MEANS_A_PLACE };
        let mut groups = Classes { points: Vec::new(), of_row: vec![0; data.len()] };
        for profile in &profiles.all {
            for rows in profile.rows.chunks(profile.rows.len().div_ceil(parts)) {
                rows.iter().for_each(|&row| groups.of_row[row] = groups.points.len() as u32);
                groups.points.push(profile.number);
            }
        }
        let means = evened(&groups.means(&scale.levels(data.features())));
        Ok(Box::new(FittedRidge {
            scale,
            index: NeighbourIndex::new(means, Metric::Sorensen)?,
            positions: groups
                .points
                .iter()
                .map(|&point| data.points()[point as usize].xy)
                .collect(),
            points: groups.points,
        }))
    }
}

/// From dBm to levels in which strong readings of steady access points count most.
#[derive(Debug, Serialize, Deserialize)]
struct Scale {
    silence: f32,
    #[serde(with = "packed")]
    weights: Vec<f32>,
}

impl Scale {
    fn levels(&self, readings: &Features) -> Features {
        readings.map(|column, dbm| {
            self.weights[column as usize] * (dbm - self.silence).clamp(0.0, 200.0).powi(2)
        })
    }
}

/// Takes out half of each row's loudness, which says as much about the device as about the spot.
fn evened(levels: &Features) -> Features {
    let mut evened = Features::sparse(levels.width());
    for row in levels.rows() {
        let factor = (simd::sum(row.values) + 1.0).sqrt().recip();
        evened.push(row.iter().map(|(column, level)| (column, level * factor)));
    }
    evened
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedRidge {
    scale: Scale,
    index: NeighbourIndex,
    /// The point and the position of each indexed row.
    #[serde(with = "packed")]
    points: Vec<u32>,
    #[serde(with = "packed")]
    positions: Vec<Xy>,
}

#[typetag::serde(name = "local-ridge")]
impl Model for FittedRidge {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.scale.weights.len())?;
        let mut searcher = self.index.searcher(features.unavailable());
        let mut table = Table::new(features);
        let answer = |scan| {
            let nearest = searcher.nearest(scan, NEIGHBOURS);
            let least = nearest.first().map_or(0.0, |near| near.distance) + 1e-3;
            let (mut rows, mut positions, mut beliefs) = (Vec::new(), Vec::new(), Vec::new());
            for near in nearest {
                let weight = simd::exp(-FALL * simd::ln((near.distance + 1e-3) / least));
                rows.push(self.index.rows().row(near.row as usize));
                positions.push((self.positions[near.row as usize], weight));
                beliefs.push((self.points[near.row as usize], weight));
            }
            let position = simd::vectorised(
                #[inline(always)]
                || regress(table.kernel(&rows, scan), &positions),
            );
            Answer { position: Some(position), ..Answer::from_weights(beliefs) }
        };
        Ok(evened(&self.scale.levels(features)).rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        let rows = self.index.rows();
        let agree = rows.width() == self.scale.weights.len()
            && rows.len() == self.points.len()
            && rows.len() == self.positions.len();
        Error::intact(agree, "local ridge")?;
        size.admit(rows.width(), &self.points)
    }
}

/// For each neighbour, its likeness to each neighbour and then to the scan.
type Kernel = [[f32; LANES]; NEIGHBOURS];

/// The weighted mean of the neighbours' positions, corrected by a regression on what is left.
#[inline(always)]
fn regress(mut system: Kernel, positions: &[(Xy, f32)]) -> Xy {
    let total: f32 = positions.iter().map(|position| position.1).sum();
    let mut estimate = [0.0; 2];
    positions.iter().for_each(|(xy, weight)| simd::add_scaled(&mut estimate, weight / total, xy));
    let system = &mut system[..positions.len()];
    for (index, (row, (xy, _))) in system.iter_mut().zip(positions).enumerate() {
        row[index] += RIDGE;
        row[NEIGHBOURS + 1..].copy_from_slice(&[xy[0] - estimate[0], xy[1] - estimate[1]]);
    }
    whiten(system);
    system
        .iter()
        .for_each(|row| simd::add_scaled(&mut estimate, row[NEIGHBOURS], &row[NEIGHBOURS + 1..]));
    estimate
}

/// A few sparse rows side by side, so that one is compared with all of them at once.
struct Table<'a> {
    /// For each column, its level in each of the rows. All zero between uses.
    levels: Vec<[f32; LANES]>,
    unavailable: &'a [u32],
}

impl<'a> Table<'a> {
    fn new(features: &'a Features) -> Self {
        Self { levels: vec![[0.0; LANES]; features.width()], unavailable: features.unavailable() }
    }

    #[inline(always)]
    fn kernel(&mut self, neighbours: &[Row<'_>], scan: Row<'_>) -> Kernel {
        let all = || neighbours.iter().copied().enumerate().chain([(NEIGHBOURS, scan)]);
        for (lane, row) in all() {
            row.iter().for_each(|(column, level)| self.levels[column as usize][lane] = level);
        }
        self.unavailable.iter().for_each(|&column| self.levels[column as usize] = [0.0; LANES]);
        let (mut kernel, mut norms) = ([[0.0; LANES]; NEIGHBOURS], [f32::MIN_POSITIVE; LANES]);
        for (lane, row) in neighbours.iter().enumerate() {
            let mut shared = [0.0; LANES];
            for (column, level) in row.iter() {
                for (shared, &other) in shared.iter_mut().zip(&self.levels[column as usize]) {
                    *shared += if other < level { other } else { level };
                }
            }
            (kernel[lane], norms[lane]) = (shared, norms[lane] + shared[lane]);
        }
        norms[NEIGHBOURS] += simd::sum(scan.values);
        for (row, own) in kernel.iter_mut().zip(norms) {
            for (shared, other) in row.iter_mut().zip(norms) {
                *shared = simd::exp((2.0 * *shared / (own + other) - 1.0) / KERNEL_WIDTH);
            }
        }
        for (_, row) in all() {
            row.columns.iter().for_each(|&column| self.levels[column as usize] = [0.0; LANES]);
        }
        kernel
    }
}
