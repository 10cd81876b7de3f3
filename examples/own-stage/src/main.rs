//! A stage from outside wifix, named in a pipeline file, trained, saved and loaded.

use serde::{Deserialize, Serialize};
use wifix::sim::Simulation;
use wifix::{
    Dataset, Features, Form, Locator, Pipeline, Run, Shape, StageError, Transform, TransformLearner,
};

/// The settings: readings further than `window` dB below a scan's strongest are dropped.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Window {
    window: f32,
}

#[typetag::serde(name = "window")]
impl TransformLearner for Window {
    fn check(&self, input: Shape) -> Result<Form, StageError> {
        StageError::require(self.window > 0.0, "window", "needs a `window` above 0")?;
        input.require_readings("window").map(|()| Form::Readings)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>, StageError> {
        self.check_for(data)?;
        data.features().check_for_fit()?;
        Ok(Box::new(FittedWindow { window: self.window, width: data.features().width() }))
    }
}

/// What goes in the model file.
#[derive(Debug, Serialize, Deserialize)]
struct FittedWindow {
    window: f32,
    width: usize,
}

#[typetag::serde(name = "window")]
impl Transform for FittedWindow {
    fn apply(&self, features: &Features) -> Result<Features, StageError> {
        features.check(self.width)?;
        let mut kept = Features::sparse(self.width);
        for row in features.rows() {
            let strongest = row.values.iter().copied().fold(f32::MIN, f32::max);
            kept.push(row.iter().filter(|&(_, dbm)| dbm >= strongest - self.window));
        }
        Ok(kept.with_unavailable(features.unavailable().iter().copied()))
    }

    fn validate(&self, inputs: usize) -> Result<usize, StageError> {
        StageError::intact(inputs == self.width, "window").map(|()| inputs)
    }
}

const PIPELINE: &str = r#"
type = "branch"
transforms = [{ type = "window", window = 35 }, { type = "powed" }]
model = { type = "knn", k = 9, metric = "sorensen" }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    wifix::contract::check_transform(&Window { window: 35.0 })?;

    let site = Simulation::demo(1);
    let trained = Pipeline::from_toml(PIPELINE)?.train(&site.survey(5), &Run::default())?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("site.model");
    trained.save(&path)?;

    let (loaded, scans) = (Locator::load(&path)?, site.visits(200));
    assert_eq!(loaded.locate(&scans)?, trained.locate(&scans)?);
    println!("On a simulated site:\n{}", loaded.evaluate(&scans)?);
    Ok(())
}
