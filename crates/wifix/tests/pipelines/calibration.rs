//! The radius, the confidence and the `unknown` status, on simulated sites.

use std::collections::BTreeSet;

use wifix::sim::Simulation;
use wifix::{Fix, Fold, Labels, Pipeline, Position, Run, Scan, Status, Survey};

use crate::Outcome;
use crate::fusion::{site, train};

/// Models that answer with many beliefs, with one, and with a position alone.
const MODELS: [&str; 3] = [
    "model.type = 'radio-map'",
    "transforms = [{ type = 'powed' }]\nmodel = { type = 'knn', k = 1 }",
    "transforms = [{ type = 'min-max' }]\nmodel.type = 'bayesian'",
];

const QUICK: &str = "type = 'calibrate'\nmodel.type = 'local-ridge'";

fn share(fixes: &[Fix], holds: impl Fn(&Fix) -> bool) -> f64 {
    fixes.iter().filter(|fix| holds(fix)).count() as f64 / fixes.len() as f64
}

#[test]
fn the_radius_holds_most_scans_of_another_day_whatever_the_model() -> Outcome {
    let (survey, visits) = (site().survey(4), site().visits(600));
    for model in MODELS {
        let result = train(&format!("type = 'calibrate'\n{model}"), &survey)?.evaluate(&visits)?;
        let (error, radius) = result.error.zip(result.mean_radius).ok_or("no radius")?;
        assert!(result.radius_coverage >= Some(0.92), "{model}:\n{result}");
        assert!(radius < 2.0 * error.p95, "{model}:\n{result}");
        assert!(result.unknown <= 18, "{model}:\n{result}");
    }
    Ok(())
}

#[test]
fn confident_fixes_are_right_more_often() -> Outcome {
    let visits = site().visits(600);
    let locator = train("type = 'calibrate'\nmodel.type = 'radio-map'", &site().survey(4))?;
    let is_right = |fix: &Fix, truth: &Labels| {
        fix.best_guess.as_ref().is_some_and(|guess| guess.place == truth.place)
    };
    let fixes = locator.locate(&visits)?;
    let mut judged = Vec::from_iter(
        fixes
            .iter()
            .zip(visits.labels())
            .map(|(fix, truth)| (fix.confidence.unwrap_or(0.0), is_right(fix, truth))),
    );
    judged.sort_by(|a, b| a.0.total_cmp(&b.0));
    let right = |part: &[(f32, bool)]| part.iter().filter(|fix| fix.1).count();
    assert!(right(&judged[400..]) > right(&judged[..200]) + 30);
    Ok(())
}

#[test]
fn a_building_that_was_not_surveyed_is_not_located() -> Outcome {
    let site = Simulation::demo(1);
    let part = |scans: &Survey, building: &str| {
        scans.select(
            (0..scans.len()).filter(|&scan| scans.labels()[scan].building == Some(building.into())),
        )
    };
    let locator = train(QUICK, &part(&site.survey(3), "library"))?;
    let located = |building| -> Outcome<f64> {
        Ok(share(&locator.locate(&part(&site.visits(500), building))?, |fix| {
            fix.status == Status::Located
        }))
    };
    let (surveyed, other) = (located("library")?, located("workshop")?);
    assert!(surveyed > 0.97 && other < 0.05, "{surveyed} and {other} are located");
    Ok(())
}

#[test]
fn a_floor_that_was_not_surveyed_is_not_located() -> Outcome {
    let part = |scans: &Survey, inside: bool| {
        let is_inside = |scan: usize| scans.labels()[scan].floor == Some("1".into());
        scans.select((0..scans.len()).filter(|&scan| is_inside(scan) == inside))
    };
    let (locator, visits) = (train(QUICK, &part(&site().survey(3), false))?, site().visits(800));
    let (there, others) =
        (locator.locate(&part(&visits, true))?, locator.locate(&part(&visits, false))?);
    let [there_share, others_share] =
        [&there, &others].map(|fixes| share(fixes, |fix| fix.status == Status::Located));
    assert!(
        there_share < 0.45 && others_share > 0.97,
        "{there_share} and {others_share} are located"
    );
    assert!(there.iter().all(|fix| fix.status == Status::Located || fix.confidence < Some(0.5)));
    Ok(())
}

/// The scans with their `kept` strongest readings, and `offset` dB added to those.
fn poorer(scans: &Survey, kept: usize, offset: f32) -> Survey {
    scans.map_readings(|readings| {
        readings.sort_by(|a, b| b.1.total_cmp(&a.1));
        readings.truncate(kept);
        readings.iter_mut().for_each(|reading| reading.1 += offset);
    })
}

#[test]
fn the_confidence_falls_with_the_evidence() -> Outcome {
    let (locator, visits) = (train(QUICK, &site().survey(4))?, site().visits(600));
    let mut claims = Vec::new();
    for (kept, offset) in [(usize::MAX, 0.0), (3, 0.0), (1, 0.0), (usize::MAX, -15.0)] {
        let result = locator.evaluate(&poorer(&visits, kept, offset))?;
        let (claimed, right) =
            result.mean_confidence.zip(result.wholly_right).ok_or("no confidence")?;
        assert!(claimed < right + 0.07 && claimed > right - 0.2, "{kept}, {offset}:\n{result}");
        claims.push(claimed);
    }
    assert!(claims[0] > claims[1] && claims[1] > claims[2] + 0.1, "{claims:?}");
    Ok(())
}

#[test]
fn a_neighbours_access_points_count_only_against_a_scan_with_little_else() -> Outcome {
    let (locator, visits) = (train(QUICK, &site().survey(3))?, site().visits(100));
    let located = |kept: usize| -> Outcome<f64> {
        let among_others = |mut scan: Scan| {
            scan.readings.extend((0..30).map(|number| (format!("other {number}"), -60.0)));
            scan
        };
        let scans = poorer(&visits, kept, 0.0).scans().map(among_others).collect();
        Ok(share(&locator.locate(&scans)?, |fix| fix.status == Status::Located))
    };
    let (whole, one) = (located(usize::MAX)?, located(1)?);
    assert!(whole > 0.9 && one < 0.05, "{whole} and {one} are located");
    Ok(())
}

#[test]
fn scans_to_calibrate_on_set_the_radius_and_are_not_surveyed() -> Outcome {
    let (survey, pipeline) = (site().survey(3), Pipeline::from_toml(QUICK)?);

    // Errors that no scan betrays: the map of the later day is 6 m off.
    let mut visits = site().visits(700);
    for labels in visits.labels_mut() {
        if let Some(Position::Metres { x, .. }) = &mut labels.position {
            *x += 6.0;
        }
    }
    let (given, test) = (visits.select(0..100), visits.select(100..700));
    let plain = pipeline.train(&survey, &Run::default())?;
    let told = pipeline.train_calibrated_on(&survey, &given, &Run::default())?;
    let [before, after] =
        [plain.evaluate(&test)?, told.evaluate(&test)?].map(|it| it.radius_coverage);
    assert!(
        before < Some(0.85) && after > Some(0.9) && after < Some(0.995),
        "{before:?}, {after:?}"
    );
    assert_eq!(told.site().size().points, plain.site().size().points);
    Ok(())
}

#[test]
fn three_rooms_of_five_scans_are_enough() -> Outcome {
    let home = Simulation::home(1);
    let locator = Pipeline::built_in("fusion")?.train(&home.survey(5), &Run::default())?;
    let (result, fixes) =
        (locator.evaluate(&home.visits(200))?, locator.locate(&home.visits(200))?);
    assert!(result.place_hit_rate > Some(0.8) && result.unknown == 0, "{result}");
    assert!(
        fixes
            .iter()
            .all(|fix| fix.radius.is_none() && fix.confidence.is_some_and(|chance| chance < 1.0))
    );
    assert!(share(&fixes, |fix| !fix.alternatives.is_empty()) > 0.5);
    Ok(())
}

#[test]
fn one_scan_a_place_does_not_make_a_model_sure() -> Outcome {
    // Each place is a strip 3 m wide, which one scan cannot tell from the next.
    let as_strips = |mut scans: Survey| {
        for labels in scans.labels_mut() {
            if let Some(Position::Metres { x, .. }) = labels.position.take() {
                labels.place = Some((x / 3.0).floor().to_string().into());
            }
        }
        scans
    };
    let (all, mut places) = (as_strips(site().visits(900)), BTreeSet::new());
    let is_first = |labels: &Labels| places.insert((labels.floor.clone(), labels.place.clone()));
    let are_first = Vec::from_iter(all.labels().iter().map(is_first));
    let fold = Fold::new(all.len(), |scan| !are_first[scan]);
    let (survey, visits) = (all.select(fold.train), all.select(fold.test));
    let locator = Pipeline::built_in("fusion")?.train(&survey, &Run::default())?;
    let right = locator.evaluate(&visits)?.place_hit_rate.ok_or("no places")?;
    let claimed: f32 = locator.locate(&visits)?.iter().filter_map(|fix| fix.confidence).sum();
    let claimed = f64::from(claimed) / visits.len() as f64;
    assert!(claimed < right + 0.35, "{claimed} claimed, and {right} right");
    Ok(())
}

#[test]
fn two_points_of_one_scan_each_are_enough() -> Outcome {
    let scan = |x: f64, dbm: [f32; 2]| {
        let labels = Labels { position: Some(Position::Metres { x, y: 0.0 }), ..Labels::default() };
        Scan::new(["west", "east"].into_iter().zip(dbm)).with(labels)
    };
    let survey = Survey::from_iter([scan(0.0, [-40.0, -80.0]), scan(20.0, [-80.0, -40.0])]);
    let result =
        Pipeline::built_in("fusion")?.train(&survey, &Run::default())?.evaluate(&survey)?;
    assert_eq!((result.located, result.radius_coverage), (2, Some(1.0)), "{result}");
    // A scan may be anywhere between the points, so the radius cannot be tight.
    assert!(
        result.mean_radius >= Some(10.0) && result.error.is_some_and(|error| error.max < 5.0),
        "{result}"
    );
    Ok(())
}
