//! Pipelines, and the models that they train.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use wifix::eval::{Drift, Figure, Report};
use wifix::ingest::{self, ReadOptions};
use wifix::live::Gaps;
use wifix::{Fix, FixRecord, Locator, Run, Survey, experiment};
use wifix_cli::FileKind;

use crate::error::{Failure, Result, json, settings};
use crate::estimator::{Objects, with_objects};
use crate::frame::{self, Columns};
use crate::results::Rendered;
use crate::scans::Scans;
use crate::threads::{long, short};

/// Progress is reported, and Ctrl-C heeded, after this many scans.
const SCANS_AT_ONCE: usize = 8192;

#[pyclass(frozen, module = "wifix._native")]
pub struct Pipeline(pub wifix::Pipeline);

#[pymethods]
impl Pipeline {
    /// From a tree of stages, whose Python estimators are numbers in `objects`.
    #[new]
    fn new(tree: &str, objects: Objects) -> Result<Self> {
        let tree: serde_json::Value = settings(tree)?;
        Self::checked(with_objects(objects, || wifix::Pipeline::from_table(&tree)).0?)
    }

    /// A built-in pipeline, or a pipeline file.
    #[staticmethod]
    fn open(name: PathBuf) -> Result<Self> {
        Self::checked(wifix::Pipeline::open(name)?)
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    /// The model, and the warnings about the scans that it was calibrated on.
    fn train(
        &self,
        py: Python<'_>,
        scans: &Scans,
        calibrate_on: Option<&Scans>,
        seed: u64,
    ) -> Result<(Model, Vec<String>)> {
        let (pipeline, scans) = (self.0.clone(), scans.0.clone());
        let given = calibrate_on.map(|scans| scans.0.clone());
        long(py, move |run| {
            let run = &run.with_seed(Some(seed));
            run.report("training", 0, 0, None)?;
            let locator = match &given {
                Some(given) => pipeline.train_calibrated_on(&scans.survey, &given.survey, run),
                None => pipeline.train(&scans.survey, run),
            }?;
            let warnings = given.map(|given| Drift::of_test(locator.site(), &given.survey));
            Ok((Model::of(locator.with_notes(&scans.notes)), warnings.unwrap_or_default()))
        })
    }
}

impl Pipeline {
    fn checked(pipeline: wifix::Pipeline) -> Result<Self> {
        Ok(pipeline.check().map(|()| Self(pipeline))?)
    }
}

#[pyclass(frozen, module = "wifix._native")]
pub struct Model {
    pub locator: Arc<Locator>,
    /// The survey's number for "not heard", which is too slow to look up for every single scan.
    unheard: Option<f32>,
}

/// A model file, and the Python estimators that it has numbers for.
type Parts = (Vec<u8>, Objects);

/// How scans are to be located.
#[derive(FromPyObject, Default)]
#[pyo3(from_item_all)]
struct Manner {
    track: bool,
    smooth: bool,
    down: Vec<String>,
}

impl Manner {
    /// The fixes, and the warnings about scans that could not follow another.
    fn fixes(
        &self,
        locator: &Locator,
        scans: &Survey,
        run: &Run,
    ) -> Result<(Vec<Fix>, Vec<String>)> {
        let down = &locator.down(&self.down)?;
        let (mut fixes, mut gaps) = (Vec::new(), Gaps::default());
        if self.smooth && self.track {
            return Err(Failure::new("give `track` or `smooth`, not both"));
        } else if self.smooth {
            run.report("smoothing", 0, 0, None)?;
            gaps.count(scans);
            return Ok((locator.smooth(scans, down)?, gaps.warnings(true)));
        }
        let mut tracker = self.track.then(|| locator.tracker(Default::default()));
        for first in (0..scans.len()).step_by(SCANS_AT_ONCE) {
            run.report("locating", first, scans.len(), None)?;
            let block = &scans.select(first..scans.len().min(first + SCANS_AT_ONCE));
            fixes.extend(match &mut tracker {
                Some(tracker) => {
                    gaps.count(block);
                    tracker.fixes(block.labels(), &locator.answers_without(block, down)?)?
                }
                None => locator.locate_without(block, down)?,
            });
        }
        Ok((fixes, gaps.warnings(false)))
    }
}

impl Model {
    fn of(locator: Locator) -> Self {
        let unheard = locator.read_options(ReadOptions::default()).survey_unheard;
        Self { locator: locator.into(), unheard }
    }

    fn parts(&self) -> Result<Parts> {
        let (bytes, objects) = with_objects(Vec::new(), || self.locator.to_bytes());
        Ok((bytes?, objects))
    }
}

#[pymethods]
impl Model {
    /// From what `__reduce__` gave.
    #[new]
    fn new(bytes: &[u8], objects: Objects) -> Result<Self> {
        Ok(Self::of(with_objects(objects, || Locator::from_bytes(bytes)).0?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, Parts)> {
        Ok((py.get_type::<Self>(), self.parts()?))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        long(py, move |_| Ok(Self::of(Locator::load(path)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        let (bytes, objects) = self.parts()?;
        if !objects.is_empty() {
            let reason = "it has a Python estimator, and a model file holds no code: use pickle";
            return Err(Failure::new(reason));
        }
        py.detach(|| FileKind::Model.write(&path, &bytes).map_err(Failure::new))
    }

    fn pipeline_text(&self) -> &str {
        self.locator.pipeline_text()
    }

    fn access_points(&self) -> Vec<String> {
        self.locator.site().access_points().to_vec()
    }

    /// The columns of a fix that say where it is, of which `predict` gives the first there are.
    fn outputs(&self) -> Result<Vec<String>> {
        let site = self.locator.site();
        let label = |at: wifix::Location| {
            let wifix::Location { position, floor, building, place } = at;
            wifix::Labels { position, floor, building, place, ..Default::default() }
        };
        let labels =
            ingest::labels_to_frame(&Vec::from_iter(site.locations().into_iter().map(label)))?;
        Ok(labels.columns().iter().map(|column| column.name().to_string()).collect())
    }

    /// The columns of the fixes, and any warnings.
    fn locate(
        &self,
        py: Python<'_>,
        scans: &Scans,
        best_guess: bool,
        manner: Manner,
    ) -> Result<(Columns<Py<PyAny>>, Vec<String>)> {
        let (locator, scans) = (self.locator.clone(), scans.0.clone());
        let (fixes, warnings) = long(py, move |run| {
            let (fixes, gaps) = manner.fixes(&locator, &scans.survey, run)?;
            let mut drift = Drift::new(locator.site());
            drift.count_readings(&scans.survey);
            Ok((ingest::fixes_to_frame(&fixes, best_guess)?, [drift.warnings(), gaps].concat()))
        })?;
        Ok((frame::to_columns(py, &fixes)?, warnings))
    }

    /// The fix as JSON.
    fn locate_one(&self, readings: &Bound<'_, PyDict>, best_guess: bool) -> Result<String> {
        let reading = |(name, dbm): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            let both = name.extract().and_then(|name| Ok((name, dbm.extract::<Option<f32>>()?)));
            let (name, dbm) = both.map_err(|_| {
                Failure::new(format!("{name:?}: {dbm:?} is not an access point's name and its dBm"))
            })?;
            Ok((name, dbm.unwrap_or(f32::NAN)))
        };
        let scan: Vec<(String, f32)> = readings.iter().map(reading).collect::<Result<_>>()?;
        let (locator, survey_unheard) = (self.locator.clone(), self.unheard);
        short(readings.py(), move |_| {
            let options = ReadOptions { survey_unheard, ..ReadOptions::default() };
            let fixes = locator.locate(&ingest::read_readings([scan], &options)?.survey)?;
            json(&FixRecord::new(1, fixes.first().unwrap_or(&Fix::NO_SIGNAL), best_guess))
        })
    }

    /// The figure that decides a comparison, with its sign such that more is better, and how
    /// many scans it leaves out because they have no fix.
    fn score(&self, py: Python<'_>, scans: &Scans) -> Result<(f64, usize)> {
        let (locator, scans) = (self.locator.clone(), scans.0.clone());
        long(py, move |run| {
            let (fixes, _) = Manner::default().fixes(&locator, &scans.survey, run)?;
            let evaluation = experiment::score(&scans.survey, fixes)?;
            let figure = Figure::deciding(None, [&evaluation].into_iter());
            let loss = figure.and_then(|it| Some(it.loss(evaluation.figure(it)?)));
            let loss =
                loss.ok_or_else(|| Failure::new("no scan has a fix and a label to score it by"))?;
            Ok((-loss, if figure.is_some_and(Figure::is_share) { 0 } else { evaluation.no_signal }))
        })
    }

    /// The evaluation, and each scan's error. `notes` head its report.
    fn evaluate(
        &self,
        py: Python<'_>,
        scans: &Scans,
        manner: Manner,
        notes: Vec<String>,
    ) -> Result<(Rendered, Vec<Option<f64>>)> {
        let (locator, scans) = (self.locator.clone(), scans.0.clone());
        long(py, move |run| {
            let (site, (fixes, gaps)) =
                (locator.site(), manner.fixes(&locator, &scans.survey, run)?);
            let evaluation = experiment::score(&scans.survey, fixes)?;
            let warnings = [gaps, Drift::of_test(site, &scans.survey)].concat();
            let notes = [notes, warnings.clone()].concat();
            let page = Report { title: "Evaluation".into(), notes, ..Report::default() };
            let report = match manner.track || manner.smooth {
                true => page.tracks(&evaluation, site),
                false => page.evaluation(&evaluation, site),
            };
            let rendered = Rendered {
                text: evaluation.to_string(),
                json: json(&evaluation)?,
                tables: vec![evaluation.table().html()],
                remarks: evaluation.notes(),
                report: report.map_err(Failure::new)?,
                warnings,
            };
            Ok((rendered, evaluation.outcomes().iter().map(|outcome| outcome.error).collect()))
        })
    }
}
