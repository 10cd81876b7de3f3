use serde_json::json;
use wifix_core::{Labels, Position, Scan};
use wifix_ingest::{Omission, ReadOptions, read_request};

use crate::*;

fn requested(body: &serde_json::Value) -> wifix_ingest::Result<Vec<Scan>> {
    Ok(read_request(body.to_string().as_bytes())?.scans.scans().collect())
}

#[test]
fn json_lines_may_be_an_array_or_spread_over_lines() {
    let records = [
        json!({"readings": {"p": -50, "q": null}, "place": "hall", "remark": {"any": [1]}, "pos": {"x": 3}}),
        json!({"Room": "den", "readings": {"P": "-60.5"}}),
    ];
    let expected = [in_place("hall", &[("p", -50.0)]), in_place("den", &[("p", -60.5)])];
    let [first, second] = &records;
    for text in [
        format!("{first}\r\n\r\n{second}"),
        format!("{first:#}\n{second:#}"),
        json!(records).to_string(),
    ] {
        assert_eq!(scans(text), expected);
    }
    assert_eq!(requested(first).unwrap(), [Scan::new([("p", -50.0)])]);
}

#[test]
fn find3_records_keep_their_places_when_few_have_a_fix() {
    let record = |place, gps| {
        let sensors = json!({"wifi": {"0C:11:22:33:44:0A": -58}, "temperature": {"t": 21}});
        json!({"f": "home", "d": "phone", "t": 1_700_000_000_000_u64, "l": place, "s": sensors, "gps": gps})
    };
    let records = [
        record("hall", json!({})),
        record("den", json!({"lat": 1.5, "lon": 2.5})),
        record("", json!({})),
    ];
    let export = json!({"success": true, "message": "got 3", "data": records}).to_string();
    assert!(load(&export).notes.remarks[0].contains("--skip-unlabelled"));

    let scans = scans_with(&export, &ReadOptions { skip_unlabelled: true, ..Default::default() });
    let labels =
        |place| Labels { device: Some("phone".into()), time: Some(1.7e9), ..Labels::place(place) };
    assert_eq!(scans, ["hall", "den"].map(|place| Scan::new([(A, -58.0)]).with(labels(place))));
}

#[test]
fn geosubmit_drops_readings_much_older_than_the_rest() {
    let heard = json!([
        {"macAddress": A, "signalStrength": -50, "age": -900},
        {"macAddress": B, "signalStrength": -60, "age": 25_000},
    ]);
    let position = json!({"latitude": 1.5, "longitude": 2.5, "accuracy": 9});
    let document = json!({"items": [{"position": position, "wifiAccessPoints": heard}]});
    let loaded = load(gzip(document.to_string()));
    let labels =
        Labels { position: Some(Position::Degrees { lat: 1.5, lon: 2.5 }), ..Labels::default() };
    assert_eq!(loaded.survey.scans().collect::<Vec<_>>(), [Scan::new([(A, -50.0)]).with(labels)]);
    assert_eq!(loaded.notes.omitted(Omission::Stale), 1);
}

#[test]
fn a_geolocate_request_needs_no_field_and_ignores_the_others() {
    let heard = json!([
        {"macAddress": "0C-11-22-33-44-0A", "signalStrength": -50},
        {"macAddress": B},
        {"macAddress": B, "signalStrength": -40, "ssid": "home_nomap"},
        {"macAddress": "not:a:bssid", "signalStrength": -40},
        {},
    ]);
    let request = json!({"cellTowers": 7, "considerIp": "no", "wifiAccessPoints": heard});
    assert_eq!(requested(&request).unwrap(), [Scan::new([(A, -50.0)])]);
    assert!(matches!(requested(&json!({})).unwrap_err().kind, wifix_ingest::ErrorKind::Empty(_)));
    assert!(requested(&json!({"wifiAccessPoints": 3})).is_err());
}

#[test]
fn termux_gives_one_scan_or_its_error() {
    let list = json!([
        {"bssid": A, "rssi": -50, "ssid": "lab", "frequency_mhz": 2412, "timestamp": 90_000_000},
        {"bssid": B, "rssi": -60, "ssid": "lab", "frequency_mhz": 2412, "timestamp": 30_000_000},
    ]);
    assert_eq!(scans(format!("{list:#}")), [Scan::new([(A, -50.0)])]);
    assert_eq!(scans("[]"), [Scan::default()]);
    refused(r#"{"API_ERROR": "Location is off"}"#, &["Location is off"]);
    refused(r#"{"error": "Grant the location permission"}"#, &["Grant the location permission"]);
}

#[test]
fn faults_are_named_by_line() {
    let after = |line: &str| format!("{{\"readings\":{{\"p\":-50}}}}\n\n{line}\n");
    refused(after(r#"{"readings":{"p":-50,}}"#), &["line 3, column 22", "not valid JSON"]);
    refused(after(r#"{"readings":{"p":55}}"#), &["line 3", "`p`", "dBm"]);
    refused(after(r#"{"readings":{"p":-50},"x":1}"#), &["line 3", "both x and y"]);
    refused(after(r#"{"reading":{"p":-50}}"#), &["line 3", "`readings`"]);
    refused(after(r#"{"readings":{"p":-5"#), &["line 3"]);
    refused(r#"{"width": 3}"#, &["`readings`"]);
    assert!(requested(&json!({"place": "hall"})).is_err());
}

#[test]
fn geosubmit_drops_poor_positions_but_a_model_still_gets_their_scans() {
    let item = |accuracy, position_age, age| {
        let position =
            json!({"latitude": 1.5, "longitude": 2.5, "accuracy": accuracy, "age": position_age});
        json!({"position": position, "wifiAccessPoints": [{"macAddress": A, "signalStrength": -50, "age": age}]})
    };
    let items =
        [item(900, 0, 0), item(8, 120_000, 0), item(8, 0, 120_000), item(8, 50_000, 60_000)];
    let text = json!({ "items": items }).to_string();
    let loaded = load(&text);
    assert_eq!((loaded.survey.len(), loaded.survey.source(0).number), (1, 4));
    assert_eq!(loaded.notes.omitted(Omission::PoorPosition), 3);
    let options = ReadOptions { known_access_points: vec![A.into()], ..Default::default() };
    assert_eq!(scans_with(&text, &options).len(), 4);
}

#[test]
fn readings_and_positions_are_found_under_other_peoples_keys() {
    let list = json!([{"bssid": A, "rssi": -42}, {"BSSID": B, "level": "-65"}]);
    let sensor = json!({"x": 0.1, "y": 9.8});
    let expected = [Scan::new([(A, -42.0), (B, -65.0)]).with(Labels::at(1.5, 2.0))];
    for record in [
        json!({"pose": {"x": 1.5, "y": 2}, "aps": list, "accel": sensor, "tags": ["new"]}),
        json!({"pose": {"position": {"x": 1.5, "y": 2}, "quat": sensor}, "scan": {"networks": list}}),
        json!({"x": 1.5, "y": 2, "rssi": {A: -42, B: {"rssi": -65}}}),
        json!({"location": {"x": 1.5, "y": 2}, "samples": [{"results": list}]}),
        json!({"fingerprints": [{"x": 1.5, "y": 2, "low": [list[0]], "high": [list[1]]}]}),
    ] {
        assert_eq!(scans(record.to_string()), expected, "{record}");
        assert_eq!(requested(&record).unwrap()[0].readings, expected[0].readings, "{record}");
    }
    refused(
        json!([{"x": 1, "y": 2, "aps": [{"bssid": A, "rssi": 42}]}]).to_string(),
        &["`rssi`: 42"],
    );
}

#[test]
fn json_that_could_be_one_scan_or_many_is_refused() {
    let text = json!({"hall": {A: -40}, "den": {A: -70}}).to_string();
    refused(&text, &["several keys", "--column readings=KEY"]);
    assert_eq!(scans_with(&text, &columns("readings=den")), [Scan::new([(A, -70.0)])]);
    let rows = json!([{"room": "hall", "bssid": A, "rssi": -40}, {"room": "den", "bssid": A, "rssi": -70}]);
    refused(rows.to_string(), &["entries of several scans"]);
    let entries = [-40, -41, -42, -43].map(|dbm| json!({"bssid": A, "rssi": dbm}));
    refused(json!({"room": "hall", "samples": entries}).to_string(), &["entries of several scans"]);
}

#[test]
fn degrees_in_x_and_y_are_not_taken_for_metres() {
    let line = |step| format!("{{\"x\":4.40{step}1,\"y\":51.2001,\"readings\":{{\"p\":-50}}}}\n");
    let text = String::from_iter((0..8).map(line));
    refused(&text, &["--column lat=y --column lon=x"]);
    let position = scans_with(&text, &columns("lat=y lon=x"))[0].labels.position;
    assert_eq!(position, Some(Position::Degrees { lat: 51.2001, lon: 4.4001 }));
}

#[test]
fn other_records_show_which_part_of_a_date_is_the_day() {
    let times = |dates: [&str; 2]| {
        let text = dates.map(|date| format!("{{\"readings\":{{}},\"time\":\"{date} 09:30\"}}\n"));
        Vec::from_iter(scans(text.concat()).iter().map(|scan| scan.labels.time))
    };
    let expected = [Some(1_706_779_800.0), Some(1_706_693_400.0)];
    assert_eq!(
        [times(["01/02/2024", "31/01/2024"]), times(["2/1/2024", "1/31/2024"])],
        [expected; 2]
    );
}

#[test]
fn what_lies_under_other_keys_neither_hides_a_fault_nor_overrules_the_record() {
    let list = json!([{"bssid": A, "rssi": -42}]);
    let record = json!({"aps": [{"bssid": B, "rssi": "bad"}], "more": list});
    refused(record.to_string(), &["`bad`"]);
    let record = json!({
        "lat": 1.5, "lon": 2.5, "pose": {"x": 3, "y": 4}, "label": {"level": "high"},
        "aps": list, "cells": [{"address": "12345", "dbm": -90}],
    });
    let position = Some(Position::Degrees { lat: 1.5, lon: 2.5 });
    assert_eq!(
        scans(record.to_string()),
        [Scan::new([(A, -42.0)]).with(Labels { position, ..Labels::default() })]
    );
    assert_eq!(scans(format!("{}\n{record}\n", json!({"aps": []})))[0], Scan::default());
}

#[test]
fn an_option_names_a_key_at_any_depth_and_must_match_one() {
    let text = json!({"cell": {"centre": {"u": 1.5, "v": 2}}, "readings": {"p": -50}}).to_string();
    assert_eq!(scans_with(&text, &columns("x=u y=V"))[0].labels, Labels::at(1.5, 2.0));
    refused_with(&text, &columns("floor=storey"), &["`storey`", "no such key"]);
}

#[test]
fn an_id_is_kept_and_does_not_make_two_scans_of_two_bands() {
    let band = |name: &str| format!(r#"{{"id":7,"readings":{{"{name}":-50}}}}"#);
    let text = format!(r#"{{"id":"a1","place":"hall","low":{},"high":{}}}"#, band("p"), band("q"));
    assert_eq!(scans(&text), [in_place("hall", &[("p", -50.0), ("q", -50.0)])]);
    assert_eq!(load(&text).survey.labels()[0].id, Some("a1".into()));
}
