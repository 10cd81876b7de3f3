//! The seed and the progress callback of one training run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};

use crate::{Error, Result};

/// The random number generator of every stage. Its stream is the same on every platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// How far a long task has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    /// What is being done.
    pub task: &'a str,
    /// Steps finished.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
    /// The training loss, where the task has one.
    pub loss: Option<f32>,
    cancelled: &'a AtomicBool,
}

impl Progress<'_> {
    /// Stops the run. Each of its tasks returns [`Error::Cancelled`] when it next reports.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

type Listener = dyn Fn(Progress<'_>) + Send + Sync;

/// What a stage is given, besides data, when it is fitted.
#[derive(Clone, Default)]
pub struct Run {
    seed: u64,
    /// With whether it has cancelled the run.
    listener: Option<(Arc<Listener>, Arc<AtomicBool>)>,
}

impl Run {
    /// A silent run. The same seed, data and number of threads give the same model.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, listener: None }
    }

    /// Reports progress to `listener`, which may be called from several threads.
    pub fn on_progress(self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some((Arc::new(listener), Arc::default())), ..self }
    }

    /// The same run with a stage's own seed, if it has one.
    pub fn with_seed(&self, seed: Option<u64>) -> Self {
        Self { seed: seed.unwrap_or(self.seed), ..self.clone() }
    }

    /// A generator at the start of this run's stream.
    pub fn rng(&self) -> Rng {
        Rng::seed_from_u64(self.seed)
    }

    /// A run for one of several parts of the work, with a stream of its own.
    pub fn part(&self, number: usize) -> Self {
        let seed = self.rng().random::<u64>().wrapping_add(number as u64);
        Self { seed, ..self.clone() }
    }

    /// Tells the listener, if there is one, how far a task has come. Fails once it has cancelled.
    pub fn report(&self, task: &str, done: usize, total: usize, loss: Option<f32>) -> Result<()> {
        let Some((listener, cancelled)) = &self.listener else { return Ok(()) };
        listener(Progress { task, done, total, loss, cancelled });
        if cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Run").field("seed", &self.seed).finish_non_exhaustive()
    }
}
