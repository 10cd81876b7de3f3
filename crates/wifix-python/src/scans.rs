//! Reading scans, and what a `wifix.Survey` holds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::{Deserialize, Serialize};
use wifix::arrays::Csr;
use wifix::experiment::HoldOut;
use wifix::ingest::{self, Loaded, Notes, ReadOptions};
use wifix::{Features, Labels, Source, Split, Survey, store};
use wifix_datasets::Datasets;

use crate::error::{Failure, Result, settings};
use crate::frame::{self, Cells, Columns};
use crate::model::Model;
use crate::records::{Sparse, copy, of_features};
use crate::threads::{check_can_read_files, long};

/// What a file cannot tell about itself.
#[pyclass(frozen, module = "wifix._native")]
pub struct Options(ReadOptions);

/// What is known of the site already.
#[derive(FromPyObject)]
enum Known<'py> {
    Model(PyRef<'py, Model>),
    Scans(PyRef<'py, Scans>),
}

#[pymethods]
impl Options {
    #[new]
    fn new(given: &str, labels: Vec<PathBuf>, known: Option<Known<'_>>) -> Result<Self> {
        if !labels.is_empty() {
            check_can_read_files()?;
        }
        let options = ReadOptions { labels, ..settings::<wifix_cli::Input>(given)?.options(None) };
        Ok(Self(match known {
            Some(Known::Model(model)) => model.locator.read_options(options),
            Some(Known::Scans(scans)) => scans.0.options_beside(options),
            None => options,
        }))
    }

    /// The number of access points of a survey that had no names for them.
    #[getter]
    fn numbered_columns(&self) -> Option<usize> {
        self.0.survey_columns
    }

    #[getter]
    fn known_access_points(&self) -> Vec<String> {
        self.0.known_access_points.clone()
    }
}

#[pyclass(frozen, module = "wifix._native")]
pub struct Scans(pub Arc<Loaded>);

/// What a pickle holds.
#[derive(Serialize, Deserialize)]
struct Stored {
    access_points: Vec<String>,
    scans: Vec<StoredScan>,
    unheard: Option<f32>,
    numbered_columns: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredScan(Vec<(u32, f32)>, Labels, Source);

impl Scans {
    fn of(survey: Survey, notes: Notes) -> Self {
        Self(Arc::new(Loaded { survey, notes }))
    }

    fn read(
        py: Python<'_>,
        options: &Options,
        read: impl FnOnce(&ReadOptions) -> ingest::Result<Loaded> + Send + 'static,
    ) -> Result<Self> {
        let options = options.0.clone();
        long(py, move |run| {
            run.report("reading", 0, 0, None)?;
            Ok(Self(read(&options)?.into()))
        })
    }
}

#[pymethods]
impl Scans {
    /// No scans, or those that `__reduce__` stored.
    #[new]
    fn new(stored: Option<&[u8]>) -> Result<Self> {
        let (mut survey, mut notes) = (Survey::default(), Notes::default());
        if let Some(stored) = stored.map(store::from_bytes::<Stored>).transpose()? {
            stored.access_points.iter().for_each(|name| _ = survey.access_point(name));
            for (scan, StoredScan(readings, labels, source)) in stored.scans.into_iter().enumerate()
            {
                survey.push_numbered(readings, labels);
                survey.set_source(scan, source);
            }
            (notes.unheard, notes.numbered_columns) = (stored.unheard, stored.numbered_columns);
        }
        Ok(Self::of(survey, notes))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (Vec<u8>,))> {
        let Loaded { survey, notes } = &*self.0;
        let stored = |(scan, labels): (usize, &Labels)| {
            StoredScan(survey.readings(scan).to_vec(), labels.clone(), survey.source(scan))
        };
        let stored = Stored {
            access_points: survey.access_points().to_vec(),
            scans: survey.labels().iter().enumerate().map(stored).collect(),
            unheard: notes.unheard,
            numbered_columns: notes.numbered_columns,
        };
        Ok((py.get_type::<Self>(), (store::to_bytes(&stored)?,)))
    }

    #[staticmethod]
    fn of_files(py: Python<'_>, paths: Vec<PathBuf>, options: &Options) -> Result<Self> {
        check_can_read_files()?;
        Self::read(py, options, move |options| ingest::read_all(&paths, options))
    }

    #[staticmethod]
    fn of_json(py: Python<'_>, text: String, options: &Options) -> Result<Self> {
        Self::read(py, options, move |options| ingest::read_from("scans", text.as_bytes(), options))
    }

    /// `numbered` is the width of an array, whose access points had no names.
    #[staticmethod]
    fn of_columns(
        py: Python<'_>,
        columns: Columns<Cells<'_>>,
        numbered: Option<usize>,
        options: &Options,
    ) -> Result<Self> {
        let frame = frame::from_columns(py, columns)?;
        Self::read(py, options, move |options| {
            let mut scans = ingest::read_frame(&frame, options)?;
            scans.notes.numbered_columns = numbered.or(scans.notes.numbered_columns);
            Ok(scans)
        })
    }

    /// A row of the table is a scan, with an entry for each of `names` that it heard.
    #[staticmethod]
    fn of_sparse(
        py: Python<'_>,
        table: Sparse,
        names: Vec<String>,
        options: &Options,
    ) -> Result<Self> {
        Csr::new(names.len(), &table.1, &table.2, &table.3)?;
        Self::read(py, options, move |options| {
            let Sparse(_, starts, columns, values) = &table;
            let reading = |at: usize| (names[columns[at] as usize].clone(), values[at] as f32);
            let scans = starts.array_windows().map(|&[start, end]| (start..end).map(reading));
            let mut scans = ingest::read_readings(scans, options)?;
            scans.notes.numbered_columns = Some(names.len());
            Ok(scans)
        })
    }

    /// A public site's survey and its test scans.
    #[staticmethod]
    fn of_dataset(py: Python<'_>, name: String, folder: PathBuf) -> Result<[Self; 2]> {
        check_can_read_files()?;
        long(py, move |run| {
            let site = Datasets { run: run.clone(), ..Datasets::new(folder) }.load(&name)?;
            Ok([site.survey, site.test].map(|mut scans| {
                // Walks are read one by one, so their numbers would repeat.
                if !scans.is_empty() && scans.source(0).file.is_none() {
                    scans.set_sources(&Source { number: 1, file: None });
                }
                Self::of(scans, Notes::default())
            }))
        })
    }

    /// The same scans, at the places in this table.
    fn relabelled(
        &self,
        py: Python<'_>,
        columns: Columns<Cells<'_>>,
        options: &Options,
    ) -> Result<Self> {
        let (labels, scans) = (frame::from_columns(py, columns)?, self.0.clone());
        Self::read(py, options, move |options| {
            let mut scans = Loaded::clone(&scans);
            scans.relabel(&labels, options).map(|()| scans)
        })
    }

    fn select(&self, #[pyo3(from_py_with = copy)] rows: Vec<usize>) -> Result<Self> {
        if rows.iter().any(|&row| row >= self.__len__()) {
            return Err(Failure::new("a row is past the last scan"));
        }
        Ok(Self::of(self.0.survey.select(rows), self.0.notes.clone()))
    }

    /// The training rows and the test rows of each fold.
    fn split(
        &self,
        py: Python<'_>,
        by: &str,
        share: Option<f64>,
        folds: Option<usize>,
        seed: u64,
    ) -> Result<Vec<[Vec<usize>; 2]>> {
        let (hold_out, scans) = (HoldOut { split: by.parse()?, share, folds }, self.0.clone());
        let (_, divisions) = long(py, move |_| Ok(hold_out.divide(&scans.survey, [seed])?))?;
        Ok(divisions.into_iter().map(|it| [it.rows.train, it.rows.test]).collect())
    }

    fn __len__(&self) -> usize {
        self.0.survey.len()
    }

    fn access_points(&self) -> Vec<String> {
        self.0.survey.access_points().to_vec()
    }

    /// The number of each scan in its input, from 1.
    fn numbers(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let numbers = (0..self.__len__()).map(|scan| self.0.survey.source(scan).number as i64);
        Vec::from_iter(numbers).into_pyarray(py).into_py_any(py)
    }

    /// Whether each scan came from one row of a table.
    fn is_row_by_row(&self) -> bool {
        self.0.notes.format != ingest::Format::LongTable
    }

    /// The role of each column that holds no strengths, by its name.
    fn roles(&self) -> HashMap<String, String> {
        self.0.notes.columns.iter().map(|(role, name)| (name.clone(), role.to_string())).collect()
    }

    /// Whether many scans are at points of their own, as on walks.
    fn is_walked(&self) -> bool {
        Split::Auto.resolved(&self.0.survey) == Split::Stretch
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.lines()
    }

    fn labels(&self, py: Python<'_>) -> Result<Columns<Py<PyAny>>> {
        frame::to_columns(py, &ingest::labels_to_frame(self.0.survey.labels())?)
    }

    /// The parts of a CSR matrix.
    fn readings(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let survey = &self.0.survey;
        let mut rows = Features::sparse(survey.access_points().len());
        (0..survey.len()).for_each(|scan| rows.push(survey.readings(scan).iter().copied()));
        of_features(py, &rows)
    }
}
