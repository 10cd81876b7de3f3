//! Networks with a class for each point.

use serde::{Deserialize, Serialize};
use wifix_core::simd::softmax;
use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size, Transform,
};
use wifix_nn::{Activation, Batch, Layer, Loss, Network, Optimiser, Training, check_settings};

use crate::targets::one_hot;

/// How a classifier's last layer becomes probabilities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// One distribution over all the classes.
    Softmax,
    /// A separate chance for each class.
    Sigmoid,
}

/// A deep classifier. After an autoencoder, it takes over its layers and trains on through them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Dnn {
    /// The width of each hidden layer.
    pub layers: Vec<usize>,
    /// The activation of each.
    pub activation: Activation,
    /// The last layer's.
    pub output: Output,
    /// How gradients change the weights.
    pub optimiser: Optimiser,
    /// The rate at the start. It falls to 0.
    pub learning_rate: f32,
    /// The passes over the data.
    pub epochs: usize,
    /// The most rows in a step.
    pub batch: usize,
    /// The share of a row's entries that is hidden in each pass, as access points go unheard.
    pub input_dropout: f32,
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
            input_dropout: 0.4,
        }
    }
}

impl Dnn {
    fn check_as(&self, stage: &'static str) -> Result<()> {
        Error::require(
            (0.0..1.0).contains(&self.input_dropout),
            stage,
            "needs an `input_dropout` from 0 to below 1",
        )?;
        check_settings(stage, &self.layers, self.epochs, self.batch, self.learning_rate)
    }

    fn train(
        &self,
        stage: &'static str,
        front: &[Layer],
        data: &Dataset,
        run: &Run,
    ) -> Result<Box<dyn Model>> {
        self.check_as(stage)?;
        data.check_for_fit()?;
        let classes = data.classes();
        let targets = one_hot(&classes.of_row, classes.points.len());
        let inputs = front.last().map_or(data.features().width(), Layer::outputs);
        let widths = [&[inputs], self.layers.as_slice(), &[targets.width()]].concat();
        let head = Network::random(&widths, self.activation, &mut run.rng());
        let network = Network::try_from([front, head.layers()].concat())?;

        let loss = if self.output == Output::Softmax { Loss::Softmax } else { Loss::Sigmoid };
        let training = Training {
            optimiser: self.optimiser,
            ..Training::new(stage, loss, data.len(), self.epochs, self.batch, self.learning_rate)
        };
        let network = training.run(&network, run, |rows, rng| {
            Batch::select(data.features(), &targets, rows)
                .with_input_dropout(self.input_dropout, rng)
        })?;
        Ok(Box::new(Classifier { network, output: self.output, points: classes.points }))
    }
}

#[typetag::serde(name = "dnn")]
impl Learner for Dnn {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_as("dnn")?;
        input.require_scaled("dnn")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.train("dnn", &[], data, run)
    }

    fn fit_through(
        &self,
        front: &dyn Transform,
        data: &Dataset,
        run: &Run,
    ) -> Option<Result<Box<dyn Model>>> {
        let front: &Network = (front as &dyn std::any::Any).downcast_ref()?;
        Some(self.train("dnn", front.layers(), data, run))
    }
}

/// The plain baseline: one hidden layer, no dropout, and no training through a reducer.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Mlp {
    /// The width of each hidden layer.
    pub layers: Vec<usize>,
    /// Adam's rate at the start.
    pub learning_rate: f32,
    /// The passes over the data.
    pub epochs: usize,
}

impl Default for Mlp {
    fn default() -> Self {
        Self { layers: vec![100], learning_rate: 0.01, epochs: 100 }
    }
}

impl Mlp {
    fn dnn(&self) -> Dnn {
        let Self { layers, learning_rate, epochs } = self.clone();
        Dnn {
            layers,
            learning_rate,
            epochs,
            activation: Activation::Relu,
            input_dropout: 0.0,
            ..Dnn::default()
        }
    }
}

#[typetag::serde(name = "mlp")]
impl Learner for Mlp {
    fn check(&self, input: Shape) -> Result<()> {
        self.dnn().check_as("mlp")?;
        input.require_scaled("mlp")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.dnn().train("mlp", &[], data, run)
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Classifier {
    network: Network,
    output: Output,
    points: Vec<u32>,
}

#[typetag::serde(name = "dnn")]
impl Model for Classifier {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let mut answers = Vec::with_capacity(features.len());
        self.network.for_each_output(features, |_, outputs| {
            match self.output {
                Output::Softmax => softmax(outputs),
                Output::Sigmoid => Activation::Sigmoid.apply(outputs),
            }
            answers.push(Answer::from_dense(&self.points, outputs));
        })?;
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(self.network.outputs() == self.points.len(), "network classes")?;
        size.admit(self.network.inputs(), &self.points)
    }
}
