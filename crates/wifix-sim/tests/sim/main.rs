//! Simulated sites, through the public API.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wifix_core::{Label, Labels, Scan, Site, Survey};
use wifix_math::stats::mean_and_variance;
use wifix_sim::{Simulation, Spot};

fn scans(survey: &Survey) -> Vec<Scan> {
    survey.scans().collect()
}

fn names(survey: &Survey, pick: fn(&Labels) -> &Option<Label>) -> BTreeSet<Label> {
    survey.labels().iter().filter_map(|labels| pick(labels).clone()).collect()
}

/// The mean reading of each access point, with unheard as -100 dBm.
fn fingerprint(site: &Simulation, spot: Spot) -> Vec<f64> {
    let survey = site.scans_at(vec![spot; 100]);
    let mut means = vec![-100.0; survey.access_points().len()];
    for &(number, dbm) in (0..survey.len()).flat_map(|scan| survey.readings(scan)) {
        means[number as usize] += f64::from(dbm + 100.0) / survey.len() as f64;
    }
    means
}

#[test]
fn the_demo_has_two_buildings_and_a_court() {
    let survey = Simulation::demo(1).survey(5);
    let (site, _) = Site::learn(&survey).unwrap();
    assert_eq!((survey.len(), site.points().len(), site.access_points().len()), (1500, 300, 44));
    assert_eq!(site.points().level_count(), 6);
    assert_eq!(names(&survey, |labels| &labels.place).len(), 31);
}

#[test]
fn visits_are_later_and_by_other_devices() {
    let site = Simulation::demo(2);
    let (survey, visits) = (site.survey(3), site.visits(200));
    let devices = |survey| names(survey, |labels| &labels.device);
    assert!(devices(&survey).is_disjoint(&devices(&visits)));
    assert!(visits.labels()[0].time.unwrap() > survey.labels()[899].time.unwrap() + 86_400.0);
    let on_grid = |visit: &Labels| survey.labels().iter().any(|at| at.position == visit.position);
    assert!(!visits.labels().iter().any(on_grid));
}

#[test]
fn signals_differ_more_with_distance_and_across_floors() {
    let site = Simulation::demo(3);
    let here = site.middle_of("foyer").unwrap();
    let contrast = |there| {
        let pairs = fingerprint(&site, here).into_iter().zip(fingerprint(&site, there));
        mean_and_variance(pairs.map(|(a, b)| (a - b).abs())).0
    };
    let [step, across, next_room] =
        [0.3, 3.0, 9.0].map(|east| contrast(Spot { x: here.x + east, ..here }));
    assert!(step < 1.0 && step < across && across < next_room, "{step} {across} {next_room}");
    assert!(contrast(Spot { floor: 1, ..here }) > across);
}

#[test]
fn a_home_has_place_names_only() {
    let home = Simulation::home(4);
    let survey = home.survey(5);
    for (scan, labels) in survey.labels().iter().enumerate() {
        assert_eq!(labels.place, Some(["kitchen", "living room", "bedroom"][scan / 5].into()));
        assert!(labels.position.is_none() && labels.floor.is_none() && labels.building.is_none());
    }
    let wall = home.by_a_wall();
    let both_sides = home.scans_at([wall, wall, Spot { x: wall.x + 0.2, ..wall }]);
    assert_eq!(names(&both_sides, |labels| &labels.place).len(), 2);
    assert_ne!(both_sides.readings(0), both_sides.readings(1), "fading differs between scans");
}

#[test]
fn a_campus_scan_hears_twenty_to_thirty_at_any_size() {
    for (access_points, points) in [(500, 1000), (5000, 10_000)] {
        let survey = Simulation::campus(5, access_points, points).survey(1);
        let heard = mean_and_variance((0..points).map(|scan| survey.readings(scan).len() as f64)).0;
        assert!((20.0..=30.0).contains(&heard), "{heard}");
    }
}

#[test]
fn a_spot_that_is_nowhere_hears_nothing() {
    let spots = [f64::NAN, f64::INFINITY, -1e300].map(|x| Spot { x, y: 0.0, floor: usize::MAX });
    assert!(Simulation::demo(6).scans_at(spots).scans().all(|scan| scan.readings.is_empty()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_seed_decides_everything(seed in 0..u64::MAX) {
        let used = Simulation::demo(seed);
        used.survey(1);
        prop_assert_eq!(scans(&used.visits(20)), scans(&Simulation::demo(seed).visits(20)));
        prop_assert_ne!(scans(&used.visits(20)), scans(&Simulation::demo(seed + 1).visits(20)));
    }

    #[test]
    fn a_campus_has_the_size_asked_for(seed: u64, access_points in 0..300_usize, points in 0..200_usize) {
        let survey = Simulation::campus(seed, access_points, points).survey(2);
        prop_assert_eq!((survey.access_points().len(), survey.len()), (access_points, 2 * points));
        let mut readings = (0..survey.len()).flat_map(|scan| survey.readings(scan));
        prop_assert!(readings.all(|reading| (-92.0..=-20.0).contains(&reading.1)));
    }

    #[test]
    fn a_walker_keeps_to_walking_pace(seed: u64, walker: usize) {
        let site = Simulation::demo(seed);
        let walk = site.walk(walker, 60);
        let speeds: Vec<f64> = walk.labels().windows(2).map(|pair| {
            let metres = pair[0].position.unwrap().distance(pair[1].position.unwrap()).unwrap();
            metres / (pair[1].time.unwrap() - pair[0].time.unwrap())
        }).collect();
        prop_assert!(speeds.iter().all(|&speed| speed < 1.21));
        prop_assert!(mean_and_variance(speeds).0 > 0.8);
        prop_assert_eq!(&scans(&walk)[..10], scans(&site.walk(walker, 10)));
    }
}
