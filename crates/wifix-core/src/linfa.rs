//! Any stage behind linfa's traits, over ndarray.
//!
//! linfa's prediction cannot return an error, so here a prediction is itself a `Result`.

use std::sync::Arc;

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace, Transformer};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix1, Ix2};

use crate::{
    Dataset, Error, Features, Learner, Model, Points, Result, Run, Transform, TransformLearner,
};

impl From<linfa::Error> for Error {
    fn from(cause: linfa::Error) -> Self {
        Self::Data(cause.to_string())
    }
}

/// Gives a [`TransformLearner`] linfa's `Fit`, on records with class numbers.
#[derive(Debug)]
pub struct Reducer<T>(pub T, pub Run);

/// Gives a [`Learner`] linfa's `Fit`, on records with class numbers or two-column positions.
#[derive(Debug)]
pub struct Estimator<L>(pub L, pub Run);

/// A fitted transform with linfa's `Transformer`.
#[derive(Debug)]
pub struct FittedReducer(pub Box<dyn Transform>);

/// A fitted model that predicts class numbers through linfa's `Predict`.
#[derive(Debug)]
pub struct Classifier(pub Box<dyn Model>);

/// A fitted model that predicts positions through linfa's `Predict`.
#[derive(Debug)]
pub struct Regressor(pub Box<dyn Model>, Arc<Points>);

fn features<D: Data<Elem = f32>>(records: &ArrayBase<D, Ix2>) -> Result<Features> {
    Features::dense(records.ncols(), records.iter().copied().collect())
}

fn array(width: usize, cells: Vec<f32>) -> Result<Array2<f32>> {
    Array2::from_shape_vec((cells.len() / width.max(1), width), cells)
        .map_err(|cause| Error::Data(cause.to_string()))
}

type Labelled<D, T, I> = DatasetBase<ArrayBase<D, Ix2>, ArrayBase<T, I>>;

fn classified<D: Data<Elem = f32>, T: Data<Elem = usize>>(
    data: &Labelled<D, T, Ix1>,
) -> Result<Dataset> {
    let classes = data.targets.iter().map(|&class| u32::try_from(class).unwrap_or(u32::MAX));
    Dataset::with_classes(features(&data.records)?, classes.collect())
}

impl<S: TransformLearner, D: Data<Elem = f32>, T: Data<Elem = usize>>
    Fit<ArrayBase<D, Ix2>, ArrayBase<T, Ix1>, Error> for Reducer<S>
{
    type Object = FittedReducer;

    fn fit(&self, data: &Labelled<D, T, Ix1>) -> Result<FittedReducer> {
        self.0.fit(&classified(data)?, &self.1).map(FittedReducer)
    }
}

impl<L: Learner, D: Data<Elem = f32>, T: Data<Elem = usize>>
    Fit<ArrayBase<D, Ix2>, ArrayBase<T, Ix1>, Error> for Estimator<L>
{
    type Object = Classifier;

    fn fit(&self, data: &Labelled<D, T, Ix1>) -> Result<Classifier> {
        self.0.fit(&classified(data)?, &self.1).map(Classifier)
    }
}

impl<L: Learner, D: Data<Elem = f32>, T: Data<Elem = f32>>
    Fit<ArrayBase<D, Ix2>, ArrayBase<T, Ix2>, Error> for Estimator<L>
{
    type Object = Regressor;

    fn fit(&self, data: &Labelled<D, T, Ix2>) -> Result<Regressor> {
        if data.targets.ncols() != 2 {
            return Err(Error::Width { expected: 2, found: data.targets.ncols() });
        }
        let positions: Vec<_> =
            data.targets.rows().into_iter().map(|row| [row[0], row[1]]).collect();
        let data = Dataset::with_positions(features(&data.records)?, &positions)?;
        Ok(Regressor(self.0.fit(&data, &self.1)?, data.points().clone()))
    }
}

impl<D: Data<Elem = f32>> Transformer<&ArrayBase<D, Ix2>, Result<Array2<f32>>> for FittedReducer {
    fn transform(&self, records: &ArrayBase<D, Ix2>) -> Result<Array2<f32>> {
        let reduced = self.0.apply(&features(records)?)?;
        array(reduced.width(), reduced.to_dense())
    }
}

impl<D: Data<Elem = f32>> PredictInplace<ArrayBase<D, Ix2>, Result<Array1<usize>>> for Classifier {
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, classes: &mut Result<Array1<usize>>) {
        let answers = features(records).and_then(|features| self.0.predict(&features));
        let unanswered = || Error::Data("the model gave no class".into());
        *classes = answers.and_then(|answers| {
            answers
                .iter()
                .map(|answer| answer.likeliest().map(|class| class as usize).ok_or_else(unanswered))
                .collect()
        });
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Result<Array1<usize>> {
        Ok(Array1::zeros(records.nrows()))
    }
}

impl<D: Data<Elem = f32>> PredictInplace<ArrayBase<D, Ix2>, Result<Array2<f32>>> for Regressor {
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, positions: &mut Result<Array2<f32>>) {
        *positions = features(records).and_then(|features| {
            let answers = self.0.predict(&features)?;
            let spots = answers
                .iter()
                .map(|answer| Ok(answer.decide(&self.1)?.xy))
                .collect::<Result<Vec<_>>>()?;
            array(2, spots.into_flattened())
        });
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Result<Array2<f32>> {
        Ok(Array2::zeros((records.nrows(), 2)))
    }
}
