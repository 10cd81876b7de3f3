//! The loop over seeds, folds and swept settings.

use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wifix_core::{Fix, Run, Split, Survey};
use wifix_eval::{Comparison, ComparisonRow, Cost, Figure, Measurement};

use super::{Cache, Candidate, Division, Task, score};
use crate::{Error, Locator, Pipeline, Result, StageError};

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
    /// Of swept settings: one for each measurement of the row or, for an oracle, one for all.
    pub choices: Vec<Choice>,
    /// What the probe gave for each measurement of the row.
    pub probed: Vec<T>,
}

/// How a candidate's swept settings were chosen.
#[derive(Debug)]
pub struct Choice {
    /// An index of [`Candidate::variants`].
    pub best: usize,
    /// The split of the scans that it was chosen on, unless those were given.
    pub split: Option<Split>,
    /// The measurements of every variant.
    pub tried: Vec<Measurement>,
    /// Each variant that could not be trained, and why.
    pub failures: Vec<String>,
}

/// More to find out about each model, and a description of that which tells it from any other.
type Probe<'a, T> = (&'a str, &'a dyn Fn(&Locator, &Division) -> Result<T>);

const NO_PROBE: Probe<'static, ()> = ("", &|_, _| Ok(()));

impl Runner {
    /// Trains and tests the candidate on each division of the task.
    pub fn measure(&self, task: &Task, candidate: &Candidate) -> Result<Measured> {
        self.measure_with(task, candidate, NO_PROBE)
    }

    /// The candidates that work, side by side, and the name of each other with why it fails.
    ///
    /// One failure does not cost the results of the rest. `each` is told of those as they finish.
    pub fn compare(
        &self,
        task: &Task,
        candidates: &[Candidate],
        mut each: impl FnMut(&Candidate, &Measured),
    ) -> (Comparison, Vec<(String, Error)>) {
        let mut comparison = Comparison { rows: Vec::new(), decided_by: task.decided_by };
        let mut failures = Vec::new();
        for candidate in candidates {
            match self.measure(task, candidate).inspect(|measured| each(candidate, measured)) {
                Ok(measured) => comparison.rows.push(measured.row),
                Err(cause) => failures.push((candidate.name().to_owned(), cause)),
            }
            if let Some((_, Error::Stage(StageError::Cancelled))) = failures.last() {
                break;
            }
        }
        (comparison, failures)
    }

    /// As [`Runner::measure`], and calls a probe on each model. Its text is part of the cache's key.
    pub fn measure_with<T: Serialize + DeserializeOwned>(
        &self,
        task: &Task,
        candidate: &Candidate,
        probe: Probe<'_, T>,
    ) -> Result<Measured<T>> {
        let (mut choices, mut results) = (Vec::new(), Vec::new());
        let is_swept = candidate.variants().len() > 1;
        if is_swept && candidate.is_oracle() {
            choices.push(self.choose(task, candidate)?);
        }
        for division in task.divisions() {
            if is_swept && !candidate.is_oracle() {
                let mut choice = self.choose(&task.validation(division)?, candidate)?;
                // At most one of the two tasks has several folds.
                choice.tried.iter_mut().for_each(|it| it.fold = it.fold.max(division.fold));
                choices.push(choice);
            }
            let best = choices.last().map_or(0, |choice| choice.best);
            results.push(self.train(task, candidate, best, division, probe)?);
        }
        let (measurements, probed) = results.into_iter().unzip();
        Ok(Measured { row: ComparisonRow::new(candidate.name(), measurements), choices, probed })
    }

    /// The variant that does best on the task's test scans.
    ///
    /// One that cannot be trained, as when a learning rate is too high, is passed over.
    pub fn choose(&self, task: &Task, candidate: &Candidate) -> Result<Choice> {
        let (mut variants, mut rows, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (variant, (setting, _)) in candidate.variants().iter().enumerate() {
            let divisions = task.divisions().iter();
            let results =
                divisions.map(|it| Ok(self.train(task, candidate, variant, it, NO_PROBE)?.0));
            match results.collect() {
                Ok(measurements) => {
                    variants.push(variant);
                    rows.push(ComparisonRow::new(setting, measurements));
                }
                Err(Error::Stage(cause)) if !matches!(cause, StageError::Cancelled) => {
                    failures.push(format!("{setting}: {cause}"));
                }
                Err(cause) => return Err(cause),
            }
        }
        let figure = Figure::deciding(task.decided_by, rows.iter().map(|row| &row.evaluation));
        let losses = rows.iter().map(|row| Some(figure?.loss(row.evaluation.figure(figure?)?)));
        let losses =
            variants.into_iter().zip(losses).filter_map(|(variant, loss)| Some((variant, loss?)));
        let Some((best, _)) = losses.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            let figure = task.decided_by.unwrap_or(Figure::MEAN).key;
            let lack = format!("the scans give no `{figure}` to choose settings by");
            return Err(Error::Experiment(
                failures.pop().filter(|_| rows.is_empty()).unwrap_or(lack),
            ));
        };
        let tried = rows.iter().flat_map(|row| row.measurements()).cloned().collect();
        Ok(Choice { best, split: task.split(), tried, failures })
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
