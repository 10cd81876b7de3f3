//! The default pipeline and its stages, on simulated sites.

use wifix::eval::Evaluation;
use wifix::sim::Simulation;
use wifix::{Labels, Locator, Pipeline, Position, Run, Scan, Survey};

use crate::Outcome;

const RADIO_MODELS: [&str; 4] = ["radio-map", "local-ridge", "augmented-network", "histograms"];

/// Four floors of one building.
pub fn site() -> Simulation {
    Simulation::campus(3, 40, 160)
}

pub fn train(pipeline: &str, survey: &Survey) -> Outcome<Locator> {
    Ok(Pipeline::from_toml(pipeline)?.train(survey, &Run::seeded(1))?)
}

fn alone(model: &str, survey: &Survey) -> Outcome<Locator> {
    train(&format!("type = '{model}'"), survey)
}

fn mean_error(locator: &Locator, scans: &Survey) -> Outcome<f64> {
    Ok(locator.evaluate(scans)?.error.ok_or("no positions")?.mean)
}

/// The scans, with each reading replaced by `change(access point, dBm)`.
fn changed(scans: &Survey, change: impl Fn(u32, f32) -> (u32, f32)) -> Survey {
    scans.map_readings(|readings| readings.iter_mut().for_each(|it| *it = change(it.0, it.1)))
}

#[test]
fn the_default_beats_knn_on_another_day_with_one_scan_a_point() -> Outcome {
    let (survey, visits) = (site().survey(1), site().visits(400));
    let [fusion, knn] = ["fusion", "knn"].map(|name| -> Outcome<f64> {
        mean_error(&Pipeline::built_in(name)?.train(&survey, &Run::seeded(1))?, &visits)
    });
    let (fusion, knn) = (fusion?, knn?);
    assert!(fusion < 0.85 * knn, "{fusion} m against {knn} m");
    Ok(())
}

#[test]
fn the_radio_map_allows_for_a_device_that_reads_high() -> Outcome {
    let (survey, visits) = (site().survey(3), site().visits(300));
    let loud = changed(&visits, |number, dbm| (number, dbm + 12.0));
    let map = alone("radio-map", &survey)?;
    let (usual, allowed) = (mean_error(&map, &visits)?, mean_error(&map, &loud)?);
    let trusting = mean_error(&train("type = 'radio-map'\ndevice_offset = 0.0", &survey)?, &loud)?;
    assert!(allowed < 1.25 * usual && allowed < 0.8 * trusting, "{usual}, {allowed}, {trusting}");
    Ok(())
}

#[test]
fn moved_access_points_cost_the_radio_map_less_than_knn() -> Outcome {
    let (survey, visits) = (site().survey(3), site().visits(300));
    let moved = changed(&visits, |number, dbm| {
        (if number % 5 == 0 { (number + 15) % 40 } else { number }, dbm)
    });
    let knn = Pipeline::built_in("knn")?.train(&survey, &Run::default())?;
    let (map, knn) =
        (mean_error(&alone("radio-map", &survey)?, &moved)?, mean_error(&knn, &moved)?);
    assert!(map < 0.75 * knn, "{map} m against {knn} m");
    Ok(())
}

#[test]
fn an_access_point_that_is_down_is_no_evidence() -> Outcome {
    let (survey, mut visits) = (site().survey(3), site().visits(300));
    let names = visits.access_points().to_vec();
    visits.retain_readings(|number, _| number % 3 != 0);
    for model in RADIO_MODELS {
        let locator = alone(model, &survey)?;
        let down =
            Vec::from_iter(names.iter().step_by(3).filter_map(|name| locator.site().column(name)));
        let told = Evaluation::new(visits.labels(), &locator.locate_without(&visits, &down)?)?;
        let (told, untold) =
            (told.error.ok_or("no positions")?.mean, mean_error(&locator, &visits)?);
        assert!(told < untold, "{model}: {told} m when told, {untold} m when not");
    }
    Ok(())
}

#[test]
fn the_radio_map_does_not_take_a_short_scan_for_one_from_a_quiet_corner() -> Outcome {
    let survey = site().survey(3);
    let short = site().visits(300).map_readings(|readings| {
        readings.sort_by(|a, b| b.1.total_cmp(&a.1));
        readings.truncate(1);
    });
    let [map, ridge] =
        ["radio-map", "local-ridge"].map(|model| mean_error(&alone(model, &survey)?, &short));
    let (map, ridge) = (map?, ridge?);
    assert!(map < 1.1 * ridge, "{map} m against {ridge} m");
    Ok(())
}

#[test]
fn a_scan_between_two_points_is_placed_between_them() -> Outcome {
    let scan = |x: f64| {
        let labels = Labels { position: Some(Position::Metres { x, y: 0.0 }), ..Labels::default() };
        Scan::new([("west", -40.0 - x as f32), ("east", -90.0 + x as f32)]).with(labels)
    };
    let survey: Survey = [0.0, 10.0, 20.0, 30.0, 40.0, 50.0].map(scan).into_iter().collect();
    for model in ["radio-map", "local-ridge"] {
        let error =
            mean_error(&alone(model, &survey)?, &Survey::from_iter([scan(15.0), scan(35.0)]))?;
        assert!(error < 2.0, "{model}: {error} m");
    }
    Ok(())
}

#[test]
fn tuning_turns_the_fusion_towards_its_better_branch() -> Outcome {
    let (survey, visits) = (site().survey(2), site().visits(300));
    let error = |tune: bool| {
        let pipeline = format!(
            "type = 'calibrate'
            model.type = 'fuse'
            model.tune = {tune}
            model.branches = [
                {{ model.type = 'radio-map' }},
                {{ transforms = [{{ type = 'min-max' }}], model = {{ type = 'knn', k = 1 }} }},
            ]"
        );
        mean_error(&train(&pipeline, &survey)?, &visits)
    };
    let (tuned, untuned) = (error(true)?, error(false)?);
    assert!(tuned < 0.95 * untuned, "{tuned} m against {untuned} m");
    Ok(())
}

#[test]
fn places_with_several_patterns_are_named_as_well_as_by_knn() -> Outcome {
    // Each room is one pattern, and the rooms are dealt out among four places.
    let dealt = |mut scans: Survey| {
        for labels in scans.labels_mut() {
            let name = format!("{:?}{:?}", labels.floor, labels.place);
            *labels = Labels::place(&(name.bytes().map(u32::from).sum::<u32>() % 4).to_string());
        }
        scans
    };
    let all = dealt(site().visits(1000));
    let (survey, visits) = (all.select(0..600), all.select(600..1000));
    let [fusion, knn] = ["fusion", "knn"].map(|name| -> Outcome<_> {
        Ok(Pipeline::built_in(name)?
            .train(&survey, &Run::seeded(1))?
            .evaluate(&visits)?
            .place_hit_rate)
    });
    let (fusion, knn) = (fusion?.ok_or("no places")?, knn?.ok_or("no places")?);
    assert!(fusion > knn - 0.02, "{fusion} against {knn}");
    Ok(())
}

#[test]
fn the_trials_choose_how_far_a_device_is_trusted() -> Outcome {
    let (survey, visits) = (site().survey(3), site().visits(300));
    let error = |tune: bool| {
        let model = format!("{{ type = 'radio-map', device_offset = 1.0, tune = {tune} }}");
        let loud = changed(&visits, |number, dbm| (number, dbm + 10.0));
        let pipeline = Pipeline::from_toml(&format!("type = 'calibrate'\nmodel = {model}"))?;
        let locator =
            pipeline.train_calibrated_on(&survey, &loud.select(0..100), &Run::seeded(1))?;
        mean_error(&locator, &loud.select(100..300))
    };
    let (tuned, untuned) = (error(true)?, error(false)?);
    assert!(tuned < 0.95 * untuned, "{tuned} m against {untuned} m");
    Ok(())
}

#[test]
fn senseless_settings_are_refused_by_name() {
    let cases = [
        ("type = 'calibrate'\ntrials = 0\nmodel.type = 'radio-map'", "trials"),
        ("type = 'calibrate'\ntrails = 1\nmodel.type = 'radio-map'", "trails"),
        ("type = 'fuse'\nbranches = []", "branches"),
        (
            "type = 'fuse'\nweights = [1.0, 1.0]\nbranches = [{ model.type = 'radio-map' }]",
            "weights",
        ),
        ("type = 'radio-map'\ndevice_offset = nan", "device_offset"),
        ("type = 'augmented-network'\nscans_per_point = 0", "scans_per_point"),
        ("type = 'branch'\ntransforms = [{ type = 'powed' }]\nmodel.type = 'local-ridge'", "dBm"),
    ];
    for (pipeline, named) in cases {
        let refusal =
            train(pipeline, &Simulation::home(1).survey(2)).err().map(|error| error.to_string());
        assert!(
            refusal.as_ref().is_some_and(|text| text.contains(named)),
            "{pipeline}: {refusal:?}"
        );
    }
}
