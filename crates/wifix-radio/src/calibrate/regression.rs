//! A linear function of a few predictors, fitted under any loss.

use std::array::from_fn;

use serde::{Deserialize, Serialize};
use wifix_math::simd::add_scaled;
use wifix_math::stats::mean_and_variance;

const STEPS: usize = 200;

pub(super) type Predictors = [f32; PREDICTORS];
const PREDICTORS: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Linear {
    pub intercept: f32,
    slopes: Predictors,
}

impl Linear {
    /// Descends the loss whose slope at a row's prediction is `gradient(row, prediction)`.
    ///
    /// `ridge` pulls the slopes towards 0, with the weight of about that many rows.
    pub fn fit(
        predictors: &[Predictors],
        rate: f32,
        ridge: f32,
        gradient: impl Fn(usize, f32) -> f32,
    ) -> Self {
        let moments: [_; PREDICTORS] =
            from_fn(|predictor| mean_and_variance(predictors.iter().map(|row| row[predictor])));
        let means = moments.map(|(mean, _)| mean as f32);
        // A predictor that barely varies in the trials must not get a steep slope.
        let scales = moments.map(|(_, variance)| (variance as f32 + 0.01).sqrt());
        let standardised = |row: &Predictors| {
            from_fn(|predictor| (row[predictor] - means[predictor]) / scales[predictor])
        };
        let standard: Vec<Predictors> = predictors.iter().map(standardised).collect();

        let mut line = Self::default();
        for _ in 0..STEPS {
            let mut total = Self { intercept: 0.0, slopes: line.slopes.map(|slope| ridge * slope) };
            for (row, predictors) in standard.iter().enumerate() {
                total.add(gradient(row, line.at(predictors)), 1.0, predictors);
            }
            line.add(-rate / (predictors.len() as f32 + ridge), total.intercept, &total.slopes);
        }
        line.slopes = from_fn(|predictor| line.slopes[predictor] / scales[predictor]);
        line.intercept = line.at(&means.map(|mean| -mean));
        line
    }

    fn add(&mut self, factor: f32, intercept: f32, slopes: &Predictors) {
        self.intercept += factor * intercept;
        add_scaled(&mut self.slopes, factor, slopes);
    }

    pub fn at(&self, predictors: &Predictors) -> f32 {
        self.intercept
            + self
                .slopes
                .iter()
                .zip(predictors)
                .map(|(slope, predictor)| slope * predictor)
                .sum::<f32>()
    }

    pub fn is_sound(&self) -> bool {
        self.at(&[1.0; PREDICTORS]).is_finite()
    }
}
