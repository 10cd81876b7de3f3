//! These need the public surveys: `cargo xtask fetch`, or a folder in `WIFIX_DATA`.

use wifix::Survey;
use wifix::eval::{FaultKind, Inspection};
use xtask::surveys;

#[test]
#[ignore = "needs the public surveys"]
fn each_site_has_its_published_size() {
    let sizes = [
        ("uji", 19_937, 1111),
        ("cetc331", 955, 840),
        ("hcxy", 11_370, 860),
        ("syl", 8880, 1020),
        ("tampere", 697, 3951),
        ("antwerp", 8306, 8307),
        ("rooms", 1600, 400),
        ("minho", 980, 980),
        ("ncepu", 1720, 1680),
        ("sectors", 2240, 560),
    ];
    for (name, survey, test) in sizes {
        let site = surveys::load(name).unwrap();
        assert_eq!((site.survey.len(), site.test.len()), (survey, test), "{name}");
    }
    let murdoch = surveys::load("murdoch").unwrap();
    assert!(murdoch.survey.len() + murdoch.test.len() == 16_032 && !murdoch.test.is_empty());
}

fn cases(survey: &Survey, kind: FaultKind) -> Vec<String> {
    let faults = Inspection::of_survey(survey).faults.into_iter();
    faults.filter(|fault| fault.kind == kind).flat_map(|fault| fault.cases).collect()
}

fn doubtful_scans(survey: &Survey) -> usize {
    cases(survey, FaultKind::DoubtfulLabels).len()
}

/// Gives some scans the labels of the scan half of the survey further on.
fn mislabelled(survey: &Survey, count: usize) -> Survey {
    let mut changed = survey.clone();
    for scan in (0..count).map(|number| number * survey.len() / count) {
        let other = (scan + survey.len() / 2) % survey.len();
        changed.labels_mut()[scan] = survey.labels()[other].clone();
    }
    changed
}

fn with_hotspot(survey: &Survey) -> Survey {
    let carried = survey.scans().map(|mut scan| {
        scan.readings.insert("hotspot".into(), -35.0);
        scan
    });
    carried.collect()
}

#[test]
#[ignore = "needs the public surveys"]
fn inspection_flags_little_as_published_and_finds_planted_faults() {
    const PLANTED: usize = 20;
    let mut found_in_all = 0;
    for name in surveys::NAMES {
        let survey = surveys::load(name).unwrap().survey;
        let doubtful = doubtful_scans(&survey);
        let found = doubtful_scans(&mislabelled(&survey, PLANTED)).saturating_sub(doubtful);
        let [movers, carried] = [&survey, &with_hotspot(&survey)]
            .map(|survey| cases(survey, FaultKind::MovingAccessPoints));
        println!(
            "{name}: {doubtful} of {} labels doubted, {found} of {PLANTED} planted ones found; \
             moving: {movers:?}, and with a hotspot: {carried:?}",
            survey.len()
        );
        assert!(doubtful < survey.len() / 100 && movers.len() < 3, "{name}");
        let has_hotspot = carried.iter().any(|case| case.starts_with("hotspot"));
        assert!(
            has_hotspot || ["rooms", "sectors"].contains(&name),
            "{name}, which has coordinates"
        );
        found_in_all += found;
    }
    assert!(2 * found_in_all > PLANTED * surveys::NAMES.len());
}
