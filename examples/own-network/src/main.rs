//! A small convolutional network from candle-nn, trained by wifix: on waveforms through linfa's
//! traits, and on scans as a stage of a pipeline.

use linfa::prelude::*;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};
use wifix::models::CustomNetwork;
use wifix::nn::candle_core::{self, Module, Tensor};
use wifix::nn::candle_nn::{self, Conv1d, Conv1dConfig, Linear, VarBuilder};
use wifix::nn::{Architecture, BoxedModule};
use wifix::sim::Simulation;
use wifix::{Locator, Pipeline, Run};

/// The settings, which a pipeline file names and a model file stores.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Convolutional {
    channels: usize,
}

#[typetag::serde(name = "convolutional")]
impl Architecture for Convolutional {
    fn build(
        &self,
        inputs: usize,
        outputs: usize,
        weights: VarBuilder<'_>,
    ) -> candle_core::Result<BoxedModule> {
        let padded = Conv1dConfig { padding: 2, ..Conv1dConfig::default() };
        Ok(Box::new(Layers {
            filters: candle_nn::conv1d(1, self.channels, 5, padded, weights.pp("filters"))?,
            head: candle_nn::linear(self.channels * inputs, outputs, weights.pp("head"))?,
        }))
    }
}

struct Layers {
    filters: Conv1d,
    head: Linear,
}

impl Module for Layers {
    fn forward(&self, rows: &Tensor) -> candle_core::Result<Tensor> {
        rows.unsqueeze(1)?.apply(&self.filters)?.relu()?.flatten_from(1)?.apply(&self.head)
    }
}

const PIPELINE: &str = r#"
type = "branch"
transforms = [{ type = "min-max" }]
model = { type = "custom-network", architecture = { type = "convolutional", channels = 4 } }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Slow and fast waves, at any phase. No linear model can tell them apart.
    let wave = |(row, at): (usize, usize)| ([0.4, 1.3][row % 2] * at as f64 + row as f64).sin();
    let paces = Array1::from_shape_fn(400, |row| ["slow", "fast"][row % 2]);
    let (train, test) =
        Dataset::new(Array2::from_shape_fn((400, 24), wave), paces).split_with_ratio(0.75);
    let network = CustomNetwork::new(Convolutional { channels: 4 }).fit(&train)?;
    let accuracy = network.predict(&test).confusion_matrix(&test)?.accuracy();
    println!("On waves, it is right {accuracy:.2} of the time.");
    assert!(accuracy > 0.95);

    let site = Simulation::home(1);
    let trained = Pipeline::from_toml(PIPELINE)?.train(&site.survey(40), &Run::default())?;
    let result = Locator::from_bytes(&trained.to_bytes()?)?.evaluate(&site.visits(200))?;
    println!("In a simulated home:\n{result}");
    assert!(result.place_hit_rate > Some(0.8));
    Ok(())
}
