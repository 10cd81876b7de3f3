//! A multilayer perceptron that is trained on the distance `‖f(x) - y‖`, not on its square.
//!
//! So it learns the median of the targets, which outliers pull on less than on the mean.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::{Affine, Dataset, Error, Features, Learner, Model, Result, Run, Shape};
use wifix_nn::{Activation, Batch, Loss, Network, Training, check_settings};

use super::SCALING;
use crate::regressor::fit_floats;
use crate::targets::fit_regression;

/// The `input_noise` in a pipeline, where many rows repeat one target.
const PIPELINE_NOISE: f32 = 0.2;

/// A deep regressor, trained on the distance to the targets.
///
/// Through linfa's `Fit` it standardises the columns first.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
/// let data = Dataset::new(records, array![12.0, 14.0, 16.0, 18.0, 20.0, 22.0]);
/// let model = wifix_models::DnnRegressor::default().fit(&data)?;
/// assert!(model.predict(&data).r2(&data)? > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// Without it, 0.2 in a pipeline and 0 through linfa's `Fit`.
    pub input_noise: Option<f32>,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for DnnRegressor {
    fn default() -> Self {
        Self {
            layers: vec![300; 4],
            activation: Activation::Silu,
            learning_rate: 0.002,
            epochs: 20,
            batch: 256,
            input_noise: None,
            seed: None,
        }
    }
}

impl DnnRegressor {
    fn check_settings(&self) -> Result<()> {
        let is_sound = self.input_noise.is_none_or(|noise| noise >= 0.0 && noise.is_finite());
        Error::require(is_sound, "dnn-regressor", "needs an `input_noise` of 0 or more")?;
        check_settings("dnn-regressor", &self.layers, self.epochs, self.batch, self.learning_rate)
    }

    fn regress(&self, features: &Features, targets: &Features, run: &Run) -> Result<Network> {
        self.check_settings()?;
        let (run, gains) = (run.with_seed(self.seed), gains(features));
        let widths = [&[gains.len()], self.layers.as_slice(), &[targets.width()]].concat();
        let network = Network::random(&widths, self.activation, &mut run.rng())?;
        let (rows, noise) = (features.len(), self.input_noise.unwrap_or(0.0));
        let training =
            Training::new("dnn-regressor", rows, self.epochs, self.batch, self.learning_rate);
        let network = training.fit_network(&network, Loss::Distance, &run, |rows, rng| {
            let batch = Batch::select(features, targets, rows);
            let disturbed = |column: u32, value: f32| {
                (value + noise * rng.random_range(-1.0..1.0)) * gains[column as usize]
            };
            Batch { inputs: batch.inputs.map(disturbed), ..batch }
        })?;
        with_gains(network, &gains)
    }
}

fit_floats!(DnnRegressor => Network, |this| SCALING, DnnRegressor::regress);

#[typetag::serde(name = "dnn-regressor")]
impl Learner for DnnRegressor {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("dnn-regressor")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        let noisy = Self { input_noise: self.input_noise.or(Some(PIPELINE_NOISE)), ..self.clone() };
        fit_regression(data, |features, targets| noisy.regress(features, targets, run))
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
    let mut parameters = layers[0].map.parameters();
    for (weights, gain) in parameters.chunks_mut(layers[0].outputs()).zip(gains) {
        weights.iter_mut().for_each(|weight| *weight *= gain);
    }
    layers[0].map = Affine::new(layers[0].outputs(), &parameters)?;
    layers.try_into()
}
