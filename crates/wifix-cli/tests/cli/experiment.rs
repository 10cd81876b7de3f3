//! `experiment`, and the folds and seeds of `compare`.

use serde_json::Value;

use crate::Folder;

const EXPERIMENT: &str = r#"
seeds = 2

[[pipelines]]
name = "plain & 50%"
pipeline = "plain.toml"

[[pipelines]]
name = "=swept"
pipeline = { type = "branch", transforms = [{ type = "powed" }], model = { type = "knn" } }
sweep = { "knn.k" = [200, 5] }

[[sites]]
name = "later"
survey = "survey.csv"
test = "scans.csv"

[[sites]]
name = "folded"
survey = ["survey.csv"]
folds = 3
read = { columns = { ignore = ["device"] }, unheard = "none" }
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.ok("demo --pipeline knn --dir .");
    folder.write(
        "plain.toml",
        "type = 'branch'\ntransforms = [{ type = 'min-max' }]\nmodel = { type = 'knn', k = 100 }",
    );
    folder.write("trial.toml", EXPERIMENT);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(&format!("trial-results/{name}"))).unwrap()
}

/// What it prints, and how many trainings it starts.
fn run(folder: &Folder) -> (String, usize) {
    let output = folder.wifix("experiment trial.toml").assert().success().get_output().clone();
    (
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8_lossy(&output.stderr).matches("\n  training ").count(),
    )
}

#[test]
fn an_experiment_records_each_training_and_goes_on_where_it_was() {
    let folder = folder();
    let (summary, trainings) = run(&folder);
    // Eight divisions, each with two tests and two validations.
    let results = text(&folder, "results.csv");
    assert_eq!((trainings, results.lines().count()), (32, 33));
    assert_eq!(results.matches(",'=swept,knn.k=5,test,").count(), 8);
    assert!(
        results.contains("later,'=swept,knn.k=200,validation,1,1,point,1200,300,"),
        "{results}"
    );
    assert_eq!(text(&folder, "splits.csv").lines().count(), 1 + 2 * 1500);
    let record: Value = serde_json::from_str(&text(&folder, "record.json")).unwrap();
    assert_eq!(
        (&record["sites"][1]["split"], &record["sites"][1]["seeds"][1]),
        (&"point".into(), &1.into())
    );
    assert!(
        summary.matches(", better").count() == 2 && summary.contains("as a ratio"),
        "{summary}"
    );
    assert!(text(&folder, "summary.tex").contains(r"Site & plain \& 50\% & =swept \\"));
    assert!(
        text(&folder, "summary.md").contains("folded: testing on 3 folds")
            && text(&folder, "report.html").contains("3 folds")
    );

    // As if it had been stopped, and one file had been damaged.
    let mut finished =
        folder.path("trial-results/cache").read_dir().unwrap().map(|it| it.unwrap().path());
    std::fs::remove_file(finished.next().unwrap()).unwrap();
    std::fs::write(finished.next().unwrap(), "damaged").unwrap();
    assert_eq!(run(&folder), (summary, 2));

    folder.write("trial.toml", EXPERIMENT.replace("seeds = 2", "seeds = 3"));
    assert_eq!(run(&folder).1, 16);
    let scans = String::from_utf8(folder.read("scans.csv")).unwrap();
    folder.write("scans.csv", scans.replacen("visitor", "guest", 1));
    assert_eq!(run(&folder).1, 6);
}

#[test]
fn a_faulty_experiment_is_refused_before_any_training() {
    let folder = folder();
    for (from, to, cause) in [
        ("seeds = 2", "seed_count = 2", "seed_count"),
        ("seeds = 2", "seeds = 100000", "from 1 to 1000"),
        ("seeds = 2", "baseline = 'other'", "none of the pipelines"),
        ("seeds = 2", "figure = 'speed'", "mean_error"),
        ("knn.k", "knn.kk", "unknown field `kk`"),
        ("knn.k", "forest.trees", "no stage has the type `forest`"),
        ("[200, 5]", "[0, 5]", "knn.k=0"),
        ("[200, 5]", "5", "a list"),
        ("\"folded\"", "\"later\"", "two sites"),
        ("[\"survey.csv\"]", "'gone.csv'", "gone.csv"),
        ("folds = 3", "split = 'group'", "--column group=NAME"),
    ] {
        folder.write("trial.toml", EXPERIMENT.replace(from, to));
        folder.refused("experiment trial.toml", &[cause]);
    }
    assert_eq!(folder.path("trial-results/cache").read_dir().unwrap().count(), 0);
    folder.write("trial.toml", EXPERIMENT);
    folder.write("trial-results/summary.md", "my notes");
    folder.refused("experiment trial.toml", &["summary.md", "not overwritten"]);
}

#[test]
fn compare_takes_folds_seeds_and_groups_and_its_page_says_so() {
    let folder = folder();
    let rows = |options: &str| -> Value {
        serde_json::from_str(&folder.ok(&format!("compare {options} --pipeline plain.toml --json")))
            .unwrap()
    };
    let folded =
        &rows("survey.csv --folds 4 --seeds 2 --pipeline plain.toml --report page.html")[0];
    assert_eq!((&folded["scans"], &folded["trainings"]), (&3000.into(), &8.into()));
    assert!(folded["mean_error_interval"][0].as_f64() < folded["mean_error"].as_f64());
    assert_eq!(folded["against"][0]["verdict"], "too-close-to-call");
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    for part in [
        "4 folds of 1500 scans, held out by surveyed point",
        "read as",
        "Too close to call",
        "<dt>EvAAL error",
    ] {
        assert!(page.contains(part), "{part}");
    }
    let by_column = &rows("survey.csv --split group --column group=device")[0];
    for (options, warning) in [
        ("--split device", "devices tested (1)"),
        ("--test survey.csv", "100.0% of the test scans are copies"),
    ] {
        let output = folder
            .wifix(&format!("compare survey.csv --pipeline plain.toml {options}"))
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(warning), "{options}");
    }
    assert_eq!(by_column["scans"], rows("survey.csv --split device")[0]["scans"]);
    assert!(
        [400, 1500]
            .map(Value::from)
            .contains(&rows("survey.csv scans.csv --split group")[0]["scans"])
    );
    // Each of the later scans is at a point of its own, as on a walk.
    assert_eq!(
        [&rows("scans.csv")[0]["trainings"], &rows("scans.csv --hold-out 0.2")[0]["trainings"]],
        [5, 1]
    );
    folder.refused("compare survey.csv --folds 1", &["at least 2"]);
}
