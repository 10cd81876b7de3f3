//! Kernel ridge regression of position, fitted afresh around each scan.

use serde::{Deserialize, Serialize};
use wifix_core::simd::{self, LANES};
use wifix_core::store::packed;
use wifix_core::{
    Answer, Classes, Dataset, Error, Features, Learner, Metric, Model, Neighbour, NeighbourIndex,
    Result, Row, Run, Shape, Size, Xy,
};

use crate::profiles::{Profiles, settle};
use crate::whiten::whiten;

/// One vector holds a neighbour's likeness to each neighbour and to the scan, then its position.
const NEIGHBOURS: usize = LANES - 3;
/// A reading this many dB below the survey's faint ones counts as not heard.
const BELOW_FAINT: f32 = 12.0;
/// An access point counts by this power of its steadiness.
const STEADINESS_POWER: f32 = 0.4;
/// A neighbour's weight falls with this power of its distance.
const FALL: f32 = 8.0;
/// The Sørensen distance over which the kernel falls by a factor of e.
const KERNEL_WIDTH: f32 = 0.5;
/// The scans of a point are kept as up to this many means, and those of a place as more.
const MEANS_A_POINT: usize = 2;
const MEANS_A_PLACE: usize = 64;
/// A level is this power of a reading's dB above silence.
const POWER: f32 = 2.3;
/// The neighbours that vote. Only the nearest `NEIGHBOURS` of them are regressed on.
const VOTERS: usize = 24;
/// A neighbour this many spacings from the vote pulls half as hard: it may be a chance match.
const REACH: f32 = 20.0;
/// Added to each neighbour's likeness to itself.
const RIDGE: f32 = 0.02;

/// Finds the points whose mean scans are nearest, and regresses position on those alone.
///
/// The neighbours vote on a position, and the regression corrects it. Unlike a vote, that allows
/// for neighbours that repeat each other, and can answer beyond them.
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
        let parts = if data.points().has_coordinates() { MEANS_A_POINT } else { MEANS_A_PLACE };
        let mut groups = Classes { points: Vec::new(), of_row: vec![0; data.len()] };
        for profile in &profiles.all {
            for rows in profile.rows.chunks(profile.rows.len().div_ceil(parts)) {
                rows.iter().for_each(|&row| groups.of_row[row] = groups.points.len() as u32);
                groups.points.push(profile.number);
            }
        }
        let means = groups.means(&scale.levels(data.features())).evened();
        Ok(Box::new(FittedRidge {
            scale,
            spacing: profiles.spacing,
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
            self.weights[column as usize] * (dbm - self.silence).clamp(0.0, 200.0).powf(POWER)
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedRidge {
    scale: Scale,
    index: NeighbourIndex,
    spacing: f32,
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
            let nearest = searcher.nearest(scan, VOTERS);
            let least = nearest.first().map_or(0.0, |near| near.distance) + 1e-3;
            let vote = |near: &Neighbour| {
                let weight = simd::exp(FALL * simd::ln(least / (near.distance + 1e-3)));
                (self.points[near.row as usize], self.positions[near.row as usize], weight)
            };
            let voted = settle(nearest.iter().map(vote), self.spacing);
            let row_of = |near: &Neighbour| {
                (self.index.rows().row(near.row as usize), self.positions[near.row as usize])
            };
            let (rows, positions): (Vec<_>, Vec<_>) =
                nearest.iter().take(NEIGHBOURS).map(row_of).unzip();
            let position = voted.position.map(|centre| {
                simd::vectorised(
                    #[inline(always)]
                    || regress(table.kernel(&rows, scan), &positions, centre, REACH * self.spacing),
                )
            });
            Answer { position, ..voted }
        };
        Ok(self.scale.levels(features).evened().rows().map(answer).collect())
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

/// Corrects an estimate by a regression on how far each neighbour is from it.
#[inline(always)]
fn regress(mut system: Kernel, positions: &[Xy], mut estimate: Xy, reach: f32) -> Xy {
    let system = &mut system[..positions.len()];
    for (index, (row, &xy)) in system.iter_mut().zip(positions).enumerate() {
        let trust = 1.0 / (1.0 + wifix_core::distance(xy, estimate) / reach);
        row[index] += RIDGE;
        row[NEIGHBOURS + 1..]
            .copy_from_slice(&[0, 1].map(|axis| trust * (xy[axis] - estimate[axis])));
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
