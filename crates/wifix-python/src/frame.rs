//! Between the columns of a Python DataFrame and a polars one.

use numpy::{Element, IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use wifix::ingest::polars::prelude::{Column, DataFrame, DataType};

use crate::error::{Failure, Result};

/// Each column's name and cells.
pub type Columns<T> = Vec<(String, T)>;

#[derive(FromPyObject)]
pub enum Cells<'py> {
    Whole(PyReadonlyArray1<'py, i64>),
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
    Short(PyReadonlyArray1<'py, i16>),
    Text(Vec<Option<String>>),
}

pub fn from_columns(py: Python<'_>, columns: Columns<Cells<'_>>) -> Result<DataFrame> {
    fn copy<T: Element + Copy>(array: &PyReadonlyArray1<'_, T>) -> Vec<T> {
        array.as_array().to_vec()
    }
    let column = |(name, cells): (String, Cells<'_>)| {
        py.check_signals()?;
        Ok(match cells {
            Cells::Whole(array) => Column::new(name.into(), copy(&array)),
            Cells::Double(array) => Column::new(name.into(), copy(&array)),
            Cells::Single(array) => Column::new(name.into(), copy(&array)),
            Cells::Short(array) => Column::new(name.into(), copy(&array)),
            Cells::Text(texts) => Column::new(name.into(), texts),
        })
    };
    let columns: Vec<Column> = columns.into_iter().map(column).collect::<Result<_>>()?;
    DataFrame::new(columns.first().map_or(0, Column::len), columns).map_err(Failure::new)
}

/// Text as lists, and floats as arrays with NaN where they are missing. Other columns are left out.
pub fn to_columns(py: Python<'_>, frame: &DataFrame) -> Result<Columns<Py<PyAny>>> {
    let mut columns = Vec::new();
    for column in frame.columns() {
        let cells = match column.dtype() {
            DataType::String => {
                Vec::from_iter(column.str().map_err(Failure::new)?.iter()).into_py_any(py)?
            }
            DataType::Float64 => {
                let numbers = column.f64().map_err(Failure::new)?.iter();
                let numbers = Vec::from_iter(numbers.map(|number| number.unwrap_or(f64::NAN)));
                numbers.into_pyarray(py).into_py_any(py)?
            }
            _ => continue,
        };
        columns.push((column.name().to_string(), cells));
    }
    Ok(columns)
}
