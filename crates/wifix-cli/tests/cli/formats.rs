//! From the files and scanner output that people have to a fix.

use crate::{Folder, SURVEY};

/// What `nmcli -t` prints for two access points of these qualities.
fn nmcli(first: u8, second: u8) -> String {
    format!(
        "0C\\:11\\:22\\:33\\:44\\:01:home:2412 MHz:{first}\n\
         0C\\:11\\:22\\:33\\:44\\:02:next door:5180 MHz:{second}\n"
    )
}

#[track_caller]
fn notes(folder: &Folder, arguments: &str, input: &str) -> String {
    let outcome = folder.wifix(arguments).write_stdin(input).assert().success();
    String::from_utf8_lossy(&outcome.get_output().stderr).into()
}

#[test]
fn recorded_scans_train_a_model_that_locates_another_scanners_output() {
    let folder = Folder::new();
    for (place, first, second) in
        [("hall", 90, 30), ("hall", 87, 33), ("study", 31, 89), ("study", 35, 91)]
    {
        notes(&folder, &format!("record home.jsonl --place {place}"), &nmcli(first, second));
    }
    folder.ok("train home.jsonl -o model --pipeline knn");
    let iw = "BSS 0c:11:22:33:44:01(on wlan0)\n\tsignal: -80.00 dBm\n\
              BSS 0c:11:22:33:44:02(on wlan0)\n\tsignal: -46.00 dBm\n";
    let output = folder.wifix("locate model -").write_stdin(iw).assert().success();
    assert!(String::from_utf8_lossy(&output.get_output().stdout).contains(",study,"));
}

#[test]
fn record_declines_a_cached_scan_and_keeps_negative_labels() {
    let folder = Folder::new();
    let command = "record home.jsonl --at -1.5,2 --floor -1";
    assert!(notes(&folder, command, &nmcli(90, 30)).contains("recorded scan 1"));
    assert!(notes(&folder, command, &nmcli(90, 30)).contains("cached repeat"));
    let survey = String::from_utf8(folder.read("home.jsonl")).unwrap();
    assert_eq!(survey.lines().count(), 1);
    assert!(survey.contains(r#""x":-1.5,"y":2.0,"floor":"-1""#), "{survey}");
}

#[test]
fn record_needs_a_location_one_scan_and_a_json_lines_file() {
    let folder = Folder::trained();
    folder.refused("record home.jsonl", &["--place"]);
    folder.refused("record home.jsonl --at 3", &["two numbers"]);
    folder.refused("record home.jsonl --place hall", &["standard input", "empty"]);
    folder.wifix("record home.jsonl --place hall").write_stdin(SURVEY).assert().code(2);
    assert!(!folder.path("home.jsonl").exists());
    folder.wifix("record survey.csv --place hall").write_stdin(nmcli(90, 30)).assert().code(2);
    assert_eq!(folder.read("survey.csv"), SURVEY.as_bytes());
}

#[test]
fn a_spreadsheets_copy_gives_the_same_fixes() {
    let folder = Folder::trained();
    let saved = SURVEY.replace(',', ";").replace("-40", "-40,0").replace('\n', "\r\n");
    folder.write("saved.csv", format!("\u{feff}Corridor survey;;;;;\r\n;;;;;\r\n{saved};;;;;\r\n"));
    folder.ok("train saved.csv -o other --pipeline knn");
    assert_eq!(folder.ok("locate other saved.csv"), folder.ok("locate model survey.csv"));
}

#[test]
fn options_supply_what_a_file_cannot_tell() {
    let folder = Folder::new();
    folder.write("signals.csv", "90,30\n88,0\n31,89\n0,91\n");
    folder.write("where.csv", "0,0,0.1\n0,0,0.1\n9,0,3.1\n9,0,3.1\n");
    folder.refused("train signals.csv -o model --no-header --labels where.csv", &["--scale"]);
    let reading = "signals.csv --no-header --labels where.csv --scale percent --floor-height 3";
    folder.ok(&format!("train {reading} -o model --pipeline knn"));
    let fixes = folder.ok(&format!("locate model {reading} --best-guess"));
    let floors: Vec<_> = fixes.lines().map(|line| line.split(',').nth(6).unwrap()).collect();
    assert_eq!(floors, ["floor", "0", "0", "1", "1"]);
}

#[test]
fn one_scan_is_read_with_the_marker_of_the_models_survey() {
    let folder = Folder::new();
    folder.write("survey.csv", "room,a,b\nhall,-50,-99\nhall,-52,-99\nden,-99,-50\nden,-99,-52\n");
    folder.ok("train survey.csv -o model --pipeline knn --unheard -99");
    folder.write("scan.csv", "a,b\n-99,-99\n");
    assert!(folder.ok("locate model scan.csv").contains("1,no-signal"));
}

#[test]
fn a_table_with_no_header_must_be_as_wide_as_the_survey() {
    let folder = Folder::new();
    folder.write("survey.csv", "-20,-80,-60,1\n-22,-81,-60,1\n-80,-20,-60,2\n-81,-22,-60,2\n");
    folder.ok("train survey.csv -o model");
    folder.write("loud.csv", "-12,-80,-60\n");
    assert!(folder.ok("locate model loud.csv --format jsonl").contains(r#""place":"1""#));
    folder.write("short.csv", "-80,-60,1\n");
    for command in ["locate model", "train -o other survey.csv", "compare survey.csv --test"] {
        folder.refused(&format!("{command} short.csv"), &["short.csv", "2 columns", "had 3"]);
    }
}

#[test]
fn scans_that_have_drifted_from_the_model_are_pointed_out() {
    let folder = Folder::trained();
    folder.write("renamed.csv", SURVEY.replace("back", "rear").replace("study", "office"));
    folder.write("shifted.csv", SURVEY.replace(",0,1,", ",500,1,"));
    for command in [
        "locate model",
        "health model",
        "evaluate model",
        "compare --pipeline knn survey.csv --test",
    ] {
        let said = |file: &str| notes(&folder, &format!("{command} {file}"), "");
        let is_test = command.starts_with(['e', 'c']);
        let renamed = said("renamed.csv");
        assert!(
            renamed.contains("53.3% of the readings are of access points unknown"),
            "{renamed}"
        );
        assert_eq!(renamed.contains("cannot be right: 4 (floor 1, office)"), is_test, "{renamed}");
        assert_eq!(said("shifted.csv").contains("outside the model's site: 8"), is_test);
        assert!(!said("survey.csv").contains("the model"));
    }
}
