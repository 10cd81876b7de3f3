//! Intervals and verdicts, on simulated errors.

use rand::RngExt;
use wifix_core::{Labels, Rng, Run};
use wifix_eval::{
    Comparison, ComparisonRow, Difference, Estimate, Evaluation, Figure, Measurement, Verdict,
};

use crate::{fix_at, measured};

fn with_errors(errors: &[f64], scans_a_point: usize) -> Measurement {
    let fixes = Vec::from_iter(errors.iter().map(|&error| fix_at(&Labels::at(error, 0.0))));
    let evaluation = Evaluation::new(&vec![Labels::at(0.0, 0.0); errors.len()], &fixes).unwrap();
    let clusters = (0..errors.len()).map(|scan| (scan / scans_a_point) as u32).collect();
    Measurement { clusters, ..measured(evaluation) }
}

/// A simulated test, and how far the luck of one training moves all of its errors.
#[derive(Debug, Clone, Copy)]
struct Trial {
    points: usize,
    scans_a_point: usize,
    seeds: u64,
    luck: f64,
}

const ONE_SEED: Trial = Trial { points: 0, scans_a_point: 1, seeds: 1, luck: 0.0 };

/// Two pipelines whose skewed errors depend on the point, on the pipeline there, and on the scan.
fn pair(
    Trial { points, scans_a_point, seeds, luck }: Trial,
    ratio: f64,
    rng: &mut Rng,
) -> [ComparisonRow; 2] {
    let mut draw = || (-(1.0 - rng.random::<f64>()).ln()).sqrt();
    let hardness = Vec::from_iter((0..points).map(|_| 6.0 * draw()));
    [ratio, 1.0].map(|ratio| {
        let usual =
            Vec::from_iter(hardness.iter().flat_map(|it| vec![ratio * it * draw(); scans_a_point]));
        let training = |seed| {
            let factor = 1.0 + luck * draw();
            let errors = usual.iter().map(|error| factor * error * (0.7 + 0.3 * draw()));
            Measurement { seed, ..with_errors(&Vec::from_iter(errors), scans_a_point) }
        };
        ComparisonRow::new("", (0..seeds).map(training).collect())
    })
}

#[allow(clippy::print_stdout)]
fn share_with(verdicts: &[Verdict], runs: u32, trial: Trial, ratio: f64) -> f64 {
    let mut rng = Run::seeded(1).rng();
    let is_one = |_: &u32| {
        let [ours, theirs] = pair(trial, ratio, &mut rng);
        verdicts.contains(&Difference::new(Figure::MEAN, &ours, &theirs).unwrap().verdict())
    };
    let share = (0..runs).filter(is_one).count() as f64 / f64::from(runs);
    println!("{trial:?}, ratio {ratio}: {verdicts:?} in {share}");
    share
}

#[test]
#[ignore = "simulates 20,000 comparisons"]
fn equal_pipelines_are_told_apart_in_about_one_run_in_twenty() {
    for trial in [
        Trial { points: 8, scans_a_point: 5, ..ONE_SEED },
        Trial { points: 30, scans_a_point: 10, ..ONE_SEED },
        Trial { points: 200, ..ONE_SEED },
        Trial { points: 100, seeds: 3, luck: 0.5, ..ONE_SEED },
        Trial { points: 60, seeds: 5, luck: 0.5, ..ONE_SEED },
    ] {
        let share = share_with(&[Verdict::Better, Verdict::Worse], 4000, trial, 1.0);
        assert!((0.03..0.07).contains(&share), "{trial:?}: {share}");
    }
}

#[test]
fn a_tenth_less_error_is_found_in_a_thousand_scans_and_no_less_is_not() {
    let trial = Trial { points: 1111, ..ONE_SEED };
    assert!(share_with(&[Verdict::Better], 100, trial, 0.9) > 0.9);
    assert!(share_with(&[Verdict::Better, Verdict::Worse], 100, trial, 1.0) < 0.1);
}

#[test]
fn a_lead_of_two_scans_in_400_is_too_close_to_call() {
    let row = |name, wrong: i32| {
        let place =
            |scan| Labels::place(if scan % 10 == 0 && scan / 10 < wrong { "b" } else { "a" });
        let fixes = Vec::from_iter((0..400).map(|scan| fix_at(&place(scan))));
        ComparisonRow::new(
            name,
            vec![measured(Evaluation::new(&vec![Labels::place("a"); 400], &fixes).unwrap())],
        )
    };
    let verdict = |rows| Comparison { rows, decided_by: None }.verdict().unwrap();
    assert_eq!(verdict(vec![row("fusion", 7), row("knn", 5)]), "Too close to call: knn and fusion");
    assert_eq!(verdict(vec![row("fusion", 30), row("knn", 5)]), "The most accurate: knn");
}

#[test]
fn repeats_of_a_scan_narrow_no_interval_and_seeds_that_differ_widen_it() {
    let errors = Vec::from_iter((1..=20).map(f64::from));
    let interval = |runs| ComparisonRow::new("", runs).estimate(Figure::MEAN).unwrap().interval();
    let once = interval(vec![with_errors(&errors, 1)]).unwrap();
    let repeated = Vec::from_iter(errors.iter().flat_map(|&error| [error; 30]));
    assert_eq!(interval(vec![with_errors(&repeated, 30)]), Some(once));
    // The mean is 10.5, and its standard error 1.32.
    assert!((once[0] - 7.8).abs() < 0.3 && (once[1] - 13.2).abs() < 0.3, "{once:?}");
    assert_eq!(interval(vec![with_errors(&repeated, 120)]), None);

    let seeded = |seed, error| Measurement { seed, ..with_errors(&[error; 20], 1) };
    // Student's interval for these three is 2.516 to 7.484.
    let [low, high] = interval(vec![seeded(0, 4.0), seeded(1, 5.0), seeded(2, 6.0)]).unwrap();
    assert!((low - 2.516).abs() < 0.05 && (high - 7.484).abs() < 0.05, "{low} {high}");
}

#[test]
fn a_perfect_share_still_has_an_interval() {
    let row = ComparisonRow::new("", vec![with_errors(&[1.0; 120], 10)]);
    assert_eq!(row.estimate(Figure::WITHIN_1_5_M).unwrap().interval(), Some([0.75, 1.0]));
}

#[test]
fn sites_combine_as_a_geometric_mean_with_a_narrower_interval() {
    let errors = Vec::from_iter((1..=20).map(f64::from));
    let site =
        ComparisonRow::new("", vec![with_errors(&errors, 1)]).estimate(Figure::MEAN).unwrap();
    let scaled = |factor: f64| site.paired(&site, |value, _| factor * value);
    let mean = Estimate::geometric_mean([0.5, 1.0, 1.0, 2.0].map(scaled)).unwrap();
    let width = |estimate: &Estimate| estimate.interval().map(|[low, high]| high - low).unwrap();
    assert!((mean.value - 10.5).abs() < 1e-9 && (width(&mean) / width(&site) - 0.5).abs() < 0.1);
}

#[test]
fn a_comparison_is_one_table_and_an_object_for_each_pipeline() {
    let row = |name, error| ComparisonRow::new(name, vec![with_errors(&[error; 8], 1)]);
    let comparison = Comparison { rows: vec![row("knn", 2.0), row("mine", 1.0)], decided_by: None };
    let json = serde_json::to_value(&comparison).unwrap();
    assert_eq!((&json[0]["mean_error"], &json[0]["training_seconds"]), (&2.0.into(), &1.5.into()));
    assert_eq!(json[0]["p95_error_interval"], serde_json::json!([2.0, 2.0]));
    assert_eq!(
        (&json[0]["against"][0]["difference"], &json[0]["against"][0]["verdict"]),
        (&1.0.into(), &"worse".into())
    );
    let cell = "2.00 m (2.00 to 2.00)";
    assert_eq!(comparison.table().rows[0], ["knn", cell, cell, cell, "1.5 s", "40.0 µs", "2.5 MB"]);
    assert_eq!(
        comparison.pairs().unwrap().rows,
        [["mine", "knn", "-1.00 m (-1.00 to -1.00)", "better"]]
    );
}
