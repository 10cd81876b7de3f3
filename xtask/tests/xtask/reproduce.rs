use std::process::Command;

/// What a quick run of one experiment prints, and how many trainings it started.
fn reproduce(out: &std::path::Path, runs: &str) -> (String, usize) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(["reproduce", "svm-table-3", "--quick", "--runs", runs, "--out"]).arg(out);
    let output = command.output().unwrap();
    let notes = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{notes}");
    (String::from_utf8(output.stdout).unwrap(), notes.matches("running ").count())
}

#[test]
#[ignore = "needs the public surveys"]
fn one_experiment_runs_alone_and_finished_runs_are_not_repeated() {
    let out = tempfile::tempdir().unwrap();
    let (first, trainings) = reproduce(out.path(), "1");
    assert!(trainings == 1 && first.contains("1.43 m") && !first.contains("Table 2"), "{first}");
    assert_eq!(reproduce(out.path(), "1"), (first, 0));
    assert_eq!(reproduce(out.path(), "2").1, 1);
    let report = std::fs::read_to_string(out.path().join("report.html")).unwrap();
    assert!(report.contains("<svg") && report.contains("quick run") && !report.contains("NaN"));
}
