//! A trained pipeline.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{Answer, Features, Fix, Model, Scan, Site, Survey, TrackModel};
use wifix_live::Baseline;

use crate::{Result, StageError};

/// Enough rows to repay a stage's set-up, and few enough to stay in the cache.
const ROWS_AT_ONCE: usize = 128;

/// A site and the model trained on it: what a model file holds.
#[derive(Debug)]
pub struct Locator(pub(crate) Contents);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pipeline: String,
    site: Site,
    model: Box<dyn Model>,
    tracker: Arc<dyn TrackModel>,
    baseline: Baseline,
    pub(crate) unheard: Option<f32>,
    pub(crate) numbered_columns: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    provenance: Option<Provenance>,
}

/// The survey that the service learnt a model from, and keeps it in step with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The name of its file, without the folder.
    pub survey: String,
    /// The CRC-32 of that file.
    pub checksum: u32,
}

impl Contents {
    pub(crate) fn validate(&self) -> Result<(), StageError> {
        self.site.validate()?;
        self.baseline.validate(self.site.size())?;
        self.tracker.validate(self.site.size())?;
        self.model.validate(self.site.size())
    }
}

impl Locator {
    pub(crate) fn new(
        pipeline: String,
        site: Site,
        model: Box<dyn Model>,
        tracker: Arc<dyn TrackModel>,
        baseline: Baseline,
    ) -> Self {
        Self(Contents {
            pipeline,
            site,
            model,
            tracker,
            baseline,
            unheard: None,
            numbered_columns: None,
            provenance: None,
        })
    }

    /// Remembers the number that stood for "not heard" in the survey's file.
    pub fn with_unheard(self, unheard: Option<f32>) -> Self {
        Self(Contents { unheard, ..self.0 })
    }

    /// Remembers how many access point columns the survey's file had, if it had no header.
    pub fn with_numbered_columns(self, numbered_columns: Option<usize>) -> Self {
        Self(Contents { numbered_columns, ..self.0 })
    }

    /// Remembers the survey that it is kept in step with.
    pub fn with_provenance(self, provenance: Provenance) -> Self {
        Self(Contents { provenance: Some(provenance), ..self.0 })
    }

    /// The survey that it is kept in step with, if any.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.0.provenance.as_ref()
    }

    /// The TOML of the pipeline that was trained.
    pub fn pipeline_text(&self) -> &str {
        &self.0.pipeline
    }

    /// The access points and surveyed points.
    pub fn site(&self) -> &Site {
        &self.0.site
    }

    /// The fitted tracker.
    pub fn track_model(&self) -> &Arc<dyn TrackModel> {
        &self.0.tracker
    }

    /// What the survey heard, against which access point health is judged.
    pub fn baseline(&self) -> &Baseline {
        &self.0.baseline
    }

    /// A fix for each scan, in order, on all cores.
    pub fn locate(&self, scans: &Survey) -> Result<Vec<Fix>> {
        self.locate_without(scans, &[])
    }

    /// The fix of one scan.
    pub fn locate_one(&self, scan: &Scan) -> Result<Fix> {
        let mut scans = Survey::default();
        scans.push(scan);
        Ok(self.locate(&scans)?.pop().unwrap_or(Fix::NO_SIGNAL))
    }

    /// The numbers of the access points with these names, for [`Locator::locate_without`].
    pub fn down(&self, names: &[String]) -> Result<Vec<u32>> {
        let column = |name| {
            let unknown = || StageError::Data(format!("the model has no access point `{name}`"));
            Ok(self.site().column(name).ok_or_else(unknown)?)
        };
        names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).map(column).collect()
    }

    /// Locates scans while some access points are down, so that their silence is no evidence.
    ///
    /// `down` holds their numbers from [`Site::column`].
    pub fn locate_without(&self, scans: &Survey, down: &[u32]) -> Result<Vec<Fix>> {
        let features = self.site().features(scans).with_unavailable(down.iter().copied());
        Ok(self.map_answers(&features, |answer| {
            answer.map_or(Ok(Fix::NO_SIGNAL), |answer| self.site().fix(&answer))
        })?)
    }

    /// The model's answer to each row from [`Site::features`]; `None` for a row that is empty.
    pub fn answers(&self, features: &Features) -> Result<Vec<Option<Answer>>> {
        Ok(self.map_answers(features, Ok)?)
    }

    pub(crate) fn map_answers<T: Send>(
        &self,
        features: &Features,
        finish: impl Fn(Option<Answer>) -> Result<T, StageError> + Sync,
    ) -> Result<Vec<T>, StageError> {
        let is_heard = |row: &usize| !features.row(*row).columns.is_empty();
        let answer_block = |block: usize| {
            let rows = block * ROWS_AT_ONCE..features.len().min((block + 1) * ROWS_AT_ONCE);
            let heard = features.select(rows.clone().filter(is_heard));
            let answers = self.0.model.predict(&heard)?;
            if answers.len() != heard.len() {
                return Err(StageError::Data("a model did not give one answer a scan".into()));
            }
            let mut answers = answers.into_iter();
            rows.map(|row| finish(if is_heard(&row) { answers.next() } else { None })).collect()
        };
        let blocks = (0..features.len().div_ceil(ROWS_AT_ONCE)).into_par_iter().map(answer_block);
        Ok(blocks.collect::<Result<Vec<Vec<T>>, _>>()?.into_iter().flatten().collect())
    }
}
