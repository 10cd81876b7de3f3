//! The loop over seeds, folds and swept settings.

use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wifix_core::{Fix, Run, Split, Survey};
use wifix_eval::{Comparison, ComparisonRow, Cost, Figure, Measurement};

use super::{Cache, Candidate, Division, Task, score};
use crate::{Error, Locator, Pipeline, Result};

/// Measures candidates on tasks.
#[derive(Default)]
pub struct Runner {
    /// Where finished trainings are kept, if anywhere.
    pub cache: Option<Cache>,
    /// Each training gets this, with its own seed.
    pub run: Run,
    /// Is told of each training as it starts. One that is in the cache does not.
    pub on_start: Option<Box<Listener>>,
}

type Listener = dyn Fn(&str);

/// A candidate's results on a task.
#[derive(Debug)]
pub struct Measured<T = ()> {
    /// On the test scans.
    pub row: ComparisonRow,
    /// What the swept settings were chosen by: validation scans or, for an oracle, the test scans.
    pub tried: Vec<Measurement>,
    /// The split of those validation scans, if there were any.
    pub chosen_on: Option<Split>,
    /// What the probe gave for each measurement of the row.
    pub probed: Vec<T>,
}

/// More to find out about each model, and a description of that which tells it from any other.
type Probe<'a, T> = (&'a str, &'a dyn Fn(&Locator, &Division) -> Result<T>);

const NO_PROBE: Probe<'static, ()> = ("", &|_, _| Ok(()));

impl Runner {
    /// Trains and tests the candidate on each division of the task.
    pub fn measure(&self, task: &Task, candidate: &Candidate) -> Result<Measured> {
        self.measure_with(task, candidate, NO_PROBE)
    }

    /// As [`Runner::measure`], and calls a probe on each model. Its text is part of the cache's key.
    pub fn measure_with<T: Serialize + DeserializeOwned>(
        &self,
        task: &Task,
        candidate: &Candidate,
        probe: Probe<'_, T>,
    ) -> Result<Measured<T>> {
        let (mut tried, mut chosen, mut chosen_on) = (Vec::new(), 0, None);
        let is_swept = candidate.variants().len() > 1;
        if is_swept && candidate.is_oracle() {
            (chosen, tried) = self.choose(task, candidate)?;
        }
        let mut results = Vec::new();
        for division in task.divisions() {
            if is_swept && !candidate.is_oracle() {
                let validation = task.validation(division)?;
                let (best, measurements) = self.choose(&validation, candidate)?;
                (chosen, chosen_on) = (best, validation.split());
                // At most one of the two tasks has several folds.
                tried.extend(
                    measurements
                        .into_iter()
                        .map(|it| Measurement { fold: it.fold.max(division.fold), ..it }),
                );
            }
            results.push(self.train(task, candidate, chosen, division, probe)?);
        }
        let (measurements, probed) = results.into_iter().unzip();
        Ok(Measured {
            row: ComparisonRow::new(candidate.name(), measurements),
            tried,
            chosen_on,
            probed,
        })
    }

    /// The index of the variant that does best on the task's test scans, and all the measurements.
    pub fn choose(&self, task: &Task, candidate: &Candidate) -> Result<(usize, Vec<Measurement>)> {
        let row = |variant| {
            let divisions = task.divisions().iter();
            let results =
                divisions.map(|it| Ok(self.train(task, candidate, variant, it, NO_PROBE)?.0));
            Ok(ComparisonRow::new(candidate.name(), results.collect::<Result<_>>()?))
        };
        let rows = (0..candidate.variants().len()).map(row).collect::<Result<_>>()?;
        let comparison = Comparison { rows, decided_by: task.decided_by };
        let best = comparison.figure().and(comparison.ranking().first().copied());
        let best =
            best.and_then(|best| comparison.rows.iter().position(|it| std::ptr::eq(it, best)));
        let best = best.ok_or_else(|| {
            let figure = task.decided_by.unwrap_or(Figure::MEAN).key;
            Error::Experiment(format!("the scans give no `{figure}` to choose settings by"))
        })?;
        Ok((best, comparison.rows.iter().flat_map(|row| row.measurements()).cloned().collect()))
    }

    fn train<T: Serialize + DeserializeOwned>(
        &self,
        task: &Task,
        candidate: &Candidate,
        variant: usize,
        division: &Division,
        (description, probe): Probe<'_, T>,
    ) -> Result<(Measurement, T)> {
        let ((setting, pipeline), &Division { seed, fold, ref rows }) =
            (&candidate.variants()[variant], division);
        let [train, test] = task.sides(division);
        let work = || {
            if let Some(tell) = &self.on_start {
                let name = format!("{} {setting}", candidate.name());
                tell(&format!(
                    "{}, seed {seed}, fold {fold}, on {} scans",
                    name.trim_end(),
                    train.len()
                ));
            }
            let (locator, fixes, cost) =
                timed(pipeline, &train, &test, &self.run.with_seed(Some(seed)))?;
            Ok((fixes, cost, probe(&locator, division)?))
        };
        let (fixes, cost, probed) = match &self.cache {
            Some(cache) => {
                let job = (task.checksum(), rows, seed, pipeline.settings()?, description);
                cache.get_or_insert(&format!("{job:?}"), work)?
            }
            None => work()?,
        };
        let measurement = Measurement {
            seed,
            fold,
            setting: setting.clone(),
            trained_on: train.len(),
            evaluation: score(&test, fixes)?,
            clusters: rows.test.iter().map(|&row| task.clusters[row]).collect(),
            cost,
        };
        Ok((measurement, probed))
    }
}

fn timed(
    pipeline: &Pipeline,
    train: &Survey,
    test: &Survey,
    run: &Run,
) -> Result<(Locator, Vec<Fix>, Cost)> {
    let start = Instant::now();
    let locator = pipeline.train(train, run)?;
    let training_seconds = start.elapsed().as_secs_f64();
    let fixes = locator.locate(test)?;
    let seconds_per_fix =
        (start.elapsed().as_secs_f64() - training_seconds) / test.len().max(1) as f64;
    let model_bytes = locator.to_bytes()?.len() as u64;
    Ok((locator, fixes, Cost { training_seconds, seconds_per_fix, model_bytes }))
}
