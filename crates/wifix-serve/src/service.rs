//! What every request shares: the model in use, and what is remembered beside it.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;
use wifix::live::Roster;
use wifix::{Answer, Fix, Labels, Locator, Survey};

use crate::events::{Event, Events};
use crate::learning::Learning;
use crate::metrics::Metrics;
use crate::model::Loaded;
use crate::plans::Plans;
use crate::{Result, Settings};

/// A batch lets other requests at the tracker after this many scans.
const TRACKED_AT_ONCE: usize = 16;

/// A handle on a running service, through which scans can be given without HTTP.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    settings: Settings,
    metrics: Mutex<Metrics>,
    /// There is none until a survey has two places.
    model: Mutex<Option<Arc<Loaded>>>,
    versions: AtomicU64,
    roster: Mutex<Roster>,
    events: Events,
    learning: Option<Learning>,
    plans: Plans,
    stopping: watch::Sender<bool>,
}

/// The fixes of some scans.
pub(crate) struct Located {
    /// Each draws on its device's earlier scans.
    pub fixes: Vec<Fix>,
    /// What the model said of each scan alone.
    pub answers: Vec<Option<Answer>>,
}

impl Service {
    pub(crate) fn new(settings: Settings, learning: Option<Learning>, plans: Plans) -> Self {
        Self(Arc::new(Shared {
            metrics: Mutex::default(),
            model: Mutex::default(),
            versions: AtomicU64::new(0),
            roster: Roster::new(settings.tracks).into(),
            events: Events::default(),
            stopping: watch::Sender::new(false),
            settings,
            learning,
            plans,
        }))
    }

    /// Swaps a model in, unless it is bad. Tells whether tracks and health carry over.
    pub(crate) fn swap(&self, locator: Option<Locator>) -> Result<bool> {
        let (old, version) = (self.model(), self.0.versions.load(Relaxed) + 1);
        let load = |locator| Loaded::new(locator, version, self.settings().tracks, old.as_deref());
        let new = locator.map(load).transpose()?.map(Arc::new);
        let has_kept_state =
            old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| new.has_state_of(old));
        self.0.versions.fetch_add(new.is_some().into(), Relaxed);
        *self.0.model.lock() = new;
        self.events().send(Event::Site);
        Ok(has_kept_state)
    }

    /// Drops where every device is, since that was at another site.
    pub(crate) fn reset_roster(&self) {
        self.roster().reset();
        self.events().send(Event::Reset);
    }

    /// Locates scans as `POST /v1/locate` does, with their effect on tracks, devices and health.
    ///
    /// Scans that name no device count, for health, as one device at the address `sender`.
    pub fn locate(&self, scans: &Survey, sender: IpAddr) -> Result<Vec<Fix>> {
        Ok(self.locate_with(self.model().as_deref(), scans, sender)?.fixes)
    }

    pub(crate) fn locate_with(
        &self,
        model: Option<&Loaded>,
        scans: &Survey,
        sender: IpAddr,
    ) -> Result<Located> {
        let Some(model) = model else {
            scans.labels().iter().for_each(|labels| self.observe(labels, None));
            return Ok(Located {
                fixes: vec![Fix::NO_SIGNAL; scans.len()],
                answers: vec![None; scans.len()],
            });
        };
        let down = if self.settings().distrust { model.health().distrusted() } else { Vec::new() };
        let answers = model.locator.answers_without(scans, &down)?;
        let mut fixes = Vec::with_capacity(scans.len());
        for (labels, answers) in
            scans.labels().chunks(TRACKED_AT_ONCE).zip(answers.chunks(TRACKED_AT_ONCE))
        {
            // The tracker is held meanwhile, so that the roster gets a device's fixes in order.
            let mut tracker = model.tracker();
            for (labels, fix) in labels.iter().zip(tracker.fixes(labels, answers)?) {
                self.observe(labels, Some(&fix));
                fixes.push(fix);
            }
            if fixes.len() < scans.len() {
                MutexGuard::unlock_fair(tracker);
            }
        }
        model.health().observe(scans, &answers, sender);
        self.metrics().count_fixes(&fixes);
        Ok(Located { fixes, answers })
    }

    fn observe(&self, labels: &Labels, fix: Option<&Fix>) {
        if let Some(device) = &labels.device {
            let changed = |seen| self.events().send(Event::Device(seen));
            self.roster().observe(device, fix, labels.time.is_some(), changed);
        }
    }

    pub(crate) fn model(&self) -> Option<Arc<Loaded>> {
        self.0.model.lock().clone()
    }

    pub(crate) fn roster(&self) -> MutexGuard<'_, Roster> {
        self.0.roster.lock()
    }

    pub(crate) fn metrics(&self) -> MutexGuard<'_, Metrics> {
        self.0.metrics.lock()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn events(&self) -> &Events {
        &self.0.events
    }

    /// `None` if the service is read-only.
    pub(crate) fn learning(&self) -> Option<&Learning> {
        self.0.learning.as_ref()
    }

    pub(crate) fn plans(&self) -> &Plans {
        &self.0.plans
    }

    pub(crate) fn stop(&self) {
        self.0.stopping.send_replace(true);
    }

    pub(crate) fn is_stopping(&self) -> bool {
        *self.0.stopping.borrow()
    }

    /// Completes once the service is told to stop.
    pub(crate) fn stopping(&self) -> impl Future<Output = ()> + use<> {
        let mut stopping = self.0.stopping.subscribe();
        async move { _ = stopping.wait_for(|&is_stopping| is_stopping).await }
    }
}
