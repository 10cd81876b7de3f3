//! Principal component analysis, on linfa-reduction.
//!
//! The axes are the leading eigenvectors of the scatter `S = Σ (x - μ)(x - μ)ᵀ` (Pearson, 1901).
//! linfa-reduction finds them. Its iteration multiplies by every row at each step, so it is given
//! a few rows with the same scatter. On wide data those are first narrowed to the leading subspace
//! (Halko, Martinsson and Tropp, 2011). `docs/performance.md` has the times with and without.

use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, Data, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Scaling};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};
use wifix_math::linalg::{Mat, Scatter, cholesky, orthonormal, product, transposed_product};
use wifix_math::stats::bell;

use crate::{Fitted, FittedPca, Projection};

/// The share of the data's summed squares that rounding cannot reach.
const ROUNDING: f64 = 1e-12;
/// The axes are sought in a space of twice their number and this many more.
const SPARE_AXES: usize = 8;
const ITERATIONS: usize = 6;

/// Projects onto the axes of greatest variance. Columns are centred, and not scaled.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::array;
///
/// let records = array![[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]];
/// let pca = wifix_reduce::Pca { components: 1 }.fit(&DatasetBase::from(records.view()))?;
/// assert_eq!(pca.transform(&records).mapv(f64::round), array![[-5.0], [0.0], [5.0]]);
/// # Ok::<(), wifix_reduce::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Pca {
    /// How many axes to keep, if the data has that many.
    pub components: usize,
}

impl Default for Pca {
    fn default() -> Self {
        Self { components: 32 }
    }
}

impl Pca {
    /// Fits the projection, which reports the variance that it explains.
    pub fn project(&self, features: &Features) -> Result<Projection> {
        self.check_settings()?;
        let Scatter { mean, matrix } = Scatter::of(features)?;
        let total = matrix.diagonal().column_vector().sum();
        let offset = features.len() as f64 * mean.iter().map(|mean| mean * mean).sum::<f64>();
        let rounding = ROUNDING * (total + offset);
        if total <= rounding {
            return Err(Error::Data("PCA needs rows that differ".into()));
        }
        let components = self.components.min(features.width()).min(features.len() - 1);
        let basis = leading_space(&matrix, 2 * components + SPARE_AXES);
        let narrowed = transposed_product(&basis, &product(&matrix, &basis));
        // linfa's tolerance is absolute, so the rows are scaled to a total scatter of 1.
        let rows = stand_in(narrowed, rounding)? / total.sqrt();
        // Asked for every axis of the space, it needs no iteration.
        let pca = linfa_reduction::Pca::params(basis.ncols())
            .fit(&DatasetBase::from(rows))
            .map_err(Error::training)?;
        let kept = components.min(pca.singular_values().len());
        let ratios = pca.singular_values().iter().take(kept).map(|value| value * value).collect();
        let found = pca.components();
        let axes =
            product(&basis, &Mat::from_fn(found.ncols(), kept, |row, axis| found[(axis, row)]));
        let axes = axes.col_iter().map(|axis| axis.iter().copied().collect()).collect();
        Projection::new(axes, &mean, ratios)
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(self.components > 0, "pca", "needs `components` of at least 1")
    }
}

/// Orthonormal columns that span the `size` axes of greatest variance, by subspace iteration.
///
/// linfa is slow on wide data, so it is left to find the axes within this space.
fn leading_space(scatter: &Mat<f64>, size: usize) -> Mat<f64> {
    let (width, mut rng) = (scatter.nrows(), Run::default().rng());
    if width <= 2 * size {
        return Mat::identity(width, width);
    }
    let start = Mat::from_fn(width, size, |_, _| bell(&mut rng).into());
    (0..ITERATIONS).fold(start, |basis, _| orthonormal(&product(scatter, &basis)))
}

/// A few rows with this scatter: its Cholesky factor and a row more, reflected to a mean of 0.
fn stand_in(mut scatter: Mat<f64>, ridge: f64) -> Result<Array2<f64>> {
    let width = scatter.nrows();
    // With it, a singular scatter still has a factor. It moves no axis.
    (0..width).for_each(|column| scatter[(column, column)] += ridge);
    let factor = cholesky(&scatter)?;
    let sums = Vec::from_iter(factor.row_iter().map(|row| row.sum()));
    let root = (width as f64 + 1.0).sqrt();
    let cell = |(row, column): (usize, usize)| match row < width {
        true => factor[(column, row)] - sums[column] / (root * (root - 1.0)),
        false => sums[column] / root,
    };
    Ok(Array2::from_shape_fn((width + 1, width), cell))
}

impl<F: Float, D: Data<Elem = F>, T> Fit<ArrayBase<D, Ix2>, T, Error> for Pca {
    type Object = FittedPca;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<FittedPca> {
        Encoded::fit(data, Scaling::Recentre, |features| self.project(&features)).map(Fitted)
    }
}

#[typetag::serde(name = "pca")]
impl TransformLearner for Pca {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_scaled("pca").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        Ok(Box::new(self.project(data.features())?))
    }
}
