use crate::{Folder, SURVEY};

#[test]
fn a_bad_survey_is_named_and_leaves_the_old_model_untouched() {
    let folder = Folder::trained();
    let old = folder.read("model");
    folder.write("empty.csv", "");
    folder.write("malformed.csv", SURVEY.replace("-52", "-5x2"));
    folder.write("one-point.csv", "x,y,a\n1,1,-50\n1,1,-51\n");
    folder.write("unlabelled.csv", "a,b\n-50,-60\n-51,-70\n");
    let cases = [
        ("missing.csv", "No such file"),
        ("empty.csv", "empty"),
        ("malformed.csv", "line 4"),
        ("one-point.csv", "at least two"),
        ("unlabelled.csv", "no position"),
    ];
    for (file, cause) in cases {
        folder.refused(&format!("train {file} -o model"), &[file, cause]);
    }
    assert!(folder.read("model") == old);
    assert_eq!(folder.path(".").read_dir().unwrap().count(), 6);
}

#[test]
fn a_bad_pipeline_is_named_with_its_line() {
    let folder = Folder::trained();
    let cases = [
        ("type = 'branch'\n[model]\ntype = 'knn'\nneighbours = 3\n", ["`neighbours`", "line 4"]),
        ("type = 'branch'\ntransform = []\nmodel.type = 'knn'\n", ["`transform`", "line 2"]),
        ("type = 'branch'\nmodel = { type = 'oracle' }\n", ["`oracle`", "line 2"]),
        ("type = 'branch'\nmodel = { type = 'knn', k = 'many' }\n", ["many", "line 2"]),
        ("type = 'dnn'\nlayers = [8192, 8192, 8192]\n", ["`dnn`", "weights"]),
        ("type = 'branch'\nmodel = { type = 'knn' }\n", ["`knn`", "put a scaler"]),
    ];
    for (text, [cause, place]) in cases {
        folder.write("bad.toml", text);
        folder.refused("train survey.csv -o new --pipeline bad.toml", &["bad.toml", cause, place]);
    }
    folder.refused("train survey.csv -o new --pipeline kn", &["`kn`", "area-segmentation"]);
    folder.refused("train survey.csv -o new --pipeline gone.toml", &["gone.toml", "No such file"]);
}

#[test]
fn a_cut_altered_or_newer_model_is_refused() {
    let folder = Folder::trained();
    let whole = folder.read("model");
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    let cases = [
        (Vec::new(), "empty"),
        (whole[..5].to_vec(), "cut short"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        ([&whole[..], b"\n"].concat(), "altered"),
        (changed(whole.len() / 2), "altered"),
        (changed(8), "newer"),
        (changed(19), "limit"),
        (SURVEY.into(), "not a wifix model"),
    ];
    for (bytes, cause) in cases {
        folder.write("bad.model", bytes);
        folder.refused("locate bad.model survey.csv", &["bad.model", cause]);
    }
}

#[test]
fn no_output_destroys_the_users_own_files() {
    let folder = Folder::trained();
    folder.refused("train survey.csv -o ./survey.csv", &["overwrite"]);
    folder.refused("train survey.csv -o nowhere/model", &["nowhere/model", "does not exist"]);
    folder.write("later.csv", SURVEY);
    folder.refused("train -o later.csv survey.csv", &["later.csv", "overwrite"]);
    folder.refused("evaluate model --report later.csv survey.csv", &["later.csv", "overwrite"]);
    assert_eq!(folder.read("later.csv"), SURVEY.as_bytes());
    folder.refused("demo --dir .", &["holds other files"]);
    assert_eq!(folder.read("survey.csv"), SURVEY.as_bytes());
}

#[test]
fn a_lone_position_far_from_the_site_is_refused_and_a_second_site_is_not() {
    let folder = Folder::new();
    let site = String::from_iter((0..9).map(|step| format!("51.200{step},4.4,-{}\n", 40 + step)));
    folder.write("no-fix.csv", format!("lat,lon,ap1\n{site}0,0,-45\n"));
    folder.refused("train no-fix.csv -o model", &["no-fix.csv", "scan 10", "km from the rest"]);
    folder.write("two.csv", format!("lat,lon,ap1\n{site}52.1,4.4,-80\n52.1001,4.4,-85\n"));
    folder.ok("train two.csv -o model");
}

#[test]
fn record_keeps_a_survey_to_one_kind_of_coordinates() {
    let folder = Folder::new();
    let record = |label: &str, dbm: i32| {
        let scan = format!(r#"{{"readings":{{"a":{dbm}}}}}"#);
        folder.wifix(&format!("record home.jsonl {label}")).write_stdin(scan).assert()
    };
    record("--place hall", -50).success();
    let before = folder.read("home.jsonl");
    record("--at 1,2", -60).code(2);
    assert_eq!(folder.read("home.jsonl"), before);
}

#[cfg(unix)]
#[test]
fn a_replaced_model_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::trained();
    let old = folder.read("model");
    std::fs::set_permissions(folder.path("model"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("model", folder.path("current")).unwrap();
    folder.ok("train survey.csv -o current");
    assert!(folder.path("current").is_symlink() && folder.read("model") != old);
    assert_eq!(folder.path("model").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
