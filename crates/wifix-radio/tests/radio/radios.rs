use rand::RngExt;
use wifix_core::{Dataset, Features, Run, TransformLearner};
use wifix_radio::MergeRadios;

use crate::Outcome;

const EAGER: MergeRadios = MergeRadios { tolerance: 3.0, budget: 0, strongest: 30 };

/// Twenty radios of three networks each, which differ by up to 1 dB.
fn survey() -> Outcome<Dataset> {
    let (mut rng, mut readings) = (Run::seeded(1).rng(), Vec::new());
    for _ in 0..50 * 20 {
        let dbm: f32 = rng.random_range(-90.0..-40.0);
        readings.extend([(); 3].map(|()| dbm + rng.random_range(-1.0..1.0)));
    }
    Ok(Dataset::with_classes(Features::dense(60, readings)?, (0..50).collect())?)
}

#[test]
fn the_networks_of_one_radio_are_averaged() -> Outcome {
    let merge = EAGER.fit(&survey()?, &Run::default())?;
    let mut scan = Features::sparse(60);
    scan.push([(0, -50.0), (2, -52.0), (4, -70.0)]);
    let merged = merge.apply(&scan)?;
    assert_eq!(merged.width(), 20);
    assert_eq!(Vec::from_iter(merged.row(0).iter()), [(0, -51.0), (1, -70.0)]);
    // A radio is unavailable only once all of its networks are.
    assert_eq!(merge.apply(&scan.with_unavailable([3, 4, 6, 7, 8]))?.unavailable(), [2]);
    Ok(())
}

#[test]
fn access_points_that_barely_vary_are_not_one_radio() -> Outcome {
    let mut rng = Run::seeded(1).rng();
    let readings = (0..50 * 40).map(|_| rng.random_range(-81.0..-79.0)).collect();
    let survey = Dataset::with_classes(Features::dense(40, readings)?, (0..50).collect())?;
    assert_eq!(EAGER.fit(&survey, &Run::default())?.validate(40)?, 40);
    Ok(())
}

#[test]
fn a_scan_keeps_its_strongest_radios() -> Outcome {
    let merge = MergeRadios { strongest: 2, ..EAGER };
    let mut scan = Features::sparse(60);
    scan.push([(0, -80.0), (3, -45.0), (6, -85.0), (9, -60.0)]);
    assert_eq!(merge.fit(&survey()?, &Run::default())?.apply(&scan)?.values(), [-45.0, -60.0]);
    Ok(())
}

#[test]
fn a_survey_within_the_budget_is_left_as_it_is() -> Outcome {
    let survey = survey()?;
    let merged = MergeRadios::default().fit(&survey, &Run::default())?.apply(survey.features())?;
    assert_eq!(merged.to_dense(), survey.features().to_dense());
    Ok(())
}
