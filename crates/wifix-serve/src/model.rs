//! One version of the model, and the state that is in its site's own numbers.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use wifix::live::{Monitor, TrackLimits, Tracker};
use wifix::{Features, Label, Location, Locator, store};

use crate::Result;
use crate::health::Health;

/// A request keeps the version that it began with, so a swap disturbs none.
pub(crate) struct Loaded {
    pub locator: Locator,
    /// Counts the models that this process has served, from 1.
    pub version: u64,
    /// The building and the floor of each level.
    pub levels: Vec<[Option<Label>; 2]>,
    memory: Arc<Memory>,
}

struct Memory {
    health: Health,
    tracker: Mutex<Tracker>,
}

impl Loaded {
    pub fn new(
        locator: Locator,
        version: u64,
        tracks: TrackLimits,
        previous: Option<&Self>,
    ) -> Result<Self> {
        // A model that loads and cannot answer is refused here, and no client pays for its start.
        let mut probe = Features::sparse(locator.site().size().inputs);
        probe.push([(0, -60.0)]);
        locator.answers(&probe)?;

        let site = locator.site();
        let memory = match previous {
            Some(old) if has_same_site(&old.locator, &locator)? => old.memory.clone(),
            _ => Arc::new(Memory {
                health: Health::new(Monitor::new(site, locator.baseline())?),
                tracker: locator.tracker(tracks).into(),
            }),
        };
        let mut levels = vec![[None, None]; site.points().level_count()];
        for &point in site.points().iter() {
            let Location { building, floor, .. } = site.location(point);
            levels[point.level as usize] = [building, floor];
        }
        Ok(Self { locator, version, levels, memory })
    }

    pub fn has_state_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.memory, &other.memory)
    }

    pub fn health(&self) -> &Health {
        &self.memory.health
    }

    pub fn tracker(&self) -> MutexGuard<'_, Tracker> {
        self.memory.tracker.lock()
    }

    /// The level's number, then metres east and north of the site's centre.
    pub fn on_map(&self, at: &Location) -> Option<(usize, f64, f64)> {
        let is_its = |[building, floor]: &[_; 2]| (building, floor) == (&at.building, &at.floor);
        let centre = self.locator.site().position([0.0; 2]);
        let offset = at.position.zip(centre).and_then(|(at, centre)| at.offset_from(centre));
        let [east, north] = offset.unwrap_or_default().map(to_centimetre);
        Some((self.levels.iter().position(is_its)?, east, north))
    }
}

/// As positions on the map are given.
pub(crate) fn to_centimetre(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0
}

fn has_same_site(old: &Locator, new: &Locator) -> Result<bool> {
    Ok(old.baseline() == new.baseline()
        && store::to_bytes(old.site())? == store::to_bytes(new.site())?
        && store::to_bytes(old.track_model())? == store::to_bytes(new.track_model())?)
}
