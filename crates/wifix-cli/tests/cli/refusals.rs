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
        (changed(8), "no format version 0"),
        (changed(9), "newer"),
        (changed(19), "limit"),
        (SURVEY.into(), "not a wifix model"),
    ];
    for (bytes, cause) in cases {
        folder.write("bad.model", bytes);
        folder.refused("locate bad.model survey.csv", &["bad.model", cause]);
    }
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

#[test]
fn a_model_is_not_a_survey() {
    let folder = Folder::trained();
    for command in ["train model -o other", "locate model model", "compare model"] {
        folder.refused(command, &["model: this is a model"]);
    }
}

#[test]
fn a_pipeline_too_deep_to_load_again_is_refused_before_training() {
    let folder = Folder::trained();
    let nested = |wrapper: &str, levels| {
        let leaf = "{type='branch',transforms=[{type='powed'}],model={type='knn'}}".to_owned();
        let model = (0..levels).fold(leaf, |inner, _| wrapper.replace("INNER", &inner));
        folder.write("deep.toml", format!("type='branch'\nmodel={model}\n"));
    };
    for (wrapper, most) in
        [("{type='branch',model=INNER}", 28), ("{type='fuse',branches=[{model=INNER}]}", 9)]
    {
        nested(wrapper, most);
        folder.ok("train survey.csv -o deep --pipeline deep.toml");
        folder.ok("locate deep survey.csv");
        nested(wrapper, most + 1);
        folder.refused("train gone.csv -o deep --pipeline deep.toml", &["deep.toml", "32 levels"]);
    }
}

#[test]
fn every_command_gives_a_scan_its_number_in_its_file() {
    let folder = Folder::trained();
    folder.write("gap.csv", SURVEY.replace("10,0,1,study,-70", ",,,,-70"));
    folder.refused("train gap.csv -o other", &["scan 6 has no"]);
    folder.refused("train survey.csv gap.csv -o other", &["scan 6 of gap.csv has no"]);
    for seed in 0..6 {
        folder
            .refused(&format!("compare gap.csv --pipeline knn --seed {seed}"), &["scan 6 has no"]);
    }
    let fixes = folder.ok("locate model gap.csv --skip-unlabelled");
    let numbers = String::from_iter(fixes.lines().skip(1).map(|row| &row[..1]));
    assert_eq!(numbers, "1234578");

    let site = String::from_iter((0..9).map(|step| format!("{step},0,-{}\n", 40 + step)));
    folder.write("stray.csv", format!("x,y,ap1\n,,-50\n{site}90000,0,-45\n"));
    for command in ["train -o other", "compare --pipeline knn", "compare --pipeline knn --seed 3"] {
        folder.refused(&format!("{command} stray.csv --skip-unlabelled"), &["scan 11 lies alone"]);
    }
    assert!(folder.ok("inspect stray.csv --skip-unlabelled").contains("scan 11 lies alone"));
}

#[test]
fn inspect_and_train_agree_on_scans_of_one_reading() {
    let folder = Folder::new();
    let row = |scan: usize| {
        format!("{},0,{}-50{}\n", scan / 3, ",".repeat(scan % 3), ",".repeat(2 - scan % 3))
    };
    folder.write("thin.csv", format!("x,y,ap1,ap2,ap3\n{}", String::from_iter((0..9).map(row))));
    folder.ok("train thin.csv -o model");
    let found = folder.ok("inspect thin.csv");
    assert!(found.contains("Weak coverage") && !found.contains("Cannot be trained"), "{found}");
}

#[test]
fn a_damaged_parquet_file_gets_one_line() {
    use wifix::ingest::polars::prelude::{ParquetWriter, df};

    let (folder, mut bytes) = (Folder::new(), Vec::new());
    let mut frame = df!("room" => ["a", "b"], "ap1" => [-50, -60]).unwrap();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    folder.write("whole", &bytes);
    folder.ok("inspect whole");
    // The footer is whole, and points past the end of the file.
    bytes.drain(
        4..bytes.len()
            - 8
            - usize::from(u16::from_le_bytes(
                *bytes.last_chunk::<8>().unwrap().first_chunk().unwrap(),
            )),
    );
    folder.write("cut", &bytes);
    let outcome = folder.wifix("inspect cut").assert().code(2);
    let message = String::from_utf8_lossy(&outcome.get_output().stderr);
    assert!(message.contains("as Parquet") && message.lines().count() == 1, "{message}");
}
