//! `wifix health` and tracks.

use serde_json::Value;
use wifix::sim::Simulation;
use wifix::{Position, Survey, ingest};

use crate::Folder;

pub const SILENCED: &str = "02:00:00:00:00:04";

pub fn json_lines(scans: &Survey) -> String {
    let mut text = Vec::new();
    ingest::write_json_lines(&mut text, scans).unwrap();
    String::from_utf8(text).unwrap()
}

pub fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A folder whose `model` is the default pipeline, trained on this survey.
pub fn trained_on(survey: &Survey) -> Folder {
    let folder = Folder::new();
    folder.write("survey.jsonl", json_lines(survey));
    folder.ok("train survey.jsonl -o model");
    folder
}

/// Visits by four devices, none of which hears [`SILENCED`].
pub fn outage(site: &Simulation, count: usize) -> Survey {
    let mut scans = site.visits(count);
    let silenced = scans.access_point(SILENCED);
    scans.retain_readings(|number, _| number != silenced);
    scans
}

#[test]
fn health_names_the_silent_access_point() {
    let site = Simulation::home(1);
    let folder = trained_on(&site.survey(20));
    folder.write("scans.jsonl", json_lines(&outage(&site, 100)));
    let report: Value =
        serde_json::from_str(&folder.ok("health model scans.jsonl --json")).unwrap();
    assert_eq!(report["findings"][0]["access_point"], SILENCED);
    assert_eq!(report["findings"][0]["condition"], "silent");
    let text = folder.ok("health model scans.jsonl");
    assert!(
        text.contains("5 healthy, 1 silent, 0 moved, 0 new") && text.contains(SILENCED),
        "{text}"
    );
    folder.refused("health model missing.csv", &["missing.csv"]);
}

#[test]
fn tracking_steadies_a_phone_by_a_wall_and_follows_it_next_door() {
    let mut changes = [0; 2];
    for site in (0..4).map(Simulation::home) {
        let folder = trained_on(&site.survey(30));
        let spots =
            [site.by_a_wall(); 200].into_iter().chain([site.middle_of("bedroom").unwrap(); 3]);
        folder.write("scans.jsonl", json_lines(&site.scans_at(spots)));
        for (changes, option) in changes.iter_mut().zip(["", "--track"]) {
            let fixes = parsed(
                &folder
                    .ok(&format!("locate model scans.jsonl --format jsonl --best-guess {option}")),
            );
            *changes +=
                fixes[..200].windows(2).filter(|pair| pair[0]["place"] != pair[1]["place"]).count();
            assert_eq!(fixes[202]["place"], "bedroom");
        }
    }
    assert!(changes[0] >= 20 && changes[0] >= 5 * changes[1], "{changes:?}");
}

#[test]
fn scans_that_cannot_be_tracked_are_located_alone_with_a_note() {
    let folder = Folder::trained();
    let output = folder
        .wifix("locate model survey.csv --track")
        .assert()
        .success()
        .stdout(folder.ok("locate model survey.csv"));
    assert!(
        String::from_utf8_lossy(&output.get_output().stderr)
            .contains("8 scans lack a `device` or a `time`")
    );
}

/// A walk whose scans say how far it went, to within 10 cm.
pub fn walk_with_motion(site: &Simulation, steps: usize) -> Survey {
    let (mut walk, mut last) = (site.walk(0, steps), None);
    for labels in walk.labels_mut() {
        let Some(Position::Metres { x, y }) = labels.position else { continue };
        let way = |[east, north]: [f64; 2]| {
            [x - east, y - north].map(|it| (10.0 * it).round() as f32 / 10.0)
        };
        labels.moved = last.replace([x, y]).map(way);
    }
    walk
}

#[test]
fn motion_lowers_the_error_of_a_track_and_the_report_draws_it() {
    let site = Simulation::demo(1);
    let folder = trained_on(&site.survey(3));
    folder.write("walk.jsonl", json_lines(&walk_with_motion(&site, 150)));
    let [alone, tracked, smoothed] = ["", "--track", "--smooth"].map(|option| {
        let figures =
            folder.ok(&format!("evaluate model walk.jsonl --json --report report.html {option}"));
        let page = String::from_utf8(folder.read("report.html")).unwrap();
        assert_eq!(page.contains("<polyline class=\"placed\""), !option.is_empty());
        parsed(&figures.replace('\n', ""))[0]["mean_error"].as_f64().unwrap()
    });
    assert!(tracked < 0.9 * alone && smoothed < 0.9 * tracked, "{alone}, {tracked}, {smoothed}");
    assert_eq!(folder.ok("locate model walk.jsonl --smooth").lines().count(), 151);
}

#[test]
fn scans_out_of_order_or_far_apart_get_a_note() {
    let folder = Folder::trained();
    for (times, note) in [([9, 5], "1 scans are earlier"), ([5, 9000], "no device has two scans")] {
        let scan =
            |time| format!("{{\"readings\":{{\"front\":-41}},\"device\":\"a\",\"time\":{time}}}\n");
        folder.write("scans.jsonl", times.map(scan).concat());
        let output = folder.wifix("locate model scans.jsonl --track").assert().success();
        assert!(String::from_utf8_lossy(&output.get_output().stderr).contains(note), "{note}");
    }
}
