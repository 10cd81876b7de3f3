use std::time::Duration;

use wifix_core::{Fix, Labels, Position, Scan, Site, Survey};
use wifix_eval::{Comparison, Evaluation, FloorPlan, Inspection, Report};
use wifix_sim::Simulation;

use crate::{MARKUP, assert_stays_text, fix_at};

const IMAGE: &[u8] = b"<svg xmlns='http://www.w3.org/2000/svg'/>";

/// Fixes that are 1 m off, but 20 m off and in the court for scans taken in the archive.
fn scored(visits: &Survey) -> Evaluation {
    let fix = |truth: &Labels| {
        let mut guess = truth.clone();
        let is_hard = truth.place == Some("archive".into());
        guess.position =
            truth.position.map(|at| at.moved_by([if is_hard { 20.0 } else { 1.0 }, 0.0]));
        guess.place = if is_hard { Some("court".into()) } else { guess.place };
        Fix { radius: Some(3.0), ..fix_at(&guess) }
    };
    Evaluation::new(visits.labels(), &Vec::from_iter(visits.labels().iter().map(fix))).unwrap()
}

fn demo() -> (Evaluation, Site) {
    let site = Simulation::demo(1);
    (scored(&site.visits(300)), Site::learn(&site.survey(1)).unwrap().0)
}

fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<h2>{heading}</h2>")).expect(heading);
    rest.split("<h2>").next().unwrap()
}

#[test]
fn an_evaluation_shows_where_the_errors_are() {
    let (evaluation, site) = demo();
    let page = Report::default().evaluation(&evaluation, &site).unwrap();
    assert!(page.contains("Error distribution") && page.contains("Radius coverage"));
    assert_eq!(section(&page, "Maps").matches("<figure").count(), 6);
    assert_eq!(section(&page, "Maps").matches("<line").count(), 300);
    assert!(section(&page, "By floor").contains("workshop, floor 1"));
    assert!(section(&page, "By device").contains("visitor-4"));
    let confused = "<td>library, floor 2, archive</td><td>library, floor 2, court</td>";
    assert!(section(&page, "Confused places").contains(confused));
    let next = section(&page, "Where to survey next");
    assert!(
        next.contains("archive")
            && next.matches("<tr>").count() == 1 + next.matches("archive").count()
    );
    assert!(!page.contains("src=") && !page.contains("href="), "it loads nothing");
}

#[test]
fn a_comparison_details_its_most_accurate_pipeline() {
    let (evaluation, site) = demo();
    let truth = [Labels::at(0.0, 0.0)];
    let far = Evaluation::new(&truth, &[fix_at(&Labels::at(99.0, 0.0))]).unwrap();
    let mut comparison = Comparison::default();
    for (name, scores) in [("far", far), ("near", evaluation)] {
        comparison.push(name, scores, Duration::ZERO, Duration::ZERO, 1);
    }
    let page = Report::default().comparison(&comparison, &site).unwrap();
    assert!(page.contains("The most accurate: near") && section(&page, "Cost").contains("far"));
}

#[test]
fn a_plan_is_embedded_once_and_lies_under_its_floors() {
    let (evaluation, site) = demo();
    let report = |floor: &str| {
        let mut plan = FloorPlan::new(IMAGE, "SVG", [0.0, 0.0, 81.0, 22.5]).unwrap();
        plan.floor = Some(floor.into());
        Report { plans: vec![plan], ..Report::default() }.evaluation(&evaluation, &site)
    };
    let page = report("1").unwrap();
    assert_eq!(
        (page.matches("data:image/svg+xml;base64,").count(), page.matches("<use").count()),
        (1, 2)
    );
    assert!(page.contains("translate(18 18.2) scale(524.0 145.6)"));
    assert!(report("7").unwrap_err().to_string().contains("matches no floor"));

    let square = [0.0, 0.0, 1.0, 1.0];
    assert!(
        FloorPlan::new(IMAGE, "pdf", square).is_err()
            && FloorPlan::new(b"", "png", square).is_err()
    );
    assert!(FloorPlan::new(IMAGE, "svg", [0.0, 0.0, f64::NAN, 1.0]).is_err());
}

#[test]
fn north_is_up_unless_the_plan_counts_downwards() {
    let scan = |lat, dbm| {
        let position = Some(Position::Degrees { lat, lon: 4.0 });
        Scan::new([("a", dbm)]).with(Labels { position, ..Labels::default() })
    };
    let (site, _) =
        Site::learn(&Survey::from_iter([scan(51.0, -40.0), scan(51.001, -80.0)])).unwrap();
    let page = |plans| {
        Report { plans, ..Report::default() }.inspection(&Inspection::of_site(&site)).unwrap()
    };
    assert!(page(vec![]).contains("d=\"M280 422h0M280 18h0\""));
    let upside_down = FloorPlan::new(IMAGE, "svg", [3.9999, 51.001, 4.0001, 51.0]).unwrap();
    assert!(page(vec![upside_down]).contains("d=\"M280 18h0M280 422h0\""));
}

#[test]
fn names_stay_text_in_every_report() {
    let mut survey = Simulation::demo(2).survey(2);
    survey.push(&Scan::new([(MARKUP, -50.0)]).with(Labels::at(1.0, 1.0)));
    for labels in survey.labels_mut() {
        for label in
            [&mut labels.place, &mut labels.building, &mut labels.floor, &mut labels.device]
        {
            *label = Some(format!("{MARKUP}{label:?}").into());
        }
    }
    let (evaluation, site) = (scored(&survey), Site::learn(&survey).unwrap().0);
    let mut comparison = Comparison::default();
    comparison.push(MARKUP, evaluation.clone(), Duration::ZERO, Duration::ZERO, 1);
    let report = Report { title: MARKUP.into(), notes: vec![MARKUP.into()], plans: Vec::new() };
    let inspection = Inspection::of_survey(&survey);
    assert!(!inspection.to_string().contains('\u{1b}'));
    assert_stays_text(&report.inspection(&inspection).unwrap());
    assert_stays_text(&report.evaluation(&evaluation, &site).unwrap());
    assert_stays_text(&report.comparison(&comparison, &site).unwrap());
}

#[test]
fn a_large_site_still_gives_a_small_page() {
    let survey = Simulation::campus(3, 1000, 8000).survey(1);
    let page = Report::default().inspection(&Inspection::of_survey(&survey)).unwrap();
    assert!(page.len() < 1_000_000 && page.contains("24 of the 88 floors"), "{}", page.len());
}
