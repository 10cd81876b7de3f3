use serde_json::json;
use wifix_core::{Labels, Position, Scan};
use wifix_ingest::{Omission, ReadOptions, scan_from_geolocate, scan_from_json};

use crate::*;

#[test]
fn json_lines_may_be_an_array_or_spread_over_lines() {
    let records = [
        json!({"readings": {"p": -50, "q": null}, "place": "hall", "remark": {"any": [1]}}),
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
    assert_eq!(scan_from_json(first).unwrap(), expected[0]);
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
    assert_eq!(scan_from_geolocate(&request).unwrap(), Scan::new([(A, -50.0)]));
    assert_eq!(scan_from_geolocate(&json!({})).unwrap(), Scan::default());
    assert!(scan_from_geolocate(&json!({"wifiAccessPoints": 3})).is_err());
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
    assert!(scan_from_json(&json!({"place": "hall"})).is_err());
}
