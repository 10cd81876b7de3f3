//! A borrowed table of `f32` or `f64`, dense or sparse.

use std::ops::Range;

use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, ArrayView2, Axis, CowArray, Data, Ix2};
use rayon::prelude::*;
use wifix_math::simd::{LANES, vectorised};

use super::{LEAST_SHARED, wide};
use crate::{Error, Result};

/// Rows are made sparse if at most this share of the training cells is not 0.
const SPARSE_SHARE: f64 = 0.2;

/// The rows that a stage is given. A reference to any two-dimensional array converts to one.
#[derive(Debug, Clone, Copy)]
pub enum Records<'a, F> {
    /// Every cell.
    Dense(ArrayView2<'a, F>),
    /// The cells that are not 0. A stage gives the same result as on the dense table.
    Sparse(Csr<'a, F>),
}

/// A table in compressed sparse row form, as SciPy and sprs hold one.
#[derive(Debug, Clone, Copy)]
pub struct Csr<'a, F> {
    width: usize,
    starts: &'a [usize],
    columns: &'a [u32],
    values: &'a [F],
}

impl<'a, F: Float> Csr<'a, F> {
    /// Row `r` has the entries `starts[r]..starts[r + 1]`, whose columns must ascend.
    pub fn new(
        width: usize,
        starts: &'a [usize],
        columns: &'a [u32],
        values: &'a [F],
    ) -> Result<Self> {
        let is_row = |ends: &[usize]| {
            columns.get(ends[0]..ends[1]).is_some_and(|row| {
                row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&it| (it as usize) < width)
            })
        };
        if starts.is_empty() || columns.len() != values.len() || !starts.windows(2).all(is_row) {
            return Err(Error::Data(
                "a sparse row needs ascending columns within the width".into(),
            ));
        }
        Ok(Self { width, starts, columns, values })
    }

    pub(super) fn row(self, row: usize) -> impl Iterator<Item = (u32, F)> + use<'a, F> {
        let entries = self.starts[row]..self.starts[row + 1];
        self.columns[entries.clone()].iter().copied().zip(self.values[entries].iter().copied())
    }

    pub(super) fn get(self, row: usize, column: usize) -> F {
        let entries = self.starts[row]..self.starts[row + 1];
        let found = self.columns[entries.clone()].binary_search(&(column as u32));
        found.map_or(F::zero(), |at| self.values[entries.start + at])
    }
}

impl<'a, F, D: Data<Elem = F>> From<&'a ArrayBase<D, Ix2>> for Records<'a, F> {
    fn from(array: &'a ArrayBase<D, Ix2>) -> Self {
        Self::Dense(array.view())
    }
}

impl<'a, F: Float> Records<'a, F> {
    /// A dataset's records. Rows with unequal weights are refused.
    pub fn of<D: Data<Elem = F>, T>(data: &'a DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self> {
        if data.weights.iter().any(|weight| *weight != data.weights[0]) {
            let reason = "rows with weights are not supported: repeat or sample rows instead";
            return Err(Error::Data(reason.into()));
        }
        Ok((&data.records).into())
    }

    /// The numbers of rows and of columns.
    pub fn dim(self) -> (usize, usize) {
        match self {
            Self::Dense(table) => table.dim(),
            Self::Sparse(table) => (table.starts.len() - 1, table.width),
        }
    }

    /// One cell. Panics past the last.
    pub fn get(self, row: usize, column: usize) -> F {
        match self {
            Self::Dense(table) => table[(row, column)],
            Self::Sparse(table) => table.get(row, column),
        }
    }

    /// Every cell.
    pub fn dense(self) -> CowArray<'a, F, Ix2> {
        match self {
            Self::Dense(table) => table.into(),
            Self::Sparse(table) => {
                let mut cells = Array2::zeros(self.dim());
                for (row, mut cells) in cells.rows_mut().into_iter().enumerate() {
                    table.row(row).for_each(|(column, value)| cells[column as usize] = value);
                }
                cells.into()
            }
        }
    }

    pub(super) fn rows(self, rows: Range<usize>) -> Self {
        match self {
            Self::Dense(mut table) => {
                table.slice_axis_inplace(Axis(0), rows.into());
                Self::Dense(table)
            }
            Self::Sparse(table) => {
                Self::Sparse(Csr { starts: &table.starts[rows.start..=rows.end], ..table })
            }
        }
    }

    /// The least and the greatest value of each column, and whether the table is mostly 0.
    pub(super) fn ranges(self) -> (Vec<[f64; 2]>, bool) {
        let (rows, width) = self.dim();
        let (mut ranges, mut filled) = (vec![[f64::INFINITY, f64::NEG_INFINITY]; width], 0);
        let mut widen = |column: usize, low: F, high: F| {
            ranges[column] = [wide(low).min(ranges[column][0]), wide(high).max(ranges[column][1])];
        };
        match self {
            Self::Dense(table) => {
                for (lows, highs, count) in extremes(table) {
                    let columns = (0..width).cycle().zip(lows.into_iter().zip(highs));
                    columns.for_each(|(column, (low, high))| widen(column, low, high));
                    filled += count;
                }
            }
            Self::Sparse(table) => {
                let mut entries = vec![0; width];
                for (column, value) in (0..rows).flat_map(|row| table.row(row)) {
                    widen(column as usize, value, value);
                    entries[column as usize] += 1;
                    filled += usize::from(value != F::zero());
                }
                let with_gaps = (0..width).filter(|&column| entries[column] < rows);
                with_gaps.for_each(|column| widen(column, F::zero(), F::zero()));
            }
        }
        (ranges, filled > 0 && filled as f64 <= SPARSE_SHARE * rows as f64 * width as f64)
    }
}

/// For each thread's rows: the least and the greatest cell at each place in a tile of several rows,
/// and how many cells are not 0.
fn extremes<F: Float>(table: ArrayView2<'_, F>) -> Vec<(Vec<F>, Vec<F>, usize)> {
    let table = table.as_standard_layout();
    let tile = table.ncols() * LANES.min(table.nrows());
    let scan = |cells: &[F]| {
        let (mut lows, mut highs, mut filled) =
            (vec![F::infinity(); tile], vec![F::neg_infinity(); tile], 0);
        vectorised(
            #[inline(always)]
            || {
                for cells in cells.chunks(tile) {
                    for ((low, high), &cell) in lows.iter_mut().zip(&mut highs).zip(cells) {
                        *low = if cell < *low { cell } else { *low };
                        *high = if cell > *high { cell } else { *high };
                    }
                    filled += cells.iter().filter(|&&cell| cell != F::zero()).count();
                }
            },
        );
        (lows, highs, filled)
    };
    let share =
        (table.len() / rayon::current_num_threads()).max(LEAST_SHARED.1).next_multiple_of(tile);
    table.as_slice().unwrap_or_default().par_chunks(share).map(scan).collect()
}
