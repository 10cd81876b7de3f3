//! The general models and reducers, for `wifix.stages`.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Ix2};
use numpy::{Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use serde::{Deserialize, Serialize};
use wifix::arrays::{Float, Records};
use wifix::models::{self, FitFloats, FitLabels};
use wifix::{Run, reduce, store};

use crate::error::{Failure, Result, json, settings};
use crate::records::{Table, with_records};
use crate::threads::{long, short};

/// Up to this many rows are answered on the caller's thread.
const FEW_ROWS: usize = 1024;

/// Each goes by its `type` in a pipeline file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Settings {
    Autoencoder(reduce::Autoencoder),
    Bayesian(models::Bayesian),
    Boosting(models::Boosting),
    Dnn(models::Dnn),
    DnnRegressor(models::DnnRegressor),
    ElasticNet(models::ElasticNet),
    Forest(models::Forest),
    Imputer(models::Imputer),
    Knn(models::Knn),
    Lasso(models::Lasso),
    Lda(reduce::Lda),
    Mlp(models::Mlp),
    Pca(reduce::Pca),
    Svm(models::Svm),
}

#[derive(Serialize, Deserialize)]
enum Fitted {
    EnsembleClassifier(models::EnsembleClassifier<usize>),
    KnnClassifier(models::KnnClassifier<usize>),
    NetworkClassifier(models::NetworkClassifier<usize>),
    SvmClassifier(models::SvmClassifier<usize>),
    EnsembleRegressor(models::EnsembleRegressor<f64, Ix2>),
    KnnRegressor(models::KnnRegressor<f64, Ix2>),
    LinearRegressor(models::LinearRegressor<f64, Ix2>),
    NetworkRegressor(models::NetworkRegressor<f64, Ix2>),
    SvmRegressor(models::SvmRegressor<f64, Ix2>),
    Autoencoder(reduce::FittedAutoencoder),
    Imputer(models::FittedImputer),
    Projection(reduce::Fitted<reduce::Projection>),
}

impl Settings {
    fn fit_labels<F: Float>(
        &self,
        x: Records<'_, F>,
        y: ArrayView1<'_, usize>,
        run: &Run,
    ) -> Result<Fitted> {
        Ok(match self {
            Self::Boosting(it) => Fitted::EnsembleClassifier(it.fit_labels(x, y, run)?),
            Self::Dnn(it) => Fitted::NetworkClassifier(it.fit_labels(x, y, run)?),
            Self::Forest(it) => Fitted::EnsembleClassifier(it.fit_labels(x, y, run)?),
            Self::Knn(it) => Fitted::KnnClassifier(it.fit_labels(x, y, run)?),
            Self::Lda(it) => Fitted::Projection(it.fit_records(x, y)?),
            Self::Mlp(it) => Fitted::NetworkClassifier(it.fit_labels(x, y, run)?),
            Self::Svm(it) => Fitted::SvmClassifier(it.fit_labels(x, y, run)?),
            _ => return Err(Failure::new("this stage does not learn labels")),
        })
    }

    fn fit_floats<F: Float>(
        &self,
        x: Records<'_, F>,
        y: ArrayView2<'_, f64>,
        run: &Run,
    ) -> Result<Fitted> {
        Ok(match self {
            Self::Bayesian(it) => Fitted::LinearRegressor(it.fit_floats(x, y, run)?),
            Self::Boosting(it) => Fitted::EnsembleRegressor(it.fit_floats(x, y, run)?),
            Self::DnnRegressor(it) => Fitted::NetworkRegressor(it.fit_floats(x, y, run)?),
            Self::ElasticNet(it) => Fitted::LinearRegressor(it.fit_floats(x, y, run)?),
            Self::Forest(it) => Fitted::EnsembleRegressor(it.fit_floats(x, y, run)?),
            Self::Knn(it) => Fitted::KnnRegressor(it.fit_floats(x, y, run)?),
            Self::Lasso(it) => Fitted::LinearRegressor(it.fit_floats(x, y, run)?),
            Self::Mlp(it) => Fitted::NetworkRegressor(it.fit_floats(x, y, run)?),
            Self::Svm(it) => Fitted::SvmRegressor(it.fit_floats(x, y, run)?),
            _ => return Err(Failure::new("this stage does not learn numbers")),
        })
    }

    fn fit_alone<F: Float>(&self, x: Records<'_, F>, run: &Run) -> Result<Fitted> {
        Ok(match self {
            Self::Autoencoder(it) => Fitted::Autoencoder(it.fit_records(x, run)?),
            Self::Imputer(it) => Fitted::Imputer(it.fit_records(x, run)?),
            Self::Pca(it) => Fitted::Projection(it.fit_records(x)?),
            _ => return Err(Failure::new("this stage needs targets")),
        })
    }
}

impl Fitted {
    /// A classifier's classes or, if `scores`, their probabilities; a regressor's targets; or a
    /// transformer's rows.
    fn answer<F: Float + Element>(&self, x: Records<'_, F>, scores: bool) -> Result<Py<PyAny>> {
        macro_rules! classify {
            ($it:expr) => {
                if scores { array($it.probabilities(x)?) } else { array($it.try_predict(x)?) }
            };
        }
        Ok(match self {
            Self::EnsembleClassifier(it) => classify!(it),
            Self::KnnClassifier(it) => classify!(it),
            Self::NetworkClassifier(it) => classify!(it),
            Self::SvmClassifier(it) => classify!(it),
            Self::EnsembleRegressor(it) => array(it.try_predict(x)?),
            Self::KnnRegressor(it) => array(it.try_predict(x)?),
            Self::LinearRegressor(it) => array(it.try_predict(x)?),
            Self::NetworkRegressor(it) => array(it.try_predict(x)?),
            Self::SvmRegressor(it) => array(it.try_predict(x)?),
            Self::Autoencoder(it) => array(it.try_transform(x)?),
            Self::Imputer(it) => array(it.try_transform(x)?),
            Self::Projection(it) => array(it.try_transform(x)?),
        })
    }
}

fn array(cells: impl IntoPyArray) -> Py<PyAny> {
    Python::attach(|py| cells.into_pyarray(py).into_any().unbind())
}

#[derive(FromPyObject)]
enum Targets {
    /// Classes, numbered from 0.
    Labels(#[pyo3(from_py_with = labels)] Array1<usize>),
    /// A column for each target.
    Floats(#[pyo3(from_py_with = floats)] Array2<f64>),
}

fn labels(array: &Bound<'_, PyAny>) -> PyResult<Array1<usize>> {
    Ok(array.extract::<PyReadonlyArray1<'_, usize>>()?.as_array().to_owned())
}

fn floats(array: &Bound<'_, PyAny>) -> PyResult<Array2<f64>> {
    Ok(array.extract::<PyReadonlyArray2<'_, f64>>()?.as_array().to_owned())
}

/// A fitted model or reducer.
#[pyclass(frozen, module = "wifix._native")]
pub struct Stage(Arc<Fitted>);

#[pymethods]
impl Stage {
    /// From what `__reduce__` gave.
    #[new]
    fn new(stored: &[u8]) -> Result<Self> {
        Ok(Self(store::from_bytes(stored)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (store::to_bytes(&self.0)?,)))
    }

    /// The same settings as JSON, with every default spelt out.
    #[staticmethod]
    fn complete(given: &str) -> Result<String> {
        json(&settings::<Settings>(given)?)
    }

    #[staticmethod]
    fn fit(py: Python<'_>, given: &str, table: Table, targets: Option<Targets>) -> Result<Self> {
        let it: Settings = settings(given)?;
        let fitted = long(py, move |run| {
            with_records!(table, |x| match &targets {
                Some(Targets::Labels(y)) => it.fit_labels(x, y.view(), run),
                Some(Targets::Floats(y)) => it.fit_floats(x, y.view(), run),
                None => it.fit_alone(x, run),
            })
        });
        Ok(Self(fitted?.into()))
    }

    fn answer(&self, py: Python<'_>, table: Table, scores: bool) -> Result<Py<PyAny>> {
        let (fitted, is_few) = (self.0.clone(), table.rows(py) <= FEW_ROWS);
        let work = move |_: &Run| with_records!(table, |x| fitted.answer(x, scores));
        if is_few { short(py, work) } else { long(py, work) }
    }

    /// What was learnt, under scikit-learn's names.
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let learnt = PyDict::new(py);
        match &*self.0 {
            Fitted::LinearRegressor(it) => {
                learnt.set_item("coef_", array(it.coefficients()))?;
                learnt.set_item("intercept_", array(it.intercepts()))?;
            }
            Fitted::Projection(it) => {
                learnt.set_item("components_", array(it.axes()))?;
                let ratios = it.explained_variance_ratio().to_vec();
                learnt.set_item("explained_variance_ratio_", array(ratios))?;
                learnt.set_item("n_components_", it.outputs())?;
            }
            Fitted::Autoencoder(it) => learnt.set_item("n_components_", it.outputs())?,
            _ => {}
        }
        Ok(learnt)
    }
}
