//! The stacked autoencoder.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Form, Result, Run, Shape, Transform, TransformLearner};
use wifix_nn::{Activation, Batch, Loss, Network, Training, check_settings};

/// Encoding layers, each trained alone to reconstruct the output of the one before.
///
/// It fits into a [`Network`], which a `dnn` straight after it takes over and trains on.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Autoencoder {
    /// The width of each layer.
    pub layers: Vec<usize>,
    /// The activation of each.
    pub activation: Activation,
    /// The passes over the data, for each layer.
    pub epochs: usize,
    /// The most rows in a step.
    pub batch: usize,
    /// Adam's rate at the start.
    pub learning_rate: f32,
    /// The share of a layer's inputs that is hidden from it, which makes it a denoiser.
    pub input_dropout: f32,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self {
            layers: vec![256, 128, 64],
            activation: Activation::Relu,
            epochs: 10,
            batch: 256,
            learning_rate: 0.003,
            input_dropout: 0.2,
        }
    }
}

impl Autoencoder {
    fn check_settings(&self) -> Result<()> {
        Error::require(!self.layers.is_empty(), "autoencoder", "needs at least one of `layers`")?;
        Error::require(
            (0.0..1.0).contains(&self.input_dropout),
            "autoencoder",
            "needs an `input_dropout` from 0 to below 1",
        )?;
        check_settings("autoencoder", &self.layers, self.epochs, self.batch, self.learning_rate)
    }
}

#[typetag::serde(name = "autoencoder")]
impl TransformLearner for Autoencoder {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_scaled("autoencoder").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>> {
        self.check_settings()?;
        data.features().check_for_fit()?;
        let mut codes = Cow::Borrowed(data.features());
        let mut encoder = Vec::new();
        for (depth, &width) in self.layers.iter().enumerate() {
            let run = run.part(depth);
            let task = format!("autoencoder layer {}", depth + 1);
            let pair = Network::random(
                &[codes.width(), width, codes.width()],
                self.activation,
                &mut run.rng(),
            );
            let training = Training::new(
                &task,
                Loss::Squared,
                codes.len(),
                self.epochs,
                self.batch,
                self.learning_rate,
            );
            let pair = training.run(&pair, &run, |rows, rng| {
                Batch::select(&codes, &codes, rows).with_input_dropout(self.input_dropout, rng)
            })?;
            let layer = pair.layers()[0].clone();
            codes = Cow::Owned(Network::try_from(vec![layer.clone()])?.forward(&codes)?);
            encoder.push(layer);
        }
        Ok(Box::new(Network::try_from(encoder)?))
    }
}
