//! Keeping the model in step with the survey, in the background.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wifix::ingest::{self, ReadOptions, Stamp};
use wifix::live::Baseline;
use wifix::{Location, Locator, Pipeline, Provenance, Run, Site, Survey, store};

use super::accuracy::Accuracy;
use super::model_file::ModelFile;
use super::{Learning, check_size};
use crate::events::Event;
use crate::{Error, Result, Service};

/// Polling sees what `wifix record` and `wifix edit` do too.
const INTERVAL: Duration = Duration::from_millis(100);

/// How far the survey has been learnt.
#[derive(Debug, Clone, Default)]
pub(crate) struct Progress {
    /// The version of the file that was last learnt, or tried. The inner `None` is no file.
    pub learnt: Option<Option<Stamp>>,
    /// The version that `accuracy` is of.
    pub measured: Option<Option<Stamp>>,
    /// Why the last attempt failed, or its model could not be saved.
    pub problem: Option<String>,
    pub accuracy: Option<Accuracy>,
}

pub(crate) struct Trainer {
    model: ModelFile,
    survey: PathBuf,
    pipeline: Pipeline,
}

impl Trainer {
    /// Gives the model to start with too, if its file exists. Its pipeline is the one to train.
    pub fn new(model: &Path, learning: &Learning) -> Result<(Self, Option<Locator>)> {
        let file = learning.file.lock();
        let (model, locator) = ModelFile::open(model, &file)?;
        let pipeline = match &locator {
            Some(locator) => Pipeline::from_toml(locator.pipeline_text())?,
            None => Pipeline::built_in(Pipeline::DEFAULT)?,
        };
        Ok((Self { model, survey: file.path().into(), pipeline }, locator))
    }

    /// Works until the service stops, on threads of its own so that no request queues behind it.
    pub fn run(mut self, service: &Service) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        match (pool.start_handler(|_| yield_to_requests()).build(), service.learning()) {
            (Ok(pool), Some(learning)) => pool.install(|| self.keep_up(service, learning)),
            (pool, _) => tracing::error!(cause = ?pool.err(), "cannot start to learn"),
        }
    }

    fn keep_up(&mut self, service: &Service, learning: &Learning) {
        let report = |change: &dyn Fn(&mut Progress)| {
            change(&mut learning.progress.lock());
            service.events().send(Event::Survey);
        };
        while !service.is_stopping() {
            let stamp = Stamp::of_path(&self.survey);
            if learning.progress.lock().learnt == Some(stamp) {
                std::thread::sleep(INTERVAL);
                continue;
            }
            service.events().send(Event::Survey);
            let outcome = self.learn(service).inspect_err(|cause| {
                tracing::error!(%cause, "learning failed");
            });
            let problem = outcome.as_ref().err().map(Error::to_string);
            report(&|progress| {
                (progress.learnt, progress.problem) = (Some(stamp), problem.clone())
            });

            // A new scan matters more than the accuracy without it.
            let (path, watched) = (self.survey.clone(), service.clone());
            let is_outdated = move || watched.is_stopping() || Stamp::of_path(&path) != stamp;
            let survey = outcome.ok().flatten().filter(|_| !is_outdated());
            let run = cancelled_when(is_outdated.clone());
            let accuracy =
                survey.and_then(|survey| Accuracy::measure(&survey, &self.pipeline, run).ok());
            if !is_outdated() {
                report(&|progress| {
                    (progress.measured, progress.accuracy) = (Some(stamp), accuracy.clone())
                });
            }
        }
    }

    /// Brings the model up to date. Gives the survey, unless it is too small to learn.
    fn learn(&mut self, service: &Service) -> Result<Option<Survey>> {
        let (start, (survey, provenance)) = (Instant::now(), self.read()?);
        let mut spots = survey.labels().iter().map(Location::from);
        if spots.next().is_none_or(|first| spots.all(|other| other == first)) {
            if service.model().is_some() {
                service.swap(None)?;
                service.reset_roster();
            }
            return Ok(None);
        } else if service
            .model()
            .is_some_and(|model| is_current(&model.locator, &survey, &provenance))
        {
            return Ok(Some(survey));
        }
        let watched = service.clone();
        let run = cancelled_when(move || watched.is_stopping());
        let locator = self.pipeline.train(&survey, &run)?.with_provenance(provenance);
        let bytes = locator.to_bytes()?;
        service.swap(Some(locator))?;
        service.metrics().count_reload(true);
        let (scans, seconds) = (survey.len(), start.elapsed().as_secs_f64());
        tracing::info!(
            scans,
            seconds,
            version = service.model().map(|it| it.version),
            "model learnt"
        );
        self.model.save(&bytes).map_err(|cause| {
            Error::Survey(format!("the new model is in use, but is not saved: {cause}"))
        })?;
        Ok(Some(survey))
    }

    /// As `wifix train` reads it.
    fn read(&self) -> Result<(Survey, Provenance)> {
        check_size(&self.survey)?;
        let bytes = match std::fs::read(&self.survey) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        let name = self.model.survey_name();
        let survey = match ingest::read_from(&name, &bytes[..], &ReadOptions::default()) {
            Ok(loaded) => loaded.survey,
            // A crash can leave the start of a first line.
            Err(_) if !bytes.trim_ascii_start().contains(&b'\n') => Survey::default(),
            Err(cause) => return Err(Error::Model(cause.into())),
        };
        Ok((survey, Provenance { survey: name, checksum: crc32fast::hash(&bytes) }))
    }
}

/// A model from `wifix train` has no checksum, and is known by what it keeps of its survey.
fn is_current(locator: &Locator, survey: &Survey, provenance: &Provenance) -> bool {
    let has_its_summary = || {
        let (site, data) = Site::learn(survey).ok()?;
        let has_site = store::to_bytes(&site).ok()? == store::to_bytes(locator.site()).ok()?;
        Some(has_site && Baseline::fit(&data).ok()? == *locator.baseline())
    };
    locator.provenance().map_or_else(|| has_its_summary() == Some(true), |own| own == provenance)
}

fn cancelled_when(is_over: impl Fn() -> bool + Send + Sync + 'static) -> Run {
    Run::default().on_progress(move |progress| {
        if is_over() {
            progress.cancel();
        }
    })
}

/// Lowers this thread's priority. On other systems that would be the whole process's.
fn yield_to_requests() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
