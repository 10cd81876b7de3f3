//! Readings in dBm to numbers that models can use.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};
use wifix_math::stats::mean_and_variance;

/// Scales heard readings linearly into (0, 1], between the survey's weakest and strongest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MinMax {}

/// Scales heard readings to mean 0 and variance 1 over the whole survey.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZScore {}

/// Scales heard readings between the survey's weakest and 0 dBm, and raises them to a power.
///
/// Strong readings, which say most about where a scan was taken, then count most.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Powed {
    /// The power.
    pub exponent: f32,
}

impl Default for Powed {
    fn default() -> Self {
        Self { exponent: std::f32::consts::E }
    }
}

/// Leaves readings as a file has them, with a number in place of "not heard".
///
/// Every cell is shifted by that number, which keeps rows sparse and changes no distance.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unscaled {
    /// What stands for "not heard", such as 100.
    pub unheard: f32,
}

#[typetag::serde(name = "min-max")]
impl TransformLearner for MinMax {
    fn check(&self, input: Shape) -> Result<Form> {
        input.require_readings("min-max").map(|()| Form::Levels)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        let (zero, strongest) = range(data.features())?;
        Scaler::boxed(data, zero, strongest - zero, Some(1.0))
    }
}

#[typetag::serde(name = "powed")]
impl TransformLearner for Powed {
    fn check(&self, input: Shape) -> Result<Form> {
        Error::require(
            (0.1..=10.0).contains(&self.exponent),
            "powed",
            "needs an `exponent` from 0.1 to 10",
        )?;
        input.require_readings("powed").map(|()| Form::Levels)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        self.check_for(data)?;
        let (zero, strongest) = range(data.features())?;
        Scaler::boxed(data, zero, strongest.max(0.0) - zero, Some(self.exponent))
    }
}

#[typetag::serde(name = "z-score")]
impl TransformLearner for ZScore {
    fn check(&self, input: Shape) -> Result<Form> {
        input.require_readings("z-score").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        let (mean, variance) = mean_and_variance(data.features().values().iter().copied());
        Scaler::boxed(
            data,
            mean as f32,
            if variance > 0.0 { variance.sqrt() as f32 } else { 1.0 },
            None,
        )
    }
}

#[typetag::serde(name = "unscaled")]
impl TransformLearner for Unscaled {
    fn check(&self, input: Shape) -> Result<Form> {
        Error::require(self.unheard.is_finite(), "unscaled", "needs a finite `unheard`")?;
        input.require_readings("unscaled").map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        self.check_for(data)?;
        Scaler::boxed(data, self.unheard, 1.0, None)
    }
}

/// One dB below the weakest reading, so that it still differs from not heard, and the strongest.
fn range(features: &Features) -> Result<(f32, f32)> {
    features.check_for_fit()?;
    let readings = || features.values().iter().copied();
    Ok((readings().fold(f32::MAX, f32::min) - 1.0, readings().fold(f32::MIN, f32::max)))
}

#[derive(Debug, Serialize, Deserialize)]
struct Scaler {
    width: usize,
    zero: f32,
    unit: f32,
    /// With an exponent, readings below `zero` become 0.
    exponent: Option<f32>,
}

impl Scaler {
    fn boxed(
        data: &Dataset,
        zero: f32,
        unit: f32,
        exponent: Option<f32>,
    ) -> Result<Box<dyn Transform>> {
        data.features().check_for_fit()?;
        Ok(Box::new(Self { width: data.features().width(), zero, unit, exponent }))
    }
}

#[typetag::serde(name = "scaler")]
impl Transform for Scaler {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.width)?;
        Ok(features.map(|_, dbm| {
            let scaled = (dbm - self.zero) / self.unit;
            self.exponent.map_or(scaled, |exponent| scaled.max(0.0).powf(exponent))
        }))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(
            inputs == self.width && self.zero.is_finite() && self.unit.is_normal(),
            "scaler",
        )
        .map(|()| inputs)
    }
}
