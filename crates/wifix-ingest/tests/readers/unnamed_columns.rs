//! Tables with no header, whose columns go by their order.

use wifix_core::{Position, Scan};
use wifix_ingest::ReadOptions;

use crate::{columns, load, refused, refused_with, scans, scans_with};

fn of_a_survey_with(columns: usize) -> ReadOptions {
    ReadOptions { survey_columns: Some(columns), ..ReadOptions::default() }
}

#[test]
fn a_very_strong_reading_renumbers_nothing() {
    let expected = |dbm: [f32; 3]| [Scan::new(["ap1", "ap2", "ap3"].into_iter().zip(dbm))];
    assert_eq!(scans("-50,-9,-60\n"), expected([-50.0, -9.0, -60.0]));
    assert_eq!(scans_with("-9,-50,-60\n", &of_a_survey_with(3)), expected([-9.0, -50.0, -60.0]));
    assert_eq!(scans_with("-50,-60,-9\n", &of_a_survey_with(3)), expected([-50.0, -60.0, -9.0]));
    assert_eq!(scans("-9,-50\n100,100\n")[0], Scan::new([("ap1", -9.0), ("ap2", -50.0)]));
}

#[test]
fn another_number_of_columns_than_the_surveys_is_refused() {
    assert_eq!(load("-50,-60,-70,1\n").notes.numbered_columns, Some(3));
    assert_eq!(scans_with("-50,-60,\n", &of_a_survey_with(2)), scans("-50,-60\n"));
    refused_with("-50,-60,1\n", &of_a_survey_with(3), &["2 columns", "had 3"]);
    refused_with("-50,-60,-70,-80\n", &of_a_survey_with(3), &["4 columns", "had 3"]);
}

#[test]
fn a_floor_of_0_is_no_access_point_though_0_is_the_marker() {
    let loaded = load("-50,0,1.5,2,0\n0,-60,4.5,3,0\n");
    assert_eq!(loaded.notes.numbered_columns, Some(2));
    assert_eq!(loaded.survey.labels()[0].floor, Some("0".into()));
}

#[test]
fn a_coordinate_that_could_be_a_strength_is_pointed_out() {
    let rows = "-60,100,100,-20,5,1\n100,-60,-55,-30,9,1\n".repeat(4);
    assert!(load(&rows).notes.remarks.concat().contains("--column x=4"));
    assert_eq!(load(rows.replace(",-20,", ",100,")).notes.remarks.len(), 1);
}

#[test]
fn degrees_are_not_taken_for_metres() {
    let rows = "-50,51.21403,4.42501\n-60,51.21447,4.42586\n".repeat(4);
    refused(&rows, &["--column lon=2 --column lat=3", "--column x=2 --column y=3"]);
    refused(format!("ap1,x,y\n{rows}"), &["if they are degrees"]);
    let position = scans_with(&rows, &columns("lat=2 lon=3"))[0].labels.position;
    assert_eq!(position, Some(Position::Degrees { lat: 51.21403, lon: 4.42501 }));
}
