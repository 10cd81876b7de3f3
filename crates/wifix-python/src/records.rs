//! Tables of numbers, between NumPy and SciPy and the stages.

use numpy::PyUntypedArrayMethods;
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use wifix::arrays::{Csr, Float, Records};
use wifix::{Features, StageError};

use crate::error::{Failure, Result};

/// A table that another thread can take.
#[derive(FromPyObject)]
pub enum Table {
    Double(Py<PyArray2<f64>>),
    Single(Py<PyArray2<f32>>),
    Sparse(Sparse),
}

/// A copy of a SciPy CSR matrix: its width, `indptr`, `indices` and `data`.
#[derive(FromPyObject)]
pub struct Sparse(
    pub usize,
    #[pyo3(from_py_with = copy)] pub Vec<usize>,
    #[pyo3(from_py_with = copy)] pub Vec<u32>,
    #[pyo3(from_py_with = copy)] pub Vec<f64>,
);

pub fn copy<T: Element + Copy>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    Ok(array.extract::<PyReadonlyArray1<'_, T>>()?.as_array().to_vec())
}

impl Sparse {
    pub fn csr(&self) -> std::result::Result<Csr<'_, f64>, StageError> {
        Csr::new(self.0, &self.1, &self.2, &self.3)
    }
}

impl Table {
    pub fn rows(&self, py: Python<'_>) -> usize {
        match self {
            Self::Double(array) => array.bind(py).shape()[0],
            Self::Single(array) => array.bind(py).shape()[0],
            Self::Sparse(sparse) => sparse.1.len().saturating_sub(1),
        }
    }
}

/// Gives `$work`, with `$records` as the table in its own type of float. It runs without the GIL.
macro_rules! with_records {
    ($table:expr, |$records:ident| $work:expr) => {
        match &$table {
            Table::Double(array) => $crate::records::borrow(array, |$records| $work),
            Table::Single(array) => $crate::records::borrow(array, |$records| $work),
            Table::Sparse(sparse) => {
                let $records = wifix::arrays::Records::Sparse(sparse.csr()?);
                $work
            }
        }
    };
}
pub(crate) use with_records;

pub fn borrow<F: Float + Element, T: Send>(
    array: &Py<PyArray2<F>>,
    work: impl FnOnce(Records<'_, F>) -> Result<T> + Send,
) -> Result<T> {
    Python::attach(|py| {
        let array = array.bind(py).try_readonly().map_err(Failure::new)?;
        let records = Records::Dense(array.as_array());
        py.detach(|| work(records))
    })
}

/// A two-dimensional array or, if the features are sparse, the parts of a CSR matrix.
pub fn of_features(py: Python<'_>, features: &Features) -> PyResult<Py<PyAny>> {
    let values = PyArray1::from_slice(py, features.values());
    if features.is_dense() {
        return values.reshape([features.len(), features.width()])?.into_py_any(py);
    }
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in features.rows() {
        columns.extend_from_slice(row.columns);
        starts.push(columns.len());
    }
    (features.width(), starts.into_pyarray(py), columns.into_pyarray(py), values).into_py_any(py)
}
