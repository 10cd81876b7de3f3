//! The network that regresses a position.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Learner, Model, Result, Run, Shape};
use wifix_nn::{Activation, Batch, Layer, Loss, Network, Training, check_settings};

use crate::targets::Targets;

/// A deep regressor of x, y and the level, trained on the distance to the true position.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DnnRegressor {
    /// The width of each hidden layer.
    pub layers: Vec<usize>,
    /// The activation of each.
    pub activation: Activation,
    /// Adam's rate at the start. It falls to 0.
    pub learning_rate: f32,
    /// The passes over the data.
    pub epochs: usize,
    /// The most rows in a step.
    pub batch: usize,
    /// Each entry is moved by up to this much in each pass, so that it is not learnt by heart.
    pub input_noise: f32,
}

impl Default for DnnRegressor {
    fn default() -> Self {
        Self {
            layers: vec![300; 4],
            activation: Activation::Silu,
            learning_rate: 0.002,
            epochs: 20,
            batch: 256,
            input_noise: 0.2,
        }
    }
}

impl DnnRegressor {
    fn check_settings(&self) -> Result<()> {
        let is_sound = self.input_noise >= 0.0 && self.input_noise.is_finite();
        Error::require(is_sound, "dnn-regressor", "needs an `input_noise` of 0 or more")?;
        check_settings("dnn-regressor", &self.layers, self.epochs, self.batch, self.learning_rate)
    }
}

#[typetag::serde(name = "dnn-regressor")]
impl Learner for DnnRegressor {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("dnn-regressor")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_settings()?;
        let (targets, wanted) = Targets::of(data)?;
        let gains = gains(data.features());
        let widths = [&[gains.len()], self.layers.as_slice(), &[wanted.width()]].concat();
        let network = Network::random(&widths, self.activation, &mut run.rng());
        let training = Training::new(
            "dnn-regressor",
            Loss::Distance,
            data.len(),
            self.epochs,
            self.batch,
            self.learning_rate,
        );
        let network = training.run(&network, run, |rows, rng| {
            let batch = Batch::select(data.features(), &wanted, rows);
            let disturbed = |column: u32, value: f32| {
                (value + self.input_noise * rng.random_range(-1.0..1.0)) * gains[column as usize]
            };
            Batch { inputs: batch.inputs.map(disturbed), ..batch }
        })?;
        Ok(targets.model(with_gains(network, &gains)?))
    }
}

/// The factor for each column that brings its root mean square down to 1, if it is above.
fn gains(features: &Features) -> Vec<f32> {
    let mut squares = vec![0.0; features.width()];
    for (column, value) in features.rows().flat_map(|row| row.iter()) {
        squares[column as usize] += f64::from(value).powi(2);
    }
    squares.iter().map(|sum| (features.len() as f64 / sum).sqrt().min(1.0) as f32).collect()
}

/// Folds the gains into the first layer, so that prediction need not apply them.
fn with_gains(network: Network, gains: &[f32]) -> Result<Network> {
    let mut layers = Vec::from(network);
    let mut parameters = layers[0].parameters();
    for (weights, gain) in parameters.chunks_mut(layers[0].outputs()).zip(gains) {
        weights.iter_mut().for_each(|weight| *weight *= gain);
    }
    layers[0] = Layer::new(layers[0].outputs(), &parameters, layers[0].activation())?;
    layers.try_into()
}
