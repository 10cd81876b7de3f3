//! One trained layer.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::{Affine, Features, Result, Rng};

use crate::Activation;

/// `activation(x W + b)`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layer {
    /// `W` and `b`.
    pub map: Affine,
    /// What it applies to its weighted sums.
    pub activation: Activation,
}

impl Layer {
    /// Weights drawn uniformly as in Glorot and Bengio (2010), and no bias.
    pub(crate) fn random(
        inputs: usize,
        outputs: usize,
        activation: Activation,
        rng: &mut Rng,
    ) -> Result<Self> {
        let bound = (6.0 / (inputs + outputs) as f32).sqrt();
        let mut parameters: Vec<f32> =
            (0..inputs * outputs).map(|_| rng.random_range(-bound..=bound)).collect();
        parameters.resize((inputs + 1) * outputs, 0.0);
        Ok(Self { map: Affine::new(outputs, &parameters)?, activation })
    }

    /// The width that it takes.
    pub fn inputs(&self) -> usize {
        self.map.inputs()
    }

    /// The width that it gives.
    pub fn outputs(&self) -> usize {
        self.map.outputs()
    }

    /// The outputs, one row after another. `inputs` must have been checked.
    pub(crate) fn forward(&self, inputs: &Features) -> Vec<f32> {
        let mut sums = self.map.sums(inputs);
        self.activation.apply(&mut sums);
        sums
    }
}
