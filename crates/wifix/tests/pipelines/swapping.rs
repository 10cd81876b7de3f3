use wifix::contract::sample;
use wifix::models::Knn;
use wifix::preprocess::Powed;
use wifix::sim::Simulation;
use wifix::{Branch, Form, Labels, Pipeline, Run, Scan, Survey};

use crate::Outcome;

/// Every kind of reducer, with settings small enough for a test.
const REDUCERS: [&str; 3] = [
    r#"{ type = "autoencoder", layers = [16, 8], epochs = 60, batch = 32, learning_rate = 0.02 }"#,
    r#"{ type = "lda" }"#,
    r#"{ type = "pca", components = 6 }"#,
];

/// The general-purpose models, likewise.
const MODELS: [&str; 12] = [
    r#"{ type = "knn" }"#,
    r#"{ type = "knn", metric = "manhattan" }"#,
    r#"{ type = "forest" }"#,
    r#"{ type = "boosting", trees = 20, learning_rate = 0.2 }"#,
    r#"{ type = "svm" }"#,
    r#"{ type = "dnn", layers = [32], epochs = 60, batch = 32, learning_rate = 0.02, input_dropout = 0.1 }"#,
    r#"{ type = "dnn", layers = [32], epochs = 150, batch = 32, learning_rate = 0.02, input_dropout = 0.1, output = "sigmoid" }"#,
    r#"{ type = "dnn-regressor", layers = [32, 32], epochs = 60, batch = 32, learning_rate = 0.01 }"#,
    r#"{ type = "mlp", layers = [32], learning_rate = 0.05 }"#,
    r#"{ type = "lasso" }"#,
    r#"{ type = "elastic-net" }"#,
    r#"{ type = "bayesian" }"#,
];

fn pipeline(transforms: &str, model: &str) -> Outcome<Pipeline> {
    Ok(Pipeline::from_toml(&format!(
        "type = 'branch'\ntransforms = [{transforms}]\nmodel = {model}"
    ))?)
}

/// The contract's 16 points, 10 m apart, with coordinates or with a name each.
fn survey(has_coordinates: bool) -> Outcome<Survey> {
    let data = sample(Form::Readings)?;
    let scan = |row: usize| {
        let [x, y] = data.point(row).xy.map(f64::from);
        let labels =
            if has_coordinates { Labels::at(x, y) } else { Labels::place(&format!("{}", x < 0.0)) };
        Scan::new(data.features().row(row).iter().map(|(column, dbm)| (format!("ap{column}"), dbm)))
            .with(labels)
    };
    Ok((0..data.len()).map(scan).collect())
}

#[test]
fn every_reducer_works_with_every_model() -> Outcome {
    for has_coordinates in [true, false] {
        let all = survey(has_coordinates)?;
        let [train, test] = [false, true]
            .map(|held| all.select((0..all.len()).filter(|scan| (scan % 6 == 0) == held)));
        for (reducer, model) in
            [""].iter().chain(&REDUCERS).flat_map(|reducer| MODELS.map(|model| (reducer, model)))
        {
            let locator = pipeline(&format!("{{ type = 'min-max' }}, {reducer}"), model)?
                .train(&train, &Run::default())?;
            let result = locator.evaluate(&test)?;
            // A blind guess is 15 m out, or in the right half of the site half of the time.
            let is_good = result.error.is_some_and(|error| error.mean < 7.0)
                || result.place_hit_rate > Some(0.8);
            assert!(is_good, "{reducer} with {model}:\n{result}");
        }
    }
    Ok(())
}

#[test]
fn a_one_line_change_swaps_a_stage_of_a_built_in_pipeline() -> Outcome {
    let swaps = [
        ("area-segmentation", "\"autoencoder\"", "{ type = 'lda' },"),
        ("area-segmentation", "type = \"dnn\"", "model = { type = 'forest' }"),
        ("svm-dnn", "\"lda\"", "{ type = 'pca' },"),
        ("svm-dnn", "\"dnn-regressor\"", "position.model = { type = 'boosting' }"),
    ];
    for (name, old, new) in swaps {
        let original = Pipeline::built_in(name)?;
        let lines: Vec<_> = original
            .text()
            .lines()
            .map(|line| if line.contains(old) { new } else { line })
            .collect();
        assert_eq!(lines.iter().filter(|&&line| line == new).count(), 1);
        let locator =
            Pipeline::from_toml(&lines.join("\n"))?.train(&survey(true)?, &Run::default())?;
        let result = locator.evaluate(&survey(true)?)?;
        assert!(result.error.is_some_and(|error| error.mean < 7.0), "{name} with {new}:\n{result}");
    }
    Ok(())
}

#[test]
fn a_senseless_pipeline_is_refused_before_training() -> Outcome {
    let cases = [
        ("", "{ type = 'forest' }", "put a scaler"),
        ("{ type = 'lda' }", "{ type = 'knn' }", "put a scaler"),
        ("{ type = 'min-max' }, { type = 'powed' }", "{ type = 'knn' }", "needs readings in dBm"),
        ("{ type = 'min-max' }, { type = 'imputer' }", "{ type = 'knn' }", "needs readings in dBm"),
        (
            "{ type = 'min-max' }, { type = 'autoencoder' }",
            "{ type = 'knn', metric = 'sorensen' }",
            "non-negative",
        ),
        (
            "{ type = 'min-max' }, { type = 'pca' }, { type = 'strongest' }",
            "{ type = 'svm' }",
            "before any reducer",
        ),
        (
            "{ type = 'min-max' }, { type = 'autoencoder' }",
            "{ type = 'dnn', epochs = 0 }",
            "`epochs`",
        ),
    ];
    let run = Run::default().on_progress(|progress| panic!("{} began", progress.task));
    for (transforms, model, reason) in cases {
        let refusal = pipeline(transforms, model)?.train(&survey(true)?, &run).map(drop);
        assert!(
            refusal.as_ref().is_err_and(|error| error.to_string().contains(reason)),
            "{refusal:?}"
        );
    }
    Ok(())
}

#[test]
fn a_pipeline_built_in_code_equals_its_toml() -> Outcome {
    let site = Simulation::home(3);
    let in_code = Pipeline::new(Branch::new(Knn::default()).after(Powed::default()))?;
    let fixes = |pipeline: &Pipeline| {
        pipeline.train(&site.survey(5), &Run::default())?.locate(&site.visits(20))
    };
    assert_eq!(fixes(&in_code)?, fixes(&Pipeline::from_toml(in_code.text())?)?);
    Ok(())
}
