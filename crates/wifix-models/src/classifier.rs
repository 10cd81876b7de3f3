//! Fitted classifiers behind linfa's traits.

use linfa::traits::PredictInplace;
use linfa::{Float, Label};
use ndarray::{Array1, Array2, ArrayBase, ArrayView1, Data, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Records, Scaling, classes, or_panic};
use wifix_core::{Dataset, Error, Result, Run, Transform};
use wifix_math::simd::softmax;
use wifix_math::stats::argmax;
use wifix_nn::Activation;

/// How a network's last layer becomes probabilities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// One distribution over all the classes.
    Softmax,
    /// A separate chance for each class.
    Sigmoid,
}

impl Output {
    pub(crate) fn apply(self, logits: &mut [f32]) {
        match self {
            Self::Softmax => softmax(logits),
            Self::Sigmoid => Activation::Sigmoid.apply(logits),
        }
    }
}

/// Settings that fit a classifier. linfa's `Fit` calls this, on dense records and in silence.
pub trait FitLabels {
    /// The model, which scores each class.
    type Model: Transform;

    /// Fits on dense or sparse records. `run` is told of the progress, and can cancel.
    fn fit_labels<F: Float, L: Label>(
        &self,
        records: Records<'_, F>,
        labels: ArrayView1<'_, L>,
        run: &Run,
    ) -> Result<Classifier<Self::Model, L>>;
}

/// A fitted classifier of labels `L`. `M` is the model, which scores each class.
///
/// # Panics
///
/// `predict` panics on the wrong number of columns, NaN or infinity, since linfa's trait has no
/// error. [`Classifier::try_predict`] returns one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Classifier<M: Transform, L> {
    model: Encoded<M>,
    /// `None` if the scores are shares already.
    output: Option<Output>,
    labels: Vec<L>,
}

impl<M: Transform, L: Label> Classifier<M, L> {
    /// `fit` is given the rows with their classes numbered from 0.
    pub(crate) fn fit<F: Float>(
        records: Records<'_, F>,
        labels: ArrayView1<'_, L>,
        scaling: Scaling,
        output: Option<Output>,
        fit: impl FnOnce(&Dataset) -> Result<M>,
    ) -> Result<Self> {
        let (labels, classes) = classes(labels);
        let model = Encoded::fit(records, scaling, |features| {
            let data = Dataset::with_classes(features, classes)?;
            data.check_for_fit()?;
            fit(&data)
        })?;
        Ok(Self { model, output, labels })
    }

    /// The labels that it was trained on, ascending.
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The likeliest label of each row.
    pub fn try_predict<'a, F: Float>(
        &self,
        records: impl Into<Records<'a, F>>,
    ) -> Result<Array1<L>> {
        let likeliest = |scores: &[f32]| self.labels[argmax(scores)].clone();
        Ok(self.scores(records.into())?.chunks(self.labels.len()).map(likeliest).collect())
    }

    /// For each row, the probability of each of [`Classifier::labels`]. A row sums to 1.
    pub fn probabilities<'a, F: Float>(
        &self,
        records: impl Into<Records<'a, F>>,
    ) -> Result<Array2<F>> {
        let (mut scores, count) = (self.scores(records.into())?, self.labels.len());
        for scores in scores.chunks_mut(count) {
            if let Some(output) = self.output {
                output.apply(scores);
            }
            scores.iter_mut().for_each(|score| *score = score.max(f32::MIN_POSITIVE));
            let total: f32 = scores.iter().sum();
            scores.iter_mut().for_each(|score| *score /= total);
        }
        let cell = |(row, class): (usize, usize)| F::cast(scores[row * count + class]);
        Ok(Array2::from_shape_fn((scores.len() / count, count), cell))
    }

    fn scores<F: Float>(&self, records: Records<'_, F>) -> Result<Vec<f32>> {
        Error::intact(self.model.outputs() == self.labels.len(), "labels")?;
        Ok(self.model.apply(records)?.into_raw_vec_and_offset().0)
    }
}

impl<M: Transform, L: Label, F: Float, D: Data<Elem = F>>
    PredictInplace<ArrayBase<D, Ix2>, Array1<L>> for Classifier<M, L>
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, labels: &mut Array1<L>) {
        *labels = or_panic(self.try_predict(records));
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<L> {
        Array1::default(records.nrows())
    }
}

/// Gives settings [`FitLabels`] and linfa's `Fit` on labels. `$fit` returns a `Result<$model>`.
macro_rules! fit_labels {
    ($settings:ty => $model:ty, |$this:ident| ($scaling:expr, $output:expr), $fit:expr) => {
        impl $crate::FitLabels for $settings {
            type Model = $model;

            fn fit_labels<F: linfa::Float, L: linfa::Label>(
                &self,
                records: $crate::Records<'_, F>,
                labels: ndarray::ArrayView1<'_, L>,
                run: &$crate::Run,
            ) -> $crate::Result<$crate::Classifier<$model, L>> {
                let $this = self;
                $crate::Classifier::fit(records, labels, $scaling, $output, |data| {
                    $fit($this, data, run)
                })
            }
        }

        impl<F, D, L, T> linfa::traits::Fit<ndarray::ArrayBase<D, ndarray::Ix2>, T, $crate::Error>
            for $settings
        where
            F: linfa::Float,
            D: ndarray::Data<Elem = F>,
            L: linfa::Label,
            T: linfa::dataset::AsSingleTargets<Elem = L>,
        {
            type Object = $crate::Classifier<$model, L>;

            fn fit(
                &self,
                data: &linfa::DatasetBase<ndarray::ArrayBase<D, ndarray::Ix2>, T>,
            ) -> $crate::Result<Self::Object> {
                let labels = linfa::dataset::AsTargets::as_targets(&data.targets);
                let (records, run) = ($crate::Records::of(data)?, $crate::Run::default());
                $crate::FitLabels::fit_labels(self, records, labels, &run)
            }
        }
    };
}
pub(crate) use fit_labels;
