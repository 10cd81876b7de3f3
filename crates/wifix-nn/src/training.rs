//! The training loop.

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use wifix_core::{Error, Features, Result, Rng, Run};

use crate::backprop::{Trainable, gradients};
use crate::optimiser::{Parameters, Step};
use crate::{Loss, Network, Optimiser};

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

/// Inputs, and the outputs wanted for them.
#[derive(Debug, Clone)]
pub struct Batch {
    /// As wide as the network's input.
    pub inputs: Features,
    /// As wide as its output.
    pub targets: Features,
}

impl Batch {
    /// These rows of the inputs and the targets.
    pub fn select(inputs: &Features, targets: &Features, rows: &[usize]) -> Self {
        Self {
            inputs: inputs.select(rows.iter().copied()),
            targets: targets.select(rows.iter().copied()),
        }
    }

    /// Drops each input entry with this chance. The rest keep their values, as real readings do.
    pub fn with_input_dropout(self, chance: f32, rng: &mut Rng) -> Self {
        if chance <= 0.0 {
            return self;
        }
        let mut inputs = Features::sparse(self.inputs.width());
        for row in self.inputs.rows() {
            inputs.push(row.iter().filter(|_| rng.random::<f32>() >= chance));
        }
        Self { inputs, ..self }
    }
}

/// How a network is trained.
#[derive(Debug, Clone)]
pub struct Training<'a> {
    /// The name under which progress is reported, once an epoch.
    pub task: &'a str,
    /// What is minimised.
    pub loss: Loss,
    /// How.
    pub optimiser: Optimiser,
    /// The number of examples, which are drawn in a new random order each time round.
    pub examples: usize,
    /// The number of epochs.
    pub epochs: usize,
    /// The number of steps in each.
    pub steps_per_epoch: usize,
    /// The examples in each step.
    pub batch: usize,
    /// The learning rate at the start.
    pub learning_rate: f32,
    /// Whether the rate falls to 0 along half a cosine.
    pub anneal: bool,
}

impl<'a> Training<'a> {
    /// Adam at a falling rate, going through the examples once an epoch.
    ///
    /// Few examples get smaller batches than `batch`, or an epoch would be too few steps.
    pub fn new(
        task: &'a str,
        loss: Loss,
        examples: usize,
        epochs: usize,
        batch: usize,
        learning_rate: f32,
    ) -> Self {
        let batch = batch.min((examples / WANTED_STEPS).max(LEAST_BATCH)).min(examples).max(1);
        let steps_per_epoch = examples.div_ceil(batch);
        Self {
            task,
            loss,
            optimiser: Optimiser::Adam,
            examples,
            epochs,
            steps_per_epoch,
            batch,
            learning_rate,
            anneal: true,
        }
    }

    /// Trains on from `network`. `make` turns example numbers into a batch, and may perturb it.
    pub fn run(
        &self,
        network: &Network,
        run: &Run,
        make: impl Fn(&[usize], &mut Rng) -> Batch + Sync,
    ) -> Result<Network> {
        if self.examples == 0 || self.batch == 0 {
            return Err(Error::Empty("there are no examples to train on"));
        }
        let make = |examples: &[usize], rng: &mut Rng| {
            let batch = make(examples, rng);
            batch.inputs.check(network.inputs())?;
            batch.targets.check(network.outputs())?;
            let is_whole =
                batch.inputs.len() == examples.len() && batch.targets.len() == examples.len();
            is_whole
                .then_some(batch)
                .ok_or_else(|| Error::training("a batch must have one row for each example"))
        };
        let layers = network
            .layers()
            .iter()
            .map(Trainable::new)
            .collect::<Result<Vec<_>, _>>()
            .map_err(Error::training)?;
        // Inside the pool, handing out a step's work does not put a thread to sleep.
        rayon::scope(|_| self.descend(&layers, run, &make))?;
        let trained = layers.iter().map(|layer| layer.finish().map_err(Error::training)?);
        Network::try_from(trained.collect::<Result<Vec<_>>>()?)
    }

    fn descend(
        &self,
        layers: &[Trainable],
        run: &Run,
        make: &(dyn Fn(&[usize], &mut Rng) -> Result<Batch> + Sync),
    ) -> Result<()> {
        let mut states: Vec<_> = layers
            .iter()
            .map(|layer| [&layer.weights, &layer.biases].map(Parameters::new))
            .collect();
        let mut rng = run.rng();
        let mut examples = std::iter::repeat_with(|| {
            let mut order = Vec::from_iter(0..self.examples);
            order.shuffle(&mut rng);
            order
        })
        .flatten();
        let share =
            self.batch.div_ceil(rayon::current_num_threads().min(self.batch / LEAST_SHARE).max(1));

        for epoch in 0..self.epochs {
            let mut total = 0.0;
            for number in epoch * self.steps_per_epoch..(epoch + 1) * self.steps_per_epoch {
                let drawn: Vec<usize> = examples.by_ref().take(self.batch).collect();
                let differentiate = |(part, drawn): (usize, &[usize])| {
                    let batch = make(drawn, &mut run.part(number).part(part).rng())?;
                    gradients(layers, &batch, self.loss).map_err(Error::training)
                };
                let parts = drawn
                    .par_chunks(share)
                    .enumerate()
                    .map(differentiate)
                    .collect::<Result<Vec<_>>>()?;
                total += parts.iter().map(|part| part.0).sum::<f32>();

                let step = Step {
                    optimiser: self.optimiser,
                    number: number + 1,
                    learning_rate: self.rate(number),
                    rows: self.batch,
                };
                let stepped =
                    states.par_iter_mut().enumerate().try_for_each(|(depth, [weights, biases])| {
                        weights.descend(
                            &Vec::from_iter(parts.iter().map(|part| &part.1[depth].weights)),
                            step,
                        )?;
                        biases.descend(
                            &Vec::from_iter(parts.iter().map(|part| &part.1[depth].biases)),
                            step,
                        )
                    });
                stepped.map_err(Error::training)?;
            }
            run.report(
                self.task,
                epoch + 1,
                self.epochs,
                Some(total / (self.steps_per_epoch * self.batch) as f32),
            );
        }
        Ok(())
    }

    fn rate(&self, step: usize) -> f32 {
        let done = step as f32 / (self.epochs * self.steps_per_epoch) as f32;
        self.learning_rate
            * if self.anneal { (1.0 + (done * std::f32::consts::PI).cos()) / 2.0 } else { 1.0 }
    }
}
