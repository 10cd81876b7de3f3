//! The stacked denoising autoencoder (Vincent and others, 2010).
//!
//! A layer `h = f(x̃ W + b)` is trained with a linear decoder on `‖h V + c - x‖²`, where `x̃` is `x`
//! with some entries hidden. The decoder is then dropped, and the next layer learns from `h`.

use std::borrow::Cow;

use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray::{ArrayBase, Data, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Records, Scaling};
use wifix_core::{
    Affine, Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner,
};
use wifix_math::simd::add_scaled;
use wifix_nn::{Activation, Batch, Loss, Network, Training, check_settings};

use crate::{Fitted, FittedAutoencoder};

/// On centred columns a ReLU with no bias is off for half of the rows, and loses them.
const CENTRED_BIAS: f32 = 2.0;
const PIPELINE_DROPOUT: f32 = 0.2;

/// Encoding layers, each trained alone to reconstruct the output of the one before.
///
/// Through linfa's `Fit` it centres the columns and scales them all alike, so that, as in PCA, one
/// that varies more counts more. In a pipeline, a `dnn` straight after it
/// takes over its layers and trains on through them.
///
/// ```
/// use linfa::prelude::*;
/// use wifix_reduce::Autoencoder;
///
/// let records = ndarray::Array2::from_shape_fn((50, 6), |(row, column)| (row * column) as f32);
/// let settings = Autoencoder { layers: vec![4, 2], ..Autoencoder::default() };
/// let encoder = settings.fit(&DatasetBase::from(records.view()))?;
/// assert_eq!(encoder.transform(&records).dim(), (50, 2));
/// # Ok::<(), wifix_reduce::Error>(())
/// ```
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
    /// The share of a layer's inputs that is hidden from it, which makes it a denoiser. Without
    /// it, 0.2 in a pipeline, whose inputs come and go, and 0 through linfa's `Fit`.
    pub input_dropout: Option<f32>,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self {
            layers: vec![256, 128, 64],
            activation: Activation::Relu,
            epochs: 10,
            batch: 256,
            learning_rate: 0.003,
            input_dropout: None,
            seed: None,
        }
    }
}

impl Autoencoder {
    /// As linfa's `fit`, on dense or sparse records. `run` is told of the progress, and can cancel.
    pub fn fit_records<F: Float>(
        &self,
        records: Records<'_, F>,
        run: &Run,
    ) -> Result<FittedAutoencoder> {
        let train = |features| self.encoder(&features, CENTRED_BIAS, run);
        Encoded::fit(records, Scaling::Together, train).map(Fitted)
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(!self.layers.is_empty(), "autoencoder", "needs at least one of `layers`")?;
        Error::require(
            (0.0..1.0).contains(&self.input_dropout.unwrap_or(0.0)),
            "autoencoder",
            "needs an `input_dropout` from 0 to below 1",
        )?;
        check_settings("autoencoder", &self.layers, self.epochs, self.batch, self.learning_rate)
    }

    /// Trains the layers, whose biases start at `bias`.
    fn encoder(&self, features: &Features, bias: f32, run: &Run) -> Result<Network> {
        self.check_settings()?;
        features.check_for_fit()?;
        let (mut codes, mut encoder) = (Cow::Borrowed(features), Vec::new());
        for (depth, &width) in self.layers.iter().enumerate() {
            if let Some(layer) = encoder.last().cloned() {
                codes = Cow::Owned(Network::try_from(vec![layer])?.forward(&codes)?);
            }
            let run = run.with_seed(self.seed).part(depth);
            let task = format!("autoencoder layer {}", depth + 1);
            let widths = [codes.width(), width, codes.width()];
            let pair = with_bias(Network::random(&widths, self.activation, &mut run.rng())?, bias)?;
            let training =
                Training::new(&task, codes.len(), self.epochs, self.batch, self.learning_rate);
            let pair = training.fit_network(&pair, Loss::Squared, &run, |rows, rng| {
                Batch::select(&codes, &codes, rows)
                    .with_input_dropout(self.input_dropout.unwrap_or(0.0), rng)
            })?;
            encoder.push(pair.layers()[0].clone());
        }
        encoder.try_into()
    }
}

/// Gives the first layer this bias, and the second the biases that take it off again.
fn with_bias(pair: Network, bias: f32) -> Result<Network> {
    let mut layers = Vec::from(pair);
    let (inputs, width) = (layers[0].inputs(), layers[0].outputs());
    if layers[0].activation != Activation::Sigmoid {
        let [mut encoder, mut decoder] = [0, 1].map(|layer| layers[layer].map.parameters());
        encoder[inputs * width..].fill(bias);
        let (weights, biases) = decoder.split_at_mut(width * inputs);
        weights.chunks(inputs).for_each(|weights| add_scaled(biases, -bias, weights));
        layers[0].map = Affine::new(width, &encoder)?;
        layers[1].map = Affine::new(inputs, &decoder)?;
    }
    layers.try_into()
}

impl<F: Float, D: Data<Elem = F>, T> Fit<ArrayBase<D, Ix2>, T, Error> for Autoencoder {
    type Object = FittedAutoencoder;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<FittedAutoencoder> {
        self.fit_records(Records::of(data)?, &Run::default())
    }
}

#[typetag::serde(name = "autoencoder")]
impl TransformLearner for Autoencoder {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_scaled("autoencoder").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>> {
        let denoiser =
            Self { input_dropout: self.input_dropout.or(Some(PIPELINE_DROPOUT)), ..self.clone() };
        Ok(Box::new(denoiser.encoder(data.features(), 0.0, run)?))
    }
}
