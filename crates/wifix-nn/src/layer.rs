//! One trained layer.

use bytemuck::Zeroable;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Error, Features, Result, Rng};

use crate::Activation;
use crate::kernel::{STRIP, Strip, affine};

/// Weights, biases and an activation.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Layer {
    inputs: usize,
    outputs: usize,
    activation: Activation,
    panels: Vec<Strip>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    outputs: usize,
    activation: Activation,
    #[serde(with = "packed")]
    parameters: Vec<f32>,
}

impl From<Layer> for Stored {
    fn from(layer: Layer) -> Self {
        Self {
            outputs: layer.outputs,
            activation: layer.activation,
            parameters: layer.parameters(),
        }
    }
}

impl TryFrom<Stored> for Layer {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        Self::new(stored.outputs, &stored.parameters, stored.activation)
    }
}

impl Layer {
    /// A layer from a row of `outputs` weights for each input, and then a row of biases.
    pub fn new(outputs: usize, parameters: &[f32], activation: Activation) -> Result<Self> {
        if outputs == 0 || parameters.len() <= outputs || !parameters.len().is_multiple_of(outputs)
        {
            return Err(Error::Data(format!(
                "{} parameters do not make a layer of {outputs}",
                parameters.len()
            )));
        }
        if !parameters.iter().fold(true, |finite, parameter| finite & parameter.is_finite()) {
            return Err(Error::training(
                "the weights are no longer finite; lower the learning rate",
            ));
        }
        Ok(Self::arranged(outputs, parameters, activation))
    }

    /// Small random weights and no bias.
    pub(crate) fn random(
        inputs: usize,
        outputs: usize,
        activation: Activation,
        rng: &mut Rng,
    ) -> Self {
        let bound = (6.0 / (inputs + outputs) as f32).sqrt();
        let mut parameters: Vec<f32> =
            (0..inputs * outputs).map(|_| rng.random_range(-bound..=bound)).collect();
        parameters.resize((inputs + 1) * outputs, 0.0);
        Self::arranged(outputs, &parameters, activation)
    }

    fn arranged(outputs: usize, parameters: &[f32], activation: Activation) -> Self {
        let rows = parameters.len() / outputs;
        let mut panels = vec![Strip::zeroed(); rows * outputs.div_ceil(STRIP)];
        for (row, weights) in parameters.chunks(outputs).enumerate() {
            for (panel, weights) in weights.chunks(STRIP).enumerate() {
                panels[panel * rows + row].0[..weights.len()].copy_from_slice(weights);
            }
        }
        Self { inputs: rows - 1, outputs, activation, panels }
    }

    /// The weights and biases, laid out as [`Layer::new`] takes them.
    pub fn parameters(&self) -> Vec<f32> {
        let rows = self.inputs + 1;
        let row = |row: usize| {
            self.panels[row..].iter().step_by(rows).flat_map(|strip| strip.0).take(self.outputs)
        };
        (0..rows).flat_map(row).collect()
    }

    /// The width that it takes.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The width that it gives.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// What it applies to its weighted sums.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// The outputs, one row after another. `inputs` must have been checked.
    pub(crate) fn forward(&self, inputs: &Features) -> Vec<f32> {
        let mut sums = affine(&self.panels, inputs, self.outputs);
        self.activation.apply(&mut sums);
        sums
    }
}
