//! A linear function of a few clues, fitted under any loss.

use std::array::from_fn;

use serde::{Deserialize, Serialize};
use wifix_core::simd::add_scaled;
use wifix_core::stats::mean_and_variance;

const STEPS: usize = 200;

pub(super) type Clues = [f32; CLUES];
const CLUES: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Linear {
    pub intercept: f32,
    slopes: Clues,
}

impl Linear {
    /// Descends the loss whose slope at a row's prediction is `gradient(row, prediction)`.
    ///
    /// `caution` pulls the slopes towards 0, with the weight of about that many rows.
    pub fn fit(
        clues: &[Clues],
        rate: f32,
        caution: f32,
        gradient: impl Fn(usize, f32) -> f32,
    ) -> Self {
        let moments: [_; CLUES] =
            from_fn(|clue| mean_and_variance(clues.iter().map(|row| row[clue])));
        let means = moments.map(|(mean, _)| mean as f32);
        // A clue that barely varies in the trials must not get a steep slope.
        let scales = moments.map(|(_, variance)| (variance as f32 + 0.01).sqrt());
        let standardised = |row: &Clues| from_fn(|clue| (row[clue] - means[clue]) / scales[clue]);
        let standard: Vec<Clues> = clues.iter().map(standardised).collect();

        let mut line = Self::default();
        for _ in 0..STEPS {
            let mut total =
                Self { intercept: 0.0, slopes: line.slopes.map(|slope| caution * slope) };
            for (row, clues) in standard.iter().enumerate() {
                total.add(gradient(row, line.at(clues)), 1.0, clues);
            }
            line.add(-rate / (clues.len() as f32 + caution), total.intercept, &total.slopes);
        }
        line.slopes = from_fn(|clue| line.slopes[clue] / scales[clue]);
        line.intercept = line.at(&means.map(|mean| -mean));
        line
    }

    fn add(&mut self, factor: f32, intercept: f32, slopes: &Clues) {
        self.intercept += factor * intercept;
        add_scaled(&mut self.slopes, factor, slopes);
    }

    pub fn at(&self, clues: &Clues) -> f32 {
        self.intercept
            + self.slopes.iter().zip(clues).map(|(slope, clue)| slope * clue).sum::<f32>()
    }

    pub fn is_sound(&self) -> bool {
        self.at(&[1.0; CLUES]).is_finite()
    }
}
