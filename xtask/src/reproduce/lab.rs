//! What the papers' experiments share: the surveys, and the experiment engine with its cache.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, channel};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wifix::experiment::{Cache, Candidate, Division, Runner, Task};
use wifix::{Locator, Pipeline, Run, Survey};

use super::Args;
use super::scores::{Scores, Trial, time_a_fix};
use crate::surveys::{self, Scans};

const DEFAULT_RUNS: u64 = 3;
const QUICK_SHARE: usize = 5;
const QUICK_STEPS: i64 = 4;
const SCORED_TRAINING_SCANS: usize = 3000;

pub struct Lab {
    pub is_quick: bool,
    pub seeds: Range<u64>,
    pub runner: Runner,
    cache: Cache,
    sites: RefCell<BTreeMap<&'static str, Rc<Scans>>>,
    /// Each epoch's number and loss, of every `dnn` that is trained.
    losses: Receiver<(usize, f32)>,
}

impl Lab {
    pub fn new(args: &Args, folder: PathBuf) -> Result<Self> {
        let mut cache = Cache::new(folder)?;
        cache.keeps_stale = args.keep_stale;
        let (sender, losses) = channel();
        let run = Run::default().on_progress(move |progress| {
            _ = progress
                .loss
                .filter(|_| progress.task == "dnn")
                .map(|loss| sender.send((progress.done, loss)));
        });
        let on_start = Box::new(|training: &str| eprintln!("running {training}"));
        Ok(Self {
            is_quick: args.quick,
            seeds: 0..args.runs.unwrap_or(if args.quick { 1 } else { DEFAULT_RUNS }),
            runner: Runner { cache: Some(cache.clone()), run, on_start: Some(on_start) },
            cache,
            sites: RefCell::default(),
            losses,
        })
    }

    pub fn site(&self, name: &'static str) -> Result<Rc<Scans>> {
        if let Some(scans) = self.sites.borrow().get(name) {
            return Ok(scans.clone());
        }
        let mut scans = surveys::load(name)?;
        if self.is_quick {
            scans.survey = scans.survey.sample(scans.survey.len() / QUICK_SHARE);
        }
        Ok(self.sites.borrow_mut().entry(name).or_insert(scans.into()).clone())
    }

    /// The pipeline as the engine takes it. In a quick run it trains only briefly.
    pub fn candidate(&self, name: &str, pipeline: &Pipeline) -> Result<Candidate> {
        let shortened = Pipeline::from_toml(&pipeline.settings()?)?.edited(|kind, stage| {
            let steps = stage.get_mut(if kind == "boosting" { "trees" } else { "epochs" });
            steps.filter(|_| self.is_quick).into_iter().for_each(|it| *it = QUICK_STEPS.into());
        })?;
        Ok(Candidate::new(name, shortened))
    }

    /// Each run's scores on its held-out scans, on the `official` ones and on its own.
    pub fn trials(
        &self,
        name: &str,
        pipeline: &Pipeline,
        task: &Task,
        official: &Survey,
    ) -> Result<Vec<Trial>> {
        let probe = |locator: &Locator, division: &Division| {
            let [train, held_out] = task.sides(division);
            let mut losses = Vec::from_iter(self.losses.try_iter());
            losses.drain(..losses.iter().rposition(|it| it.0 == 1).unwrap_or(0));
            let score = |scans: &Survey| locator.evaluate(scans).map(|it| Scores::of(&it));
            Ok(Trial {
                tested: [score(&held_out)?, score(official)?],
                training: score(&train.sample(SCORED_TRAINING_SCANS))?,
                microseconds_a_fix: time_a_fix(locator, &held_out)?,
                losses: losses.into_iter().map(|it| it.1).collect(),
            })
        };
        Ok(self
            .runner
            .measure_with(task, &self.candidate(name, pipeline)?, ("trial", &probe))?
            .probed)
    }

    /// The result of work that trains no model, which `job` must describe in full.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        job: &str,
        work: impl FnOnce() -> wifix::Result<T>,
    ) -> Result<T> {
        Ok(self.cache.get_or_insert(&format!("{} {job}", self.is_quick), work)?)
    }

    /// How the figures were made.
    pub fn method(&self) -> String {
        let quick = "This is a quick run on a fifth of the scans: its figures mean little, and the \
            remarks describe a full run. ";
        format!(
            "{}Runs: {}, each with its own seed and hold-out. The variance is the population \
             variance over runs, in the square of the row's unit. Threads: {}. ",
            if self.is_quick { quick } else { "" },
            self.seeds.end,
            rayon::current_num_threads(),
        )
    }
}

/// The pipeline with settings such as `dnn.epochs = [5]`, each a sweep of one value.
pub fn with(pipeline: &Pipeline, settings: &str) -> Result<Pipeline> {
    let swept = Candidate::new("", pipeline.clone()).sweep(&settings.parse()?)?;
    Ok(swept.variants()[0].1.clone())
}
