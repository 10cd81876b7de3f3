//! The model in use, and what is remembered beside it.

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wifix::live::{Monitor, Tracker};
use wifix::{Features, Fix, Locator, Survey, store};

use crate::metrics::Metrics;
use crate::{Result, Settings};

/// A handle on a running service, through which scans can be given without HTTP.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    settings: Settings,
    metrics: Mutex<Metrics>,
    model: Mutex<Arc<Loaded>>,
}

/// One version of the model. A request keeps the one it began with, so a reload disturbs none.
pub(crate) struct Loaded {
    pub locator: Locator,
    /// Counts the models that this process has served, from 1.
    pub version: u64,
    memory: Arc<Memory>,
}

/// State that is in a site's own numbers, and means nothing at another site.
struct Memory {
    monitor: Mutex<Monitor>,
    tracker: Mutex<Tracker>,
}

impl Loaded {
    fn read(path: &Path, settings: &Settings, previous: Option<&Self>) -> Result<Self> {
        let locator = Locator::load(path)?;
        // A model that loads and cannot answer is refused here, and no client pays for its start.
        let mut probe = Features::sparse(locator.site().size().inputs);
        probe.push([(0, -60.0)]);
        locator.answers(&probe)?;

        let site = locator.site();
        let memory = match previous {
            Some(old) if has_same_survey(&old.locator, &locator)? => old.memory.clone(),
            _ => Arc::new(Memory {
                monitor: Monitor::new(site, locator.baseline())?.into(),
                tracker: Tracker::new(site, settings.tracks).into(),
            }),
        };
        Ok(Self { locator, version: previous.map_or(0, |old| old.version) + 1, memory })
    }

    pub fn monitor(&self) -> MutexGuard<'_, Monitor> {
        lock(&self.memory.monitor)
    }

    pub fn tracker(&self) -> MutexGuard<'_, Tracker> {
        lock(&self.memory.tracker)
    }
}

fn has_same_survey(old: &Locator, new: &Locator) -> Result<bool> {
    Ok(old.baseline() == new.baseline()
        && store::to_bytes(old.site())? == store::to_bytes(new.site())?)
}

impl Service {
    pub(crate) fn load(path: &Path, settings: Settings) -> Result<Self> {
        let model = Arc::new(Loaded::read(path, &settings, None)?).into();
        Ok(Self(Arc::new(Shared { settings, metrics: Mutex::default(), model })))
    }

    /// Swaps in the model at `path`, unless it is bad.
    pub(crate) fn reload(&self, path: &Path) -> Result<()> {
        let old = self.model();
        let new = Arc::new(Loaded::read(path, self.settings(), Some(&old))?);
        let kept_state = Arc::ptr_eq(&new.memory, &old.memory);
        *lock(&self.0.model) = new;
        tracing::info!(model = %path.display(), version = old.version + 1, kept_state, "model reloaded");
        Ok(())
    }

    /// Locates scans as `POST /v1/locate` does, with their effect on tracks and health.
    ///
    /// Scans that name no device count, for health, as one device at the address `sender`.
    pub fn locate(&self, scans: &Survey, sender: IpAddr) -> Result<Vec<Fix>> {
        self.locate_with(&self.model(), scans, sender)
    }

    pub(crate) fn locate_with(
        &self,
        model: &Loaded,
        scans: &Survey,
        sender: IpAddr,
    ) -> Result<Vec<Fix>> {
        let down = {
            let mut monitor = model.monitor();
            monitor.observe(scans, sender);
            if self.settings().distrust { monitor.distrusted().to_vec() } else { Vec::new() }
        };
        let answers = model.locator.answers_without(scans, &down)?;
        let fixes = model.tracker().fixes(scans.labels(), &answers)?;
        self.metrics().count_fixes(&fixes);
        Ok(fixes)
    }

    pub(crate) fn model(&self) -> Arc<Loaded> {
        lock(&self.0.model).clone()
    }

    pub(crate) fn metrics(&self) -> MutexGuard<'_, Metrics> {
        lock(&self.0.metrics)
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }
}

/// One request's panic must not fail every later one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
