//! A model from outside wifix, calibrated in a pipeline, saved and loaded.

use serde::{Deserialize, Serialize};
use wifix::sim::Simulation;
use wifix::{
    Answer, Dataset, Features, Learner, Locator, Model, Pipeline, Row, Run, Shape, Size, StageError,
};

/// The settings: a point's weight is its mean scan's cosine similarity to this power.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Cosine {
    power: i32,
}

#[typetag::serde(name = "cosine")]
impl Learner for Cosine {
    fn check(&self, input: Shape) -> Result<(), StageError> {
        StageError::require(self.power > 0, "cosine", "needs a `power` above 0")?;
        input.require_levels("cosine")
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>, StageError> {
        self.check_for(data)?;
        let (classes, width) = (data.classes(), data.features().width());
        let mut sums = vec![vec![0.0; width]; classes.points.len()];
        for (row, &class) in data.features().rows().zip(&classes.of_row) {
            row.iter().for_each(|(column, level)| sums[class as usize][column as usize] += level);
        }
        for sums in &mut sums {
            let length = length(sums);
            sums.iter_mut().for_each(|sum| *sum /= length);
        }
        Ok(Box::new(FittedCosine {
            power: self.power,
            width,
            points: classes.points,
            directions: sums,
        }))
    }
}

fn length(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE)
}

/// What goes in the model file.
#[derive(Debug, Serialize, Deserialize)]
struct FittedCosine {
    power: i32,
    width: usize,
    points: Vec<u32>,
    directions: Vec<Vec<f32>>,
}

#[typetag::serde(name = "cosine")]
impl Model for FittedCosine {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>, StageError> {
        features.check(self.width)?;
        let answer = |row: Row<'_>| {
            let weight = |direction: &Vec<f32>| {
                let product: f32 =
                    row.iter().map(|(column, level)| level * direction[column as usize]).sum();
                (product / length(row.values)).powi(self.power)
            };
            Answer::from_dense(&self.points, &Vec::from_iter(self.directions.iter().map(weight)))
        };
        Ok(features.rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<(), StageError> {
        let are_sized = self.directions.iter().all(|direction| direction.len() == self.width);
        StageError::intact(are_sized && self.directions.len() == self.points.len(), "cosine")?;
        size.admit(self.width, &self.points)
    }
}

const PIPELINE: &str = r#"
type = "calibrate"
transforms = [{ type = "powed" }]
model = { type = "cosine", power = 50 }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    wifix::contract::check_model(&Cosine { power: 50 })?;

    let site = Simulation::demo(1);
    let trained = Pipeline::from_toml(PIPELINE)?.train(&site.survey(5), &Run::default())?;
    let result = Locator::from_bytes(&trained.to_bytes()?)?.evaluate(&site.visits(200))?;
    println!("On a simulated site:\n{result}");
    assert!(result.radius_coverage > Some(0.9));
    Ok(())
}
