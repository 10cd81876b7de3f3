use rand::RngExt;
use wifix_core::{Branch, Dataset, Features, Learner, Run, Trial, Xy, distance, store};
use wifix_radio::{Calibrate, Campaigns, LocalRidge};

use crate::Outcome;

/// Simulated scans along a hall of 60 m with 12 access points. In those that `is_later` picks,
/// every other access point has been replaced by a new one.
fn scans(spots: &[Xy], is_later: impl Fn(Xy) -> bool) -> Outcome<Dataset> {
    scans_with(spots, is_later, 0.0)
}

/// The same, with the access points that stay `fainter` by some dB, as a neighbour's are.
fn scans_with(spots: &[Xy], is_later: impl Fn(Xy) -> bool, fainter: f32) -> Outcome<Dataset> {
    let (mut rng, mut scans) = (Run::seeded(1).rng(), Features::sparse(24));
    for &spot in spots {
        scans.push((0..12).map(|number| {
            let gap = distance(spot, [5.0 * number as f32, 6.0 * (number % 3) as f32]);
            let is_new = number % 2 == 0 && is_later(spot);
            let dbm = -35.0 - 30.0 * (gap + 1.0).log10() + rng.random_range(-2.0..2.0);
            (number + 12 * u32::from(is_new), dbm - fainter * (number % 2) as f32)
        }));
    }
    Ok(Dataset::with_positions(scans, spots)?)
}

/// From west to east.
fn grid(start: f32) -> Vec<Xy> {
    (0..100).map(|at| [at / 5, at % 5].map(|step| start + 3.0 * step as f32)).collect()
}

fn by_campaign(model: impl Learner + 'static) -> Campaigns {
    Campaigns { branch: Branch::new(model) }
}

#[test]
fn the_older_half_of_a_survey_is_not_lost_to_new_access_points() -> Outcome {
    let (survey, visits) =
        (scans(&grid(0.0), |spot| spot[0] >= 30.0)?, scans(&grid(1.0), |_| true)?);
    let errors = |learner: &dyn Learner| -> Outcome<[f32; 2]> {
        let answers = learner.fit(&survey, &Run::default())?.predict(visits.features())?;
        let mut errors = [0.0; 2];
        for (row, answer) in answers.iter().enumerate() {
            errors[row / 50] +=
                distance(answer.decide(survey.points())?.xy, visits.point(row).xy) / 50.0;
        }
        Ok(errors)
    };
    let ([west, east], together) = (errors(&by_campaign(LocalRidge {}))?, errors(&LocalRidge {})?);
    assert!(
        west < 2.5 && east < 2.0 && together[0] > 5.0,
        "{west} and {east}, against {together:?}"
    );
    Ok(())
}

#[test]
fn each_campaign_keeps_its_accuracy_on_scans_of_its_own_time() -> Outcome {
    let [survey, visits] =
        [0.0, 1.0].map(|start| scans_with(&grid(start), |spot| spot[0] >= 30.0, 25.0));
    let (survey, visits) = (survey?, visits?);
    let answers =
        by_campaign(LocalRidge {}).fit(&survey, &Run::default())?.predict(visits.features())?;
    let mut error = 0.0;
    for (row, answer) in answers.iter().enumerate() {
        error += distance(answer.decide(survey.points())?.xy, visits.point(row).xy) / 100.0;
    }
    assert!(error < 2.0, "{error} m");
    Ok(())
}

#[test]
fn a_survey_of_one_campaign_gets_the_branchs_own_model() -> Outcome {
    let survey = scans(&grid(0.0), |_| false)?;
    let bytes = |learner: &dyn Learner| store::to_bytes(&learner.fit(&survey, &Run::default())?);
    assert_eq!(bytes(&by_campaign(LocalRidge {}))?, bytes(&Branch::new(LocalRidge {}))?);
    Ok(())
}

#[test]
fn scans_to_calibrate_on_reach_their_own_campaign() -> Outcome {
    let (survey, visits) =
        (scans(&grid(0.0), |spot| spot[0] >= 30.0)?, scans(&grid(1.0), |_| true)?);
    // Those of the west are labelled 20 m off, so only its radius should grow.
    let labels = grid(1.0).into_iter().map(|[x, y]| [x, if x < 30.0 { y + 20.0 } else { y }]);
    let given = Dataset::with_positions(visits.features().clone(), &Vec::from_iter(labels))?;
    let trials = [Trial::new((0..survey.len()).collect(), given)];
    let learner = by_campaign(Calibrate::new(Branch::new(LocalRidge {})));
    let answers = &learner.cross_fit(&survey, &trials, &Run::default())?.answers[0];
    let [west, east] = [22, 77].map(|row| answers[row].certainty.and_then(|it| it.radius));
    assert!(west > Some(15.0) && east.is_some_and(|metres| metres < 10.0), "{west:?} and {east:?}");
    Ok(())
}
