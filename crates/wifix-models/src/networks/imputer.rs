//! Imputation by a denoising network.
//!
//! Training hides some of a row's entries and asks for those alone. Each column has two outputs,
//! both learnt on the squared error: whether the row had an entry there, and its value.

use linfa::{DatasetBase, Float};
use ndarray::{ArrayBase, Data, Ix2};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Records, Scaling};
use wifix_core::{
    Dataset, Error, Features, Form, Result, Rng, Row, Run, Shape, Transform, TransformLearner,
};
use wifix_math::stats::mean_and_variance;
use wifix_nn::{Activation, Batch, Loss, Network, Training, check_settings};

use crate::FittedImputer;
use crate::filler::{Filler, Scale};

/// Training hides up to this share of the columns from a row.
const MOST_HIDDEN: f32 = 0.3;
/// In a pipeline, an absent entry is like a value this many standard deviations below the mean.
const INPUT_FLOOR: f32 = 3.0;

/// Fills in missing values, by regressing each column on the others.
///
/// Through linfa's traits, a missing value is NaN, and all are filled. In a pipeline it is an absent
/// entry, and that absence is often evidence. So there it fills only unavailable columns, and
/// entries that the rest of the row says should be there.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::{Array2, array};
///
/// let records = Array2::from_shape_fn((400, 2), |(row, column)| (row * (column + 1)) as f64);
/// let imputer = wifix_models::Imputer::default().fit(&DatasetBase::from(records))?;
/// let filled = imputer.transform(&array![[300.0, f64::NAN]]);
/// assert!((filled[(0, 1)] - 600.0).abs() < 30.0);
/// # Ok::<(), wifix_models::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Imputer {
    /// The width of each hidden layer.
    pub layers: Vec<usize>,
    /// The passes over the data.
    pub epochs: usize,
    /// The most rows in a step.
    pub batch: usize,
    /// Adam's rate at the start. It falls to 0.
    pub learning_rate: f32,
    /// In a pipeline, an absent entry is filled if it is this likely to have been there.
    pub expected_above: f32,
    /// Fixes the random draws. Without it, the pipeline's seed, or 0.
    pub seed: Option<u64>,
}

impl Default for Imputer {
    fn default() -> Self {
        Self {
            layers: vec![128, 128],
            epochs: 60,
            batch: 128,
            learning_rate: 0.005,
            expected_above: 0.9,
            seed: None,
        }
    }
}

impl Imputer {
    /// As linfa's `fit`, on dense or sparse records. `run` is told of the progress, and can cancel.
    pub fn fit_records<F: Float>(
        &self,
        records: Records<'_, F>,
        run: &Run,
    ) -> Result<FittedImputer> {
        let (rows, width) = records.dim();
        let is_blank = |&column: &usize| (0..rows).all(|row| records.get(row, column).is_nan());
        if let Some(column) = (0..width).find(is_blank) {
            return Err(Error::Data(format!("column {column} has no value to learn from")));
        }
        let train =
            |features| Ok(Filler { expected_above: f32::MIN, ..self.train(&features, None, run)? });
        Encoded::fit(records, Scaling::StandardiseWithGaps, train).map(FittedImputer)
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(
            (0.5..=1.0).contains(&self.expected_above),
            "imputer",
            "needs an `expected_above` from 0.5 to 1",
        )?;
        check_settings("imputer", &self.layers, self.epochs, self.batch, self.learning_rate)
    }

    fn train(&self, features: &Features, floor: Option<f32>, run: &Run) -> Result<Filler> {
        self.check_settings()?;
        features.check_for_fit()?;
        let (run, width) = (run.with_seed(self.seed), features.width());
        let (mean, variance) = mean_and_variance(features.values().iter().copied());
        let deviation = (variance.sqrt() as f32).max(1.0);
        let scale = Scale { mean: mean as f32, deviation, floor };
        let inputs = scale.inputs(width);
        let widths = [&[inputs], self.layers.as_slice(), &[2 * width]].concat();
        let network = Network::random(&widths, Activation::Silu, &mut run.rng())?;
        let training =
            Training::new("imputer", features.len(), self.epochs, self.batch, self.learning_rate);
        let network = training.fit_network(&network, Loss::MaskedSquared, &run, |rows, rng| {
            let mut batch =
                Batch { inputs: Features::sparse(inputs), targets: Features::sparse(2 * width) };
            rows.iter().for_each(|&row| push_masked(&mut batch, features.row(row), scale, rng));
            batch
        })?;
        Ok(Filler { network, scale, expected_above: self.expected_above })
    }
}

/// Hides some columns and asks for those alone, so the network cannot copy its input.
fn push_masked(batch: &mut Batch, row: Row<'_>, scale: Scale, rng: &mut Rng) {
    let share = rng.random_range(0.0..MOST_HIDDEN);
    let hidden: Vec<u32> =
        (0..batch.targets.width() as u32 / 2).filter(|_| rng.random::<f32>() < share).collect();
    let shown = row.iter().filter(|(column, _)| hidden.binary_search(column).is_err());
    scale.push_inputs(&mut batch.inputs, shown);
    batch.targets.push(hidden.iter().flat_map(|&column| {
        let value = row.get(column).map(|value| (2 * column + 1, scale.standard(value)));
        [(2 * column, f32::from(value.is_some()))].into_iter().chain(value)
    }));
}

impl<F: Float, D: Data<Elem = F>, T> linfa::traits::Fit<ArrayBase<D, Ix2>, T, Error> for Imputer {
    type Object = FittedImputer;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<FittedImputer> {
        self.fit_records(Records::of(data)?, &Run::default())
    }
}

#[typetag::serde(name = "imputer")]
impl TransformLearner for Imputer {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_readings("imputer").map(|()| Form::Readings)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>> {
        Ok(Box::new(self.train(data.features(), Some(INPUT_FLOOR), run)?))
    }
}
