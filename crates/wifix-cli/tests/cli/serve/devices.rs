//! One device's state, and the events that tell of it.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::Served;

pub fn scan_of(device: &str, front: i32) -> Value {
    json!({ "device": device, "readings": { "front": front, "back": -120 - front } })
}

pub fn leave(served: &Served, device: &str) {
    served
        .locate(json!(vec![json!({ "device": device, "readings": { "street": -60 } }); 2]))
        .json();
}

#[test]
fn a_device_that_has_left_is_away() {
    let served = Served::two_rooms();
    served.get("/v1/devices/ann").refused(404, "no device");
    let fix = served.locate(scan_of("Ann's / phone", -41)).json();
    let device = || served.get("/v1/devices/ANN's%20%2F%20phone").json();
    assert_eq!(
        [&device()["state"], &device()["place"], &device()["confidence"]],
        [&json!("located"), &fix["place"], &fix["confidence"]]
    );
    leave(&served, "ann's / phone");
    assert_eq!([&device()["state"], &device()["place"]], [&json!("away"), &Value::Null]);
    let found = |part| {
        served.get(&format!("/v1/devices?search={part}")).json()["devices"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([found("PHO"), found("bob")], [1, 0]);
}

#[test]
fn events_start_from_the_present_and_tell_of_each_change() {
    let served = Served::start(crate::Folder::trained(), "serve model --device-timeout 3", None);
    served.locate(scan_of("ann", -41)).json();
    // In HTTP/1.0 the body is not cut into chunks.
    let mut lines =
        BufReader::new(served.send("GET /v1/events HTTP/1.0\r\n\r\n")).lines().map(Result::unwrap);
    let mut next = |name: &str| -> Value {
        lines.find(|line| *line == format!("event: {name}")).unwrap();
        serde_json::from_str(&lines.next().unwrap()["data: ".len()..]).unwrap()
    };
    assert_eq!(next("devices")["devices"][0]["place"], "hall");
    served.locate(scan_of("ann", -80)).json();
    assert_eq!(next("device")["place"], "study");
    assert_eq!(next("device")["state"], "forgotten");
    served.folder.ok("train survey.csv -o model");
    next("site");
}
