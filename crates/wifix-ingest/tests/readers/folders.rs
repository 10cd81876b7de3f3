//! Folders, and several files as one survey.

use wifix_core::{Labels, Scan};
use wifix_ingest::{Loaded, ReadOptions, Result, read, read_all};

use crate::walks::WALK;
use crate::*;

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn read_folder(files: &[(&str, &str)], options: &ReadOptions) -> Result<Loaded> {
    read(folder(files).path(), options)
}

fn scans_in(files: &[(&str, &str)], roles: &str) -> Vec<Scan> {
    read_folder(files, &columns(roles)).unwrap().survey.scans().collect()
}

#[track_caller]
fn assert_refused(files: &[(&str, &str)], cause: &str) {
    let message = read_folder(files, &ReadOptions::default()).map(drop).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn files_that_hold_no_scans_are_left_out_by_name() {
    let magnetometer = "0.12,9.71,-21.37,-34.92,12.05\n0.31,9.85,-20.66,-35.48,12.71\n".repeat(6);
    let files = [
        ("a.txt", WALK),
        ("b/home.learn.jsons", r#"{"l":"hall","s":{"wifi":{"p":-50}}}"#),
        ("floor.json", "{\"width\":3}"),
        ("notes.txt", "Taken on Monday, by the door.\nSee the plan.\n"),
        ("plan.png", ""),
        ("routers.csv", "ap,x,y\np,-20,4\nq,-31,7\n"),
        ("sensors.txt", &magnetometer),
    ];
    let Loaded { survey, notes } = read_folder(&files, &ReadOptions::default()).unwrap();
    assert_eq!(survey.len(), 3);
    assert_eq!(notes.other_files, files[2..].iter().map(|file| file.0).collect::<Vec<_>>());
}

#[test]
fn a_folder_with_no_scans_says_why() {
    assert_refused(&[("a.csv", "room,p\nhall,58\n")], "--scale unsigned");
    assert_refused(&[("a.png", "")], ".parquet");
    assert_refused(&[("a.csv", "-50,-60,1\n"), ("b.csv", "-50,-60,-70,2\n")], "the survey had 2");
}

#[test]
fn a_file_for_each_access_point_gives_whole_scans() {
    let heard = |p, q, x| Scan::new([("p", p), ("q", q)]).with(Labels::at(x, 0.0));
    let expected = [heard(-40.0, -70.0, 1.0), heard(-41.0, -71.0, 1.0), heard(-60.0, -50.0, 9.0)];
    let (p, q) = ("1,0,-40\n1,0,-41\n9,0,-60\n", "9,0,-50\n1,0,-70\n1,0,-71\n");
    let long = |name: &str, rows: &str| {
        format!("x,y,rssi,ssid\n{}", rows.replace('\n', &format!(",{name}\n")))
    };
    let files = [("1.csv", &*long("p", p)), ("2.csv", &long("q", q))];
    assert_eq!(scans_in(&files, ""), expected);
    let kept = folder(&files);
    let paths = ["1.csv", "2.csv"].map(|name| kept.path().join(name));
    assert!(read_all(&paths, &ReadOptions::default()).unwrap().survey.scans().eq(expected.clone()));

    let files = [("p.csv", &*format!("x,y,rssi\n{p}")), ("q.csv", &format!("x,y,rssi\n{q}"))];
    assert_refused(&files, "--column ap=@file");
    assert_eq!(scans_in(&files, "ap=@file"), expected);
    assert_refused(&[("1.csv", &long("p", p)), ("2.csv", &long("q", "5,5,-50\n"))], "too few");
}

#[test]
fn files_of_different_sites_or_days_stay_apart() {
    let day = "room,ap,rssi\nhall,p,-40\nhall,q,-70\n";
    assert_eq!(scans_in(&[("1.csv", day), ("2.csv", day)], "").len(), 2);
    let annex = "room,ap,rssi\nshed,r,-40\nshed,s,-70\n";
    assert_eq!(scans_in(&[("1.csv", day), ("2.csv", annex)], "").len(), 2);
    let twins = [("1.csv", day), ("2.csv", &annex.replace("shed", "hall"))];
    assert_refused(&twins, "--column building=@file");
    assert_eq!(scans_in(&twins, "building=@file").len(), 2);
}

#[test]
fn a_file_or_its_folder_may_name_the_place() {
    let files = [("up/den.csv", "ap1,ap2\n-40,-70\n"), ("up/hall.txt", crate::scanners::IW)];
    let labels = |place| Labels { floor: Some("up".into()), ..Labels::place(place) };
    let found = scans_in(&files, "place=@file floor=@folder");
    assert!(found.into_iter().map(|scan| scan.labels).eq(["den", "hall"].map(labels)));
    let remarks = read_folder(&files, &ReadOptions::default()).unwrap().notes.remarks.concat();
    assert!(remarks.contains("--column place=@file"), "{remarks}");
}

#[test]
fn a_partitioned_data_set_has_a_label_in_its_folders() {
    let found = scans_in(&[("floor=2/room=big%20hall/part-0.csv", "ap1,ap2\n-40,-70\n")], "");
    assert_eq!(found[0].labels, Labels { floor: Some("2".into()), ..Labels::place("big hall") });
}

#[test]
fn a_scan_keeps_its_number_in_its_own_file() {
    let files =
        [("a.csv", "room,p,q\nhall,-40,-70\n"), ("b.csv", "room,p,q\n,-41,-71\nden,-70,-40\n")];
    let options = ReadOptions { skip_unlabelled: true, ..Default::default() };
    let source = read_folder(&files, &options).unwrap().survey.select([1]).source(0);
    assert_eq!(source.number, 3);
    assert!(source.to_string().starts_with("scan 2 of ") && source.to_string().ends_with("b.csv"));
}
