//! A new training example at every step, from the survey's scans.

use rand::RngExt;
use wifix_core::{Features, Rng, Row};
use wifix_math::simd;
use wifix_nn::Lookups;

use crate::disturbance::{Disturbance, Disturbed};
use crate::{Fingerprints, LevelScaler, Profiles};

const DISTURBANCE: Disturbance =
    Disturbance { offset: 5.0, noise: 3.0, most_lost: 0.5, most_mixed: 0.4, stray_chance: 0.5 };
/// A neighbour's share of the target falls by a factor of e over this many spacings.
const BLUR: f32 = 1.3;
/// A point's hard negatives are among this many that sound most like it.
const ALIKE: usize = 96;
/// An example scores a point's neighbours, and this many hard and random negatives.
const HARD_NEGATIVES: usize = 12;
const RANDOM_NEGATIVES: usize = 16;
/// The biases are the weights of an input that always has this value. It makes them learn slowly.
pub(super) const BIAS_INPUT: f32 = 0.16;

/// The examples of one step.
pub(super) struct Batch {
    pub inputs: Lookups,
    /// The points to score, neighbours first.
    pub points: Lookups,
    /// The probabilities of those neighbours.
    pub targets: Features,
}

pub(super) struct Examples<'a> {
    readings: &'a Features,
    profiles: &'a Profiles,
    scaler: &'a LevelScaler,
    /// For each point, the probability that each of its neighbours should get.
    targets: Features,
    /// For each point, those that sound like it but are not its neighbours, the most alike first.
    hard_negatives: Vec<Vec<u32>>,
}

impl<'a> Examples<'a> {
    /// `fingerprints` has one for each profile.
    pub fn new(
        readings: &'a Features,
        profiles: &'a Profiles,
        fingerprints: &'a Fingerprints,
    ) -> Self {
        let most = profiles.all.iter().map(|profile| profile.neighbours.len()).max().unwrap_or(1);
        let (mut targets, mut hard_negatives) = (Features::sparse(most), Vec::new());
        let mut searcher = fingerprints.searcher(&[]);
        for (profile, mean) in profiles.all.iter().zip(fingerprints.levels().rows()) {
            let neighbours = || profile.neighbours.iter();
            let mut shares =
                Vec::from_iter(neighbours().map(|near| -near.1 / (BLUR * profiles.spacing)));
            simd::softmax(&mut shares);
            targets.push((0..).zip(shares));
            let alike = searcher.nearest(mean, ALIKE).iter().map(|near| near.row);
            hard_negatives
                .push(alike.filter(|&row| neighbours().all(|near| near.0 != row)).collect());
        }
        Self { readings, profiles, scaler: fingerprints.scaler(), targets, hard_negatives }
    }

    /// An example for each of these profiles.
    pub fn draw(&self, profiles: &[usize], rng: &mut Rng) -> Batch {
        let room = || Lookups::with_capacity(64 * profiles.len());
        let (mut inputs, mut points) = (room(), room());
        let (mut scan, mut scored) = (Disturbed::default(), Vec::new());
        simd::vectorised(
            #[inline(always)]
            || {
                for &own in profiles {
                    let sources = self.draw_points(own, &mut scored, rng);
                    DISTURBANCE.apply(
                        &mut scan,
                        sources.map(|profile| self.scan_at(profile, rng)),
                        rng,
                    );
                    self.scaler.scale(&scan.columns, &mut scan.readings);
                    scan.columns.push(self.readings.width() as u32);
                    scan.readings.push(BIAS_INPUT);
                    inputs.push(Row { columns: &scan.columns, values: &scan.readings });
                    points.push(Row { columns: &scored, values: &[] });
                }
            },
        );
        Batch { inputs, points, targets: self.targets.select(profiles.iter().copied()) }
    }

    /// Overwrites `scored`. Gives the profiles of the scan, of one nearby and of one elsewhere.
    #[inline(always)]
    fn draw_points(&self, own: usize, scored: &mut Vec<u32>, rng: &mut Rng) -> [u32; 3] {
        let (neighbours, hard) = (&self.profiles.all[own].neighbours, &self.hard_negatives[own]);
        scored.clear();
        scored.extend(neighbours.iter().map(|near| near.0));
        for _ in 0..HARD_NEGATIVES.min(hard.len()) {
            scored.extend(hard.get((rng.random::<f32>().powi(2) * hard.len() as f32) as usize));
        }
        let (elsewhere, count) = (scored[scored.len() - 1], self.profiles.all.len());
        // On a small site, every other point is a hard negative already.
        for _ in 0..if count > ALIKE { RANDOM_NEGATIVES } else { 0 } {
            scored.push(rng.random_range(0..count as u32));
        }
        [own as u32, neighbours[rng.random_range(0..neighbours.len().min(5))].0, elsewhere]
    }

    fn scan_at(&self, profile: u32, rng: &mut Rng) -> Row<'a> {
        let rows = &self.profiles.all[profile as usize].rows;
        self.readings.row(rows[rng.random_range(0..rows.len())])
    }
}
