//! Stages and whole pipelines, through the library.

mod calibration;
mod contract;
mod experiments;
mod fusion;
mod layering;
mod live;
mod model_files;
mod real_surveys;
mod swapping;

/// Any failure fails the test.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A stage's settings, from an inline table.
fn stage<T: serde::de::DeserializeOwned>(table: &str) -> Outcome<T> {
    Ok(table.parse::<toml::Value>()?.try_into()?)
}
