//! FIND3's app and scanners, on a simulated home.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;

use serde_json::{Value, json};
use wifix::Scan;
use wifix::sim::Simulation;

use super::{LEARNING, Reply, Served, eventually};
use crate::Folder;

const MAIN: &str = "Main-Token-0123456789";
const SCANNER: &str = "Scanner-Token-0123456789";

fn guarded() -> Served {
    let folder = Folder::new();
    folder.write("scanner-token", SCANNER);
    let arguments = format!("{LEARNING} --log-requests --scanner-token-file scanner-token");
    Served::start(folder, &arguments, Some(MAIN))
}

/// As the Android app posts it, with a passing phone of its own.
fn record(scan: &Scan, place: &str, number: usize) -> Value {
    let sensors = json!({ "wifi": scan.readings, "bluetooth": { format!("7a:00:00:00:00:{:02x}", number % 256): -70 } });
    let gps = json!({ "lat": 51.5, "lon": 4.5, "alt": 3.0 });
    json!({ "f": "home", "d": "phone", "l": place, "t": 1_700_000_000_000 + 700_000 * number, "s": sensors, "gps": gps })
}

fn post(served: &Served, base: &str, record: &Value) -> Reply {
    served.ask(&format!("POST {base}/data"), &[], &record.to_string())
}

fn heard(dbm: f32) -> Scan {
    Scan::new([("02:00:00:00:00:0a", dbm), ("02:00:00:00:00:0b", -120.0 - dbm)])
}

struct Socket(BufReader<TcpStream>);

impl Socket {
    fn open(served: &Served, base: &str, device: &str) -> Self {
        let mut stream = BufReader::new(served.send(format!(
            "GET {base}/ws?family=home&device={device} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n\
             Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: d2lmaXggd2lmaXggd2lmaQ==\r\n\r\n"
        )));
        let head = Vec::from_iter(
            (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()),
        );
        assert!(head[0].contains("101"), "{head:?}");
        Self(stream)
    }

    /// A text frame of 126 to 65,535 bytes.
    fn next(&mut self) -> Value {
        let mut head = [0; 4];
        self.0.read_exact(&mut head).unwrap();
        assert_eq!(head[..2], [0x81, 126]);
        serde_json::from_reader((&mut self.0).take(u16::from_be_bytes([head[2], head[3]]).into()))
            .unwrap()
    }
}

#[test]
fn an_empty_folder_comes_to_the_right_room_through_find3_alone() {
    let (served, home) = (guarded(), Simulation::home(3));
    let base = &format!("/find3/{}", MAIN.to_lowercase());
    assert_eq!(served.get(&format!("{base}/ping")).body, "pong");
    assert!(served.get(&format!("{base}/now")).body.parse::<u64>().unwrap() > 1_700_000_000_000);

    let place = |scan: &Scan| scan.labels.place.as_ref().unwrap().to_string();
    let survey = Vec::from_iter(home.survey(10).scans());
    for (number, scan) in survey.iter().enumerate() {
        assert_eq!(
            post(&served, base, &record(scan, &place(scan), number)).json()["success"],
            true
        );
    }
    let locate = |(number, scan): (usize, &Scan)| {
        post(&served, base, &record(scan, "", survey.len() + number)).json();
        served.get(&format!("{base}/api/v1/location_basic/home/Phone")).json()["data"].take()
    };
    let visits = Vec::from_iter(home.visits(40).scans());
    eventually(|| {
        let right =
            visits.iter().enumerate().filter(|&visit| locate(visit)["loc"] == place(visit.1));
        (right.count() >= 32).then_some(())
    });
    let data = locate((0, &survey[0]));
    assert!(
        data["prob"].as_f64() > Some(0.3) && data["seen"].is_u64() && data["gps"] == json!({}),
        "{data}"
    );

    let stored = String::from_utf8(served.folder.read("home.jsonl")).unwrap();
    assert_eq!(stored.lines().count(), survey.len());
    assert!(!stored.contains("7a:00") && !stored.contains("lat"));
    assert!(!served.log().to_lowercase().contains("-token-"));
}

#[test]
fn a_cached_scan_is_not_learnt_as_the_next_room() {
    let served = Served::learning();
    let messages =
        [(-40.0, ""), (-40.0, "hall"), (-41.0, "hall"), (-41.0, "study")].map(|(dbm, place)| {
            post(&served, "/find3/", &record(&heard(dbm), place, 0)).json()["message"].take()
        });
    let repeat = "not recorded, as it is a cached repeat";
    assert_eq!(messages, ["ok", repeat, "recorded", repeat]);
}

#[test]
fn a_cached_scan_is_not_learnt_elsewhere_once_it_has_been_removed() {
    let served = Served::learning();
    post(&served, "/find3", &record(&heard(-40.0), "hall", 0)).json();
    served.folder.ok("edit home.jsonl remove --last 1");
    post(&served, "/find3", &record(&heard(-40.0), "study", 1)).json();
    assert_eq!(served.learnt()["scans"], 0);
}

#[test]
fn a_name_that_was_left_in_the_app_is_not_learnt_after_a_recording() {
    let served = Served::learning();
    served
        .ask("PUT /v1/survey/recordings/phone", &[], r#"{"at":{"place":"hall"},"scans":2.0}"#)
        .json();
    for (number, place) in
        ["kitchen", "kitchen", "kitchen", "kitchen", "study"].into_iter().enumerate()
    {
        post(&served, "/find3", &record(&heard(-40.0 - number as f32), place, number)).json();
    }
    let lines = crate::live::parsed(&String::from_utf8(served.folder.read("home.jsonl")).unwrap());
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["place"])), ["hall", "hall", "study"]);
}

#[test]
fn a_refusal_has_the_shape_that_the_scanner_reads() {
    let (served, scan) = (guarded(), record(&heard(-40.0), "hall", 0));
    let base = format!("/find3/{MAIN}");
    for (reply, status, cause) in [
        (post(&served, "/find3", &scan), 401, "token"),
        (post(&served, "/find3/wrong", &scan), 401, "token"),
        (post(&served, &base, &json!({ "d": " ", "s": {} })), 409, "`d`"),
        (post(&served, &base, &record(&Scan::default(), "hall", 0)), 409, "hears no access point"),
        (served.get(&format!("{base}/api/v1/location_basic/home/nobody")), 404, "no device"),
        (post(&Served::corridor(""), "/find3", &scan), 403, "--survey"),
    ] {
        let body: Value = serde_json::from_str(&reply.body).unwrap();
        assert_eq!((reply.status, &body["success"]), (status, &json!(false)), "{body}");
        assert!(body["message"].as_str().unwrap().contains(cause), "{body}");
    }
}

#[test]
fn the_scanners_token_can_read_and_edit_nothing() {
    let (served, base) = (guarded(), format!("/find3/{SCANNER}"));
    let [main, scanner] = [MAIN, SCANNER].map(|token| format!("Authorization: Bearer {token}"));
    let open =
        ["locate", "learn", "geolocate", "healthz", "data", "passive", "ping", "now", "ws", "view"];
    let mut closed = 0;
    // Every path of the document, so that a new one cannot be forgotten.
    let document = served.ask("GET /openapi.json", &[&main], "").json();
    let paths = document["paths"].as_object().unwrap().keys().map(String::as_str);
    for path in paths.chain(["/", "/scripts/main.js", "/openapi.json"]) {
        if path.split('/').any(|part| open.contains(&part)) {
            continue;
        }
        let path = path.replace("{token}", SCANNER).replace(['{', '}'], "");
        for method in ["GET", "POST", "PUT", "DELETE"] {
            assert_eq!(
                served.ask(&format!("{method} {path}"), &[&scanner], "{}").status,
                403,
                "{path}"
            );
        }
        closed += 1;
    }
    assert!(closed >= 16);
    assert_eq!(served.get(&format!("{base}/api/v1/location_basic/home/phone")).status, 403);
    let signed_in = "Authorization: Basic OlNjYW5uZXItVG9rZW4tMDEyMzQ1Njc4OQ==";
    served.ask("GET /", &[signed_in], "").refused(401, "token");

    for number in 0..12 {
        let (dbm, place) = [(-40.0, "hall"), (-80.0, "study")][number % 2];
        post(&served, &base, &record(&heard(dbm - number as f32 / 2.0), place, number)).json();
    }
    eventually(|| {
        (served.ask("GET /v1/survey", &[&main], "").json()["training"] == false).then_some(())
    });

    // Naming another's device gives nothing of its track away.
    let locate = |header: &str, dbm, device: &str| {
        let scan =
            json!({ "readings": heard(dbm).readings, "device": device, "time": 1_700_000_000 });
        served.ask("POST /v1/locate?best_guess=true", &[header], &scan.to_string()).json()
    };
    for (header, is_tracked) in [(&main, true), (&scanner, false)] {
        locate(&main, -41.0, "ann");
        assert_eq!(
            locate(header, -81.0, "ann") != locate(header, -81.0, &format!("{is_tracked}")),
            is_tracked
        );
    }

    let owner = format!("/find3/{MAIN}");
    let mut sockets = [&owner, &base].map(|base| Socket::open(&served, base, "phone"));
    post(&served, &owner, &record(&heard(-43.0), "", 20)).json();
    post(&served, &base, &record(&heard(-44.0), "", 21)).json();
    let (whole, sent) = (sockets[0].next(), record(&heard(-43.0), "", 20));
    assert_eq!([&whole["location"], &whole["guesses"][0]["location"]], ["hall"; 2]);
    assert_eq!([&whole["sensors"]["s"], &whole["time"]], [&sent["s"], &sent["t"]]);
    // A scanner hears of its own posts alone, and only what the app needs to show a count.
    let time = &record(&heard(-44.0), "", 21)["t"];
    let counts = json!({ "wifi": { "1": 0, "2": 0 }, "bluetooth": { "1": 0 } });
    let sensors = json!({ "t": time, "f": "home", "d": "phone", "l": "", "s": counts });
    assert_eq!(
        sockets[1].next(),
        json!({ "sensors": sensors, "guesses": [], "location": "", "time": time })
    );
}

#[test]
fn the_scanners_token_needs_a_main_one_that_differs() {
    let folder = Folder::trained();
    folder.write("a", "same-but-for-case");
    folder.write("b", "SAME-but-for-case");
    for tokens in ["--scanner-token-file a", "--scanner-token-file a --token-file b"] {
        folder.refused(
            &format!("serve model --listen 127.0.0.1:0 {tokens}"),
            &["needs a main token"],
        );
    }
}
