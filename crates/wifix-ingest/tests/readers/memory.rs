//! Readings and labels that are held apart, in memory.

use polars::prelude::*;
use wifix_core::Labels;
use wifix_ingest::{ReadOptions, labels_to_frame, read_frame, read_readings};

fn named(readings: &[(&str, f32)]) -> Vec<(String, f32)> {
    readings.iter().map(|&(name, dbm)| (name.into(), dbm)).collect()
}

#[test]
fn readings_follow_the_rules_for_files() {
    let scan = [
        ("0C-11-22-33-44-55", -58.0),
        ("a", 100.0),
        ("b", -110.0),
        ("c", f32::NAN),
        ("d_nomap", -40.0),
    ];
    let options = ReadOptions { survey_unheard: Some(-110.0), ..ReadOptions::default() };
    let survey = read_readings([named(&scan)], &options).unwrap().survey;
    assert_eq!(
        Vec::from_iter(survey.scans().next().unwrap().readings),
        named(&[("0c:11:22:33:44:55", -58.0)])
    );
    let error = read_readings([named(&[("e", 58.0)])], &options).unwrap_err();
    assert!(error.to_string().starts_with("`e`: 58 is not a strength"));
}

#[test]
fn new_labels_replace_the_location_and_keep_the_rest() {
    let scans =
        df!("room" => ["hall", "den"], "device" => ["p", "q"], "ap1" => [-40, -70]).unwrap();
    let options = ReadOptions::default();
    let mut loaded = read_frame(&scans, &options).unwrap();
    loaded.relabel(&df!("x" => [0.0, 30.0], "y" => [1.0, 2.0]).unwrap(), &options).unwrap();
    assert_eq!(
        loaded.survey.labels()[1],
        Labels { device: Some("q".into()), ..Labels::at(30.0, 2.0) }
    );
    assert_eq!(
        labels_to_frame(loaded.survey.labels()).unwrap().get_column_names(),
        ["x", "y", "device"]
    );
    let error = loaded.relabel(&df!("room" => ["hall"]).unwrap(), &options).unwrap_err();
    assert_eq!(error.to_string(), "there are 2 scans, but 1 rows of labels");
}
