//! Parquet files and `DataFrame`s.

use polars::prelude::*;
use wifix_core::{Fix, Labels, Location, Status};
use wifix_ingest::{ReadOptions, fixes_to_frame, read_frame, stream};

use crate::{columns, gzip, load, refused, scans};

const AS_CSV: &str = "x,y,floor,room,time,ap1,ap2,ap3\n\
                      0.6,2,1,hall,1706693400,-40,100,-60.5\n3,4,2,den,1706693401,100,-70,\n";

pub fn survey() -> DataFrame {
    let room = Column::new("room".into(), ["hall", "den"]);
    let time = Column::new("time".into(), [1_706_693_400_000_i64, 1_706_693_401_000]);
    let columns = vec![
        Column::new("x".into(), [0.6_f32, 3.0]),
        Column::new("y".into(), [2_i64, 4]),
        Column::new("floor".into(), [1_u8, 2]),
        room.cast(&DataType::from_categories(Categories::global())).unwrap(),
        time.cast(&DataType::Datetime(TimeUnit::Milliseconds, None)).unwrap(),
        Column::new("ap1".into(), [-40_i8, 100]),
        Column::new("ap2".into(), ["100", "-70 dBm"]),
        Column::new("ap3".into(), [-60.5, f64::NAN]),
        Column::new("took".into(), [5_i64, 7])
            .cast(&DataType::Duration(TimeUnit::Microseconds))
            .unwrap(),
        Column::new("tags".into(), [Series::new("".into(), [-50]), Series::new("".into(), [-60])]),
    ];
    DataFrame::new(2, columns).unwrap()
}

pub fn parquet(mut frame: DataFrame) -> Vec<u8> {
    let mut bytes = Vec::new();
    let writer = ParquetWriter::new(&mut bytes).with_compression(ParquetCompression::Uncompressed);
    writer.with_row_group_size(Some(30_000)).finish(&mut frame).unwrap();
    bytes
}

#[test]
fn a_frame_and_its_parquet_give_what_its_csv_gives() {
    let loaded = read_frame(&survey(), &ReadOptions::default()).unwrap();
    assert_eq!(Vec::from_iter(loaded.survey.scans()), scans(AS_CSV));
    assert_eq!(scans(parquet(survey())), scans(AS_CSV));
    assert_eq!(scans(gzip(parquet(survey()))), scans(AS_CSV));
    assert!(
        load(parquet(survey())).notes.lines().contains(&"ignored columns: `tags`, `took`".into())
    );
}

#[test]
fn a_frame_may_be_long_and_takes_the_options_of_any_table() {
    let long = df!("id" => [1, 1, 2], "Raum Nr" => [7, 7, 8], "mac" => ["p", "q", "p"], "rssi" => [-40, -70, -60]);
    let survey = read_frame(&long.unwrap(), &columns("place=2")).unwrap().survey;
    assert_eq!(crate::without_ids(&survey), scans("room,p,q\n7,-40,-70\n8,-60,\n"));
}

#[test]
fn a_fault_is_named_by_row_and_column() {
    let frame = df!("room" => ["a", "b", "c"], "ap1" => [-50, -60, 55]).unwrap();
    let error = read_frame(&frame, &ReadOptions::default()).unwrap_err().to_string();
    assert!(error.starts_with("row 3, column 2 (`ap1`): 55 is not"), "{error}");
    refused(parquet(frame.clone()), &["input, row 3, column 2"]);
    refused(parquet(survey().select(["room", "tags"]).unwrap()), &["`tags`", "explode"]);
    refused(parquet(frame.clear()), &["no rows"]);
    refused(&parquet(frame)[..100], &["cannot be read as Parquet"]);
}

#[test]
fn a_large_parquet_file_streams_every_row_in_order() {
    let rows = || 0..70_000;
    let frame =
        df!("x" => Vec::from_iter(rows()), "y" => vec![0; 70_000], "ap1" => vec![-50; 70_000]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, parquet(frame.unwrap())).unwrap();
    let (mut labels, mut largest) = (Vec::new(), 0);
    let each = |block: wifix_core::Survey| {
        largest = largest.max(block.len());
        labels.extend_from_slice(block.labels());
        Ok::<_, wifix_ingest::Error>(())
    };
    stream(&[file.path()], &ReadOptions::default(), each).unwrap();
    assert!(largest < 5000 && labels.into_iter().eq(rows().map(|x| Labels::at(x.into(), 0.0))));
}

#[test]
fn fixes_come_back_with_the_columns_of_locate() {
    let guess = Location { position: Labels::at(1.5, 2.0).position, ..Location::default() };
    let fix = |status| Fix { status, best_guess: Some(guess.clone()), ..Fix::NO_SIGNAL };
    let fixes = [fix(Status::Located), fix(Status::Unknown), Fix::NO_SIGNAL];
    let x = |best_guess| {
        let frame = fixes_to_frame(&fixes, best_guess).unwrap();
        Vec::from_iter(frame["x"].f64().unwrap().iter())
    };
    assert_eq!([x(false), x(true)], [[Some(1.5), None, None], [Some(1.5), Some(1.5), None]]);
    let frame = fixes_to_frame(&fixes, false).unwrap();
    let names = Vec::from_iter(frame.columns().iter().map(|column| column.name().as_str()));
    assert_eq!(names.join(","), "scan,status,x,y,lat,lon,floor,building,place,confidence,radius");
    assert_eq!(frame["status"].str().unwrap().get(2), Some("no-signal"));
}
