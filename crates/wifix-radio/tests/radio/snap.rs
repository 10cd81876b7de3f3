//! Scans on the very spots of a survey, and scans between them.

use std::sync::Arc;

use rand::RngExt;
use wifix_core::{Branch, Dataset, Features, Learner, Point, Points, Run, distance};
use wifix_radio::{LocalRidge, Snap};

use crate::Outcome;

const ACCESS_POINTS: u32 = 16;
const SPACING: f32 = 3.0;

/// Scans along a corridor, in which reflections move each reading by up to 9 dB at each spot.
fn corridor(spots: &[f32], scans_a_spot: usize, seed: u64) -> Outcome<Dataset> {
    let (mut scans, mut noise) =
        (Features::sparse(ACCESS_POINTS as usize), Run::seeded(seed).rng());
    let mut targets = Vec::new();
    for (point, &x) in (0..).zip(spots) {
        for _ in 0..scans_a_spot {
            let mut reflections = Run::seeded(x.to_bits().into()).rng();
            scans.push((0..ACCESS_POINTS).map(|column| {
                let loss = 20.0 * (x - 4.0 * column as f32).hypot(10.0).log10();
                let luck = reflections.random_range(-9.0..9.0) + noise.random_range(-2.0..2.0);
                (column, luck - 35.0 - loss)
            }));
            targets.push(point);
        }
    }
    let points = spots.iter().map(|&x| Point { xy: [x, 0.0], ..Point::default() }).collect();
    Ok(Dataset::new(scans, targets, Arc::new(Points::new(points, true)))?)
}

#[test]
fn snapping_helps_on_surveyed_spots_and_costs_little_between_them() -> Outcome {
    let spots = |shift: f32| Vec::from_iter((0..20).map(|at| SPACING * at as f32 + shift));
    let survey = corridor(&spots(0.0), 10, 1)?;
    let mean_error = |learner: &dyn Learner, visits: &Dataset| -> Outcome<f32> {
        let answers = learner.fit(&survey, &Run::seeded(1))?.predict(visits.features())?;
        let mut sum = 0.0;
        for (row, answer) in answers.iter().enumerate() {
            sum += distance(answer.decide(survey.points())?.xy, visits.point(row).xy);
        }
        Ok(sum / visits.len() as f32)
    };
    let snap = Snap { branch: Branch::new(LocalRidge {}) };
    for (shift, most) in [(0.0, 0.2), (SPACING / 2.0, 1.1)] {
        let visits = corridor(&spots(shift), 5, 2)?;
        let (snapped, plain) = (mean_error(&snap, &visits)?, mean_error(&LocalRidge {}, &visits)?);
        assert!(snapped < most * plain, "{shift} m off: {snapped} m against {plain} m");
    }
    Ok(())
}
