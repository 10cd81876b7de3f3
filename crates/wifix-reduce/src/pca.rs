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
use wifix_core::arrays::{Encoded, Records, Scaling};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};
use wifix_math::linalg::{
    Mat, Scatter, cholesky, complement, orthonormal, product, transposed_product,
};
use wifix_math::stats::bell;

use crate::{Fitted, FittedPca, Projection};

/// The share of the data's summed squares that rounding cannot reach.
const ROUNDING: f64 = 1e-12;
/// An axis `v` is resolved if `‖S v - λ v‖` is under this share of `λ`.
const RESIDUAL: f64 = 1e-5;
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
    /// How many axes to keep, if the data has that many columns, and more rows.
    pub components: usize,
}

impl Default for Pca {
    fn default() -> Self {
        Self { components: 32 }
    }
}

impl Pca {
    /// As linfa's `fit`, on dense or sparse records.
    pub fn fit_records<F: Float>(&self, records: Records<'_, F>) -> Result<FittedPca> {
        Encoded::fit(records, Scaling::Recentre, |features| self.project(&features)).map(Fitted)
    }

    /// Fits the projection, which reports the variance that it explains.
    pub fn project(&self, features: &Features) -> Result<Projection> {
        self.check_settings()?;
        let Scatter { mean, matrix } = Scatter::of(features)?;
        let total = matrix.diagonal().column_vector().sum();
        let offset = features.len() as f64 * mean.iter().map(|mean| mean * mean).sum::<f64>();
        if total <= ROUNDING * (total + offset) {
            return Err(Error::Data("PCA needs rows that differ".into()));
        }
        let components = self.components.min(features.width()).min(features.len() - 1);
        let mut basis = leading_space(&matrix, 2 * components + SPARE_AXES);
        let (mut axes, mut ratios) = (Vec::new(), Vec::new());
        // Axes that are far smaller than the first are found in a later round, without it.
        loop {
            let (found, spreads) =
                principal_axes(&transposed_product(&basis, &product(&matrix, &basis)))?;
            axes.extend(
                product(&basis, &found).col_iter().map(|axis| axis.iter().copied().collect()),
            );
            ratios.extend(spreads.iter().map(|spread| spread / total));
            if axes.len() >= components {
                axes.truncate(components);
                ratios.truncate(components);
                return Projection::new(axes, &mean, ratios);
            }
            basis = product(&basis, &complement(&found));
        }
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(self.components > 0, "pca", "needs `components` of at least 1")
    }
}

/// The axes of a scatter that linfa can resolve, as columns, and the sum of squares along each.
fn principal_axes(scatter: &Mat<f64>) -> Result<(Mat<f64>, Vec<f64>)> {
    let (width, total) = (scatter.nrows(), scatter.diagonal().column_vector().sum());
    // Rounding can leave the scatter just short of having a factor, so the ridge grows until it has.
    let with_ridge = |share: f64| stand_in(scatter.clone(), share * total).ok();
    let rows = match [ROUNDING, 1e-9, 1e-6, 1e-3].into_iter().find_map(with_ridge) {
        Some(rows) if total > 0.0 => rows / total.sqrt(),
        // Nothing but rounding is left.
        _ => return Ok((Mat::identity(width, width), vec![0.0; width])),
    };
    // Asked for every axis of the space, it needs no iteration.
    let pca = linfa_reduction::Pca::params(width)
        .fit(&DatasetBase::from(rows))
        .map_err(Error::training)?;
    let found = pca.components();
    let axes = orthonormal(&Mat::from_fn(width, found.nrows(), |row, axis| found[(axis, row)]));
    // The first axis is always sound. Those after it are kept while they are eigenvectors too.
    let (images, mut spreads) = (product(scatter, &axes), Vec::new());
    for (axis, image) in axes.col_iter().zip(images.col_iter()) {
        let spread: f64 = axis.transpose() * image;
        if !spreads.is_empty() && (image - axis * spread).norm_l2() > RESIDUAL * spread {
            break;
        }
        spreads.push(spread.max(0.0));
    }
    if spreads.is_empty() {
        return Err(Error::training("PCA found no axis"));
    }
    Ok((axes.subcols(0, spreads.len()).to_owned(), spreads))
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
        self.fit_records(Records::of(data)?)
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
