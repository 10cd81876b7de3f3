//! The training loop: mini-batch descent, at a rate that falls along half a cosine.

use candle_core::backprop::GradStore;
use candle_core::{Tensor, Var};
use candle_nn::{Optimizer, SGD};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use wifix_core::{Error, Result, Rng, Run};

use super::gradients::{add_in_place, backward};
use super::{Adam, Optimiser};

/// A thread's share of a batch is at least this many rows; fewer do not repay their gradient.
const LEAST_SHARE: usize = 64;
const WANTED_STEPS: usize = 32;
const LEAST_BATCH: usize = 16;
const MAX_LAYERS: usize = 32;
const MAX_WIDTH: usize = 8192;
const MAX_HIDDEN_WEIGHTS: usize = 50_000_000;
const MAX_BATCH: usize = 65_536;

/// Refuses the settings of a network stage if they are out of range.
pub fn check_settings(
    stage: &'static str,
    layers: &[usize],
    epochs: usize,
    batch: usize,
    learning_rate: f32,
) -> Result<()> {
    let layers_fit =
        layers.len() <= MAX_LAYERS && layers.iter().all(|width| (1..=MAX_WIDTH).contains(width));
    Error::require(
        layers_fit,
        stage,
        &format!("takes up to {MAX_LAYERS} `layers`, each from 1 to {MAX_WIDTH} wide"),
    )?;
    let weights: usize = layers.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let reason =
        format!("takes up to {MAX_HIDDEN_WEIGHTS} weights between its `layers`, not {weights}");
    Error::require(weights <= MAX_HIDDEN_WEIGHTS, stage, &reason)?;
    Error::require((1..=1_000_000).contains(&epochs), stage, "needs from 1 to 1,000,000 `epochs`")?;
    Error::require(
        (1..=MAX_BATCH).contains(&batch),
        stage,
        &format!("needs a `batch` from 1 to {MAX_BATCH}"),
    )?;
    Error::require(
        learning_rate > 0.0 && learning_rate.is_finite(),
        stage,
        "needs a `learning_rate` above 0",
    )
}

/// How a network is trained.
#[derive(Debug, Clone)]
pub struct Training<'a> {
    /// The name under which progress is reported, once an epoch.
    pub task: &'a str,
    /// What `fit_network` and `fit_module` step with.
    pub optimiser: Optimiser,
    /// The number of examples, which are drawn in a new random order each time round.
    pub examples: usize,
    /// The number of epochs.
    pub epochs: usize,
    /// The number of steps in each.
    pub steps_per_epoch: usize,
    /// The examples in each step.
    pub batch: usize,
    /// The learning rate at the start. It falls to 0.
    pub learning_rate: f32,
    /// Adam's weight decay.
    pub weight_decay: f32,
}

impl<'a> Training<'a> {
    /// Adam at a falling rate, going through the examples once an epoch.
    ///
    /// Few examples get smaller batches than `batch`, or an epoch would be too few steps.
    pub fn new(
        task: &'a str,
        examples: usize,
        epochs: usize,
        batch: usize,
        learning_rate: f32,
    ) -> Self {
        let batch = batch.min((examples / WANTED_STEPS).max(LEAST_BATCH)).min(examples).max(1);
        let steps_per_epoch = examples.div_ceil(batch);
        Self {
            task,
            optimiser: Optimiser::Adam,
            examples,
            epochs,
            steps_per_epoch,
            batch,
            learning_rate,
            weight_decay: 0.0,
        }
    }

    /// Minimises a loss over `variables`, with the optimiser that `config` sets up.
    ///
    /// `loss` gives the summed loss of some examples, by number. A batch of 128 or more is divided
    /// between threads, each of which calls it for its share.
    pub fn run<O: Optimizer + Send>(
        &self,
        variables: Vec<Var>,
        config: O::Config,
        run: &Run,
        loss: impl Fn(&[usize], &mut Rng) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<()> {
        if self.examples == 0 || self.batch == 0 {
            return Err(Error::Empty("there are no examples to train on"));
        }
        let mut optimiser = O::new(variables.clone(), config).map_err(Error::training)?;
        let mut rng = run.rng();
        let mut examples = std::iter::repeat_with(|| {
            let mut order = Vec::from_iter(0..self.examples);
            order.shuffle(&mut rng);
            order
        })
        .flatten();
        let mut step = |number: usize| {
            let drawn: Vec<usize> = examples.by_ref().take(self.batch).collect();
            let (mean, gradients) = self.gradients(&drawn, &variables, &run.part(number), &loss)?;
            optimiser.set_learning_rate(self.rate(number));
            optimiser.step(&gradients).map(|()| mean)
        };
        // Inside the pool, handing out a step's work does not put a thread to sleep.
        rayon::scope(|_| {
            for epoch in 0..self.epochs {
                let steps = epoch * self.steps_per_epoch..(epoch + 1) * self.steps_per_epoch;
                let total: candle_core::Result<f32> = steps.map(&mut step).sum();
                let mean = total.map_err(Error::training)? / self.steps_per_epoch as f32;
                if !mean.is_finite() {
                    return Err(diverged());
                }
                run.report(self.task, epoch + 1, self.epochs, Some(mean))?;
            }
            Ok(())
        })
    }

    /// [`Training::run`] with the optimiser of these settings.
    pub(super) fn minimise(
        &self,
        variables: Vec<Var>,
        run: &Run,
        loss: impl Fn(&[usize], &mut Rng) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<()> {
        let rate = self.learning_rate.into();
        match self.optimiser {
            Optimiser::Adam => {
                self.run::<Adam>(variables, (rate, self.weight_decay.into()), run, loss)
            }
            Optimiser::GradientDescent => self.run::<SGD>(variables, rate, run, loss),
        }
    }

    /// The mean loss of the examples, and its gradients.
    fn gradients(
        &self,
        examples: &[usize],
        variables: &[Var],
        run: &Run,
        loss: &(impl Fn(&[usize], &mut Rng) -> candle_core::Result<Tensor> + Sync),
    ) -> candle_core::Result<(f32, GradStore)> {
        let differentiate = |(part, share): (usize, &[usize])| {
            let mean = (loss(share, &mut run.part(part).rng())? / examples.len() as f64)?;
            Ok((mean.to_scalar::<f32>()?, backward(&mean)?))
        };
        let threads = rayon::current_num_threads().min(examples.len() / LEAST_SHARE);
        if threads < 2 {
            return differentiate((0, examples));
        }
        let shares = examples.par_chunks(examples.len().div_ceil(threads)).enumerate();
        let mut parts = shares.map(differentiate).collect::<candle_core::Result<Vec<_>>>()?;
        variables.par_iter().try_for_each(|variable| {
            let mut gradients = parts.iter().filter_map(|part| part.1.get(variable));
            let Some(total) = gradients.next() else { return Ok(()) };
            gradients.try_for_each(|gradient| add_in_place(total, gradient))
        })?;
        let (mean, mut totals) = (parts.iter().map(|part| part.0).sum(), parts.remove(0).1);
        // The first share may not have used every variable.
        for variable in variables {
            if totals.get(variable).is_none()
                && let Some(total) = parts.iter().find_map(|part| part.1.get(variable))
            {
                totals.insert(variable, total.clone());
            }
        }
        Ok((mean, totals))
    }

    fn rate(&self, step: usize) -> f64 {
        let done = step as f64 / (self.epochs * self.steps_per_epoch) as f64;
        f64::from(self.learning_rate) * (1.0 + (done * std::f64::consts::PI).cos()) / 2.0
    }
}

pub(super) fn diverged() -> Error {
    Error::training("the weights are no longer finite; lower the learning rate")
}
