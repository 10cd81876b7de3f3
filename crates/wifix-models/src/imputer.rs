//! The network that fills in missing readings.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::stats::mean_and_variance;
use wifix_core::{
    Dataset, Error, Features, Form, Result, Rng, Row, Run, Shape, Transform, TransformLearner,
};
use wifix_nn::{Activation, Batch, Loss, Network, Training, check_settings};

/// Training hides up to this share of the access points from a scan.
const MOST_HIDDEN: f32 = 0.3;
/// How many standard deviations below the mean reading an input of 0 lies.
const INPUT_FLOOR: f32 = 3.0;

/// Regresses each access point on the others: whether it is heard, and how strongly.
///
/// Most missing readings are just out of range, and filling them would destroy the fingerprint.
/// So it fills only those of access points that are down, and those it is sure should be there.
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
    /// An access point that is not known to be down is filled if it is this likely to be heard.
    pub expected_above: f32,
}

impl Default for Imputer {
    fn default() -> Self {
        Self {
            layers: vec![128, 128],
            epochs: 20,
            batch: 128,
            learning_rate: 0.005,
            expected_above: 0.9,
        }
    }
}

impl Imputer {
    fn check_settings(&self) -> Result<()> {
        Error::require(
            (0.5..=1.0).contains(&self.expected_above),
            "imputer",
            "needs an `expected_above` from 0.5 to 1",
        )?;
        check_settings("imputer", &self.layers, self.epochs, self.batch, self.learning_rate)
    }
}

#[typetag::serde(name = "imputer")]
impl TransformLearner for Imputer {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_settings()?;
        input.require_readings("imputer").map(|()| Form::Readings)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>> {
        self.check_settings()?;
        let readings = data.features();
        readings.check_for_fit()?;
        let (mean, variance) = mean_and_variance(readings.values().iter().copied());
        let scale = Scale { mean: mean as f32, deviation: (variance.sqrt() as f32).max(1.0) };
        let widths =
            [&[readings.width()], self.layers.as_slice(), &[2 * readings.width()]].concat();
        let network = Network::random(&widths, Activation::Silu, &mut run.rng());
        let training = Training::new(
            "imputer",
            Loss::MaskedSquared,
            data.len(),
            self.epochs,
            self.batch,
            self.learning_rate,
        );
        let network = training.run(&network, run, |rows, rng| {
            let mut batch = Batch {
                inputs: Features::sparse(readings.width()),
                targets: Features::sparse(2 * readings.width()),
            };
            rows.iter().for_each(|&row| scale.push_puzzle(&mut batch, readings.row(row), rng));
            batch
        })?;
        Ok(Box::new(Filler { network, scale, expected_above: self.expected_above }))
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Scale {
    mean: f32,
    deviation: f32,
}

impl Scale {
    fn standard(self, dbm: f32) -> f32 {
        (dbm - self.mean) / self.deviation
    }

    fn input(self, dbm: f32) -> f32 {
        (1.0 + self.standard(dbm) / INPUT_FLOOR).max(0.0)
    }

    /// Hides some access points and asks for those alone, so the network cannot copy its input.
    ///
    /// Access point `n` has two outputs: at `2n` whether it is heard, and at `2n + 1` its strength.
    fn push_puzzle(self, batch: &mut Batch, scan: Row<'_>, rng: &mut Rng) {
        let share = rng.random_range(0.0..MOST_HIDDEN);
        let hidden: Vec<u32> =
            (0..batch.inputs.width() as u32).filter(|_| rng.random::<f32>() < share).collect();
        let shown = scan.iter().filter(|(column, _)| hidden.binary_search(column).is_err());
        batch.inputs.push(shown.map(|(column, dbm)| (column, self.input(dbm))));
        batch.targets.push(hidden.iter().flat_map(|&column| {
            let strength = scan.get(column).map(|dbm| (2 * column + 1, self.standard(dbm)));
            [(2 * column, f32::from(strength.is_some()))].into_iter().chain(strength)
        }));
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Filler {
    network: Network,
    scale: Scale,
    expected_above: f32,
}

#[typetag::serde(name = "imputer")]
impl Transform for Filler {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.network.inputs())?;
        let mut bars = vec![self.expected_above; features.width()];
        features.unavailable().iter().for_each(|&column| bars[column as usize] = 0.5);
        let mut filled = Features::sparse(features.width());
        self.network.for_each_output(
            &features.map(|_, dbm| self.scale.input(dbm)),
            |row, outputs| {
                let scan = features.row(row);
                let guesses = (0..).zip(outputs.as_chunks::<2>().0.iter().zip(&bars));
                let expected = guesses.filter(|&(column, ([heard, _], bar))| {
                    heard.min(1.0) > *bar && scan.get(column).is_none()
                });
                let readings = expected.map(|(column, ([_, strength], _))| {
                    (column, self.scale.mean + strength * self.scale.deviation)
                });
                filled.push(scan.iter().chain(readings));
            },
        )?;
        Ok(filled)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        let fits = self.network.inputs() == inputs && self.network.outputs() == 2 * inputs;
        Error::intact(fits, "imputer").map(|()| inputs)
    }
}
