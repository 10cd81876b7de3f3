//! Stochastic gradient descent, one scan at a time, on a softmax over a sample of the points.

use rand::RngExt;
use wifix_core::simd::{self, add_scaled};
use wifix_core::{Features, NeighbourIndex, Rng, Row, Run};

use super::disturb::disturb;
use super::{HIDDEN, Input, Layers, scale};
use crate::profiles::Profiles;

/// The learning rates at the start. They fall to 0 in a straight line.
const FIRST_RATE: f32 = 0.6;
const BIAS_RATE: f32 = 0.015;
const LAST_RATE: f32 = 0.15;
/// A site trains as if it had this many points more, and no more than `MOST_POINTS`.
const EXTRA_POINTS: usize = 60;
const MOST_POINTS: usize = 5000;
/// A neighbour's share of the target falls by a factor of e over this many spacings.
const BLUR: f32 = 1.3;
/// A point's rivals are among this many that sound most like it.
const RIVALS: usize = 96;
/// Each step computes the outputs of a point's neighbours, and of this many rivals and strangers.
const DRAWN_RIVALS: usize = 12;
const DRAWN_STRANGERS: usize = 16;
/// An output that is this close to its target is not worth an update.
const CLOSE_ENOUGH: f32 = 0.002;
const REPORTS: usize = 20;

/// What there is to learn about one point.
struct Lesson {
    /// The probability that each of its neighbours should get.
    targets: Vec<f32>,
    /// Points that sound like it but are not its neighbours, the most alike first.
    rivals: Vec<u32>,
}

pub(super) struct Lessons<'a> {
    readings: &'a Features,
    profiles: &'a Profiles,
    silence: f32,
    by_point: Vec<Lesson>,
}

impl<'a> Lessons<'a> {
    /// `index` holds the mean input of each profile.
    pub fn new(
        readings: &'a Features,
        profiles: &'a Profiles,
        index: &NeighbourIndex,
        silence: f32,
    ) -> Self {
        let mut searcher = index.searcher(&[]);
        let by_point = profiles.all.iter().zip(index.rows().rows()).map(|(profile, mean)| {
            let neighbours = || profile.neighbours.iter();
            let mut targets =
                Vec::from_iter(neighbours().map(|near| -near.1 / (BLUR * profiles.spacing)));
            simd::softmax(&mut targets);
            let alike = searcher.nearest(mean, RIVALS).iter().map(|near| near.row);
            Lesson {
                targets,
                rivals: alike.filter(|&row| neighbours().all(|near| near.0 != row)).collect(),
            }
        });
        Self { readings, profiles, silence, by_point: by_point.collect() }
    }

    pub fn teach(&self, scans_per_point: usize, run: &Run) -> Layers {
        let (mut rng, points) = (run.rng(), self.by_point.len());
        let random = |_| std::array::from_fn(|_| rng.random_range(-0.3..0.3));
        let mut first: Vec<_> = (0..self.readings.width()).map(random).collect();
        first.push([0.0; HIDDEN]);
        let mut layers = Layers { first, last: vec![[0.0; HIDDEN]; points] };

        let steps = (scans_per_point * (points + EXTRA_POINTS).min(MOST_POINTS)).div_ceil(REPORTS);
        let (mut input, mut classes, mut errors) = Default::default();
        for report in 0..REPORTS {
            simd::vectorised(
                #[inline(always)]
                || {
                    for step in report * steps..(report + 1) * steps {
                        let targets = self.draw(&mut input, &mut classes, &mut rng);
                        let pace = 1.0 - step as f32 / (REPORTS * steps) as f32;
                        descend(&mut layers, &input, (&classes, targets), pace, &mut errors);
                    }
                },
            );
            run.report("augmented network", report + 1, REPORTS, None);
        }
        layers
    }

    /// Draws an input and the classes to compute for it. Gives the targets of the first of those.
    #[inline(always)]
    fn draw(&self, input: &mut Input, classes: &mut Vec<u32>, rng: &mut Rng) -> &[f32] {
        let points = self.by_point.len() as u32;
        let own = rng.random_range(0..points);
        let (neighbours, lesson) =
            (&self.profiles.all[own as usize].neighbours, &self.by_point[own as usize]);
        classes.clear();
        classes.extend(neighbours.iter().map(|near| near.0));
        for _ in 0..DRAWN_RIVALS.min(lesson.rivals.len()) {
            let rank = rng.random::<f32>().powi(2) * lesson.rivals.len() as f32;
            classes.extend(lesson.rivals.get(rank as usize));
        }
        let elsewhere = classes[classes.len() - 1];
        // On a small site, every other point is a rival already.
        for _ in 0..if points as usize > RIVALS { DRAWN_STRANGERS } else { 0 } {
            classes.push(rng.random_range(0..points));
        }
        let nearby = neighbours[rng.random_range(0..neighbours.len().min(5))].0;
        let scans = [own, nearby, elsewhere].map(|class| self.scan_at(class, rng));
        disturb(input, scans, rng);
        scale(input, self.silence);
        &lesson.targets
    }

    fn scan_at(&self, class: u32, rng: &mut Rng) -> Row<'a> {
        let rows = &self.profiles.all[class as usize].rows;
        self.readings.row(rows[rng.random_range(0..rows.len())])
    }
}

/// One step down the cross-entropy. Classes past the last target have a target of 0.
#[inline(always)]
fn descend(
    layers: &mut Layers,
    input: &Input,
    (classes, targets): (&[u32], &[f32]),
    pace: f32,
    errors: &mut Vec<f32>,
) {
    let hidden = layers.hidden(input.iter().copied());
    errors.clear();
    for &class in classes {
        errors.push(layers.output(&hidden, class));
    }
    simd::softmax(errors);
    add_scaled(errors, -1.0, targets);

    let mut blame = [0.0; HIDDEN];
    for (&class, &error) in classes.iter().zip(errors.iter()) {
        if error.abs() > CLOSE_ENOUGH {
            let weights = &mut layers.last[class as usize];
            add_scaled(&mut blame, error, weights);
            add_scaled(weights, -pace * LAST_RATE * error, &hidden);
        }
    }
    for (blame, unit) in blame.iter_mut().zip(hidden) {
        *blame = if unit > 0.0 { *blame } else { 0.0 };
    }
    for &(column, value) in input {
        add_scaled(&mut layers.first[column as usize], -pace * FIRST_RATE * value, &blame);
    }
    let biases = layers.first.len() - 1;
    add_scaled(&mut layers.first[biases], -pace * BIAS_RATE, &blame);
}
