use wifix_core::{Labels, Scan};
use wifix_ingest::{Omission, ReadOptions, Recorded, read, record};

use crate::*;

fn scan(number: usize) -> Scan {
    in_place("café", &[(A, -30.5 - number as f32)])
}

#[test]
fn only_a_repeat_of_the_last_scan_is_declined() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcomes = [0, 0, 1, 0].map(|number| record(file.path(), &scan(number)).unwrap());
    let added = |scans| Recorded::Added { scans };
    assert_eq!(outcomes, [added(1), Recorded::Repeat, added(2), added(3)]);
    assert!(record(file.path(), &Scan::default()).is_err());
    assert!(record(file.path(), &Scan::new([(A, 55.0)])).is_err());
    assert_eq!(scans(std::fs::read(&file).unwrap()), [0, 1, 0].map(scan));
}

#[test]
fn a_write_cut_at_any_byte_loses_no_earlier_scan() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), &scan(0)).unwrap();
    let first = std::fs::read(&file).unwrap().len();
    record(file.path(), &scan(1)).unwrap();
    let both = std::fs::read(&file).unwrap();
    for length in first + 1..both.len() {
        let is_whole = length == both.len() - 1;
        let loaded = load(&both[..length]);
        assert_eq!(loaded.notes.omitted(Omission::CutLine), usize::from(!is_whole));
        std::fs::write(&file, &both[..length]).unwrap();
        record(file.path(), &scan(2)).unwrap();
        let expected: Vec<_> = loaded.survey.scans().chain([scan(2)]).collect();
        assert_eq!(
            (scans(std::fs::read(&file).unwrap()), &expected[0]),
            (expected.clone(), &scan(0))
        );
    }
}

#[test]
fn concurrent_writers_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("home.jsonl");
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                (0..10).for_each(|n| _ = record(path, &scan(10 * writer + n)).unwrap())
            });
        }
    });
    let recorded: Vec<_> = read(path, &ReadOptions::default()).unwrap().survey.scans().collect();
    assert!(recorded.len() == 40 && (0..40).all(|number| recorded.contains(&scan(number))));
}

#[test]
fn a_file_of_another_kind_is_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for contents in
        [b"room,ap1".to_vec(), b"[\n{\"readings\":{}}\n]".to_vec(), gzip("{\"readings\":{}}\n")]
    {
        std::fs::write(&file, &contents).unwrap();
        assert!(record(file.path(), &scan(0)).unwrap_err().to_string().contains("JSON Lines"));
        assert_eq!(std::fs::read(&file).unwrap(), contents);
    }
}

#[test]
fn a_repeat_is_told_even_if_another_device_came_between() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let is_repeat = |(device, number): (&str, usize)| {
        let labels = Labels { device: Some(device.into()), ..Labels::place("hall") };
        record(file.path(), &scan(number).with(labels)).unwrap() == Recorded::Repeat
    };
    assert_eq!(
        [("ann", 0), ("bob", 1), ("ann", 0), ("ann", 2)].map(is_repeat),
        [false, false, true, false]
    );
}

#[test]
fn a_survey_of_rooms_may_gain_coordinates_and_is_read_as_rooms_meanwhile() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), &scan(0)).unwrap();
    let unnamed = record(file.path(), &scan(1).with(Labels::at(1.0, 2.0)));
    assert!(unnamed.unwrap_err().to_string().contains("place names"));
    let named = Labels { place: Some("café".into()), ..Labels::at(1.0, 2.0) };
    record(file.path(), &scan(1).with(named)).unwrap();
    assert_eq!(scans(std::fs::read(&file).unwrap()), [0, 1].map(scan));
}
