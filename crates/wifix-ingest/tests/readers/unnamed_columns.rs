//! Tables with no header, whose columns go by their order.

use wifix_core::{Labels, Position, Scan};
use wifix_ingest::ReadOptions;

use crate::{columns, load, load_with, refused, refused_with, scans, scans_with};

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
fn a_coordinate_that_could_be_a_strength_is_asked_about() {
    let rows = "-60,100,100,-20,5,1\n100,-60,-55,-30,9,1\n".repeat(4);
    refused(&rows, &["--column signal=4", "--column x=4 --column y=5 --column floor=6"]);
    let first = |roles| scans_with(&rows, &columns(roles)).remove(0);
    assert_eq!(
        first("signal=4"),
        Scan::new([("ap1", -60.0), ("ap4", -20.0)]).with(Labels::at(5.0, 1.0))
    );
    assert_eq!(first("x=4 y=5"), Scan::new([("ap1", -60.0)]).with(Labels::at(-20.0, 5.0)));
    // No coordinate goes up and down while the other stays the same.
    let wavering = "-60,100,100,-20,5,1\n100,-60,-55,-23,5,1\n".repeat(4);
    assert_eq!(load(wavering).notes.numbered_columns, Some(4));
}

#[test]
fn a_column_that_counts_rows_is_no_coordinate() {
    let table = |row: fn(usize) -> String| String::from_iter((1..=12).map(row));
    let first = |text: String| scans(text).remove(0).labels;
    let at = Labels::at(1.5, 0.5);
    assert_eq!(first(table(|id| format!("{id},-50,-60,{}.5,0.5\n", id % 3))), at);
    assert_eq!(first(table(|id| format!("-50,-60,{}.5,0.5,{id}\n", id % 3))), at);
    // So does the x of a corridor.
    for corridor in
        [table(|x| format!("{x},2,1,-50,-60\n")), table(|x| format!("-50,-60,{x},2,1\n"))]
    {
        refused(corridor, &["could be a label or an id"]);
    }
    let wide_grid =
        String::from_iter((0..24).map(|it| format!("-50,-60,{},{},1\n", it / 4, it % 4)));
    assert_eq!(load(wide_grid).survey.labels()[23].position, Labels::at(5.0, 3.0).position);
    // A grid's x counts up too.
    let grid = table(|step| format!("-50,-60,{},{},7\n", step % 4, step / 4));
    assert_eq!(first(grid), Labels { floor: Some("7".into()), ..Labels::at(1.0, 0.0) });
}

#[test]
fn an_id_that_could_be_a_coordinate_or_a_floor_is_asked_about() {
    let id = |row: usize| if row < 12 { row + 1 } else { 0 };
    let rows = (0..20).map(|row| format!("{},{}.5,{}.5,-50,-60\n", id(row), row / 4, row % 4));
    let text = String::from_iter(rows);
    refused(
        &text,
        &["column 1", "--column x=1 --column y=2 --column z=3", "--column x=2 --column y=3"],
    );
    assert_eq!(scans_with(&text, &columns("x=2 y=3"))[1].labels, Labels::at(0.5, 1.5));

    let rows = (0..20).map(|row| format!("-50,-60,{}.5,2.5,{}\n", row / 2, row / 2));
    refused(
        String::from_iter(rows),
        &["column 5 could be a label or an id", "with --column x=3 --column y=4"],
    );
}

#[test]
fn a_column_of_times_is_known_by_its_values() {
    for time in ["1706693400", "1706693400000", "20240131093000", "2024-01-31 09:30:00"] {
        let labels =
            scans(format!("{time},-50,-60,1.5,2\n{time},-55,-65,3.5,2\n")).remove(0).labels;
        assert_eq!(
            labels,
            Labels { time: Some(1_706_693_400.0), ..Labels::at(1.5, 2.0) },
            "{time}"
        );
    }
}

#[test]
fn a_magnetometer_is_no_access_point() {
    let text = "0.12,9.71,-21.37,-34.92,12.05\n0.31,9.85,-20.66,-35.48,12.71\n".repeat(6);
    refused(&text, &["magnetometer", "--column signal=3 --column signal=4"]);
    assert_eq!(load_with(&text, &columns("signal=3 signal=4 x=1 y=2")).survey.len(), 12);
    let averages = "-61.25,-74.5,1.5,2\n-66.75,-70.25,3.5,2\n".repeat(6);
    assert_eq!(load(averages).notes.numbered_columns, Some(2));
}

#[test]
fn degrees_are_not_taken_for_metres() {
    let rows = "-50,51.214,4.425\n-60,51.247,4.486\n".repeat(4);
    let advice = ["--column lat=3 --column lon=2", "the other way round"];
    refused(&rows, &advice);
    assert!(load_with(&rows, &columns("x=2 y=3")).notes.remarks.concat().contains(advice[0]));
    refused("ap1,x,y\n-50,4.40251,51.21941\n-60,4.40262,51.21955\n", &["if they are degrees"]);
    refused(format!("ap1,x,y\n{rows}"), &["--column lat=y --column lon=x"]);
    let unnamed = load(format!("0,1,2\n{rows}")).notes.remarks.concat();
    assert!(unnamed.contains("--column lat=1 --column lon=2"), "{unnamed}");
    let position = scans_with(&rows, &columns("lat=2 lon=3"))[0].labels.position;
    assert_eq!(position, Some(Position::Degrees { lat: 51.214, lon: 4.425 }));
}

#[test]
fn a_survey_that_stands_still_at_first_is_in_metres() {
    let still = "12.34567,8.76543,-50\n12.34891,8.76112,-51\n".repeat(1500);
    assert_eq!(load(format!("x,y,ap1\n{still}20.5,3.5,-70\n")).survey.len(), 3001);
}
