//! Starting, reloading and stopping.

use serde_json::{Value, json};

use super::{SCAN, Served, eventually};
use crate::SURVEY;

#[test]
fn a_bad_model_or_a_taken_port_stops_the_start() {
    let served = Served::corridor("");
    served
        .folder
        .refused("serve survey.csv --listen 127.0.0.1:0", &["survey.csv", "not a wifix model"]);
    served.folder.refused(&format!("serve model --listen {}", served.address), &["cannot listen"]);
    served.folder.refused("serve model --listen 8080", &["an address and a port"]);
}

#[test]
fn a_reload_fails_no_request_and_keeps_only_what_still_applies() {
    let served = Served::corridor("");
    served.locate(json!({ "readings": { "front": -41 }, "device": "phone" })).json();
    let comes_to = |version: u64, state: &str| {
        let is_so = |list: &Value| list["model"] == version && list["devices"][0]["state"] == state;
        eventually(|| Some(served.get("/v1/devices").json()).filter(is_so));
    };
    std::thread::scope(|scope| {
        let reloads = scope.spawn(|| {
            served.folder.ok("train survey.csv -o model");
            comes_to(2, "located");
            served.folder.write("other.csv", "place,side,front\nattic,-80,-40\ncellar,-40,-80\n");
            served.folder.ok("train other.csv -o model --pipeline knn");
            comes_to(3, "waiting");
        });
        while !reloads.is_finished() {
            assert!(served.locate(SCAN).json()["status"].is_string());
        }
    });
    assert_eq!(served.locate(SCAN).json()["place"], "attic");
}

#[test]
fn a_bad_model_is_refused_and_the_old_one_keeps_serving() {
    let served = Served::corridor("");
    let (before, model) = (served.locate(SCAN).json(), served.folder.read("model"));
    served.folder.write("half", &model[..model.len() / 2]);
    std::fs::rename(served.folder.path("half"), served.folder.path("model")).unwrap();
    assert!(served.logged("model refused")["cause"].as_str().unwrap().contains("cut short"));
    assert_eq!(served.locate(SCAN).json(), before);

    std::fs::remove_file(served.folder.path("model")).unwrap();
    eventually(|| served.log().contains("the file is gone").then_some(()));
    assert_eq!(served.locate(SCAN).json(), before);
    assert!(served.get("/metrics").body.contains("wifix_reloads_total{result=\"refused\"} 2\n"));

    served.folder.write("survey.csv", SURVEY.replace("hall", "lobby"));
    served.folder.ok("train survey.csv -o model --pipeline knn");
    served.logged("model reloaded");
    assert_eq!(served.locate(SCAN).json()["place"], "lobby");
}

#[cfg(unix)]
#[test]
fn a_stop_lets_the_open_request_finish() {
    use std::io::{Read, Write};

    let mut served = Served::corridor("");
    let head = format!(
        "POST /v1/locate HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        SCAN.len()
    );
    let mut open = served.send(&head);
    open.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    let terminate = format!("kill -TERM {}", served.child.id());
    assert!(std::process::Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    served.logged("stopping");
    open.write_all(SCAN.as_bytes()).unwrap();
    assert_eq!(super::Reply::read(open).json()["place"], "hall");
    assert!(served.child.wait().unwrap().success());
    assert_eq!(served.logged("stopped")["drained"], true);
}
