use proptest::prelude::*;
use wifix_core::{Fix, Labels, Position, Status};
use wifix_eval::Evaluation;

use crate::{fix_at, seeded};

fn on(building: &str, floor: &str, x: f64) -> Labels {
    Labels { building: Some(building.into()), floor: Some(floor.into()), ..Labels::at(x, 0.0) }
}

fn off_by(errors: &[f64]) -> Evaluation {
    let fixes: Vec<_> = errors.iter().map(|&x| fix_at(&Labels::at(x, 0.0))).collect();
    Evaluation::new(&vec![Labels::at(0.0, 0.0); errors.len()], &fixes).unwrap()
}

#[test]
fn error_figures_match_a_worked_example() {
    let error = off_by(&[1.0, 7.0, 1.0, 3.0, 0.0]).error.unwrap();
    assert_eq!((error.mean, error.median, error.p75), (2.4, 1.0, 3.0));
    assert_eq!((error.min, error.max, error.within_1_5_m), (0.0, 7.0, 0.6));
    assert!((error.p95 - 6.2).abs() < 1e-6 && (error.rmse - 12_f64.sqrt()).abs() < 1e-12);
}

#[test]
fn floors_and_buildings_are_scored_and_penalised() {
    let truth = [on("A", "1", 0.0), on("A", "-1", 0.0), on("A", "1", 0.0), on("A", "roof", 0.0)];
    let guesses = [on("a", "1.0", 1.0), on("A", "2", 1.0), on("B", "1", 1.0), on("A", "7", 1.0)];
    let evaluation = Evaluation::new(&truth, &guesses.each_ref().map(fix_at)).unwrap();
    assert_eq!((evaluation.building_hit_rate, evaluation.floor_hit_rate), (Some(0.75), Some(0.25)));
    let penalised: Vec<_> =
        evaluation.outcomes().iter().filter_map(|scan| scan.evaal_error).collect();
    assert_eq!(penalised, [1.0, 13.0, 51.0, 5.0]);
    assert_eq!((evaluation.evaal_error, evaluation.place_hit_rate), (Some(17.5), None));
}

#[test]
fn no_signal_is_a_miss_and_unknown_is_scored_by_its_best_guess() {
    let unknown = Fix { status: Status::Unknown, radius: Some(2.0), ..fix_at(&on("A", "1", 1.0)) };
    let truth = [on("A", "1", 0.0), on("A", "1", 0.0)];
    let evaluation = Evaluation::new(&truth, &[unknown, Fix::NO_SIGNAL]).unwrap();
    assert_eq!((evaluation.located, evaluation.unknown, evaluation.no_signal), (0, 1, 1));
    assert_eq!(evaluation.error.unwrap().mean, 1.0);
    let shares =
        [evaluation.floor_hit_rate, evaluation.radius_coverage, evaluation.share_within(9.0)];
    assert_eq!(shares, [Some(0.5); 3]);
    assert!(
        evaluation.to_string().contains("No-signal scans (1) are left out of the error figures")
    );

    let deaf = Evaluation::new(&truth, &[Fix::NO_SIGNAL, Fix::NO_SIGNAL]).unwrap();
    assert_eq!((deaf.error, deaf.floor_hit_rate), (None, Some(0.0)));
}

#[test]
fn only_labels_that_both_sides_have_are_scored() {
    let truth = [Labels { place: Some("hall".into()), ..on("A", "1", 0.0) }, Labels::default()];
    let hall = fix_at(&Labels::place("Hall"));
    let evaluation = Evaluation::new(&truth, &[hall.clone(), hall]).unwrap();
    assert_eq!((evaluation.place_hit_rate, evaluation.unlabelled), (Some(1.0), 1));
    assert_eq!((evaluation.floor_hit_rate, evaluation.share_within(1.0)), (None, None));
}

#[test]
fn quarters_are_taken_by_radius() {
    let fixes = [(8.0, 9.0), (1.0, 2.0), (5.0, 3.0), (2.0, 6.0)]
        .map(|(x, radius)| Fix { radius: Some(radius), ..fix_at(&Labels::at(x, 0.0)) });
    let evaluation = Evaluation::new(&vec![Labels::at(0.0, 0.0); 4], &fixes).unwrap();
    assert_eq!((evaluation.radius_coverage, evaluation.mean_radius), (Some(0.75), Some(5.0)));
    assert_eq!(evaluation.error_of_tightest_quarter, Some(1.0));
    assert_eq!(evaluation.error_of_widest_quarter, Some(8.0));
}

#[test]
fn degrees_give_metres_and_what_cannot_be_scored_is_refused() {
    let north =
        |lat| Labels { position: Some(Position::Degrees { lat, lon: 4.0 }), ..Labels::default() };
    let evaluation = Evaluation::new(&[north(51.0)], &[fix_at(&north(51.001))]).unwrap();
    assert!((evaluation.error.unwrap().mean - 111.2).abs() < 0.1);

    let fixes = [fix_at(&Labels::at(0.0, 0.0))];
    let refusal = |truth: &[Labels]| Evaluation::new(truth, &fixes).unwrap_err().to_string();
    assert!(refusal(&[north(51.0)]).contains("scan 1 is labelled in degrees"));
    assert!(refusal(&[Labels::default()]).contains("do not say where"));
    assert!(
        refusal(&[Labels::place("hall")]).contains("place names, but the fixes have coordinates")
    );
    assert!(refusal(&[Labels::at(f64::NAN, 0.0)]).contains("not valid"));
    assert!(refusal(&[]).contains("0 scans but 1 fixes"));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn figures_are_ordered(errors in prop::collection::vec(0.0..1e4_f64, 1..60)) {
        let evaluation = off_by(&errors);
        let error = evaluation.error.unwrap();
        prop_assert!([error.min, error.median, error.p75, error.p95, error.max].is_sorted());
        prop_assert!(error.mean <= error.rmse + 1e-9);
        prop_assert_eq!(evaluation.share_within(error.max), Some(1.0));
        prop_assert_eq!(evaluation.errors().collect::<Vec<_>>(), errors);
    }
}

#[test]
fn confidence_and_radius_are_scored_by_a_worked_example() {
    let fix = |floor: &str, x: f64, confidence: f32| Fix {
        radius: Some(2.0),
        confidence: Some(confidence),
        ..fix_at(&on("A", floor, x))
    };
    // Right, on the wrong floor, outside its radius, and right.
    let fixes = [fix("1", 1.0, 1.0), fix("2", 1.0, 0.5), fix("1", 6.0, 0.5), fix("1", 1.0, 1.0)];
    let evaluation = Evaluation::new(&vec![on("A", "1", 0.0); 4], &fixes).unwrap();
    assert_eq!((evaluation.mean_confidence, evaluation.wholly_right), (Some(0.75), Some(0.5)));
    // The losses sum to 3.95. The 95th percentile is 5.25, and its losses sum to 1.35.
    assert!((evaluation.relative_pinball_loss().unwrap() - 3.95 / 1.35).abs() < 1e-6);
    // Without a floor to check, a confidence that speaks of one cannot be judged.
    assert_eq!(Evaluation::new(&vec![Labels::at(0.0, 0.0); 4], &fixes).unwrap().wholly_right, None);
}
