//! The rules on which crate may depend on which.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

use crate::Outcome;

const STAGE_CRATES: [&str; 5] =
    ["wifix-preprocess", "wifix-reduce", "wifix-models", "wifix-radio", "wifix-routing"];

/// For each crate of the workspace, its dependencies outside tests, and whether each is optional.
fn dependencies() -> Outcome<BTreeMap<String, BTreeMap<String, bool>>> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .output()?;
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let name = |item: &Value| item["name"].as_str().unwrap_or_default().to_owned();
    let of_package = |package: &Value| {
        let needed = package["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|need| need["kind"] != "dev");
        (name(package), needed.map(|need| (name(need), need["optional"] == true)).collect())
    };
    Ok(metadata["packages"].as_array().into_iter().flatten().map(of_package).collect())
}

#[test]
fn crates_depend_only_on_what_the_architecture_allows() -> Outcome {
    let crates = dependencies()?;
    let ours = |name: &str| {
        BTreeSet::from_iter(
            crates[name].keys().map(String::as_str).filter(|need| crates.contains_key(*need)),
        )
    };
    let users = |need: &str| {
        Vec::from_iter(
            crates
                .keys()
                .filter(|name| name.starts_with("wifix") && crates[*name].contains_key(need)),
        )
    };

    assert!(ours("wifix-math").is_empty());
    assert_eq!(ours("wifix-core"), ["wifix-math"].into());
    let base_and =
        |more: &[&'static str]| BTreeSet::from_iter([&["wifix-core", "wifix-math"], more].concat());
    for name in ["wifix-nn", "wifix-ingest", "wifix-eval", "wifix-sim"] {
        assert!(ours(name).is_subset(&base_and(&[])), "{name}");
    }
    assert!(ours("wifix-live").is_subset(&base_and(&["wifix-radio"])));
    for name in STAGE_CRATES {
        assert!(ours(name).is_subset(&base_and(&["wifix-nn"])), "{name}");
    }
    assert!(!ours("wifix").contains("wifix-math"));
    assert_eq!([users("pyo3"), users("numpy")], [["wifix-python"]; 2]);
    // So that a model can be loaded and used without either.
    assert!(crates["wifix"]["wifix-ingest"]);
    assert!(crates["wifix-nn"]["candle-core"] && crates["wifix-nn"]["candle-nn"]);
    assert_eq!([users("polars"), users("polars-parquet")], [["wifix-ingest"]; 2]);
    assert_eq!([users("candle-core"), users("candle-nn")], [["wifix-nn"]; 2]);
    Ok(())
}
