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
        assert_eq!(crate::without_ids(&loaded.survey), expected, "{text}");
        assert_eq!(loaded.notes.format, Format::LongTable);
    }
}

#[test]
fn a_slip_in_a_places_name_does_not_split_its_scan() {
    let text = "scan,room,ap,rssi\n1,hall,p,-40\n1,Hall.,q,-70\n1,ｈａｌｌ,r,-60\n";
    assert_eq!(scans(text), [in_place("hall", &[("p", -40.0), ("q", -70.0), ("r", -60.0)])]);
}

#[test]
fn the_bssid_is_the_key_and_dropped_readings_are_counted() {
    let loaded = load(format!(
        "scan,ssid,bssid,signal,rssi\n1,lab,{A},80,-50\n1,lab,{A},70,-60\n1,lab,{B},60,-70\n\
         2,home_nomap,{B},80,-50\n"
    ));
    assert_eq!(
        crate::without_ids(&loaded.survey),
        [Scan::new([(A, -50.0), (B, -70.0)]), Scan::default()]
    );
    assert_eq!([Omission::Repeated, Omission::NoMap].map(|why| loaded.notes.omitted(why)), [1, 1]);
}

#[test]
fn a_wide_table_may_name_the_access_point_it_was_connected_to() {
    let text = format!("room,bssid,rssi,ap1,ap2,ap3\nhall,{A},-40,-40,-60,-70\n");
    refused(&text, &["--column ignore=rssi"]);
    let expected = in_place("hall", &[("ap1", -40.0), ("ap2", -60.0), ("ap3", -70.0)]);
    assert_eq!(scans_with(&text, &columns("ignore=rssi")), [expected]);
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

fn with_id(id: &str, x: f64, y: f64) -> Labels {
    Labels { id: Some(id.into()), ..Labels::at(x, y) }
}

#[test]
fn labels_join_by_id() {
    let signals = "sample_id,ap_id,rssi\n7,1,-50\n7,2,-60\n3,1,-70\n";
    let (options, _folder) =
        with_labels(&[("labels.csv", "sample_id,x,y\n3,1,2\n9,0,0\n7.0,5,6\n")]);
    let loaded = load_with(signals, &options);
    assert_eq!(loaded.survey.labels(), [with_id("7", 5.0, 6.0), with_id("3", 1.0, 2.0)]);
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

#[test]
fn a_label_file_of_times_or_from_pandas_is_told_by_its_values() {
    let files =
        [("crd.csv", "1.5,2\n3,4\n"), ("tms.csv", "20240131093000123\n20240131093003000\n")];
    let (options, _folder) = with_labels(&files);
    let expected = Labels { time: Some(1_706_693_403.0), ..Labels::at(3.0, 4.0) };
    assert_eq!(scans_with("-50,-60\n-55,-65\n", &options)[1].labels, expected);
    let swapped = ReadOptions { labels: options.labels, ..columns("x=2 y=1") };
    assert_eq!(
        scans_with("-50,-60\n-55,-65\n", &swapped)[1].labels.position,
        Labels::at(4.0, 3.0).position
    );

    let (options, _folder) = with_labels(&[("zones.csv", ",0\n0,7\n1,7\n")]);
    assert_eq!(scans_with(",0,1\n0,-50,-60\n1,-55,-65\n", &options)[1].labels, Labels::place("7"));
}

#[test]
fn a_number_in_an_option_is_a_column_of_the_label_file() {
    let (options, _folder) = with_labels(&[("where.csv", "7,1.5,2\n")]);
    let options = ReadOptions { labels: options.labels, ..columns("ignore=1") };
    let expected = Scan::new([("ap1", -50.0), ("ap2", -60.0)]).with(Labels::at(1.5, 2.0));
    assert_eq!(scans_with("-50,-60\n", &options), [expected]);
}

#[test]
fn a_walkers_packets_are_grouped_though_each_has_its_own_position() {
    let packet = |number: usize| {
        let (scan, ap) = (number / 3, number % 3);
        format!("{}.00{ap},ap{ap},-{},{scan}.00{ap},0\n", 100 + scan, 40 + number)
    };
    let rows = String::from_iter((0..12).map(packet));
    let heard = scans(format!("time,mac,rssi,x,y\n{rows}"));
    let labels = Labels { time: Some(101.0), ..Labels::at(1.0, 0.0) };
    assert_eq!(heard.len(), 4);
    assert_eq!(heard[1], Scan::new([("ap0", -43.0), ("ap1", -44.0), ("ap2", -45.0)]).with(labels));
    refused(format!("serial,mac,rssi,x,y\n{rows}"), &["12 rows do not group", "--column scan="]);
}

#[test]
fn a_column_that_numbers_the_rows_does_not_number_the_scans() {
    let rows = (0..8).map(|row| format!("{row},hall,ap{},-50\n", row % 2));
    assert_eq!(scans(format!("measurement,room,ap,rssi\n{}", String::from_iter(rows))).len(), 4);
}

#[test]
fn the_strength_may_be_a_mean_and_two_kinds_of_it_need_a_choice() {
    let expected = [in_place("hall", &[("p", -45.0), ("q", -64.0)])];
    assert_eq!(scans("mac,room,MinRSS,MeanRSS\np,hall,-49,-45\nq,hall,-69,-64\n"), expected);
    let text = "mac,room,raw,smoothed\np,hall,-49,-45\nq,hall,-69,-64\n";
    refused(text, &["--column signal=raw or --column signal=smoothed"]);
    assert_eq!(scans_with(text, &columns("signal=smoothed")), expected);
    let text = "mac,room,max\np,hall,-45\nq,hall,-64\n";
    refused(text, &["--column signal=max"]);
    assert_eq!(scans_with(text, &columns("signal=max")), expected);
}

#[test]
fn cell_towers_stale_readings_and_poor_positions_are_left_out() {
    let loaded = load(format!(
        "timestamp,latitude,longitude,locationAccuracy,locationAge,macAddress,wifiScanAge,signalStrength,Type\n\
         1,48.1,11.5,5,0,{A},300,-45,WIFI\n1,48.1,11.5,5,0,{B},25000,-77,WIFI\n\
         1,48.1,11.5,5,0,26201_7_5,300,-99,LTE\n\
         2,48.2,11.5,900,0,{A},300,-50,WIFI\n2,48.2,11.5,900,0,{B},300,-60,WIFI\n\
         3,48.3,11.5,5,60000,{A},300,-50,WIFI\n3,48.3,11.5,5,60000,{B},300,-60,WIFI\n"
    ));
    let readings = Vec::from_iter(loaded.survey.scans().map(|scan| scan.readings));
    assert_eq!(readings, [Scan::new([(A, -45.0)]).readings]);
    let reasons = [Omission::CellTower, Omission::Stale, Omission::PoorPosition];
    assert_eq!(reasons.map(|reason| loaded.notes.omitted(reason)), [1, 1, 2]);
}

#[test]
fn a_table_sorted_by_access_point_goes_by_its_times_if_they_agree() {
    let rows = |late: u8| {
        let q = [1, 2, 3].map(|scan| format!("{},hall,q,-7{scan}\n", 10 * scan + late)).concat();
        format!("time,room,ap,rssi\n0,hall,p,-40\n10,hall,p,-41\n20,hall,p,-42\n{q}")
    };
    let heard = |late| Vec::from_iter(scans(rows(late)).iter().map(|scan| scan.readings.len()));
    assert_eq!([heard(0), heard(3)], [vec![1, 2, 2, 1], vec![2, 2, 2]]);
}

#[test]
fn labels_with_the_same_ids_in_another_order_are_not_joined_by_row_unasked() {
    for (name, option) in [("point", "point"), ("", "1")] {
        let (options, _folder) =
            with_labels(&[("where.csv", &format!("{name},x,y\n1,1.5,0\n2,2.5,0\n"))]);
        let text = format!("{name},ap1\n2,-50\n1,-60\n");
        refused_with(
            &text,
            &options,
            &[&format!("--column scan={option}"), &format!("--column ignore={option}")],
        );
        let first = |role: &str| {
            let options = ReadOptions {
                labels: options.labels.clone(),
                ..columns(&format!("{role}={option}"))
            };
            scans_with(&text, &options).remove(0).labels
        };
        assert_eq!([first("scan"), first("ignore")], [Labels::at(2.5, 0.0), Labels::at(1.5, 0.0)]);
    }
}

#[test]
fn a_time_a_network_or_a_band_is_no_place_and_no_tower() {
    let rows = format!("1763976966,lab,{A},-40,5G\n1763976966,lab,{B},-70,2.4G\n").repeat(2);
    let loaded =
        load_with(format!("esp_stamp,wlan.ssid,mac,rssi,type\n{rows}"), &columns("ap=mac"));
    assert_eq!(Vec::from_iter(loaded.survey.scans()), vec![Scan::new([(A, -40.0), (B, -70.0)]); 2]);
}
