use crate::{Folder, SURVEY};

fn page(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn inspect_says_how_a_survey_was_read_and_what_is_wrong() {
    let folder = Folder::new();
    folder.write("survey.csv", format!("{}20,0,1,study,,\n", SURVEY.replace("place", "Room")));
    let text = folder.ok("inspect survey.csv");
    for expected in ["`Room` as place", "floor 1, study", "Empty scans: 1\n  - scan 9"] {
        assert!(text.contains(expected), "{text}");
    }
    let json: serde_json::Value =
        serde_json::from_str(&folder.ok("inspect survey.csv --json")).unwrap();
    assert_eq!((&json["scans"], &json["places"][0]["scans"]), (&9.into(), &4.into()));
    assert_eq!(json["faults"][0]["kind"], "empty-scans");
    let piped = folder.wifix("inspect -").write_stdin(SURVEY).output().unwrap();
    assert!(String::from_utf8_lossy(&piped.stdout).contains("floor 1, hall"));
}

#[test]
fn inspect_shows_a_models_site_and_pipeline() {
    let folder = Folder::trained();
    let text = folder.ok("inspect model --report model.html");
    assert!(text.contains("floor 1, hall") && text.contains(folder.ok("pipeline knn").trim()));
    assert!(page(&folder, "model.html").contains("4 points"));
    folder.write("cut", &folder.read("model")[..40]);
    folder.refused("inspect cut", &["cut", "cut short"]);
    folder.refused("inspect missing.csv", &["missing.csv"]);
}

#[test]
fn each_report_has_maps_over_the_plan_and_keeps_names_as_text() {
    let folder = Folder::new();
    folder.write("survey.csv", SURVEY.replace("study", "<script>study"));
    folder.write("plan,1@2x.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>");
    folder.ok("train survey.csv -o model --pipeline knn");
    for command in [
        "inspect survey.csv",
        "evaluate model survey.csv",
        "compare survey.csv --test survey.csv --pipeline knn",
    ] {
        folder.ok(&format!("{command} --report out.html --plan plan,1@2x.svg@-1,-2,16,2,1"));
        let page = page(&folder, "out.html");
        assert!(page.contains("<h2>Maps</h2>") && page.contains("data:image/svg+xml"), "{command}");
        assert!(page.contains("&lt;script&gt;study") && !page.contains("<script"), "{command}");
    }
}

#[test]
fn a_report_that_cannot_be_right_is_refused() {
    let folder = Folder::trained();
    folder.write("plan.png", "image");
    folder.write("plan.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>");
    folder.refused("compare survey.csv --report nowhere/out.html", &["does not exist"]);
    let with_plan =
        |plan: &str| format!("evaluate model survey.csv --report out.html --plan {plan}");
    folder.refused(&with_plan("plan.png"), &["four numbers"]);
    folder.refused(&with_plan("plan.png@0,0,9,north"), &["four numbers"]);
    folder.refused(&with_plan("missing.png@0,0,9,9"), &["missing.png"]);
    folder.refused(&with_plan("plan.png@0,0,9,9"), &["plan.png", "is not a PNG"]);
    folder.refused(&with_plan("plan.svg@0,0,9,9,7"), &["matches no floor"]);
    folder.refused(&with_plan("plan.svg@20,0,29,9"), &["holds none", "0.0,0.0,15.0,0.0"]);
    assert!(!folder.path("out.html").exists());
}

#[test]
fn the_demo_writes_a_report_and_a_clean_survey() {
    let folder = Folder::new();
    folder.ok("demo --pipeline knn");
    let page = page(&folder, "wifix-demo/report.html");
    assert!(page.contains("simulated") && page.contains("Where to survey next"));
    let text = folder.ok("inspect wifix-demo/survey.csv");
    assert!(text.contains("No faults found.") && !text.contains("left out"), "{text}");
}
