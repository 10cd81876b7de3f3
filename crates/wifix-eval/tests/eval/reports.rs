use wifix_core::{Fix, Labels, Position, Scan, Site, Survey};
use wifix_eval::{
    Comparison, ComparisonRow, Evaluation, FloorPlan, Inspection, Report, SiteResults, Summary,
};
use wifix_sim::Simulation;

use crate::{MARKUP, assert_stays_text, fix_at, measured};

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
    let confused =
        ">library, floor 2, archive</td><td data-column=\"Placed in\">library, floor 2, court<";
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
    let far = Evaluation::new(
        &vec![Labels::at(0.0, 0.0); 300],
        &vec![fix_at(&Labels::at(99.0, 0.0)); 300],
    )
    .unwrap();
    let rows = [("far", far), ("near", evaluation)]
        .map(|(name, it)| ComparisonRow::new(name, vec![measured(it)]));
    let comparison = Comparison { rows: rows.into(), decided_by: None };
    let page = Report::default().comparison(&comparison, &site).unwrap();
    assert!(page.contains("The most accurate: near") && section(&page, "Cost").contains("far"));
}

#[test]
fn a_plan_is_embedded_once_and_lies_under_its_floors() {
    let (evaluation, site) = demo();
    let report = |floor: &str| {
        let mut plan = FloorPlan::new(IMAGE, [0.0, 0.0, 81.0, 22.5]).unwrap();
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
    let upside_down = FloorPlan::new(IMAGE, [3.9999, 51.001, 4.0001, 51.0]).unwrap();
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
    let row = ComparisonRow::new(MARKUP, vec![measured(evaluation.clone())]);
    let comparison = Comparison { rows: vec![row.clone(), row], decided_by: None };
    let report = Report { title: MARKUP.into(), notes: vec![MARKUP.into()], plans: Vec::new() };
    let inspection = Inspection::of_survey(&survey);
    assert!(!inspection.to_string().contains('\u{1b}'));
    assert_stays_text(&report.inspection(&inspection).unwrap());
    assert_stays_text(&report.evaluation(&evaluation, &site).unwrap());
    assert_stays_text(&report.comparison(&comparison, &site).unwrap());
    let (name, names) = (MARKUP.to_owned(), vec![MARKUP.to_owned()]);
    let sites =
        vec![SiteResults { site: name.clone(), reading: vec![], notes: names.clone(), comparison }];
    assert_stays_text(&report.experiment(&Summary {
        sites,
        pipelines: names.clone(),
        baseline: name,
        notes: names,
    }));
}

#[test]
fn a_large_site_still_gives_a_small_page() {
    let survey = Simulation::campus(3, 1000, 8000).survey(1);
    let page = Report::default().inspection(&Inspection::of_survey(&survey)).unwrap();
    assert!(page.len() < 1_000_000 && page.contains("24 of the 88 floors"), "{}", page.len());
}

#[test]
fn every_case_of_a_fault_is_listed_by_number_and_marked() {
    let mut survey = Simulation::demo(1).survey(5);
    let moved = [10, 11, 200, 330, 470, 610, 760, 1400];
    for scan in moved {
        survey.labels_mut()[scan] = survey.labels()[(scan + 750) % 1500 / 5 * 5 + 2].clone();
    }
    let inspection = Inspection::of_survey(&survey);
    assert_eq!(inspection.faults[0].scans, moved.map(|scan| scan + 1));
    let json = serde_json::to_value(&inspection.faults[0]).unwrap();
    assert!(json["marks"][7]["case"] == 8 && json["marks"][7]["x"].is_number());
    let page = Report::default().inspection(&inspection).unwrap();
    assert!(section(&page, "Faults").contains("<b>L8</b> scan 1401: labelled"));
    let maps = section(&page, "Maps");
    assert!(
        maps.contains("<title>L1, L2: scan 11")
            && maps.contains(">L1+</text>")
            && maps.contains(">L8</text>")
    );
    assert!(maps.contains(">archive</text>") && maps.contains("class=\"tick\""));
    assert!(section(&page, "Where to survey next").contains(">Points</th>"));
}

#[test]
fn a_part_with_no_signal_or_on_the_wrong_floor_is_where_to_survey_next() {
    let site = Simulation::demo(1);
    let (visits, mut survey) = (site.visits(600), site.survey(2));
    let is_bad = |labels: &Labels| labels.place == Some("archive".into());
    let upstairs = |labels: &Labels| fix_at(&Labels { floor: Some("9".into()), ..labels.clone() });
    for column in ["No signal", "Wrong floor"] {
        let fix = |(scan, labels): (usize, &Labels)| match is_bad(labels) {
            true if column == "No signal" => Fix::NO_SIGNAL,
            true => upstairs(labels),
            false => fix_at(&Labels {
                position: labels.position.map(|at| at.moved_by([scan as f64 % 5.0, 0.0])),
                ..labels.clone()
            }),
        };
        let fixes = Vec::from_iter(visits.labels().iter().enumerate().map(fix));
        let page = Report::default()
            .evaluation(&Evaluation::new(visits.labels(), &fixes).unwrap(), None)
            .unwrap();
        let next = section(&page, "Where to survey next");
        assert!(
            next.contains(column) && next.split("<tr>").nth(2).unwrap().contains("archive"),
            "{next}"
        );
    }

    survey = survey
        .scans()
        .map(|scan| if is_bad(&scan.labels) { Scan::default().with(scan.labels) } else { scan })
        .collect();
    let page = Report::default().inspection(&Inspection::of_survey(&survey)).unwrap();
    assert!(
        section(&page, "Where to survey next").split("<tr>").nth(2).unwrap().contains("archive")
    );
}

#[test]
fn a_crowded_map_keeps_its_worst_scans_and_devices_are_in_order() {
    let labels = |scan: u32| Labels {
        device: Some(format!("phone {}", scan % 13).into()),
        ..Labels::at(f64::from(scan % 50), 0.0)
    };
    let survey: Survey =
        (0..5000).map(|scan| Scan::new([("a", -50.0)]).with(labels(scan))).collect();
    let fix = |scan: u32| {
        fix_at(&Labels::at(f64::from(scan % 50), if scan % 1000 == 7 { 90.0 } else { 1.0 }))
    };
    let evaluation = Evaluation::new(survey.labels(), &Vec::from_iter((0..5000).map(fix))).unwrap();
    let page = Report::default().evaluation(&evaluation, &Site::learn(&survey).unwrap().0).unwrap();
    assert_eq!(page.matches("90.00 m off").count(), 5);
    assert!(page.find("phone 2<") < page.find("phone 12<"));
    assert!(section(&page, "Where to survey next").contains("\"Nearest surveyed point\">0.00 m<"));
}

#[test]
fn a_plan_that_is_no_image_or_misses_the_survey_is_named() {
    let square = [0.0, 0.0, 1.0, 1.0];
    for image in [&b""[..], b"\x89PNG", b"<html></html>", b"<svg>", b"%PDF-1.7 and so on and so on"]
    {
        assert!(FloorPlan::new(image, square).unwrap_err().to_string().contains("is not a PNG"));
    }
    let header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0";
    assert!(FloorPlan::new(header, square).unwrap_err().to_string().contains("cut short"));
    assert!(FloorPlan::new(IMAGE, [0.0, 0.0, f64::NAN, 1.0]).is_err());
    let points = demo().1.locations();
    let check = |edges| FloorPlan::new(IMAGE, edges).unwrap().check(&points);
    assert_eq!(check([0.0, 0.0, 81.0, 22.5]).unwrap(), None);
    assert!(check([100.0, 100.0, 181.0, 122.5]).unwrap_err().to_string().contains("holds none"));
    assert!(check([0.0, 0.0, 8.0, 8.0]).unwrap().unwrap().contains("holds only"));
    assert!(check([0.0, 0.0, 1600.0, 900.0]).unwrap().unwrap().contains("ten times"));
}
