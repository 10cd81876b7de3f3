//! Kernel ridge regression of position, fitted afresh around each scan.
//!
//! The nearest fingerprints vote on a position `c`, each with the weight `distance ^ -fall`. The
//! answer is `c + kᵀ (K + ridge · I)⁻¹ (Y - c)` over the nearest of them, where `Y` has their
//! positions, and the kernel is `exp(-distance / width)` (Saunders, Gammerman and Vovk, 1998).

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Model, Result, Row, Run, Shape, Size, Xy, distance,
};
use wifix_math::simd::{self, LANES};
use wifix_math::{Neighbour, whiten};

use crate::profiles::fingerprint_groups;
use crate::vote::{AVERAGED_SPACINGS, vote};
use crate::{Fingerprints, LevelScaler, Normalisation, Profiles};

/// One vector holds a neighbour's kernel with each neighbour and with the scan, then its position.
const NEIGHBOURS: usize = LANES - 3;

// How the fingerprints are made.
/// A reading this many dB below the survey's faint ones counts as not heard.
const BELOW_FAINT: f32 = 12.0;
/// A level is this power of a reading's dB above silence.
const EXPONENT: f32 = 2.3;
/// An access point counts by this power of its steadiness.
const STEADINESS_POWER: f32 = 0.4;
/// The scans of a point are kept as up to this many means, and those of a place as single scans.
const FINGERPRINTS: [usize; 2] = [2, 1000];

/// How a scan is answered. A model stores these.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Constants {
    /// The fingerprints that vote. Only the nearest `NEIGHBOURS` of them are regressed on.
    voters: usize,
    /// A vote falls with this power of its distance.
    fall: f32,
    /// Votes within this many spacings are averaged.
    softness: f32,
    /// The Sørensen distance over which the kernel falls by a factor of e.
    kernel_width: f32,
    /// Added to each neighbour's kernel with itself.
    ridge: f32,
    /// A neighbour this many spacings from the vote pulls half as hard: it may be a chance match.
    reach: f32,
}

const CONSTANTS: Constants = Constants {
    voters: 24,
    fall: 8.0,
    softness: AVERAGED_SPACINGS,
    kernel_width: 0.5,
    ridge: 0.02,
    reach: 20.0,
};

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
        let scaler = LevelScaler {
            exponent: EXPONENT,
            weights: profiles
                .steadiness()
                .iter()
                .map(|share| share.powf(STEADINESS_POWER))
                .collect(),
            normalisation: Normalisation::DAMPED,
            ..LevelScaler::squared(profiles.faint - BELOW_FAINT)
        };
        let has_coordinates = data.points().has_coordinates();
        let groups = profiles
            .all
            .iter()
            .flat_map(|it| fingerprint_groups(&it.rows, has_coordinates, FINGERPRINTS));
        Ok(Box::new(FittedRidge {
            fingerprints: Fingerprints::of_groups(scaler, data.features(), groups.clone())?,
            points: groups.clone().map(|rows| data.targets()[rows[0]]).collect(),
            positions: groups.map(|rows| data.point(rows[0]).xy).collect(),
            spacing: profiles.spacing,
            constants: CONSTANTS,
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedRidge {
    fingerprints: Fingerprints,
    /// The point and the position of each fingerprint.
    #[serde(with = "packed")]
    points: Vec<u32>,
    #[serde(with = "packed")]
    positions: Vec<Xy>,
    spacing: f32,
    constants: Constants,
}

impl FittedRidge {
    fn answer(&self, scan: Row<'_>, nearest: &[Neighbour], table: &mut Table<'_>) -> Answer {
        let Constants { fall, softness, kernel_width, .. } = self.constants;
        let least = nearest.first().map_or(0.0, |near| near.distance) + 1e-3;
        let spot = |near: &Neighbour| {
            let weight = simd::exp(fall * simd::ln(least / (near.distance + 1e-3)));
            (self.points[near.row as usize], self.positions[near.row as usize], weight)
        };
        let voted = vote(nearest.iter().map(spot), softness * self.spacing);
        let row_of = |near: &Neighbour| {
            (self.fingerprints.levels().row(near.row as usize), self.positions[near.row as usize])
        };
        let (rows, positions): (Vec<_>, Vec<_>) =
            nearest.iter().take(NEIGHBOURS).map(row_of).unzip();
        let position = voted.position.map(|centre| {
            simd::vectorised(
                #[inline(always)]
                || self.regress(table.kernel(&rows, scan, kernel_width), &positions, centre),
            )
        });
        Answer { position, ..voted }
    }

    /// Corrects an estimate by a regression on how far each neighbour is from it.
    #[inline(always)]
    fn regress(&self, mut system: Kernel, positions: &[Xy], mut estimate: Xy) -> Xy {
        let (system, reach) = (&mut system[..positions.len()], self.constants.reach * self.spacing);
        for (index, (row, &xy)) in system.iter_mut().zip(positions).enumerate() {
            let weight = 1.0 / (1.0 + distance(xy, estimate) / reach);
            row[index] += self.constants.ridge;
            row[NEIGHBOURS + 1..]
                .copy_from_slice(&[0, 1].map(|axis| weight * (xy[axis] - estimate[axis])));
        }
        whiten(system);
        system.iter().for_each(|row| {
            simd::add_scaled(&mut estimate, row[NEIGHBOURS], &row[NEIGHBOURS + 1..])
        });
        estimate
    }
}

#[typetag::serde(name = "local-ridge")]
impl Model for FittedRidge {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.fingerprints.levels().width())?;
        let mut searcher = self.fingerprints.searcher(features.unavailable());
        let mut table = Table::new(features);
        let answer =
            |scan| self.answer(scan, searcher.nearest(scan, self.constants.voters), &mut table);
        Ok(self.fingerprints.scaler().apply(features).rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        let levels = self.fingerprints.levels();
        Error::intact(
            [self.points.len(), self.positions.len()] == [levels.len(); 2],
            "local ridge",
        )?;
        size.admit(levels.width(), &self.points)
    }
}

/// For each neighbour, its kernel with each neighbour and then with the scan.
type Kernel = [[f32; LANES]; NEIGHBOURS];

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
    fn kernel(&mut self, neighbours: &[Row<'_>], scan: Row<'_>, width: f32) -> Kernel {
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
                *shared = simd::exp((2.0 * *shared / (own + other) - 1.0) / width);
            }
        }
        for (_, row) in all() {
            row.columns.iter().for_each(|&column| self.levels[column as usize] = [0.0; LANES]);
        }
        kernel
    }
}
