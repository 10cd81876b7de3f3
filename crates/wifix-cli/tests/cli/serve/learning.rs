//! Learning while serving, and editing the survey.

use serde_json::{Value, json};

use super::{LEARNING, SCAN, Served, eventually};
use crate::Folder;

const PLAN: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#;

/// Some scans, each a little different, where `front` is heard at about this strength.
pub fn scans(labels: &Value, front: f64, count: usize) -> Value {
    let scan = |number: usize| {
        let mut scan = labels.clone();
        scan["readings"] =
            json!({ "front": front - (number % 7) as f64 / 2.0, "back": -120.0 - front });
        scan
    };
    (0..count).map(scan).collect()
}

impl Served {
    pub fn learn(&self, labels: Value, front: f64) {
        assert_eq!(
            self.post("/v1/learn", scans(&labels, front, 5)).json(),
            json!({ "recorded": 5, "repeats": 0 })
        );
    }

    /// The survey's summary, once the model has caught up with it.
    pub fn learnt(&self) -> Value {
        eventually(|| Some(self.get("/v1/survey").json()).filter(|it| it["measuring"] == false))
    }

    pub fn two_rooms() -> Self {
        let served = Self::learning();
        served.learn(json!({ "place": "hall" }), -40.0);
        served.learn(json!({ "place": "study" }), -80.0);
        served.learnt();
        served
    }

    fn room(&self) -> Value {
        self.learnt();
        self.locate(SCAN).json()["place"].take()
    }
}

#[test]
fn it_starts_from_nothing_and_makes_the_model_that_train_would() {
    let served = Served::learning();
    assert_eq!(served.locate(SCAN).json()["status"], "no-signal");
    served.learn(json!({ "place": "hall" }), -40.0);
    assert!(served.room().is_null() && !served.folder.path("home.model").exists());
    served.learn(json!({ "place": "study" }), -80.0);
    assert_eq!(served.room(), "hall");
    let summary = served.learnt();
    assert_eq!(
        [&summary["points"][1]["scans"], &summary["accuracy"]["place_hit_rate"]],
        [&json!(5), &json!(1.0)]
    );

    served.folder.ok("train home.jsonl -o by-hand.model");
    let fixes = |model| served.folder.ok(&format!("locate {model} home.jsonl"));
    assert_eq!(fixes("home.model"), fixes("by-hand.model"));
}

#[test]
fn it_follows_the_commands_and_catches_up_at_the_start() {
    let mut served = Served::two_rooms();
    served.folder.ok("edit home.jsonl rename hall lobby");
    assert_eq!(served.room(), "lobby");
    served.restart(|_| ());
    assert!(served.room() == "lobby" && !served.log().contains("model learnt"));
    served.restart(|folder| _ = folder.ok("edit home.jsonl undo"));
    assert_eq!(served.room(), "hall");

    served
        .post(
            "/v1/survey/edits",
            json!({ "action": "remove", "scans": { "at": { "place": "hall" } } }),
        )
        .json();
    assert!(served.room().is_null(), "one room is no model");
    assert_eq!(served.post("/v1/survey/undo", "").json()["edit"], "removed 5 scans at hall");
    assert_eq!(served.room(), "hall");
    served.post("/v1/survey/undo", "").refused(409, "no edit");
}

#[test]
fn a_model_that_the_survey_cannot_make_again_is_never_lost() {
    Folder::trained().refused(
        "serve model --survey new.jsonl --listen 127.0.0.1:0",
        &["not trained on new.jsonl"],
    );
    let mut served = Served::two_rooms();
    served.folder.refused(
        "serve home.model --survey hom.jsonl --listen 127.0.0.1:0",
        &["not trained on hom.jsonl"],
    );
    served.restart(|folder| _ = folder.ok("train home.jsonl -o home.model --pipeline knn"));
    served.learnt();
    let by_hand = served.folder.read("home.model");
    assert!(!served.log().contains("model learnt"));
    served.learn(json!({ "place": "attic" }), -60.0);
    served.learnt();
    assert_eq!(served.folder.read("home.model.1"), by_hand);
    assert!(served.folder.ok("inspect home.model").contains("knn"), "its pipeline is kept");
}

#[test]
fn what_cannot_be_learnt_is_refused_whole() {
    Served::corridor("").post("/v1/learn", SCAN).refused(403, "--survey");
    Folder::trained()
        .refused("serve new.model --survey survey.csv --listen 127.0.0.1:0", &["JSON Lines"]);
    let served = Served::learning();
    served.learn(json!({ "x": 1, "y": 2 }), -40.0);
    let (before, good) =
        (served.folder.read("home.jsonl"), &scans(&json!({ "x": 3, "y": 2 }), -50.0, 1)[0]);
    let crowded = Value::from_iter((0..1001).map(|number| (format!("ap{number}"), -50)));
    for (bad, status, cause) in [
        (json!({ "readings": { "front": -1 } }), 409, "needs a `place`"),
        (json!({ "readings": { "front": -1 }, "place": "hall" }), 409, "one kind"),
        (json!({ "readings": {}, "x": 0, "y": 0 }), 409, "hears no access point"),
        (json!({ "readings": crowded, "x": 0, "y": 0 }), 400, "1000 readings"),
        (json!({ "readings": { "front": -1 }, "place": "a".repeat(129) }), 400, "128 characters"),
    ] {
        served.post("/v1/learn", json!([good, bad])).refused(status, cause);
    }
    let invented =
        |scan| Value::from_iter((0..1000).map(|number| (format!("{scan}-{number}"), -50)));
    let scans = (0..21).map(|scan| json!({ "readings": invented(scan), "x": 0, "y": 0 }));
    served.post("/v1/learn", Value::from_iter(scans)).refused(409, "20000 access points");
    assert_eq!(served.folder.read("home.jsonl"), before);
    let flood = || served.post("/v1/learn", vec![good.to_string(); 1000].join("\n"));
    std::iter::repeat_with(flood)
        .take(9)
        .find(|reply| reply.status != 200)
        .unwrap()
        .refused(429, "a second");
}

#[test]
fn a_recording_labels_its_devices_next_fresh_scans_and_then_ends() {
    let served = Served::learning();
    let post = |device: &str, dbm: i32| {
        served.locate(json!({ "device": device, "readings": { "front": dbm } })).json()
    };
    post("phone", -40);
    let start = json!({ "at": { "x": 1.5, "y": 2, "floor": "3" }, "scans": 2 });
    served.ask("PUT /v1/survey/recordings/Phone", &[], &start.to_string()).json();
    for (device, dbm) in [
        ("phone", -40),
        ("tablet", -50),
        ("phone", -41),
        ("phone", -41),
        ("phone", -42),
        ("phone", -43),
    ] {
        post(device, dbm);
    }
    let summary = served.learnt();
    let recording = &summary["recordings"][0];
    assert_eq!(
        [&recording["state"], &recording["repeats"], &summary["scans"]],
        [&json!("done"), &json!(2), &json!(2)]
    );
    assert_eq!(summary["points"][0]["at"], recording["at"]);
}

#[test]
fn retraining_fails_no_request() {
    let served = Served::two_rooms();
    std::thread::scope(|scope| {
        let rooms = scope.spawn(|| {
            for room in 1..4 {
                served.learn(
                    json!({ "place": format!("room {room}") }),
                    -45.0 - 8.0 * f64::from(room),
                );
                served.learnt();
            }
        });
        while !rooms.is_finished() {
            assert_eq!(served.locate(SCAN).json()["place"], "hall");
        }
    });
    assert_eq!(served.get("/v1/site").json()["places"].as_array().unwrap().len(), 5);
}

#[test]
fn a_plan_is_kept_beside_the_survey_and_the_reports_draw_it() {
    let mut served =
        Served::start(Folder::new(), &LEARNING.replace("home.model", "site.model"), None);
    for x in 0..4 {
        served.learn(json!({ "x": 3 * x, "y": 1, "floor": "1" }), -40.0 - 10.0 * f64::from(x));
    }
    let put = |floor: &str, image| {
        served.ask(
            &format!("PUT /v1/survey/plan?left=0&bottom=0&right=10&top=5&floor={floor}"),
            &[],
            image,
        )
    };
    put("1", "plain text").refused(409, "not a PNG");
    assert_eq!([put("1", PLAN).status, put("unsurveyed", PLAN).status], [204; 2]);
    served.learnt();
    served.restart(|_| ());
    let image = served.get(&format!(
        "/v1/plans/{}",
        served.get("/v1/site").json()["plans"][0]["image"].as_str().unwrap()
    ));
    assert!(image.body == PLAN && image.head.contains("content-security-policy: sandbox"));

    let plans_in_report = |command: &str| {
        served.folder.ok(&format!("{command} --report report.html"));
        String::from_utf8(served.folder.read("report.html"))
            .unwrap()
            .matches("data:image/svg+xml")
            .count()
    };
    for command in [
        "inspect home.jsonl",
        "evaluate site.model home.jsonl",
        "compare home.jsonl --pipeline knn",
    ] {
        assert_eq!(plans_in_report(command), 1, "{command}");
    }
    served.folder.ok("edit home.jsonl remove-plan --floor 1");
    assert_eq!(plans_in_report("inspect home.jsonl"), 0);
    eventually(|| {
        (served.get("/v1/site").json()["plans"][0]["floor"] == "unsurveyed").then_some(())
    });

    served.restart(|folder| {
        folder.write("home.plans/plans.toml", "[[plan]]\nimage = 'gone.png'\nedges = [0, 0, 1, 1]")
    });
    assert!(
        served.logged("a floor plan is left out")["cause"].as_str().unwrap().contains("gone.png")
    );
}

#[test]
fn a_room_of_one_point_is_not_counted_as_always_wrong() {
    let served = Served::learning();
    served.learn(json!({ "place": "hall", "x": 0, "y": 0 }), -40.0);
    served.learn(json!({ "place": "study", "x": 9, "y": 0 }), -80.0);
    let accuracy = served.learnt()["accuracy"].take();
    assert!(accuracy["place_hit_rate"] == 1.0 && accuracy["mean_error"].is_null(), "{accuracy}");
    served.learn(json!({ "place": "hall", "x": 1, "y": 0 }), -44.0);
    let accuracy = served.learnt()["accuracy"].take();
    assert!(accuracy["place_hit_rate"] == 1.0 && accuracy["mean_error"].is_f64(), "{accuracy}");
}

#[test]
fn a_table_can_be_added_to_a_survey_and_learnt_on_from() {
    let folder = Folder::trained();
    folder.ok("edit home.jsonl add survey.csv");
    let served = Served::start(folder, "serve model --survey home.jsonl", None);
    assert_eq!([served.learnt()["scans"].take(), served.room()], [json!(8), json!("hall")]);
}

#[test]
fn the_edits_are_commands_too() {
    let folder = Folder::new();
    let line = |name: &str, x: f64, place: &str| {
        format!(
            "{{\"readings\":{{\"{name}\":-50}},\"x\":{x:?},\"y\":-1.0,\"place\":\"{place}\"}}\n"
        )
    };
    folder.write(
        "home.jsonl",
        line("a", 0.0, "hall") + &line("b", 2.0, "hall") + &line("a", 4.0, "study"),
    );
    for edit in [
        "move --at 2,-1 --to -3,-1 --to-place porch",
        "remove --scan 1",
        "replace A c",
        "rename study den",
    ] {
        folder.ok(&format!("edit home.jsonl {edit}"));
    }
    assert_eq!(
        folder.read("home.jsonl"),
        (line("b", -3.0, "porch") + &line("c", 4.0, "den")).as_bytes()
    );
    folder.refused("edit home.jsonl remove", &["say which scans"]);
    folder.refused("edit home.jsonl rename study attic", &["home.jsonl", "no scan at study"]);
    folder.refused("edit hom.jsonl undo", &["no such file"]);
}
