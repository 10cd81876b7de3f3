//! What was acknowledged outlasts a kill and a full disk.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{LEARNING, SCAN, Served};
use crate::Folder;
use crate::live::parsed;

/// Whether the service acknowledged a request. It may die at any point of it.
fn is_acknowledged(address: &str, path: &str, body: &Value) -> bool {
    let (body, mut reply) = (body.to_string(), String::new());
    let head = format!(
        "POST {path} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    _ = TcpStream::connect(address).and_then(|mut stream| {
        stream.write_all((head + &body).as_bytes())?;
        stream.read_to_string(&mut reply)
    });
    reply.starts_with("HTTP/1.1 200")
}

/// A scan that its time tells from any other.
fn scan(number: u64) -> Value {
    let readings = json!({ "front": -40.0 - (number % 40) as f64, "back": -70 });
    json!({ "readings": readings, "place": format!("room {}", number % 3), "time": 1_700_000_000 + number })
}

fn rename(number: u64) -> Value {
    json!({ "action": "rename", "scans": { "last": 1 }, "to": format!("edit {number}") })
}

/// Each whole line's number, with its place.
fn stored(folder: &Folder) -> BTreeSet<(u64, String)> {
    let text = std::fs::read_to_string(folder.path("home.jsonl")).unwrap_or_default();
    let entry = |scan: Value| {
        (
            scan["time"].as_f64().unwrap() as u64 - 1_700_000_000,
            scan["place"].as_str().unwrap().into(),
        )
    };
    parsed(&text[..text.rfind('\n').unwrap_or(0)]).into_iter().map(entry).collect()
}

/// Posts scans, and edits every third, until one fails. Notes what was acknowledged.
fn work(address: &str, next: &mut u64, scans: &mut Vec<u64>, edits: &mut Vec<u64>) {
    loop {
        *next += 1;
        if !is_acknowledged(address, "/v1/learn", &scan(*next)) {
            return;
        }
        scans.push(*next);
        if next.is_multiple_of(3) && is_acknowledged(address, "/v1/survey/edits", &rename(*next)) {
            edits.push(*next);
        }
    }
}

#[track_caller]
fn assert_all_there(folder: &Folder, scans: &[u64], edits: &[u64]) {
    let stored = stored(folder);
    let numbers = BTreeSet::from_iter(stored.iter().map(|scan| scan.0));
    assert!(scans.iter().all(|number| numbers.contains(number)));
    assert!(edits.iter().all(|&number| stored.contains(&(number, format!("edit {number}")))));
}

/// `WIFIX_KILLS` asks for a longer run.
#[test]
fn a_kill_at_any_moment_loses_nothing_that_was_acknowledged() {
    let (mut served, mut next, mut scans, mut edits) =
        (Served::learning(), 0, Vec::new(), Vec::new());
    for kill in 0..std::env::var("WIFIX_KILLS").map_or(15, |count| count.parse::<u64>().unwrap()) {
        let Served { child, address, .. } = &mut served;
        std::thread::scope(|scope| {
            scope.spawn(|| work(address, &mut next, &mut scans, &mut edits));
            std::thread::sleep(Duration::from_micros(kill * 37_313 % 90_000));
            child.kill().unwrap();
        });
        served.restart(|folder| assert_all_there(folder, &scans, &edits));
    }
    served.post("/v1/learn", json!([scan(next + 1), scan(next + 2), scan(next + 3)])).json();
    served.post("/v1/survey/edits", rename(next + 3)).json();
    assert!(
        served.learnt()["problem"].is_null() && served.locate(SCAN).json()["status"] != "no-signal"
    );
    while served.post("/v1/survey/undo", "").status == 200 {}
    assert_all_there(&served.folder, &scans, &[]);
    assert!(
        stored(&served.folder)
            .iter()
            .all(|(number, place)| *place == format!("room {}", number % 3))
    );
}

/// A limit on the size of files stands in for the disk, since it needs no privilege.
#[cfg(unix)]
#[test]
fn a_full_disk_refuses_scans_and_loses_none() {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "trap '' XFSZ; ulimit -f 16; exec \"$0\" \"$@\"",
        env!("CARGO_BIN_EXE_wifix"),
    ]);
    let mut served = Served::start_by(shell, Folder::new(), LEARNING, None);
    let (mut scans, mut edits) = (Vec::new(), Vec::new());
    work(&served.address, &mut 0, &mut scans, &mut edits);
    served.post("/v1/learn", json!([scan(1000), scan(1001)])).refused(500, "too large");
    let longer = json!({ "action": "rename", "scans": { "last": 9 }, "to": "a".repeat(128) });
    served.post("/v1/survey/edits", longer).refused(500, "too large");

    served.restart(|folder| assert_all_there(folder, &scans, &edits));
    let summary = served.learnt();
    assert!(scans.len() > 50 && summary["scans"] == scans.len(), "{summary}");
    assert!(summary["problem"].as_str().unwrap().contains("in use, but is not saved"));
    assert_ne!(served.locate(SCAN).json()["status"], "no-signal");
}
