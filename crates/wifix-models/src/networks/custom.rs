//! A network from another crate, as a model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size, Transform,
};
use wifix_nn::{Architecture, Batch, Loss, TrainedModule, Training, check_settings};

use super::SCALING;
use crate::Output;
use crate::classifier::fit_labels;
use crate::regressor::fit_floats;
use crate::targets::one_hot;

const STAGE: &str = "custom-network";

/// Trains an [`Architecture`] of your own with Adam: on the cross-entropy for labels and in a
/// pipeline, and on the squared error for floats.
///
/// Through linfa's `Fit` it standardises the columns first. `examples/own-network` shows it in use.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomNetwork {
    /// Builds the `candle_nn::Module`.
    pub architecture: Arc<dyn Architecture>,
    /// The passes over the data.
    #[serde(default = "epochs")]
    pub epochs: usize,
    /// The most rows in a step.
    #[serde(default = "batch")]
    pub batch: usize,
    /// The rate at the start. It falls to 0.
    #[serde(default = "learning_rate")]
    pub learning_rate: f32,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

fn epochs() -> usize {
    30
}

fn batch() -> usize {
    128
}

fn learning_rate() -> f32 {
    0.005
}

impl CustomNetwork {
    /// With 30 epochs, batches of up to 128, and a rate of 0.005.
    pub fn new(architecture: impl Architecture + 'static) -> Self {
        let architecture = Arc::new(architecture);
        Self {
            architecture,
            epochs: epochs(),
            batch: batch(),
            learning_rate: learning_rate(),
            seed: None,
        }
    }

    fn check_settings(&self) -> Result<()> {
        check_settings(STAGE, &[], self.epochs, self.batch, self.learning_rate)
    }

    fn train(
        &self,
        features: &Features,
        targets: &Features,
        loss: Loss,
        run: &Run,
    ) -> Result<TrainedModule> {
        self.check_settings()?;
        Training::new(STAGE, features.len(), self.epochs, self.batch, self.learning_rate)
            .fit_module(
                self.architecture.clone(),
                [features.width(), targets.width()],
                loss,
                &run.with_seed(self.seed),
                |rows, _| Batch::select(features, targets, rows),
            )
    }

    fn classify(&self, data: &Dataset, run: &Run) -> Result<TrainedModule> {
        let classes = data.classes();
        self.train(
            data.features(),
            &one_hot(&classes.of_row, classes.points.len()),
            Loss::Softmax,
            run,
        )
    }

    fn regress(&self, features: &Features, targets: &Features, run: &Run) -> Result<TrainedModule> {
        self.train(features, targets, Loss::Squared, run)
    }
}

fit_labels!(CustomNetwork => TrainedModule, |this| (SCALING, Some(Output::Softmax)), CustomNetwork::classify);
fit_floats!(CustomNetwork => TrainedModule, |this| SCALING, CustomNetwork::regress);

#[typetag::serde(name = "custom-network")]
impl Learner for CustomNetwork {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled(STAGE)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        Ok(Box::new(ClassModule {
            module: self.classify(data, run)?,
            points: data.classes().points,
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct ClassModule {
    module: TrainedModule,
    points: Vec<u32>,
}

#[typetag::serde(name = "custom-network")]
impl Model for ClassModule {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let probabilities =
            self.module.apply(features)?.map_rows(|_, row| Output::Softmax.apply(row));
        Ok(probabilities.rows().map(|row| Answer::from_dense(&self.points, row.values)).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(self.module.validate(size.inputs)? == self.points.len(), "network classes")?;
        size.admit(size.inputs, &self.points)
    }
}
