//! Long tables, and labels in a second file.

use wifix_core::{Labels, Scan};
use wifix_ingest::{Format, Omission, ReadOptions};

use crate::*;

/// Options with these label files, each a name and its text, and the folder that holds them.
fn with_labels(files: &[(&str, &str)]) -> (ReadOptions, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let write = |&(name, text): &(&str, &str)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    (ReadOptions { labels: files.iter().map(write).collect(), ..Default::default() }, folder)
}

#[test]
fn rows_are_grouped_by_whatever_tells_the_scans_apart() {
    let expected = [
        in_place("hall", &[("p", -40.0), ("q", -70.0)]),
        in_place("hall", &[("p", -42.0), ("q", -71.0)]),
        in_place("den", &[("p", -80.0), ("q", -50.0)]),
    ];
    for text in [
        "scan,room,ap,rssi\n1,hall,p,-40\n2,hall,q,-71\n1,HALL,q,-70\n3,den,p,-80\n2,hall,p,-42\n3,den,q,-50",
        "sample,room,ap,rssi\n1,hall,p,-40\n1,,q,-70\n2,hall,p,-42\n2,,q,-71\n1,den,p,-80\n1,,q,-50",
        "t,room,mac,level\n5,hall,p,-40\n5,hall,q,-70\n6,hall,p,-42\n6,hall,q,-71\n7,den,p,-80\n7,den,q,-50",
        "id,room,ap,dBm\n1,hall,p,-40\n2,hall,q,-70\n3,hall,p,-42\n4,hall,q,-71\n5,den,p,-80\n6,den,q,-50",
        "room,ap,value\nhall,p,-40\nhall,p,-42\nden,p,-80\nhall,q,-70\nhall,q,-71\nden,q,-50",
    ] {
        let mut loaded = load(text);
        loaded.survey.labels_mut().iter_mut().for_each(|labels| labels.time = None);
        assert_eq!(loaded.survey.scans().collect::<Vec<_>>(), expected, "{text}");
        assert_eq!(loaded.notes.format, Format::LongTable);
    }
}

#[test]
fn the_bssid_is_the_key_and_dropped_readings_are_counted() {
    let loaded = load(format!(
        "scan,ssid,bssid,signal,rssi\n1,lab,{A},80,-50\n1,lab,{A},70,-60\n1,lab,{B},60,-70\n\
         2,home_nomap,{B},80,-50\n"
    ));
    let scans: Vec<_> = loaded.survey.scans().collect();
    assert_eq!(scans, [Scan::new([(A, -50.0), (B, -70.0)]), Scan::default()]);
    assert_eq!([Omission::Repeated, Omission::NoMap].map(|why| loaded.notes.omitted(why)), [1, 1]);
}

#[test]
fn a_wide_table_may_name_the_access_point_it_was_connected_to() {
    let loaded = load(format!("room,bssid,rssi,ap1,ap2,ap3\nhall,{A},-40,-40,-60,-70\n"));
    assert_eq!(loaded.notes.format, Format::WideTable);
}

#[test]
fn a_column_of_access_points_under_an_unusual_name_is_asked_for() {
    let text = "room,box,rssi\nhall,p,-40\nhall,q,-70\n";
    refused(text, &["--column ap=NAME"]);
    assert_eq!(
        scans_with(text, &columns("ap=box")),
        [in_place("hall", &[("p", -40.0), ("q", -70.0)])]
    );
}

#[test]
fn a_row_may_pair_each_strength_with_its_access_point() {
    let expected = [in_place("hall", &[(A, -40.0), (B, -70.0)]), in_place("den", &[(B, -50.0)])];
    let rows = format!("hall,{A},-40,{B},-70,,\nden,{B},-50,,,,\n");
    assert_eq!(scans(format!("room,bssid1,rssi1,bssid2,rssi2,bssid3,rssi3\n{rows}")), expected);
}

#[test]
fn labels_join_by_id() {
    let signals = "sample_id,ap_id,rssi\n7,1,-50\n7,2,-60\n3,1,-70\n";
    let (options, _folder) =
        with_labels(&[("labels.csv", "sample_id,x,y\n3,1,2\n9,0,0\n7.0,5,6\n")]);
    let loaded = load_with(signals, &options);
    assert_eq!(loaded.survey.labels(), [Labels::at(5.0, 6.0), Labels::at(1.0, 2.0)]);
    assert_eq!(loaded.notes.omitted(Omission::UnusedLabels), 1);
    assert_eq!(scans_with("id,ap1\n3,-50\n", &options)[0].labels, Labels::at(1.0, 2.0));
    refused_with("id,ap1\n4,-50\n", &options, &["labels.csv", "the id `4`"]);

    let (options, _folder) = with_labels(&[("labels.csv", "id,room\n7,a\n3,b\n7,c\n")]);
    refused_with(signals, &options, &["two rows", "`7`"]);
}

#[test]
fn labels_join_by_row_from_several_files_with_no_headers() {
    let files = [("points.csv", "1.5,2,0\n3,4,7.4\n"), ("test_device.csv", "Phone A\nPhone B\n")];
    let (options, _folder) = with_labels(&files);
    let options = ReadOptions { floor_height: Some(3.7), ..options };
    let (floor, device) = (Some("2".into()), Some("Phone B".into()));
    let expected =
        Scan::new([("ap2", -60.0)]).with(Labels { floor, device, ..Labels::at(3.0, 4.0) });
    assert_eq!(scans_with("-50,100\n100,-60\n", &options)[1], expected);
    refused_with("-50,100\n", &options, &["1 scans", "points.csv has 2 rows"]);
}

#[test]
fn a_fault_in_a_label_file_names_that_file() {
    let (options, _folder) = with_labels(&[("labels.csv", "x,y\n1,2\n3,far\n")]);
    refused_with("ap1\n-50\n-60\n", &options, &["labels.csv, line 3, column 2"]);
}
