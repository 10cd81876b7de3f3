//! The multilayer perceptron (Rumelhart, Hinton and Williams, 1986).
//!
//! Each hidden layer is `h = f(x W + b)`, and the last is linear. Labels are learnt on the
//! cross-entropy, and floats on the squared error.

use serde::{Deserialize, Serialize};
use wifix_core::{Affine, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Transform};
use wifix_nn::{Activation, Batch, Layer, Loss, Network, Optimiser, Training, check_settings};

use super::SCALING;
use crate::Output;
use crate::classifier::fit_labels;
use crate::regressor::fit_floats;
use crate::targets::one_hot;
use crate::trained::ClassNetwork;

/// The `input_dropout` in a pipeline, whose inputs come and go from one row to the next.
const PIPELINE_DROPOUT: f32 = 0.4;
/// The `weight_decay` elsewhere.
const WEIGHT_DECAY: f32 = 0.3;

/// A deep network, which classifies labels and regresses floats.
///
/// Through linfa's `Fit` it standardises the columns first. In a pipeline it classifies, and after
/// an autoencoder it takes over its layers and trains on through them.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [1.1], [1.2], [5.0], [5.1], [5.2]];
/// let data = Dataset::new(records, array!["lime", "lime", "lime", "plum", "plum", "plum"]);
/// let model = wifix_models::Dnn::default().fit(&data)?;
/// assert_eq!(model.predict(&array![[4.9]]), array!["plum"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Dnn {
    /// The width of each hidden layer.
    pub layers: Vec<usize>,
    /// The activation of each.
    pub activation: Activation,
    /// The last layer's, when it classifies.
    pub output: Output,
    /// How gradients change the weights.
    pub optimiser: Optimiser,
    /// The rate at the start. It falls to 0.
    pub learning_rate: f32,
    /// The passes over the data.
    pub epochs: usize,
    /// The most rows in a step.
    pub batch: usize,
    /// The share of a row's entries that is hidden in each pass. Without it, 0.4 in a pipeline
    /// and 0 through linfa's `Fit`.
    pub input_dropout: Option<f32>,
    /// Adam shrinks each weight by this times the rate in a step, against overfitting. Without it,
    /// 0 in a pipeline and 0.3 through linfa's `Fit`.
    pub weight_decay: Option<f32>,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Dnn {
    fn default() -> Self {
        Self {
            layers: vec![128, 128],
            activation: Activation::Relu,
            output: Output::Softmax,
            optimiser: Optimiser::Adam,
            learning_rate: 0.007,
            epochs: 150,
            batch: 256,
            input_dropout: None,
            weight_decay: None,
            seed: None,
        }
    }
}

impl Dnn {
    fn check_as(&self, stage: &'static str) -> Result<()> {
        Error::require(
            (0.0..1.0).contains(&self.input_dropout.unwrap_or(0.0)),
            stage,
            "needs an `input_dropout` from 0 to below 1",
        )?;
        let is_sound = self.weight_decay.is_none_or(|decay| decay >= 0.0 && decay.is_finite());
        Error::require(is_sound, stage, "needs a `weight_decay` of 0 or more")?;
        check_settings(stage, &self.layers, self.epochs, self.batch, self.learning_rate)
    }

    /// Trains new layers after those in `front`, and those too.
    fn train(
        &self,
        stage: &'static str,
        front: &[Layer],
        [features, targets]: [&Features; 2],
        loss: Loss,
        run: &Run,
    ) -> Result<Network> {
        self.check_as(stage)?;
        let run = run.with_seed(self.seed);
        let inputs = front.last().map_or(features.width(), Layer::outputs);
        let widths = [&[inputs], self.layers.as_slice(), &[targets.width()]].concat();
        let head = Network::random(&widths, self.activation, &mut run.rng())?;
        let mut layers = [front, head.layers()].concat();
        if let Some(last) = layers.last_mut().filter(|_| matches!(loss, Loss::Sigmoid)) {
            // Each sigmoid starts at its class's share. From one half, the first steps kill the network.
            let (classes, mut parameters) = (targets.width(), last.map.parameters());
            let biases = parameters.len() - classes;
            parameters[biases..].fill(-(classes as f32).ln());
            last.map = Affine::new(classes, &parameters)?;
        }
        let network = Network::try_from(layers)?;
        let training = Training {
            optimiser: self.optimiser,
            weight_decay: self.weight_decay.unwrap_or(WEIGHT_DECAY),
            ..Training::new(stage, features.len(), self.epochs, self.batch, self.learning_rate)
        };
        training.fit_network(&network, loss, &run, |rows, rng| {
            Batch::select(features, targets, rows)
                .with_input_dropout(self.input_dropout.unwrap_or(0.0), rng)
        })
    }

    fn classify(
        &self,
        stage: &'static str,
        front: &[Layer],
        data: &Dataset,
        run: &Run,
    ) -> Result<Network> {
        let classes = data.classes();
        let targets = one_hot(&classes.of_row, classes.points.len());
        let loss = if self.output == Output::Softmax { Loss::Softmax } else { Loss::Sigmoid };
        self.train(stage, front, [data.features(), &targets], loss, run)
    }

    fn stage(
        &self,
        stage: &'static str,
        front: &[Layer],
        data: &Dataset,
        run: &Run,
    ) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        let input_dropout = self.input_dropout.or(Some(PIPELINE_DROPOUT));
        let network =
            Self { input_dropout, weight_decay: self.weight_decay.or(Some(0.0)), ..self.clone() }
                .classify(stage, front, data, run)?;
        Ok(Box::new(ClassNetwork { network, output: self.output, points: data.classes().points }))
    }
}

fit_labels!(Dnn => Network, |this| (SCALING, Some(this.output)), |dnn: &Dnn, data, run| {
    dnn.classify("dnn", &[], data, run)
});
fit_floats!(Dnn => Network, |this| SCALING, |dnn: &Dnn, features, targets, run| {
    dnn.train("dnn", &[], [features, targets], Loss::Squared, run)
});

#[typetag::serde(name = "dnn")]
impl Learner for Dnn {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_as("dnn")?;
        input.require_scaled("dnn")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.stage("dnn", &[], data, run)
    }

    fn fit_through(
        &self,
        front: &dyn Transform,
        data: &Dataset,
        run: &Run,
    ) -> Option<Result<Box<dyn Model>>> {
        let front: &Network = (front as &dyn std::any::Any).downcast_ref()?;
        Some(self.stage("dnn", front.layers(), data, run))
    }
}

/// The plain baseline: a [`Dnn`] of one hidden layer, with no dropout and no training through a reducer.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[1.0], [1.1], [1.2], [5.0], [5.1], [5.2]];
/// let data = Dataset::new(records, array!["lime", "lime", "lime", "plum", "plum", "plum"]);
/// let model = wifix_models::Mlp::default().fit(&data)?;
/// assert_eq!(model.predict(&array![[4.9]]), array!["plum"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Mlp {
    /// The width of each hidden layer.
    pub layers: Vec<usize>,
    /// Adam's rate at the start.
    pub learning_rate: f32,
    /// The passes over the data.
    pub epochs: usize,
    /// Adam shrinks each weight by this times the rate in a step, against overfitting. Without it,
    /// 0 in a pipeline and 0.3 through linfa's `Fit`.
    pub weight_decay: Option<f32>,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Mlp {
    fn default() -> Self {
        Self { layers: vec![100], learning_rate: 0.01, epochs: 100, weight_decay: None, seed: None }
    }
}

impl Mlp {
    fn dnn(&self) -> Dnn {
        let Self { layers, learning_rate, epochs, weight_decay, seed } = self.clone();
        Dnn {
            layers,
            learning_rate,
            epochs,
            weight_decay,
            seed,
            input_dropout: Some(0.0),
            ..Dnn::default()
        }
    }
}

fit_labels!(Mlp => Network, |this| (SCALING, Some(Output::Softmax)), |mlp: &Mlp, data, run| {
    mlp.dnn().classify("mlp", &[], data, run)
});
fit_floats!(Mlp => Network, |this| SCALING, |mlp: &Mlp, features, targets, run| {
    mlp.dnn().train("mlp", &[], [features, targets], Loss::Squared, run)
});

#[typetag::serde(name = "mlp")]
impl Learner for Mlp {
    fn check(&self, input: Shape) -> Result<()> {
        self.dnn().check_as("mlp")?;
        input.require_scaled("mlp")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.dnn().stage("mlp", &[], data, run)
    }
}
