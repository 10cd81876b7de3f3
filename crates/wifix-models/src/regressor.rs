//! Fitted regressors behind linfa's traits.

use std::marker::PhantomData;

use linfa::Float;
use linfa::dataset::TargetDim;
use linfa::traits::PredictInplace;
use ndarray::{Array, Array1, Array2, ArrayBase, ArrayView, Data, Ix1, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Encoding, Records, Scaling, or_panic};
use wifix_core::{Affine, Error, Features, Result, Run, Transform};

/// Why a regressor could not be fitted. `?` turns it into the [`Error`] that it holds.
///
/// It is a type of its own so that the same settings can have linfa's `Fit` twice: for every
/// label, and for floats.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct RegressionError(#[from] pub Error);

impl From<linfa::Error> for RegressionError {
    fn from(cause: linfa::Error) -> Self {
        Self(cause.into())
    }
}

impl From<RegressionError> for Error {
    fn from(cause: RegressionError) -> Self {
        cause.0
    }
}

/// Settings that fit a regressor. linfa's `Fit` calls this, on dense records and in silence.
pub trait FitFloats {
    /// The model, which gives each scaled target.
    type Model: Transform;

    /// Fits on dense or sparse records. `run` is told of the progress, and can cancel.
    fn fit_floats<F: Float, Y: Float, I: TargetDim>(
        &self,
        records: Records<'_, F>,
        targets: ArrayView<'_, Y, I>,
        run: &Run,
    ) -> Result<Regressor<Self::Model, Y, I>>;
}

/// A fitted regressor of the float `Y`: of one target if `I` is `Ix1`, and of several if `Ix2`.
///
/// `M` is the model. It learns each target scaled to mean 0 and variance 1.
///
/// # Panics
///
/// `predict` panics on the wrong number of columns, NaN or infinity, since linfa's trait has no
/// error. [`Regressor::try_predict`] returns one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Regressor<M: Transform, Y, I = Ix1> {
    model: Encoded<M>,
    targets: Encoding,
    #[serde(skip)]
    kind: PhantomData<(Y, I)>,
}

impl<M: Transform, Y: Float, I: TargetDim> Regressor<M, Y, I> {
    /// `fit` is given the rows and their scaled targets.
    pub(crate) fn fit<F: Float>(
        records: Records<'_, F>,
        given: ArrayView<'_, Y, I>,
        scaling: Scaling,
        fit: impl FnOnce(&Features, &Features) -> Result<M>,
    ) -> Result<Self> {
        let rows = records.dim().0;
        let shape = (given.shape()[0], given.shape().get(1).copied().unwrap_or(1));
        if shape.0 != rows {
            return Err(Error::Data(format!("{rows} rows have {} targets", shape.0)));
        }
        let table = given.to_shape(shape).map_err(|cause| Error::Data(cause.to_string()))?;
        let (targets, wanted) =
            Encoding::fit((&table).into(), Scaling::Standardise).map_err(|cause| match cause {
                Error::NotFinite { row, .. } => {
                    Error::Data(format!("the target of row {row} is not a finite number"))
                }
                other => other,
            })?;
        let model = Encoded::fit(records, scaling, |features| fit(&features, &wanted))?;
        Ok(Self { model, targets, kind: PhantomData })
    }

    /// The targets of each row.
    pub fn try_predict<'a, F: Float>(
        &self,
        records: impl Into<Records<'a, F>>,
    ) -> Result<Array<Y, I>> {
        Error::intact(self.model.outputs() == self.targets.validate()?, "targets")?;
        let scaled = self.model.apply(records.into())?;
        (self.targets.decode(&scaled).into_shape_with_order(self.shape(scaled.nrows())))
            .map_err(|_| Error::Corrupt("it has several targets: load it with `Ix2`".into()))
    }

    fn shape(&self, rows: usize) -> I {
        let mut shape = I::zeros(I::NDIM.unwrap_or(2));
        shape.as_array_view_mut().fill(self.targets.width());
        shape.nsamples(rows)
    }
}

impl<Y, I> Regressor<Affine, Y, I> {
    /// For each target, a row with the weight of each column, in the units of the data.
    pub fn coefficients(&self) -> Array2<f64> {
        let (map, columns) = (self.model.stage(), self.model.encoding().columns());
        let (weights, mut coefficients) =
            (map.parameters(), Array2::zeros((map.outputs(), map.inputs())));
        for (target, (_, target_unit)) in (0..map.outputs()).zip(self.targets.columns()) {
            for (column, (_, unit)) in columns.clone().enumerate() {
                let weight = f64::from(weights[column * map.outputs() + target]);
                coefficients[(target, column)] = weight * target_unit / unit;
            }
        }
        coefficients
    }

    /// For each target, its value where every column is 0.
    pub fn intercepts(&self) -> Array1<f64> {
        let map = self.model.stage();
        let offsets = Array1::from_iter(self.model.encoding().columns().map(|column| column.0));
        let biases = map.parameters().split_off(map.inputs() * map.outputs());
        let parts =
            biases.iter().zip(self.targets.columns()).zip(self.coefficients().dot(&offsets));
        parts.map(|((&bias, (mean, unit)), shift)| mean + unit * f64::from(bias) - shift).collect()
    }
}

impl<M: Transform, Y: Float, I: TargetDim, F: Float, D: Data<Elem = F>>
    PredictInplace<ArrayBase<D, Ix2>, Array<Y, I>> for Regressor<M, Y, I>
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array<Y, I>) {
        *targets = or_panic(self.try_predict(records));
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array<Y, I> {
        Array::zeros(self.shape(records.nrows()))
    }
}

/// Gives settings [`FitFloats`] and linfa's `Fit` on floats. `$fit` returns a `Result<$model>`.
macro_rules! fit_floats {
    ($settings:ty => $model:ty, |$this:ident| $scaling:expr, $fit:expr) => {
        impl $crate::FitFloats for $settings {
            type Model = $model;

            fn fit_floats<F: linfa::Float, Y: linfa::Float, I: linfa::dataset::TargetDim>(
                &self,
                records: $crate::Records<'_, F>,
                targets: ndarray::ArrayView<'_, Y, I>,
                run: &$crate::Run,
            ) -> $crate::Result<$crate::Regressor<$model, Y, I>> {
                let $this = self;
                $crate::Regressor::fit(records, targets, $scaling, |features, targets| {
                    $fit($this, features, targets, run)
                })
            }
        }

        impl<F, D, Y, I, T>
            linfa::traits::Fit<ndarray::ArrayBase<D, ndarray::Ix2>, T, $crate::RegressionError>
            for $settings
        where
            F: linfa::Float,
            D: ndarray::Data<Elem = F>,
            Y: linfa::Float,
            I: linfa::dataset::TargetDim,
            T: linfa::dataset::AsTargets<Elem = Y, Ix = I>,
        {
            type Object = $crate::Regressor<$model, Y, I>;

            fn fit(
                &self,
                data: &linfa::DatasetBase<ndarray::ArrayBase<D, ndarray::Ix2>, T>,
            ) -> std::result::Result<Self::Object, $crate::RegressionError> {
                let (records, run) = ($crate::Records::of(data)?, $crate::Run::default());
                Ok($crate::FitFloats::fit_floats(self, records, data.targets.as_targets(), &run)?)
            }
        }
    };
}
pub(crate) use fit_floats;
