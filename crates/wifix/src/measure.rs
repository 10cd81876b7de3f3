//! Accuracy and cost, from labelled scans.

use std::time::Instant;

use wifix_core::{Run, Survey};
use wifix_eval::{ComparisonRow, Evaluation};

use crate::{Locator, Pipeline, Result};

impl Locator {
    /// Locates labelled scans and scores the fixes.
    pub fn evaluate(&self, scans: &Survey) -> Result<Evaluation> {
        Ok(Evaluation::of_survey(scans, &self.locate(scans)?)?)
    }
}

impl Pipeline {
    /// Trains on `survey` and tests on `test`, for the row called `name` in a comparison.
    pub fn measure(
        &self,
        name: &str,
        survey: &Survey,
        test: &Survey,
        run: &Run,
    ) -> Result<ComparisonRow> {
        let start = Instant::now();
        let locator = self.train(survey, run)?;
        let training_time = start.elapsed();
        let fixes = locator.locate(test)?;
        let time_per_fix = (start.elapsed() - training_time).div_f64(test.len().max(1) as f64);
        Ok(ComparisonRow {
            pipeline: name.into(),
            evaluation: Evaluation::of_survey(test, &fixes)?,
            training_time,
            time_per_fix,
            model_bytes: locator.to_bytes()?.len() as u64,
        })
    }
}
