//! What the service says to good requests.

use serde_json::{Value, json};
use wifix::sim::Simulation;

use super::{Reply, SCAN, Served, eventually, gzipped};
use crate::live::{SILENCED, json_lines, outage, parsed, trained_on};
use crate::{Folder, SURVEY};

#[test]
fn answers_equal_those_of_the_command_line() {
    let site = Simulation::demo(1);
    let served = Served::start(trained_on(&site.survey(2)), "serve model", None);
    let expected = |scans: &str, options: &str| {
        served.folder.write("scans.jsonl", scans);
        parsed(&served.folder.ok(&format!("locate model scans.jsonl --format jsonl {options}")))
    };

    let mut visits = site.visits(60);
    visits.labels_mut().iter_mut().for_each(|labels| labels.device = None);
    let odd = r#"{"readings":{"elsewhere":-50}}
{"readings":{"02-00-00-00-00-01":-30,"02:00:00:00:00:20":-30}}"#;
    let scans = json_lines(&visits) + odd;
    for (query, option) in [("", ""), ("?best_guess=true", "--best-guess")] {
        let reply =
            served.ask(&format!("POST /v1/locate{query}"), &[], &json!(parsed(&scans)).to_string());
        assert_eq!(reply.json(), json!(expected(&scans, option)));
    }

    let walk = json_lines(&crate::live::walk_with_motion(&site, 30));
    let tracked = expected(&walk, "--track");
    assert_ne!(tracked, expected(&walk, ""));
    for (scan, mut fix) in walk.lines().zip(tracked) {
        fix["scan"] = 1.into();
        assert_eq!(served.locate(scan).json(), fix);
    }
}

#[test]
fn a_scan_may_come_in_any_shape_that_a_file_may_have() {
    let served = Served::corridor("");
    let (fix, heard) = (served.locate(SCAN).json(), json!({ "front": -41, "back": "-80" }));
    let list = json!([{ "bssid": "front", "rssi": -41 }, { "bssid": "back", "rssi": -80 }]);
    for scan in [
        json!({ "readings": heard, "x": "a label, which is ignored" }),
        json!({ "f": "home", "s": { "wifi": heard } }),
        json!({ "aps": list }),
        json!({ "wifiAccessPoints": list }),
        list.clone(),
    ] {
        assert_eq!(served.locate(&scan).json(), fix, "{scan}");
    }
    let two = served.locate(format!("[{SCAN},{SCAN}]")).json();
    assert_eq!(served.locate(format!("{SCAN}\n{SCAN}\n")).json(), two);
    assert_eq!(
        served.locate(json!({ "items": [{ "wifiAccessPoints": list }] })).json(),
        json!([fix])
    );
}

#[test]
fn an_outage_is_reported_worked_around_and_forgiven() {
    let site = Simulation::home(1);
    let scan = json_lines(&site.visits(1)).replace("\"device\"", "\"unnamed\"");
    for (option, down) in [("", format!("--down {SILENCED}")), ("--trust-all", String::new())] {
        let served =
            Served::start(trained_on(&site.survey(20)), &format!("serve model {option}"), None);
        served.locate(json!(parsed(&json_lines(&outage(&site, 100))))).json();
        assert_eq!(served.get("/v1/health").json()["findings"][0]["access_point"], SILENCED);
        assert!(
            served.get("/metrics").body.contains("wifix_access_points{condition=\"silent\"} 1\n")
        );
        assert_eq!(served.logged("access point is silent")["access_point"], SILENCED);

        let alone = json!({ "readings": { SILENCED: -40 } }).to_string();
        assert_eq!(served.locate(&alone).json()["status"] == "no-signal", option.is_empty());
        served.folder.write("scan.jsonl", &scan);
        let expected =
            parsed(&served.folder.ok(&format!("locate model scan.jsonl --format jsonl {down}")));
        assert_eq!(served.locate(&scan).json(), expected[0]);

        served.locate(json!(parsed(&json_lines(&site.visits(100))))).json();
        assert_eq!(served.get("/v1/health").json()["findings"], json!([]));
        served.logged("access point is trusted again");
    }
}

#[test]
fn geolocate_speaks_the_format_of_google_and_ichnaea() {
    let in_degrees =
        |row: &str| row.split_once(',').map(|(x, rest)| format!("51.{x:0>5},4.4{}\n", &rest[1..]));
    let rows: String = SURVEY.lines().skip(1).filter_map(in_degrees).collect();
    for pipeline in ["fusion", "knn"] {
        let folder = Folder::new();
        folder.write(
            "survey.csv",
            format!("lat,lon,floor,place,02:00:00:00:00:0a,02:00:00:00:00:0b\n{rows}"),
        );
        folder.ok(&format!("train survey.csv -o model --pipeline {pipeline}"));
        let served = Served::start(folder, "serve model", None);
        let geolocate = |body: &str| served.ask("POST /v1/geolocate?key=test", &[], body);

        let heard = [("02-00-00-00-00-0A", -41), ("02000000000b", -80)];
        let points = heard.map(
            |(name, dbm)| json!({ "macAddress": name, "signalStrength": dbm, "age": 120, "d": [] }),
        );
        let answer =
            geolocate(&json!({ "wifiAccessPoints": points, "cellTowers": 7 }).to_string()).json();
        let fix = served.locate(json!({ "readings": Value::from_iter(heard) })).json();
        assert_eq!(answer["location"], json!({ "lat": fix["lat"], "lng": 4.4 }));
        assert!(answer["accuracy"].as_f64() > Some(0.0));
        assert!(fix["radius"].is_null() || fix["radius"] == answer["accuracy"]);

        let as_strings = heard
            .map(|(name, dbm)| json!({ "macAddress": name, "signalStrength": dbm.to_string() }));
        let as_strings = json!({ "wifiAccessPoints": as_strings }).to_string();
        assert_eq!(
            geolocate(&json!({ "readings": Value::from_iter(heard) }).to_string()).json(),
            answer
        );
        for path in ["/v1/geolocate", "/geolocation/v1/geolocate"] {
            assert_eq!(Reply::read(served.send(gzipped(path, &as_strings))).json(), answer);
        }

        for (nothing, message) in [
            ("", "the request has no Wi-Fi readings"),
            (r#"{"cellTowers":[{"signalStrength":-90}]}"#, "the request has no Wi-Fi readings"),
            (
                r#"{"wifiAccessPoints":[{"macAddress":"02:00:00:00:00:0c","signalStrength":-50},{}]}"#,
                "the model knows none of these access points",
            ),
            (
                r#"{"wifiAccessPoints":[{"macAddress":"02:00:00:00:00:0a"}]}"#,
                "no access point has a `signalStrength`, which a fingerprint needs",
            ),
        ] {
            let error = geolocate(nothing).refused(404, message);
            assert_eq!(
                error["errors"],
                json!([{ "domain": "geolocation", "reason": "notFound", "message": message }])
            );
        }
        for malformed in [
            "{",
            &format!("[{SCAN},{SCAN}]"),
            r#"{"wifiAccessPoints":7}"#,
            r#"{"wifiAccessPoints":[{"age":"old"}]}"#,
        ] {
            assert_eq!(geolocate(malformed).refused(400, "")["errors"][0]["reason"], "parseError");
        }
    }
}

#[test]
fn devices_are_listed_within_their_limit_until_they_are_idle() {
    let named = |name: &str| SCAN.replacen('{', &format!(r#"{{"device":"{name}","#), 1);
    let served = Served::corridor("--max-devices 2");
    ["ann", "bob", "cyd"].iter().for_each(|name| _ = served.locate(named(name)).json());
    let listed = served.get("/v1/devices").json();
    assert_eq!(
        [&listed["count"], &listed["devices"][0]["device"], &listed["devices"][1]["place"]],
        [&json!(2), &json!("bob"), &json!("hall")]
    );

    let served = Served::corridor("--device-timeout 0.1");
    assert_eq!(served.locate(named("ann")).json()["status"], "located");
    eventually(|| (served.get("/v1/devices").json()["count"] == 0).then_some(()));
}

#[test]
fn metrics_count_by_route_and_never_by_what_a_client_wrote() {
    let served = Served::corridor("");
    served.locate(format!("[{SCAN},{SCAN}]")).json();
    served.get("/made-up").refused(404, "no such path");
    let metrics = served.get("/metrics").body;
    for line in [
        r#"wifix_requests_total{route="/v1/locate",status="200"} 1"#,
        r#"wifix_requests_total{route="other",status="404"} 1"#,
        r#"wifix_request_seconds_bucket{le="+Inf"} 2"#,
        r#"wifix_fixes_total{status="located"} 2"#,
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line}\n{metrics}");
    }
}

#[test]
fn the_openapi_document_states_the_real_fields_and_limits() {
    let served = Served::corridor("");
    let document = served.get("/openapi.json").json();
    let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
    let schemas = &document["components"]["schemas"];
    assert_eq!(keys(&schemas["Fix"]["properties"]), keys(&served.locate(SCAN).json()));
    assert_eq!(schemas["Scan"]["properties"]["device"]["maxLength"], wifix_serve::MAX_DEVICE_CHARS);
    let body = document["paths"]["/v1/locate"]["post"]["requestBody"].to_string();
    assert!(body.contains(&format!("\"maxItems\":{},", wifix_serve::MAX_SCANS)));
    assert!(body.contains(&format!("{} bytes", wifix_serve::MAX_BODY_BYTES)));
}
