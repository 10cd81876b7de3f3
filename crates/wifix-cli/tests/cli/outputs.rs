//! No command loses a file.

use crate::{Folder, SURVEY};

/// Commands that end in their output's name, each with a file that it can replace.
#[cfg(unix)]
const WRITERS: [(&str, &str); 2] =
    [("evaluate model survey.csv --report", "page.html"), ("train survey.csv -o", "model")];

/// A folder with a survey, its `model` and its `page.html`.
fn with_outputs() -> Folder {
    let folder = Folder::trained();
    folder.ok("inspect survey.csv --report page.html");
    folder
}

#[test]
fn an_output_replaces_only_its_own_kind() {
    let folder = with_outputs();
    let files = [
        ("unsigned.csv", "x,y,ap1\n0,0,40\n5,0,70\n"),
        ("broken.csv", &SURVEY.replace("-52", "-5x2")),
        ("pipeline.toml", "type = 'knn'\n"),
        ("plan.png", "\u{89}PNG"),
        ("own.html", "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\">"),
        ("empty", ""),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    let names = Vec::from_iter(files.iter().map(|file| file.0).chain(["survey.csv"]));
    let reports = ["inspect gone.csv", "evaluate model gone.csv", "compare gone.csv"];
    let writers = reports.map(|command| (format!("{command} --report"), "model"));
    for (command, other_kind) in
        writers.into_iter().chain([("train gone.csv -o".into(), "page.html")])
    {
        // The input is missing, so the refusal comes before any work.
        for name in names.iter().chain([&other_kind]) {
            let before = folder.read(name);
            folder.refused(&format!("{command} {name}"), &[name, "not a wifix", "delete it first"]);
            assert!(folder.read(name) == before);
        }
    }
    let [model, page] = ["model", "page.html"].map(|name| folder.read(name));
    folder.ok("train survey.csv -o model");
    folder.ok("evaluate model survey.csv --report page.html");
    assert!(folder.read("model") != model && folder.read("page.html") != page);
}

#[test]
fn an_output_needs_its_folder_and_the_demo_one_of_its_own() {
    let folder = Folder::trained();
    folder.refused("train survey.csv -o nowhere/model", &["nowhere/model", "does not exist"]);
    folder.refused("demo --dir .", &["holds other files"]);
    assert_eq!(folder.read("survey.csv"), SURVEY.as_bytes());
    folder.ok("demo --pipeline knn");
    folder.ok("demo --pipeline knn --seed 1");
    folder.write("wifix-demo/scans.csv", SURVEY);
    folder.refused("demo --pipeline knn", &["scans.csv", "not overwritten"]);
    assert_eq!(folder.read("wifix-demo/scans.csv"), SURVEY.as_bytes());
}

#[test]
fn a_read_only_file_is_respected() {
    let folder = with_outputs();
    folder.write("home.jsonl", "");
    for name in ["model", "page.html", "home.jsonl"] {
        let mut permissions = folder.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(folder.path(name), permissions).unwrap();
    }
    folder.refused("train survey.csv -o model", &["model", "read-only"]);
    folder.refused("inspect survey.csv --report page.html", &["page.html", "read-only"]);
    let scan = r#"{"readings":{"a":-50}}"#;
    folder.wifix("record home.jsonl --place hall").write_stdin(scan).assert().code(2);
    assert!(folder.read("home.jsonl").is_empty());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_whole() {
    let folder = with_outputs();
    for (command, name) in WRITERS {
        let before = folder.read(name);
        // No file may grow past one block, as on a disk that is nearly full.
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command} {name}");
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_wifix")]).current_dir(folder.path("."));
        shell.assert().code(2);
        assert!(folder.read(name) == before);
    }
    assert_eq!(folder.path(".").read_dir().unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_link_its_mode_and_its_owner() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let folder = with_outputs();
    for (command, name) in WRITERS {
        let (path, old) = (folder.path(name), folder.read(name));
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        // Only root can give it away. For anyone else, it stays their own.
        _ = chown(&path, Some(4321), Some(4321));
        let access = || path.metadata().map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
        let before = access();
        symlink(name, folder.path(&format!("link-{name}"))).unwrap();
        folder.ok(&format!("{command} link-{name}"));
        assert!(folder.path(&format!("link-{name}")).is_symlink() && folder.read(name) != old);
        assert_eq!(access(), before);
    }
}
