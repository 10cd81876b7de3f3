//! The radio models, on small made-up surveys.

mod campaigns;
mod radios;
mod snap;

use wifix_core::contract::{check_model, check_transform, sample};
use wifix_core::{Branch, Dataset, Features, Form, Learner, Run};
use wifix_radio::{
    AugmentedNetwork, Calibrate, Campaigns, Histograms, LevelScaler, LocalRidge, MergeRadios,
    Normalisation, Profiles, RadioMap, Snap,
};

/// Any failure fails the test.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[test]
fn every_model_keeps_the_contract() -> Outcome {
    check_model(&RadioMap::default())?;
    check_model(&LocalRidge {})?;
    check_model(&Histograms {})?;
    check_transform(&MergeRadios::default())?;
    check_model(&Campaigns { branch: Branch::new(LocalRidge {}) })?;
    check_model(&Snap { branch: Branch::new(LocalRidge {}) })?;
    check_model(&AugmentedNetwork::default())?;
    Ok(check_model(&Calibrate::new(Branch::new(LocalRidge {})))?)
}

#[test]
fn a_profile_has_each_access_points_rate_mean_and_variance() -> Outcome {
    let mut scans = Features::sparse(2);
    for scan in [&[(0, -50.0), (1, -80.0)][..], &[(0, -54.0)], &[(1, -60.0)]] {
        scans.push(scan.iter().copied());
    }
    let profiles = Profiles::of(&Dataset::with_classes(scans, vec![0, 0, 1])?);
    let summary = profiles.all[0].heard.iter().flat_map(|heard| {
        [heard.rate, profiles.faint + heard.level, heard.variance]
            .map(|value| (value * 100.0).round() / 100.0)
    });
    assert_eq!(Vec::from_iter(summary), [1.0, -52.0, 4.0, 0.5, -80.0, 0.0]);
    Ok(())
}

#[test]
fn levels_are_powers_of_the_height_above_silence() -> Outcome {
    let scan = Features::dense(3, vec![-87.0, -20.0, -95.0])?;
    let scaler = LevelScaler { ceiling: 4.0, ..LevelScaler::squared(-90.0) };
    assert_eq!(scaler.apply(&scan).values(), [9.0, 16.0, 0.0]);
    let unit = LevelScaler { exponent: 1.0, normalisation: Normalisation::Unit, ..scaler };
    assert_eq!(
        Vec::from_iter(unit.apply(&scan).values().iter().map(|level| (level * 10.0).round())),
        [6.0, 8.0, 0.0]
    );
    Ok(())
}

#[test]
fn one_known_access_point_among_many_others_is_unknown() -> Outcome {
    let survey = sample(Form::Readings)?;
    let model = Calibrate::new(Branch::new(RadioMap::default())).fit(&survey, &Run::seeded(1))?;
    let mut scans = survey.features().select([20]);
    scans.push([(0, -89.0)]);
    let scans = scans.with_unlisted(vec![0, 20]);
    let answers = model.predict(&scans)?;
    assert_eq!(
        Vec::from_iter(answers.iter().flat_map(|answer| Some(answer.certainty?.unknown))),
        [false, true]
    );
    Ok(())
}

#[test]
fn histograms_tell_apart_places_with_the_same_mean() -> Outcome {
    let readings = [[-50.0, -70.0], [-59.0, -61.0]].map(|place| place.repeat(10)).concat();
    let survey = Dataset::with_classes(Features::dense(1, readings)?, [[0; 20], [1; 20]].concat())?;
    let model = Histograms {}.fit(&survey, &Run::default())?;
    let answers = model.predict(&Features::dense(1, vec![-51.0, -60.0, -68.0])?)?;
    assert_eq!(Vec::from_iter(answers.iter().flat_map(|it| it.likeliest())), [0, 1, 0]);
    assert!(Histograms {}.suits(&survey) && !Histograms {}.suits(&survey.select(&[0, 20])));
    Ok(())
}
