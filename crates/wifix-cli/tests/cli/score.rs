//! `score`, the table of each scan's error, and `transform`.

use serde_json::Value;

use crate::{Folder, SURVEY};

const SCANS: &str = "id,x,y,front,back\nb7,0,0,-41,-80\n=c8,15,0,-80,-40\na9,5,0,,\n";

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.ok(&format!("{arguments} --json"))).unwrap()
}

#[test]
fn the_output_of_locate_scores_as_evaluate_does() {
    let folder = Folder::new();
    folder.ok("demo --pipeline knn --dir .");
    folder.write("fixes.csv", folder.ok("locate site.model scans.csv --best-guess"));
    let evaluated = json(&folder, "evaluate site.model scans.csv --errors errors.csv");
    assert!(evaluated["wholly_right"].is_number());
    for fixes in ["fixes.csv", "errors.csv"] {
        assert_eq!(json(&folder, &format!("score {fixes} scans.csv")), evaluated, "{fixes}");
    }
    assert!(folder.ok("score scans.csv scans.csv").contains("Every fix is exact"));
    let flat = json(&folder, "score fixes.csv scans.csv --fix-column ignore=floor");
    assert!(flat["evaal_error"].is_null() && flat["mean_error"] == evaluated["mean_error"]);
    folder.ok("score fixes.csv scans.csv --report score.html --survey survey.csv");
    assert!(String::from_utf8_lossy(&folder.read("score.html")).contains("Nearest surveyed point"));
}

#[test]
fn fixes_are_matched_by_row_number_or_id() {
    let folder = Folder::new();
    folder.write("scans.csv", SCANS);
    for fixes in [
        "x,y\n3,4\n15,1\n,\n",
        "Scan;X;Y\n3;;\n2;15;1,0\n1;3;4\n",
        "id,x,y\na9,,\nb7,3,4\n=c8,15,1\nanother,0,0\n",
        "scan,x,y\na9,,\nb7,3,4\n=c8,15,1\n",
    ] {
        folder.write("fixes.csv", fixes);
        let scored = json(&folder, "score fixes.csv scans.csv");
        assert_eq!(
            (&scored["mean_error"], &scored["no_signal"]),
            (&3.0.into(), &1.into()),
            "{fixes}"
        );
    }
    for (fixes, cause) in [
        ("x,y\n3,4\n", "1 fixes for 3 scans"),
        ("scan,x,y\n0,3,4\n1,3,4\n2,3,4\n", "no row is of scan 3"),
        ("scan,x,y\n1,3,4\n1,3,4\n", "two rows"),
        ("east,north\n3,4\n", "`east`"),
        (",x,y\n2,0,0\n0,0,0\n1,0,0\n", "out of order"),
        ("x,y,confidence\n3,4,80\n", "confidence from 0 to 1"),
        ("status,x,y\nfound,3,4\n", "`found`"),
        ("place\na\nb\nc\n", "nothing to compare"),
    ] {
        folder.write("fixes.csv", fixes);
        folder.refused("score fixes.csv scans.csv", &[cause]);
    }
    folder.write("fixes.csv", "scan,east,north\n2,15,1\n");
    let part =
        json(&folder, "score fixes.csv scans.csv --subset --fix-column x=east --fix-column y=3");
    assert_eq!((&part["scans"], &part["mean_error"]), (&1.into(), &1.0.into()));
    folder.write("named.csv", "place,front\nAnn's room,-41\n");
    folder.write("fixes.csv", "place\nann’s room\n");
    assert_eq!(json(&folder, "score fixes.csv named.csv")["place_hit_rate"], 1.0);
    folder.write("shuffled.csv", "scan,x,y,front\n2,0,0,-41\n1,15,0,-80\n");
    folder.write("fixes.csv", "scan,x,y\n1,0,0\n2,0,0\n");
    folder.refused("score fixes.csv shuffled.csv", &["fits both"]);
}

#[test]
fn each_scans_error_is_written_with_its_own_id() {
    let folder = Folder::trained();
    folder.write("scans.csv", SCANS);
    folder.write("scans.jsonl", r#"{"id":"b7","x":0,"y":0,"readings":{"front":-41,"back":-80}}"#);
    let errors = |scans| {
        folder.ok(&format!("evaluate model {scans} --errors errors.csv"));
        Vec::from_iter(
            String::from_utf8_lossy(&folder.read("errors.csv")).lines().map(String::from),
        )
    };
    let rows = errors("scans.csv");
    assert!(rows[1].contains(",b7,0,0,") && rows[2].contains(",'=c8,15,0,"), "{rows:?}");
    assert!(rows[3].starts_with("3,no-signal,,,,,,,,,,,a9,5,0,"), "{rows:?}");
    assert_eq!(errors("scans.jsonl")[1], rows[1]);
    folder.refused("evaluate model scans.csv --errors survey.csv", &["not overwritten"]);
}

#[test]
fn transform_prints_each_scans_features_beside_its_labels() {
    let folder = Folder::new();
    folder.write("survey.csv", SURVEY);
    folder.write("scans.csv", SCANS);
    let pipeline = |transforms| {
        format!("type = 'branch'\ntransforms = [{transforms}]\nmodel = {{ type = 'knn' }}")
    };
    folder.write("raw.toml", pipeline("{ type = 'unscaled', unheard = -100 }"));
    folder.write("pca.toml", pipeline("{ type = 'min-max' }, { type = 'pca', components = 1 }"));
    let raw = folder.ok("transform survey.csv --pipeline raw.toml --scans scans.csv");
    assert!(
        raw.contains(",time,f1,f2\n1,b7,0,0,,,,,,,,20,59\n") && raw.ends_with(",0,0\n"),
        "{raw}"
    );
    let axis = folder.ok("transform survey.csv --pipeline pca.toml");
    let axis: Vec<f32> =
        axis.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect();
    assert!(axis.len() == 8 && axis[0] * axis[7] < 0.0 && axis.iter().sum::<f32>().abs() < 1e-4);
    folder.refused(
        "transform survey.csv --pipeline area-segmentation",
        &["--branch takes core, edge"],
    );
    assert!(
        folder
            .ok("transform survey.csv --pipeline area-segmentation --branch core")
            .contains(",f64\n")
    );
}
