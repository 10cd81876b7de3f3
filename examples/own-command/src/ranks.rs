//! A scaler that keeps only the order of a scan's readings, which no device's offset can change.

use serde::{Deserialize, Serialize};
use wifix::{Dataset, Features, Form, Run, Shape, StageError, Transform, TransformLearner};

/// The settings: the strongest reading becomes 1, and each next one `decay` times as much.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ranks {
    decay: f32,
}

#[typetag::serde(name = "ranks")]
impl TransformLearner for Ranks {
    fn check(&self, input: Shape) -> Result<Form, StageError> {
        let is_share = self.decay > 0.0 && self.decay < 1.0;
        StageError::require(is_share, "ranks", "needs a `decay` between 0 and 1")?;
        input.require_readings("ranks").map(|()| Form::Levels)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>, StageError> {
        self.check_for(data)?;
        data.features().check_for_fit()?;
        Ok(Box::new(FittedRanks { decay: self.decay, width: data.features().width() }))
    }
}

/// What goes in the model file.
#[derive(Debug, Serialize, Deserialize)]
struct FittedRanks {
    decay: f32,
    width: usize,
}

#[typetag::serde(name = "ranks")]
impl Transform for FittedRanks {
    fn apply(&self, features: &Features) -> Result<Features, StageError> {
        features.check(self.width)?;
        Ok(features.map_rows(|_, values| {
            let readings = values.to_vec();
            for value in values {
                let rank = readings.iter().filter(|&&other| other > *value).count();
                *value = self.decay.powi(rank as i32);
            }
        }))
    }

    fn validate(&self, inputs: usize) -> Result<usize, StageError> {
        StageError::intact(inputs == self.width, "ranks").map(|()| inputs)
    }
}
