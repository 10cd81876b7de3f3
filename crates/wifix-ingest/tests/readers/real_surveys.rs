//! The public surveys in the folder that `WIFIX_DATA` names, read with no more options than needed.

use std::path::PathBuf;

use wifix_core::Position;
use wifix_ingest::{Omission, ReadOptions, read};

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("WIFIX_DATA").expect("WIFIX_DATA is not set")).join(name)
}

#[test]
#[ignore = "needs WIFIX_DATA"]
fn each_has_its_published_size_and_marker() {
    for (file, labels, scans, access_points, unheard) in [
        ("uji/trainingData.csv", None, 19_937, 520, Some(100.0)),
        ("sod/Training_CETC331.csv", None, 955, 52, Some(100.0)),
        ("sod/Testing_HCXY_AP.csv", None, 860, 56, Some(100.0)),
        ("murdoch/fingerprint.csv", None, 16_032, 20, Some(-100.0)),
        ("rooms/wifi_localization.txt", None, 2000, 7, None),
        ("antwerp/x_val.csv", Some("antwerp/y_val.csv"), 8306, 72, Some(-200.0)),
        (
            "tampere/Training_rss_21Aug17.csv",
            Some("tampere/Training_coordinates_21Aug17.csv"),
            697,
            992,
            Some(100.0),
        ),
    ] {
        let options =
            ReadOptions { labels: labels.map(path).into_iter().collect(), ..Default::default() };
        let wifix_ingest::Loaded { survey, notes } = read(&path(file), &options).unwrap();
        let found = (survey.len(), survey.access_points().len(), notes.unheard);
        assert_eq!(found, (scans, access_points, unheard), "{file}");
        assert_eq!(notes.omitted(Omission::Time), 0, "{file}");
        for labels in survey.labels() {
            let is_degrees = matches!(labels.position, Some(Position::Degrees { .. }));
            assert_eq!(is_degrees, file.starts_with("antwerp"), "{file}");
            assert_eq!(labels.place.is_some(), labels.position.is_none(), "{file}");
        }
    }
}
