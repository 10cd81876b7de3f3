//! The dense linear algebra of the linear stages, on faer.

pub use faer::Mat;
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Par, Side};
use rayon::prelude::*;

use crate::simd::vectorised;
use crate::{Error, Rows};

type Result<T, E = Error> = std::result::Result<T, E>;

/// The most columns whose scatter matrix is built. It then takes 300 MB.
const MAX_WIDTH: usize = 6144;
/// Dense rows are centred and multiplied this many at a time.
const BLOCK: usize = 256;
/// A thread takes at least this many rows for each column, to repay a matrix of its own.
const ROWS_A_COLUMN: usize = 16;

/// The mean of some rows, and the sum of the outer products of their deviations from it.
#[derive(Debug, Clone)]
pub struct Scatter {
    /// The mean of each column.
    pub mean: Vec<f64>,
    /// The covariance times the number of rows.
    pub matrix: Mat<f64>,
}

impl Scatter {
    /// Sparse rows are never made dense.
    pub fn of<R: Rows>(rows: &R) -> Result<Self, R::Error> {
        rows.validate()?;
        let (height, width) = (rows.height(), rows.width());
        Error::limit_width("a linear method", MAX_WIDTH, width)?;
        // Dense rows are measured from the first, so that a large mean costs no digits.
        let mut origin = vec![0.0; width];
        let (mut matrix, sums) = if rows.is_mostly_full() {
            rows.row(0).write_dense(&mut origin);
            let share = height.div_ceil(rayon::current_num_threads()).max(ROWS_A_COLUMN * width);
            let part =
                |first: usize| dense_moments(rows, first..height.min(first + share), &origin);
            let parts: Vec<_> = (0..height).into_par_iter().step_by(share).map(part).collect();
            parts.into_iter().fold(zero_moments(width), |(matrix, sums), part| {
                (matrix + part.0, sums.iter().zip(part.1).map(|(a, b)| a + b).collect())
            })
        } else {
            sparse_moments(rows)
        };
        for column in 0..width {
            for other in column..width {
                matrix[(other, column)] -= sums[other] * sums[column] / height as f64;
                matrix[(column, other)] = matrix[(other, column)];
            }
        }
        let mean = |(sum, origin): (&f64, f32)| sum / height as f64 + f64::from(origin);
        Ok(Self { mean: sums.iter().zip(origin).map(mean).collect(), matrix })
    }
}

/// The lower triangle of the summed outer products, and the sum of each column.
type Moments = (Mat<f64>, Vec<f64>);

fn zero_moments(width: usize) -> Moments {
    (Mat::zeros(width, width), vec![0.0; width])
}

fn sparse_moments(rows: &impl Rows) -> Moments {
    let (mut matrix, mut sums) = zero_moments(rows.width());
    for row in (0..rows.height()).map(|row| rows.row(row)) {
        for (entry, (column, value)) in row.iter().enumerate() {
            sums[column as usize] += f64::from(value);
            let products = matrix.col_as_slice_mut(column as usize);
            for (&other, &factor) in row.columns[entry..].iter().zip(&row.values[entry..]) {
                products[other as usize] += f64::from(value) * f64::from(factor);
            }
        }
    }
    (matrix, sums)
}

fn dense_moments(rows: &impl Rows, range: std::ops::Range<usize>, origin: &[f32]) -> Moments {
    let (mut matrix, mut sums) = zero_moments(rows.width());
    let (mut block, mut cells) = (Mat::<f64>::zeros(rows.width(), BLOCK), origin.to_vec());
    for first in range.clone().step_by(BLOCK) {
        let count = BLOCK.min(range.end - first);
        vectorised(
            #[inline(always)]
            || {
                for slot in 0..count {
                    rows.row(first + slot).write_dense(&mut cells);
                    let gaps = cells.iter().zip(origin).map(|(&a, &b)| f64::from(a) - f64::from(b));
                    let slots = block.col_as_slice_mut(slot).iter_mut().zip(&mut sums);
                    for ((cell, sum), gap) in slots.zip(gaps) {
                        (*cell, *sum) = (gap, *sum + gap);
                    }
                }
            },
        );
        let (block, full) = (block.subcols(0, count), BlockStructure::Rectangular);
        let lower = BlockStructure::TriangularLower;
        matmul(&mut matrix, lower, Accum::Add, block, full, block.transpose(), full, 1.0, Par::Seq);
    }
    (matrix, sums)
}

fn failed(cause: impl std::fmt::Debug) -> Error {
    Error::Factorisation(format!("{cause:?}"))
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn eigen(symmetric: &Mat<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let parts = symmetric.self_adjoint_eigen(Side::Lower).map_err(failed)?;
    let values = parts.S().column_vector().iter().rev().copied().collect();
    Ok((values, parts.U().reverse_cols().to_owned()))
}

/// A matrix as `left * diag(values) * right'`.
#[derive(Debug)]
pub struct Svd {
    /// The left singular vectors, as columns.
    pub left: Mat<f64>,
    /// The singular values, largest first.
    pub values: Vec<f64>,
    /// The right singular vectors, as columns.
    pub right: Mat<f64>,
}

/// The thin singular value decomposition.
pub fn svd(matrix: &Mat<f64>) -> Result<Svd> {
    let parts = matrix.thin_svd().map_err(failed)?;
    let values = parts.S().column_vector().iter().copied().collect();
    Ok(Svd { left: parts.U().to_owned(), values, right: parts.V().to_owned() })
}

/// Orthonormal columns that span all that is at right angles to this tall matrix's.
pub fn complement(matrix: &Mat<f64>) -> Mat<f64> {
    matrix.qr().compute_Q().subcols(matrix.ncols(), matrix.nrows() - matrix.ncols()).to_owned()
}

/// Solves `matrix * x = right` for a symmetric positive definite matrix.
pub fn solve(matrix: &Mat<f64>, right: &Mat<f64>) -> Result<Mat<f64>> {
    use faer::linalg::solvers::Solve;
    Ok(matrix.llt(Side::Lower).map_err(failed)?.solve(right))
}

/// The lower triangular `L` for which `L * L'` is this symmetric positive definite matrix.
pub fn cholesky(matrix: &Mat<f64>) -> Result<Mat<f64>> {
    Ok(matrix.llt(Side::Lower).map_err(failed)?.L().to_owned())
}

/// Orthonormal columns with the span of this tall matrix's.
pub fn orthonormal(matrix: &Mat<f64>) -> Mat<f64> {
    matrix.qr().compute_thin_Q()
}

/// `left * right`.
pub fn product(left: &Mat<f64>, right: &Mat<f64>) -> Mat<f64> {
    left * right
}

/// The transpose of `left`, times `right`.
pub fn transposed_product(left: &Mat<f64>, right: &Mat<f64>) -> Mat<f64> {
    left.transpose() * right
}
