//! The model in use, and what is remembered beside it.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use wifix::live::{Monitor, Tracker};
use wifix::{Features, Fix, Locator, Survey, store};

use crate::health::Health;
use crate::metrics::Metrics;
use crate::{Result, Settings};

/// A batch lets other requests at the tracker after this many scans.
const TRACKED_AT_ONCE: usize = 16;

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
    health: Health,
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
            Some(old) if has_same_site(&old.locator, &locator)? => old.memory.clone(),
            _ => Arc::new(Memory {
                health: Health::new(Monitor::new(site, locator.baseline())?),
                tracker: locator.tracker(settings.tracks).into(),
            }),
        };
        Ok(Self { locator, version: previous.map_or(0, |old| old.version) + 1, memory })
    }

    pub fn health(&self) -> &Health {
        &self.memory.health
    }

    pub fn tracker(&self) -> MutexGuard<'_, Tracker> {
        self.memory.tracker.lock()
    }
}

fn has_same_site(old: &Locator, new: &Locator) -> Result<bool> {
    Ok(old.baseline() == new.baseline()
        && store::to_bytes(old.site())? == store::to_bytes(new.site())?
        && store::to_bytes(old.track_model())? == store::to_bytes(new.track_model())?)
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
        *self.0.model.lock() = new;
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
        let down = if self.settings().distrust { model.health().distrusted() } else { Vec::new() };
        let answers = model.locator.answers_without(scans, &down)?;
        let mut fixes = Vec::with_capacity(scans.len());
        for (labels, answers) in
            scans.labels().chunks(TRACKED_AT_ONCE).zip(answers.chunks(TRACKED_AT_ONCE))
        {
            let mut tracker = model.tracker();
            fixes.extend(tracker.fixes(labels, answers)?);
            if fixes.len() < scans.len() {
                MutexGuard::unlock_fair(tracker);
            }
        }
        model.health().observe(scans, answers, sender);
        self.metrics().count_fixes(&fixes);
        Ok(fixes)
    }

    pub(crate) fn model(&self) -> Arc<Loaded> {
        self.0.model.lock().clone()
    }

    pub(crate) fn metrics(&self) -> MutexGuard<'_, Metrics> {
        self.0.metrics.lock()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }
}
