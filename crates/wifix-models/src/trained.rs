//! A trained network as the classifier of a pipeline, which needs no candle.

use serde::{Deserialize, Serialize};
use wifix_core::{Answer, Error, Features, Model, Result, Size};
use wifix_nn::Network;

use crate::Output;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ClassNetwork {
    pub network: Network,
    pub output: Output,
    pub points: Vec<u32>,
}

#[typetag::serde(name = "dnn")]
impl Model for ClassNetwork {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let mut answers = Vec::with_capacity(features.len());
        self.network.for_each_output(features, |_, outputs| {
            self.output.apply(outputs);
            answers.push(Answer::from_dense(&self.points, outputs));
        })?;
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(self.network.outputs() == self.points.len(), "network classes")?;
        size.admit(self.network.inputs(), &self.points)
    }
}
