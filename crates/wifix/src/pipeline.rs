//! Pipeline files.

mod tree;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use wifix_core::{Dataset, Form, Learner, Model, Run, Shape, Site, Survey, TrackLearner, Trial};
use wifix_live::{Baseline, BayesFilter};

pub use tree::Embedding;

use crate::{Error, Locator, Result};

const BUILT_IN: [(&str, &str); 4] = [
    ("fusion", include_str!("../pipelines/fusion.toml")),
    ("knn", include_str!("../pipelines/knn.toml")),
    ("area-segmentation", include_str!("../pipelines/area-segmentation.toml")),
    ("svm-dnn", include_str!("../pipelines/svm-dnn.toml")),
];
/// The key of the tracker's table, beside those of the root stage.
const TRACKER: &str = "tracker";
const MAX_FILE_BYTES: u64 = 1 << 20;
/// A model nests up to three times as deep as its pipeline, and a model file has room for that.
const MAX_DEPTH: usize = 32;

/// A tree of stages and their settings, ready to train.
#[derive(Debug, Clone)]
pub struct Pipeline {
    text: String,
    root: Arc<dyn Learner>,
    tracker: Arc<dyn TrackLearner>,
}

impl Pipeline {
    /// The name of the most accurate built-in pipeline.
    pub const DEFAULT: &str = BUILT_IN[0].0;

    /// The names of the built-in pipelines, the default first.
    pub fn names() -> [&'static str; BUILT_IN.len()] {
        BUILT_IN.map(|(name, _)| name)
    }

    /// A built-in pipeline.
    pub fn built_in(name: &str) -> Result<Self> {
        match BUILT_IN.iter().find(|known| known.0.eq_ignore_ascii_case(name)) {
            Some((_, text)) => Self::from_toml(text),
            None => Err(Error::Pipeline(format!(
                "there is no pipeline `{name}`; the built-in ones are {}",
                Self::names().join(", ")
            ))),
        }
    }

    /// The built-in pipeline of this name, or else the pipeline in this file.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let built_in = Self::built_in(&path.to_string_lossy());
        if built_in.is_ok() || (path.extension().is_none() && !path.exists()) {
            return built_in;
        }
        Self::read(path).map_err(|cause| cause.in_file(path))
    }

    fn read(path: &Path) -> Result<Self> {
        let mut file = std::fs::File::open(path)?.take(MAX_FILE_BYTES);
        let text = std::io::read_to_string(&mut file)?;
        if file.limit() == 0 {
            return Err(Error::Pipeline("a pipeline file must be under 1 MB".into()));
        }
        Self::from_toml(&text)
    }

    /// Reads a pipeline. An unknown key or stage is an error that names it.
    pub fn from_toml(text: &str) -> Result<Self> {
        let mut table = tables(text).map_err(Error::Pipeline)?;
        let tracker = table.get_mut().remove(TRACKER).map(|tracker| parse(text, tracker));
        let tracker = tracker.unwrap_or_else(|| Ok(Arc::new(BayesFilter::default()) as _));
        let root = parse(text, Spanned::new(0..0, DeValue::Table(table.into_inner())));
        let (root, tracker) = (root.map_err(Error::Pipeline)?, tracker.map_err(Error::Pipeline)?);
        Ok(Self { text: text.into(), root, tracker })
    }

    /// A pipeline from stages put together in code, such as a [`Branch`](crate::Branch).
    pub fn new(root: impl Learner + 'static) -> Result<Self> {
        Self::of_stages(Arc::new(root), Arc::new(BayesFilter::default()))
    }

    /// The same pipeline with another tracker.
    pub fn with_tracker(self, tracker: impl TrackLearner + 'static) -> Result<Self> {
        Self::of_stages(self.root, Arc::new(tracker))
    }

    fn of_stages(root: Arc<dyn Learner>, tracker: Arc<dyn TrackLearner>) -> Result<Self> {
        let pipeline = Self { text: String::new(), root, tracker };
        let text = pipeline.settings()?;
        tables(&text).map_err(Error::Pipeline)?;
        Ok(Self { text, ..pipeline })
    }

    /// The pipeline as TOML with every default spelt out, so equal pipelines give equal text.
    pub fn settings(&self) -> Result<String> {
        let tracker = BTreeMap::from([(TRACKER, &self.tracker)]);
        let parts: Result<Vec<_>, _> =
            [toml::to_string(&self.root), toml::to_string(&tracker)].into_iter().collect();
        Ok(parts.map_err(|cause| Error::Pipeline(cause.to_string()))?.join("\n"))
    }

    /// The pipeline as TOML.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Refuses settings and combinations that would make sense on no survey.
    ///
    /// [`Pipeline::train`] checks again for its survey, before it fits anything.
    pub fn check(&self) -> Result<()> {
        self.tracker.check()?;
        Ok(self.root.check(Shape { form: Form::Readings, coordinates: true, points: 2 })?)
    }

    /// Learns a site from labelled scans.
    pub fn train(&self, survey: &Survey, run: &Run) -> Result<Locator> {
        let (site, data) = self.site(survey)?;
        let model = self.root.fit(&data, run)?;
        self.locator(site, &data, model)
    }

    /// As [`Pipeline::train`], with labelled `scans` from another day or device that set the
    /// radius, the confidence, `unknown` and the mix of models. They are not added to the survey.
    pub fn train_calibrated_on(
        &self,
        survey: &Survey,
        scans: &Survey,
        run: &Run,
    ) -> Result<Locator> {
        let (site, data) = self.site(survey)?;
        let uncalibrated =
            || Error::Pipeline("it has no `calibrate` stage to give scans to".into());
        if !self.root.is_tuned_on_trials() {
            return Err(uncalibrated());
        }
        let held_out = site.held_out(scans, &data).map_err(Error::CalibrationScans)?;
        let fitted =
            self.root.cross_fit(&data, &[Trial::new((0..data.len()).collect(), held_out)], run)?;
        if fitted.answers.iter().flatten().any(|answer| answer.certainty.is_none()) {
            return Err(uncalibrated());
        }
        self.locator(site, &data, fitted.model)
    }

    fn locator(&self, site: Site, data: &Dataset, model: Box<dyn Model>) -> Result<Locator> {
        let tracker = self.tracker.fit(&site, data)?.into();
        Ok(Locator::new(self.text.clone(), site, model, tracker, Baseline::fit(data)?))
    }

    fn site(&self, survey: &Survey) -> Result<(Site, Dataset)> {
        let (site, data) = Site::learn(survey)?;
        self.tracker.check()?;
        self.root.check(Shape::of(&data, Form::Readings))?;
        Ok((site, data))
    }
}

/// The text as TOML, unless it is nested so deeply that its model could not be loaded.
fn tables(text: &str) -> Result<Spanned<DeTable<'_>>, String> {
    fn depth(value: &DeValue) -> usize {
        let deepest = match value {
            DeValue::Table(table) => table.values().map(|inner| depth(inner.get_ref())).max(),
            DeValue::Array(items) => items.iter().map(|inner| depth(inner.get_ref())).max(),
            _ => None,
        };
        1 + deepest.unwrap_or(0)
    }
    let table = DeTable::parse(text).map_err(|cause| cause.to_string().trim_end().to_owned())?;
    if table.get_ref().values().any(|value| depth(value.get_ref()) > MAX_DEPTH) {
        return Err(format!("its stages are nested over the limit of {MAX_DEPTH} levels"));
    }
    Ok(table)
}

/// Errors lose their place on the way through a trait object, so it is found again from their path.
fn parse<T: DeserializeOwned>(text: &str, stage: Spanned<DeValue<'_>>) -> Result<T, String> {
    serde_path_to_error::deserialize(ValueDeserializer::from(stage.clone())).map_err(|error| {
        let steps = error.path().iter().scan(stage.get_ref(), |value, segment| {
            let next = match segment {
                Segment::Seq { index } => value.get(*index),
                Segment::Map { key } => value.get(key.as_str()),
                _ => None,
            }?;
            *value = next.get_ref();
            Some(next.span().start)
        });
        let before = &text[..steps.last().unwrap_or(stage.span().start)];
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        let cause = error.inner().message().lines().next().unwrap_or_default();
        let may_need_networks = cause.starts_with("unknown variant") && !cfg!(feature = "networks");
        let hint = if may_need_networks { "; a network needs the `networks` feature" } else { "" };
        format!("line {}, column {column}: {cause}{hint}", before.matches('\n').count() + 1)
    })
}
