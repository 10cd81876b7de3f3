use proptest::prelude::*;
use wifix_core::{Labels, Scan, Survey};
use wifix_eval::{FaultKind, Inspection};
use wifix_sim::Simulation;

use crate::seeded;

fn demo() -> Vec<Scan> {
    Simulation::demo(1).survey(5).scans().collect()
}

fn home() -> Vec<Scan> {
    Simulation::home(1).survey(12).scans().collect()
}

/// The cases of the only fault that the scans have, which must be of this kind.
fn only(kind: FaultKind, scans: Vec<Scan>) -> Vec<String> {
    let mut faults = Inspection::of_survey(&Survey::from_iter(scans)).faults;
    assert!(faults.len() == 1 && faults[0].kind == kind, "{faults:#?}");
    faults.remove(0).cases
}

#[test]
fn clean_surveys_have_no_faults() {
    for seed in 0..8 {
        let campus = Simulation::campus(seed, 88, 400).survey(3);
        for survey in [Simulation::demo(seed).survey(8), Simulation::home(seed).survey(10), campus]
        {
            assert_eq!(Inspection::of_survey(&survey).faults, [], "seed {seed}");
        }
    }
}

#[test]
fn floors_and_places_are_counted() {
    let inspection = Inspection::of_survey(&Survey::from_iter(demo()));
    assert_eq!((inspection.scans, inspection.points, inspection.devices), (Some(1500), 300, 3));
    assert_eq!((inspection.spacing, inspection.places.len()), (Some(3.0), 31));
    let scans: Vec<_> = inspection.floors.iter().filter_map(|floor| floor.scans).collect();
    assert_eq!(scans, [270, 270, 270, 150, 270, 270]);
    let text = inspection.to_string();
    assert!(text.contains("library, floor 1, maps") && text.ends_with("No faults found."));
}

#[test]
fn floors_are_listed_in_numerical_order() {
    let scan = |floor: &str| {
        Scan::new([("a", -50.0)]).with(Labels { floor: Some(floor.into()), ..Labels::at(0.0, 0.0) })
    };
    let floors = Inspection::of_survey(&Survey::from_iter(["10", "2", "-1"].map(scan))).floors;
    let names: Vec<_> = floors.iter().map(|count| count.floor.as_ref().unwrap().as_str()).collect();
    assert_eq!(names, ["-1", "2", "10"]);
}

#[test]
fn empty_and_repeated_scans_are_named() {
    let mut scans = demo();
    scans[6].readings.clear();
    assert_eq!(only(FaultKind::EmptyScans, scans), ["scan 7"]);
    let mut scans = demo();
    (4..6).for_each(|scan| scans[scan].readings = scans[3].readings.clone());
    assert_eq!(
        only(FaultKind::RepeatedScans, scans),
        ["scan 5 repeats scan 4", "scan 6 repeats scan 5, which was taken elsewhere"]
    );
}

#[test]
fn a_misspelt_place_is_thin() {
    let mut scans = home();
    scans[0].labels = Labels::place("kitchn");
    assert!(only(FaultKind::ThinPlaces, scans)[0].starts_with("kitchn: 1 of the 5"));
}

#[test]
fn a_wrong_place_or_a_point_on_the_wrong_floor_is_found() {
    let mut scans = home();
    scans[2].labels = Labels::place("bedroom");
    let cases = only(FaultKind::DoubtfulLabels, scans);
    assert_eq!(cases, ["scan 3: labelled bedroom but most like kitchen"]);

    let mut scans = demo();
    let upstairs = scans[2 * 270 + 50].labels.clone();
    scans[50..55].iter_mut().for_each(|scan| scan.labels = upstairs.clone());
    scans.drain(2 * 270 + 50..2 * 270 + 55);
    let cases = only(FaultKind::DoubtfulLabels, scans);
    assert!(cases.len() == 5 && cases[0].contains("labelled library, floor 2"), "{cases:?}");
    assert!(cases[0].contains("most like library, floor 0"));
}

#[test]
fn a_hotspot_and_an_access_point_moved_midway_are_found() {
    let mut scans = demo();
    scans.iter_mut().for_each(|scan| _ = scan.readings.insert("hotspot".into(), -40.0));
    let cases = only(FaultKind::MovingAccessPoints, scans);
    assert!(cases.len() == 1 && cases[0].starts_with("hotspot is at -48 dBm or more"), "{cases:?}");

    let mut scans = home();
    for (number, scan) in scans[..12].iter_mut().enumerate() {
        scan.readings.insert("repeater".into(), if number < 6 { -45.0 } else { -85.0 });
    }
    let cases = only(FaultKind::MovingAccessPoints, scans);
    assert!(cases.len() == 1 && cases[0].starts_with("repeater changed by -"), "{cases:?}");
    assert!(cases[0].ends_with("dB over time at kitchen"));
}

#[test]
fn a_point_that_hears_too_little_is_named() {
    let mut scans = home();
    scans[24..]
        .iter_mut()
        .for_each(|scan| scan.readings.retain(|name, _| name.as_str() > "02:00:00:00:00:04"));
    assert_eq!(only(FaultKind::WeakCoverage, scans), ["bedroom hears only 2 of the access points"]);
}

#[test]
fn scans_without_labels_are_counted_but_cannot_be_trained_on() {
    let scans = home().into_iter().map(|scan| scan.with(Labels::default())).collect();
    assert!(only(FaultKind::Untrainable, scans)[0].contains("has no position"));
    assert_eq!(Inspection::of_survey(&Survey::default()).scans, Some(0));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_small_survey_can_be_inspected_and_reported(
        rows in prop::collection::vec((prop::collection::vec((0..4_u8, -100..-20_i8), 0..4), 0..3_u8, 0..2_u8), 0..12),
        has_coordinates: bool,
    ) {
        let scan = |(readings, spot, floor): &(Vec<(u8, i8)>, u8, u8)| {
            let labels = if has_coordinates { Labels::at(f64::from(*spot), 0.0) } else { Labels::place(&spot.to_string()) };
            Scan::new(readings.iter().map(|&(name, dbm)| (name.to_string(), dbm.into())))
                .with(Labels { floor: Some(floor.to_string().into()), ..labels })
        };
        let inspection = Inspection::of_survey(&rows.iter().map(scan).collect());
        prop_assert_eq!(inspection.floors.iter().map(|floor| floor.points).sum::<usize>(), inspection.points);
        prop_assert!(!wifix_eval::Report::default().inspection(&inspection).unwrap().contains("NaN"));
    }
}
