//! Stages and whole pipelines, through the library.

mod calibration;
mod contract;
mod fusion;
mod layering;
mod model_files;
mod real_surveys;
mod scikit_learn;
mod swapping;

/// Any failure fails the test.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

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

/// A stage's settings, from an inline table.
fn stage<T: serde::de::DeserializeOwned>(table: &str) -> Outcome<T> {
    Ok(table.parse::<toml::Value>()?.try_into()?)
}
