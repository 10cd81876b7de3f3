use std::fs;

use proptest::prelude::*;
use serde_json::json;
use tempfile::TempDir;
use wifix::ingest::{SurveyFile, record};
use wifix::{Labels, Scan};
use wifix_survey::{Edit, apply, last_edit, undo};

const SURVEY: &str = r#"{"readings":{"a":-40,"b":-80},"x":0.0,"y":0.0,"floor":"1","place":"hall","device":"phone"}
{"readings":{"a":-41},"x":0.0,"y":0.0,"floor":"2","place":"hall","note":"by the door"}
{"readings":{"b":-42},"x":5.0,"y":1.0,"floor":"1","place":"study","device":"phone"}
"#;

fn survey(text: &str) -> (TempDir, SurveyFile) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("home.jsonl");
    fs::write(&path, text).unwrap();
    (folder, SurveyFile::new(path))
}

fn text(survey: &SurveyFile) -> String {
    fs::read_to_string(survey.path()).unwrap()
}

fn edit(json: serde_json::Value) -> Edit {
    serde_json::from_value(json).unwrap()
}

fn rename(from: &str, to: &str) -> Edit {
    edit(json!({ "action": "rename", "scans": { "at": { "place": from } }, "to": to }))
}

#[test]
fn each_edit_changes_what_it_names_and_keeps_other_fields() {
    let moved = json!({ "action": "move", "scans": { "at": { "x": 5, "y": 1 } }, "to": { "x": 6.5, "y": 1 } });
    let removed = json!({ "action": "remove", "scans": { "device": "PHONE", "last": 1 } });
    let replaced = json!({ "action": "replace", "old": "A", "new": "b" });
    for (edit, description, expected) in [
        (
            rename("Hall", "lobby"),
            "renamed 2 scans at Hall to lobby",
            SURVEY.replace("hall", "lobby"),
        ),
        (edit(moved), "moved 1 scan at (5, 1) to (6.5, 1)", SURVEY.replace("5.0", "6.5")),
        (edit(removed), "removed 1 scan of PHONE", SURVEY.split_inclusive('\n').take(2).collect()),
        (
            edit(replaced),
            "replaced A by b in 2 scans",
            SURVEY.replace(r#""a":-40,"#, "").replace(r#""a""#, r#""b""#),
        ),
    ] {
        let (_folder, mut survey) = survey(SURVEY);
        assert_eq!(apply(&mut survey, &edit).unwrap(), description);
        assert_eq!(text(&survey), expected);
        assert_eq!(last_edit(survey.path()).unwrap().unwrap(), description);
        assert_eq!(
            (undo(&mut survey).unwrap(), text(&survey)),
            (description.into(), SURVEY.into())
        );
        assert!(undo(&mut survey).unwrap_err().to_string().contains("no edit"));
    }
}

#[test]
fn a_line_in_another_shape_is_edited_too() {
    let (_folder, mut survey) =
        survey(r#"{"f":"home","d":"phone","l":"hall","s":{"wifi":{"a":-40}}}"#);
    apply(&mut survey, &edit(json!({ "action": "replace", "old": "a", "new": "b" }))).unwrap();
    apply(&mut survey, &rename("hall", "lobby")).unwrap();
    let labels = Labels { device: Some("phone".into()), ..Labels::place("lobby") };
    assert_eq!(Vec::from_iter(survey.scans().scans()), [Scan::new([("b", -40.0)]).with(labels)]);
}

#[test]
fn a_doubtful_edit_is_refused_and_changes_nothing() {
    let (_folder, mut survey) = survey(SURVEY);
    let remove = |scans| edit(json!({ "action": "remove", "scans": scans }));
    let to_degrees =
        json!({ "action": "move", "scans": { "numbers": [1] }, "to": { "lat": 1, "lon": 2 } });
    for (edit, cause) in [
        (remove(json!({ "at": { "place": " " } })), "say which scans"),
        (remove(json!({ "at": { "x": 0, "y": 0 } })), "several floors"),
        (remove(json!({ "at": { "x": 0 } })), "`x` and `y`"),
        (remove(json!({ "at": { "place": "hall" }, "exact": true })), "no scan at hall"),
        (remove(json!({ "numbers": [4] })), "no scan 4"),
        (edit(to_degrees), "cannot mix"),
        (edit(json!({ "action": "replace", "old": "a", "new": "A" })), "no replacement"),
        (remove(json!({ "no_floor": true })), "no scan with no floor"),
        (rename("hall", "hall"), "change nothing"),
        (rename("hall", ""), "missing"),
        (edit(json!({ "action": "replace", "old": "c", "new": "b" })), "hears `c`"),
        (edit(json!({ "action": "replace", "old": "a", "new": "" })), "no value"),
    ] {
        let error = apply(&mut survey, &edit).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!((text(&survey), last_edit(survey.path()).unwrap()), (SURVEY.into(), None));
}

#[test]
fn an_edit_that_a_crash_cut_short_is_not_undone_twice() {
    let (_folder, mut survey) = survey(SURVEY);
    let remove = edit(json!({ "action": "remove", "scans": { "numbers": [3] } }));
    for then_edit in [false, true] {
        apply(&mut survey, &remove).unwrap();
        // The history has the edit, and the survey does not.
        fs::write(survey.path(), SURVEY).unwrap();
        if then_edit {
            apply(&mut survey, &rename("hall", "lobby")).unwrap();
        }
        undo(&mut survey).unwrap();
        assert_eq!((text(&survey), last_edit(survey.path()).unwrap()), (SURVEY.into(), None));
    }
}

#[test]
fn the_scans_of_a_deleted_survey_do_not_come_back_into_a_new_one() {
    let (_folder, mut survey) = survey(SURVEY);
    apply(&mut survey, &edit(json!({ "action": "remove", "scans": { "last": 1 } }))).unwrap();
    fs::write(survey.path(), "{\"readings\":{\"c\":-1},\"place\":\"new\"}\n").unwrap();
    assert!(undo(&mut survey).unwrap_err().to_string().contains("another survey"));
}

#[test]
fn scans_that_are_recorded_during_edits_are_all_kept() {
    let (_folder, mut survey) = survey(SURVEY);
    let path = survey.path().to_owned();
    std::thread::scope(|scope| {
        let recorder = scope.spawn(|| {
            for number in 0..60 {
                record(
                    &path,
                    &Scan::new([("a", -30.0 - number as f32)]).with(Labels::at(9.0, 9.0)),
                )
                .unwrap();
            }
        });
        while !recorder.is_finished() {
            apply(&mut survey, &rename("hall", "lobby")).unwrap();
            undo(&mut survey).unwrap();
        }
    });
    assert!(text(&survey).starts_with(SURVEY) && text(&survey).lines().count() == 63);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn undoing_every_edit_gives_back_every_scan_in_order(steps in prop::collection::vec((0..5, 0..3, 0..3), 1..14)) {
        let ((_folder, mut survey), mut expected, mut edits) = (survey(SURVEY), SURVEY.to_owned(), 0);
        for (step, (kind, first, second)) in steps.into_iter().enumerate() {
            let [from, to] = [first, second].map(|place| ["hall", "study", "attic"][place as usize]);
            let edit = match kind {
                0 => rename(from, to),
                1 => edit(json!({ "action": "remove", "scans": { "at": { "place": from }, "last": second + 1 } })),
                2 => edit(json!({ "action": "replace", "old": "a", "new": to })),
                _ => {
                    let labels = Labels { place: Some(from.into()), ..Labels::at(1.0, 2.0) };
                    survey.append(&[Scan::new([("a", -50.0 - step as f32)]).with(labels)]).unwrap();
                    expected += text(&survey).split_inclusive('\n').next_back().unwrap();
                    continue;
                }
            };
            edits += usize::from(apply(&mut survey, &edit).is_ok());
        }
        (0..edits).for_each(|_| _ = undo(&mut survey).unwrap());
        prop_assert_eq!(text(&survey), expected);
    }
}
