use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Folder, SURVEY};

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_demo_says_it_is_simulated_and_leaves_files_that_work() {
    let folder = Folder::new();
    assert!(folder.ok("demo").contains("simulated"));
    let result = json(&folder.ok("evaluate wifix-demo/site.model wifix-demo/scans.csv --json"));
    assert!(result["floor_hit_rate"].as_f64().unwrap() > 0.9, "{result}");
    folder.ok("train wifix-demo/survey.csv -o again");
    let locate = |model| folder.ok(&format!("locate {model} wifix-demo/scans.csv"));
    assert_eq!(locate("again"), locate("wifix-demo/site.model"));
    folder.ok("demo --pipeline knn");
}

#[test]
fn locate_prints_a_row_for_every_scan_in_order() {
    let folder = Folder::trained();
    folder.write("scans.csv", "back,stranger,front\n-41,,-81\n,-50,\n-80,,-40\n");
    let printed = folder.ok("locate model scans.csv scans.csv --best-guess");
    let rows: Vec<Vec<&str>> = printed.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0].join(","), "scan,status,x,y,lat,lon,floor,building,place,confidence,radius");
    assert_eq!(rows[2].join(","), "2,no-signal,,,,,,,,,");
    assert_eq!(
        rows.iter().map(|row| row[0]).collect::<Vec<_>>(),
        ["scan", "1", "2", "3", "4", "5", "6"]
    );
    for (row, x, place) in [(&rows[1], 15.0, "study"), (&rows[3], 0.0, "hall")] {
        assert!((row[2].parse::<f64>().unwrap() - x).abs() < 0.01);
        assert_eq!((row[1], row[6], row[8]), ("located", "1", place));
    }
}

#[test]
fn standard_input_and_json_lines_give_the_same_fields() {
    let folder = Folder::trained();
    let located =
        folder.wifix("locate model - --format jsonl").write_stdin("front,back\n-55,-65\n").unwrap();
    let fix = json(&String::from_utf8(located.stdout).unwrap());
    assert_eq!(
        (&fix["place"], &fix["alternatives"][0]["place"]),
        (&"hall".into(), &"study".into())
    );
    assert!(fix["lat"].is_null() && fix["x"].is_f64());
}

#[test]
fn the_order_of_columns_changes_nothing() {
    let folder = Folder::trained();
    let reversed = SURVEY.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n");
    folder.write("reversed.csv", String::from_iter(reversed));
    for pipeline in wifix::Pipeline::names() {
        folder.ok(&format!("train survey.csv -o a --pipeline {pipeline}"));
        folder.ok(&format!("train reversed.csv -o b --pipeline {pipeline}"));
        assert!(folder.read("a") == folder.read("b"), "{pipeline}");
        assert_eq!(folder.ok("locate a survey.csv"), folder.ok("locate a reversed.csv"));
    }
}

#[test]
fn labels_cannot_become_formulas_but_numbers_stay_numbers() {
    let folder = Folder::new();
    folder.write("survey.csv", SURVEY.replace(",1,hall", ",-1,\"=SUM(1,2)\""));
    folder.ok("train survey.csv -o model --pipeline knn");
    assert!(folder.ok("locate model survey.csv").contains(",-1,,\"'=SUM(1,2)\","));
}

#[test]
fn an_access_point_named_as_down_is_no_evidence() {
    let folder = Folder::trained();
    folder.write("scan.csv", "x,y,front,back\n0,0,,-80\n");
    let error = |options| {
        json(&folder.ok(&format!("evaluate model scan.csv --json {options}")))["mean_error"]
            .as_f64()
            .unwrap()
    };
    assert!(error("--down FRONT") < 0.01 && error("") > 5.0);
    folder.refused("locate model scan.csv --down side", &["no access point `side`"]);
}

#[test]
fn a_printed_pipeline_trains_as_the_built_in_one_does() {
    let folder = Folder::trained();
    folder.write("mine.toml", folder.ok("pipeline knn"));
    folder.ok("train survey.csv -o mine --pipeline mine.toml");
    assert!(folder.read("mine") == folder.read("model"));
}

#[test]
fn compare_has_a_row_for_each_pipeline() {
    let folder = Folder::trained();
    let rows = json(&folder.ok("compare survey.csv --pipeline knn --pipeline svm-dnn --json"));
    assert_eq!((&rows[0]["pipeline"], &rows[1]["pipeline"]), (&"knn".into(), &"svm-dnn".into()));
    // The default split holds out both scans of one point, so no fix can be exact.
    assert_eq!(rows[0]["scans"], 2);
    assert!(rows[0]["mean_error"].as_f64().unwrap() > 0.0);
    assert!(folder.ok("compare survey.csv --test survey.csv --pipeline knn").contains("Training"));
    folder.refused("compare survey.csv --split device", &["survey.csv", "too few devices"]);
}

#[test]
fn compare_says_when_a_split_takes_a_whole_room() {
    let folder = Folder::new();
    folder.write("rooms.csv", "place,time,ap1\na,1,-40\na,2,-41\nb,3,-60\nb,4,-61\nc,5,-80\n");
    let result = folder.wifix("compare rooms.csv --pipeline knn --split time").assert().success();
    assert!(String::from_utf8_lossy(&result.get_output().stderr).contains("cannot be right: 1"));
}

#[test]
fn compare_keeps_the_rows_of_the_pipelines_that_work() {
    let folder = Folder::new();
    folder.write("alike.csv", "place,ap1\nhall,-50\nhall,-50\nstudy,-50\nstudy,-50\n");
    let result =
        folder.wifix("compare alike.csv --pipeline svm-dnn --pipeline knn --json").assert().code(2);
    let rows = json(&String::from_utf8_lossy(&result.get_output().stdout));
    assert_eq!((&rows[0]["pipeline"], &rows[0]["scans"]), (&"knn".into(), &2.into()));
}

#[test]
fn untidy_spellings_of_a_survey_train_the_same_model() {
    let folder = Folder::trained();
    let columns = |lines: &[&str], wanted: std::ops::Range<usize>| {
        let lines = SURVEY.lines().take(1).chain(lines.iter().copied());
        String::from_iter(
            lines.map(|line| Vec::from_iter(line.split(','))[wanted.clone()].join(",") + "\n"),
        )
    };
    for (name, half) in ["a", "b"].iter().zip(Vec::from_iter(SURVEY.lines().skip(1)).chunks(4)) {
        folder.write(&format!("{name}.csv"), columns(half, 4..6));
        folder.write(&format!("{name}-labels.csv"), columns(half, 0..4));
    }
    folder.write("blank.csv", SURVEY.replace("0,0,1,hall,-42", "0,0,,hall,-42"));
    folder.write("named.csv", SURVEY.replace("x,y", "PosEast,PosNorth"));
    folder.write("extra.csv", SURVEY.replace('\n', ",-20\n").replacen("-20", "gpsAltitude", 1));
    for input in [
        "a.csv b.csv --labels a-labels.csv --labels b-labels.csv",
        "blank.csv",
        "named.csv",
        "extra.csv",
    ] {
        folder.ok(&format!("train {input} -o other --pipeline knn"));
        assert!(folder.read("other") == folder.read("model"), "{input}");
    }
    folder.refused("train a.csv b.csv --labels a-labels.csv -o other", &["its own --labels"]);
    folder.refused(
        "train a.csv --labels a-labels.csv --labels b-labels.csv -o other",
        &["both give"],
    );
}

#[test]
fn completions_know_the_subcommands() {
    assert!(Folder::new().ok("completions bash").contains("evaluate"));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = Folder::trained();
    for arguments in [
        "locate model survey.csv",
        "evaluate model survey.csv",
        "pipeline knn",
        "completions zsh",
        "inspect model",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_wifix"));
        command
            .current_dir(folder.path("."))
            .args(arguments.split(' '))
            .stdout(writer)
            .stderr(Stdio::null());
        assert!(command.status().unwrap().success(), "{arguments}");
    }
}

#[test]
fn scans_to_calibrate_on_change_the_radius_and_must_suit_the_survey() {
    let folder = Folder::trained();
    let later = |labels: &str| {
        let rows = (0..30).map(|x| format!("0.{x},{labels},-41,-80\n"));
        format!("x,y,floor,place,front,back\n{}", String::from_iter(rows))
    };
    folder.write("later.csv", later("60,1,hall"));
    folder.ok("train survey.csv -o told --pipeline knn --calibrate-on later.csv");
    let radius = |model: &str| {
        let json = folder.ok(&format!("evaluate {model} later.csv --json"));
        json.parse::<serde_json::Value>().unwrap()["mean_radius"].as_f64().unwrap()
    };
    assert!(radius("told") > 2.0 * radius("model"));

    let train = "train survey.csv -o other --calibrate-on later.csv";
    folder.write("plain.toml", "type = 'radio-map'");
    folder.refused(&format!("{train} --pipeline plain.toml"), &["plain.toml", "`calibrate`"]);
    folder.write("later.csv", later("0,1,attic"));
    folder.refused(train, &["later.csv", "scan 1", "`attic`"]);
    folder.write("later.csv", "floor,place,front,back\n1,hall,-41,-80\n");
    folder.refused(train, &["later.csv", "no coordinates"]);
    folder.refused("train survey.csv -o other --calibrate-on survey.csv", &["are in the survey"]);
    assert!(!folder.path("other").exists());
}
