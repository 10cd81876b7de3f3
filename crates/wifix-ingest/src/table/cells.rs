//! One column of some rows, as polars holds it.

use std::fmt::{Display, Write};
use std::sync::OnceLock;

use polars::prelude::{
    ChunkedArray, Column, DataType, PolarsNumericType, PolarsResult, StringChunked,
    StringChunkedBuilder, TimeUnit,
};
use wifix_math::simd;

use crate::value::cell;

/// A run of this many cells is compared with the marker at once.
const RUN: usize = 32;

/// Runs `$body` with `$typed` as the column of numbers in its own type.
macro_rules! with_numbers {
    ($column:expr, |$typed:ident| $body:expr) => {
        with_numbers!($column, $typed, $body, try_i8 try_i16 try_i32 try_i64 try_f32 try_f64)
    };
    ($column:expr, $typed:ident, $body:expr, $($try:ident)*) => {
        None$(.or_else(|| $column.$try().map(|$typed| $body)))*
    };
}

#[derive(Default)]
pub(super) struct Cells {
    numbers: Option<Column>,
    /// Numbers are written out, as a CSV file would have them, only if their text is asked for.
    text: OnceLock<Option<StringChunked>>,
}

/// A cell that is not empty.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Number(f32),
    Text(&'a str),
}

impl Value<'_> {
    /// The number that it has, as a cell of a signal column.
    pub fn signal(self) -> Option<f32> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text(text) => cell::signal(text),
        }
    }
}

impl Cells {
    /// Lists, structures and raw bytes count as empty.
    pub fn of(column: &Column) -> PolarsResult<Self> {
        use DataType::*;
        let text = match column.dtype() {
            Int8 | Int16 | Int32 | Int64 | Float32 | Float64 => {
                return Ok(Self { numbers: Some(column.clone()), text: OnceLock::new() });
            }
            UInt8 | UInt16 | UInt32 => return Self::of(&column.cast(&Int64)?),
            String => column.str()?.clone(),
            Datetime(unit, _) => {
                written(column.to_physical_repr().i64()?, |count| moment(count, *unit))
            }
            Duration(_) => return Self::of(&column.to_physical_repr()),
            kind if kind.is_nested() || matches!(kind, Binary | BinaryOffset | Null) => {
                return Ok(Self::default());
            }
            _ => column.cast(&String)?.str()?.clone(),
        };
        Ok(Self { numbers: None, text: Some(text).into() })
    }

    pub fn are_numbers(&self) -> bool {
        self.numbers.is_some()
    }

    /// A finite cell of a column of `f64`, which need not be written out to be read.
    pub fn exact(&self, row: usize) -> Option<f64> {
        let numbers = self.numbers.as_ref()?;
        numbers.try_f64().and_then(|column| column.get(row)).filter(|number| number.is_finite())
    }

    /// A cell's text, trimmed.
    pub fn get(&self, row: usize) -> &str {
        let write = || with_numbers!(self.numbers.as_ref()?, |typed| written(typed, Some));
        let text = self.text.get_or_init(write).as_ref();
        text.and_then(|text| text.get(row)).unwrap_or("").trim()
    }

    /// Calls `each` with the row and the value of every cell that is neither empty nor `marker`.
    pub fn for_each<E>(
        &self,
        rows: usize,
        marker: Option<f32>,
        mut each: impl FnMut(usize, Value) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(numbers) = &self.numbers else {
            let marker = marker.unwrap_or(f32::NAN).to_string();
            let cells = (0..rows).map(|row| (row, self.get(row)));
            let mut cells = cells.filter(|&(_, text)| !text.is_empty() && text != marker);
            return cells.try_for_each(|(row, text)| each(row, Value::Text(text)));
        };
        let each = &mut |row, value| each(row, Value::Number(value));
        with_numbers!(numbers, |typed| visit(typed, marker, each)).unwrap_or(Ok(()))
    }
}

fn moment(count: i64, unit: TimeUnit) -> Option<jiff::Timestamp> {
    match unit {
        TimeUnit::Milliseconds => jiff::Timestamp::from_millisecond(count),
        TimeUnit::Microseconds => jiff::Timestamp::from_microsecond(count),
        TimeUnit::Nanoseconds => jiff::Timestamp::from_nanosecond(count.into()),
    }
    .ok()
}

/// polars' own casts to text would do, but take minutes to compile with optimisation.
fn written<T: PolarsNumericType, D: Display>(
    column: &ChunkedArray<T>,
    show: impl Fn(T::Native) -> Option<D>,
) -> StringChunked {
    let mut cells = StringChunkedBuilder::new(column.name().clone(), column.len());
    let (mut last, mut text) = (None, String::new());
    for value in column.iter() {
        // Most cells repeat the one above, and writing a number costs more than comparing it.
        if std::mem::replace(&mut last, value) != value {
            text.clear();
            _ = value.and_then(&show).map(|shown| write!(text, "{shown}"));
        }
        cells.append_value(&text);
    }
    cells.finish()
}

fn visit<T: PolarsNumericType, E>(
    column: &ChunkedArray<T>,
    marker: Option<f32>,
    each: &mut impl FnMut(usize, f32) -> Result<(), E>,
) -> Result<(), E> {
    let to_float = |number: T::Native| num_traits::cast(number).unwrap_or(f32::INFINITY);
    let marker = marker.and_then(|it| num_traits::cast(it).filter(|&same| to_float(same) == it));
    let mut first_row = 0;
    for array in column.downcast_iter() {
        let values = array.values().as_slice();
        let mut visit = |row: usize| match values[row] {
            value if Some(value) == marker || to_float(value).is_nan() => Ok(()),
            value => each(first_row + row, to_float(value)),
        };
        match (array.validity(), marker) {
            (Some(filled), _) => filled.true_idx_iter().try_for_each(visit)?,
            (None, None) => (0..values.len()).try_for_each(visit)?,
            // Most cells are the marker, and a few vector instructions find the others.
            (None, Some(marker)) => {
                let (runs, rest) = values.as_chunks::<RUN>();
                for (start, mut heard) in (0..).step_by(RUN).zip(differences(runs, marker)) {
                    while heard != 0 {
                        visit(start + heard.trailing_zeros() as usize)?;
                        heard &= heard - 1;
                    }
                }
                (values.len() - rest.len()..values.len()).try_for_each(visit)?;
            }
        }
        first_row += values.len();
    }
    Ok(())
}

/// For each run, a bit for each of its values that is not the marker.
fn differences<N: PartialEq + Copy>(runs: &[[N; RUN]], marker: N) -> Vec<u32> {
    let mut masks = vec![0; runs.len()];
    simd::vectorised(
        #[inline(always)]
        || {
            for (mask, run) in masks.iter_mut().zip(runs) {
                // `fold` would not be inlined, and so not be compiled for this processor.
                for (bit, value) in run.iter().enumerate() {
                    *mask |= u32::from(*value != marker) << bit;
                }
            }
        },
    );
    masks
}
