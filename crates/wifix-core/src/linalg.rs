//! The dense linear algebra of the linear stages, on faer.

pub use faer::Mat;
use faer::Side;

use crate::{Error, Features, Result};

/// The most columns whose scatter matrix is built. It then takes 300 MB.
pub const MAX_WIDTH: usize = 6144;

/// The mean of some rows, and the sum of the outer products of their deviations from it.
#[derive(Debug, Clone)]
pub struct Scatter {
    /// The mean of each column.
    pub mean: Vec<f64>,
    /// The covariance times the number of rows.
    pub matrix: Mat<f64>,
}

impl Scatter {
    /// Works from the stored entries alone, so sparse rows are never made dense.
    pub fn of(features: &Features) -> Result<Self> {
        features.check_for_fit()?;
        let (rows, width) = (features.len() as f64, features.width());
        if width > MAX_WIDTH {
            return Err(Error::Data(format!(
                "a linear stage takes {MAX_WIDTH} columns at most, not {width}: put `select` before it"
            )));
        }
        let mut mean = vec![0.0; width];
        let mut matrix = Mat::<f64>::zeros(width, width);
        for row in features.rows() {
            for (entry, (column, value)) in row.iter().enumerate() {
                mean[column as usize] += f64::from(value);
                let products = matrix.col_as_slice_mut(column as usize);
                for (&other, &factor) in row.columns[entry..].iter().zip(&row.values[entry..]) {
                    products[other as usize] += f64::from(value) * f64::from(factor);
                }
            }
        }
        mean.iter_mut().for_each(|total| *total /= rows);
        for column in 0..width {
            for other in column..width {
                matrix[(other, column)] -= rows * mean[other] * mean[column];
                matrix[(column, other)] = matrix[(other, column)];
            }
        }
        Ok(Self { mean, matrix })
    }
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn eigen(symmetric: &Mat<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let parts = symmetric
        .self_adjoint_eigen(Side::Lower)
        .map_err(|cause| Error::training(format!("{cause:?}")))?;
    let values = parts.S().column_vector().iter().rev().copied().collect();
    Ok((values, parts.U().reverse_cols().to_owned()))
}

/// Solves `matrix * x = right` for a symmetric positive definite matrix.
pub fn solve(matrix: &Mat<f64>, right: &Mat<f64>) -> Result<Mat<f64>> {
    use faer::linalg::solvers::Solve;
    Ok(matrix.llt(Side::Lower).map_err(Error::training)?.solve(right))
}

/// The lower triangular `L` for which `L * L'` is this symmetric positive definite matrix.
pub fn cholesky(matrix: &Mat<f64>) -> Result<Mat<f64>> {
    Ok(matrix.llt(Side::Lower).map_err(Error::training)?.L().to_owned())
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
