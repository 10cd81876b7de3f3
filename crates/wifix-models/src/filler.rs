//! A trained imputer, which needs no candle.

use linfa::traits::Transformer;
use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, Data, Ix2};
use serde::{Deserialize, Serialize};
use wifix_core::arrays::{Encoded, Records, or_panic};
use wifix_core::{Error, Features, Result, Transform};
use wifix_nn::Network;

/// What an `Imputer` fits into. `transform` takes a dataset or records, and replaces each NaN.
///
/// # Panics
///
/// `transform` panics on the wrong number of columns or infinity, since linfa's trait has no
/// error. [`FittedImputer::try_transform`] returns one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedImputer(pub(crate) Encoded<Filler>);

impl FittedImputer {
    /// The records with each NaN filled in, and every other cell as it was.
    pub fn try_transform<'a, F: Float>(
        &self,
        records: impl Into<Records<'a, F>>,
    ) -> Result<Array2<F>> {
        let records = records.into();
        let mut filled: Array2<F> = self.0.encoding().decode(&self.0.apply(records)?);
        filled.zip_mut_with(&records.dense(), |guess, &given| {
            *guess = if given.is_nan() { *guess } else { given };
        });
        Ok(filled)
    }
}

impl<F: Float, D: Data<Elem = F>> Transformer<&ArrayBase<D, Ix2>, Array2<F>> for FittedImputer {
    fn transform(&self, records: &ArrayBase<D, Ix2>) -> Array2<F> {
        or_panic(self.try_transform(records))
    }
}

impl<F: Float, T> Transformer<DatasetBase<Array2<F>, T>, DatasetBase<Array2<F>, T>>
    for FittedImputer
{
    fn transform(&self, mut data: DatasetBase<Array2<F>, T>) -> DatasetBase<Array2<F>, T> {
        data.records = self.transform(&data.records);
        data
    }
}

/// Between values and the network's numbers.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub mean: f32,
    pub deviation: f32,
    /// How many deviations below the mean an input of 0 lies. Without it, 0 is the mean, and each
    /// column has a second input that says when it is missing.
    pub floor: Option<f32>,
}

impl Scale {
    pub fn standard(self, value: f32) -> f32 {
        (value - self.mean) / self.deviation
    }

    /// The network's number of inputs, for this many columns.
    pub fn inputs(self, columns: usize) -> usize {
        if self.floor.is_some() { columns } else { 2 * columns }
    }

    /// Adds the network's inputs for a row with these entries.
    pub fn push_inputs(self, inputs: &mut Features, entries: impl Iterator<Item = (u32, f32)>) {
        let mut entries = entries.map(|(column, value)| (column, self.standard(value))).peekable();
        match self.floor {
            Some(floor) => {
                inputs.push(entries.map(|(column, value)| (column, (1.0 + value / floor).max(0.0))))
            }
            None => inputs.push((0..inputs.width() as u32 / 2).map(|column| {
                let entry = entries.next_if(|entry| entry.0 == column);
                entry.map_or((2 * column + 1, 1.0), |(_, value)| (2 * column, value))
            })),
        }
    }
}

/// Column `n` has two outputs: at `2n` whether it is present, and at `2n + 1` its value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Filler {
    pub network: Network,
    pub scale: Scale,
    pub expected_above: f32,
}

#[typetag::serde(name = "imputer")]
impl Transform for Filler {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.network.outputs() / 2)?;
        let mut inputs = Features::sparse(self.scale.inputs(features.width()));
        features.rows().for_each(|row| self.scale.push_inputs(&mut inputs, row.iter()));
        let mut thresholds = vec![self.expected_above; features.width()];
        features.unavailable().iter().for_each(|&column| thresholds[column as usize] = 0.5);
        let mut filled = Features::sparse(features.width());
        self.network.for_each_output(&inputs, |row, outputs| {
            let given = features.row(row);
            let guesses = (0..).zip(outputs.as_chunks::<2>().0.iter().zip(&thresholds));
            let expected = guesses.filter(|&(column, ([present, _], threshold))| {
                present.min(1.0) > *threshold && given.get(column).is_none()
            });
            let values = expected.map(|(column, ([_, value], _))| {
                (column, self.scale.mean + value * self.scale.deviation)
            });
            filled.push(given.iter().chain(values));
        })?;
        Ok(filled)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        let fits = self.network.inputs() == self.scale.inputs(inputs)
            && self.network.outputs() == 2 * inputs;
        Error::intact(fits, "imputer").map(|()| inputs)
    }
}
