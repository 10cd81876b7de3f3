//! Fitted reducers behind linfa's traits.

use linfa::dataset::AsTargets;
use linfa::traits::{PredictInplace, Transformer};
use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, Data, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Records, or_panic};
use wifix_core::{Result, Transform};
use wifix_nn::Network;

use crate::Projection;

/// What [`Pca`](crate::Pca) fits into.
pub type FittedPca = Fitted<Projection>;
/// What [`Lda`](crate::Lda) fits into.
pub type FittedLda = Fitted<Projection>;
/// What an `Autoencoder` fits into.
pub type FittedAutoencoder = Fitted<Network>;

/// A fitted reducer. `transform` takes a dataset or records, and `predict` does as linfa's PCA.
///
/// # Panics
///
/// `transform` and `predict` panic on the wrong number of columns, NaN or infinity, since linfa's
/// traits have no error. [`Fitted::try_transform`] returns one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fitted<S: Transform>(pub(crate) Encoded<S>);

impl<S: Transform> Fitted<S> {
    /// The reduced rows.
    pub fn try_transform<'a, F: Float>(
        &self,
        records: impl Into<Records<'a, F>>,
    ) -> Result<Array2<F>> {
        Ok(self.0.apply(records.into())?.mapv(F::cast))
    }

    /// The width of the reduced rows.
    pub fn outputs(&self) -> usize {
        self.0.outputs()
    }
}

impl Fitted<Projection> {
    /// A row for each axis, with the weight of each column.
    pub fn axes(&self) -> Array2<f64> {
        self.0.stage().axes()
    }

    /// The share of the whole variance on each axis. For LDA, of the variance between classes.
    pub fn explained_variance_ratio(&self) -> &[f64] {
        self.0.stage().explained_variance_ratio()
    }
}

impl<S: Transform, F: Float, D: Data<Elem = F>> Transformer<&ArrayBase<D, Ix2>, Array2<F>>
    for Fitted<S>
{
    fn transform(&self, records: &ArrayBase<D, Ix2>) -> Array2<F> {
        or_panic(self.try_transform(records))
    }
}

impl<S: Transform, F: Float, D: Data<Elem = F>> Transformer<ArrayBase<D, Ix2>, Array2<F>>
    for Fitted<S>
{
    fn transform(&self, records: ArrayBase<D, Ix2>) -> Array2<F> {
        self.transform(&records)
    }
}

impl<S: Transform, F: Float, D: Data<Elem = F>, T: AsTargets>
    Transformer<DatasetBase<ArrayBase<D, Ix2>, T>, DatasetBase<Array2<F>, T>> for Fitted<S>
{
    fn transform(&self, data: DatasetBase<ArrayBase<D, Ix2>, T>) -> DatasetBase<Array2<F>, T> {
        let (records, names) = (self.transform(&data.records), data.target_names().to_vec());
        DatasetBase::new(records, data.targets).with_weights(data.weights).with_target_names(names)
    }
}

impl<S: Transform, F: Float, D: Data<Elem = F>, T: AsTargets + Clone>
    Transformer<&DatasetBase<ArrayBase<D, Ix2>, T>, DatasetBase<Array2<F>, T>> for Fitted<S>
{
    fn transform(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> DatasetBase<Array2<F>, T> {
        let view = DatasetBase::new(data.records.view(), data.targets.clone());
        self.transform(
            view.with_weights(data.weights.clone()).with_target_names(data.target_names().to_vec()),
        )
    }
}

impl<S: Transform, F: Float, D: Data<Elem = F>> PredictInplace<ArrayBase<D, Ix2>, Array2<F>>
    for Fitted<S>
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, reduced: &mut Array2<F>) {
        *reduced = self.transform(records);
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array2<F> {
        Array2::zeros((records.nrows(), self.0.outputs()))
    }
}
