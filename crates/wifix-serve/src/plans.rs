//! The floor plans that the page draws: those beside the survey, then those of the settings.

use std::sync::Arc;

use parking_lot::Mutex;
use wifix::eval::FloorPlan;
use wifix::ingest::Stamp;
use wifix_survey::{PlanFolder, image_name};

#[derive(Clone)]
pub(crate) struct Shown {
    pub plan: FloorPlan,
    pub image_name: String,
    /// It is in the folder, and so can be changed.
    pub is_kept: bool,
}

pub(crate) struct Plans {
    pub folder: PlanFolder,
    given: Vec<Shown>,
    /// The version of the folder's index that was last read.
    stamp: Mutex<Option<Stamp>>,
    shown: Mutex<Arc<[Shown]>>,
}

impl Plans {
    /// The folder is read by the first [`Plans::refresh`].
    pub fn new(folder: PlanFolder, given: &[FloorPlan]) -> Self {
        let given = Vec::from_iter(given.iter().map(|plan| shown(plan.clone(), false)));
        Self { folder, stamp: Mutex::default(), shown: Mutex::new(given[..].into()), given }
    }

    /// Reads the folder if it has changed, and tells whether it had.
    pub fn refresh(&self) -> bool {
        let (mut last, now) = (self.stamp.lock(), Stamp::of_path(&self.folder.index()));
        if std::mem::replace(&mut *last, now) == now {
            return false;
        }
        let kept = self.folder.read(|cause| tracing::warn!(%cause, "a floor plan is left out"));
        let kept = kept.into_iter().map(|plan| shown(plan, true));
        *self.shown.lock() = kept.chain(self.given.iter().cloned()).collect();
        true
    }

    pub fn all(&self) -> Arc<[Shown]> {
        self.shown.lock().clone()
    }
}

fn shown(plan: FloorPlan, is_kept: bool) -> Shown {
    Shown { image_name: image_name(&plan), plan, is_kept }
}
