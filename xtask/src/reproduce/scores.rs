//! What is kept of an evaluation, and the table that sets it beside a paper's figure.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wifix::eval::{Evaluation, Table};
use wifix::{Locator, Survey};
use wifix_math::stats::{mean_and_variance, quantile};

use super::lab::sample;

/// What stands where a paper gives no figure, or ours does not apply.
pub const NONE: &str = "-";
const TIMED_FIXES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Measure {
    Within50Cm,
    Within90Cm,
    Within150Cm,
    PlaceRight,
    Mean,
    Least,
    Most,
    Rmse,
}

impl Measure {
    /// Shares are in percent.
    fn of(self, evaluation: &Evaluation) -> Option<f64> {
        let within = |metres| Some(100.0 * evaluation.share_within(metres)?);
        match self {
            Self::Within50Cm => within(0.5),
            Self::Within90Cm => within(0.9),
            Self::Within150Cm => within(1.5),
            Self::PlaceRight => Some(100.0 * evaluation.place_hit_rate?),
            Self::Mean => Some(evaluation.error?.mean),
            Self::Least => Some(evaluation.error?.min),
            Self::Most => Some(evaluation.error?.max),
            Self::Rmse => Some(evaluation.error?.rmse),
        }
    }

    fn text(self, value: f64) -> String {
        if self <= Self::PlaceRight { format!("{value:.1}%") } else { format!("{value:.2} m") }
    }
}

/// One or more evaluations, averaged.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Scores {
    pub scans: usize,
    values: BTreeMap<Measure, f64>,
    /// The error at each percentile, as in [`Evaluation::error_distribution`].
    pub distribution: Vec<(f64, f64)>,
}

impl Scores {
    pub fn of(evaluation: &Evaluation) -> Self {
        use Measure::*;
        let all = [Within50Cm, Within90Cm, Within150Cm, PlaceRight, Mean, Least, Most, Rmse];
        Self {
            scans: evaluation.scans,
            values: all.into_iter().filter_map(|one| Some((one, one.of(evaluation)?))).collect(),
            distribution: evaluation.error_distribution(),
        }
    }

    /// The mean of each figure, weighted by the number of scans.
    pub fn average<'a>(parts: impl IntoIterator<Item = &'a Self, IntoIter: Clone>) -> Self {
        let parts = parts.into_iter();
        let mut mean =
            Self { scans: parts.clone().map(|part| part.scans).sum(), ..Self::default() };
        for part in parts {
            let weight = part.scans as f64 / mean.scans as f64;
            for (&measure, value) in &part.values {
                *mean.values.entry(measure).or_default() += weight * value;
            }
            mean.distribution.resize(part.distribution.len(), (0.0, 0.0));
            for (sum, &(metres, percent)) in mean.distribution.iter_mut().zip(&part.distribution) {
                *sum = (sum.0 + weight * metres, percent);
            }
        }
        mean
    }

    /// NaN if the measure does not apply.
    pub fn get(&self, measure: Measure) -> f64 {
        self.values.get(&measure).copied().unwrap_or(f64::NAN)
    }
}

/// One run's scores on both kinds of test scans.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tested {
    pub held_out: Scores,
    pub official: Scores,
}

impl Tested {
    pub fn by(
        score: impl Fn(&Survey) -> Result<Scores>,
        held_out: &Survey,
        official: &Survey,
    ) -> Result<Self> {
        Ok(Self { held_out: score(held_out)?, official: score(official)? })
    }

    pub fn average<'a>(parts: impl IntoIterator<Item = &'a Self, IntoIter: Clone>) -> Self {
        let parts = parts.into_iter();
        Self {
            held_out: Scores::average(parts.clone().map(|part| &part.held_out)),
            official: Scores::average(parts.map(|part| &part.official)),
        }
    }
}

pub fn score(locator: &Locator, scans: &Survey) -> Result<Scores> {
    Ok(Scores::of(&locator.evaluate(scans)?))
}

/// The median microseconds that one fix takes alone, from the scan's names to its position.
pub fn time_a_fix(locator: &Locator, scans: &Survey) -> Result<f64> {
    let time = |scan| {
        let start = Instant::now();
        locator.locate_one(&scan).map(|_| start.elapsed().as_secs_f64() * 1e6)
    };
    let times = sample(scans, TIMED_FIXES).scans().map(time).collect::<Result<Vec<_>, _>>()?;
    Ok(quantile(times, 0.5).unwrap_or_default().into())
}

/// A table for [`row`]s.
pub fn table(heading: &str) -> Table {
    Table::new([heading, "Paper", "Ours", "Variance", "Official test"])
}

/// The paper's figure, and ours over the runs. One run has no variance.
pub fn row<'a>(
    name: &str,
    paper: &str,
    measure: Measure,
    runs: impl IntoIterator<Item = &'a Tested>,
) -> Vec<String> {
    let (ours, official): (Vec<_>, Vec<_>) =
        runs.into_iter().map(|run| (run.held_out.get(measure), run.official.get(measure))).unzip();
    let (mean, variance) = mean_and_variance(ours.iter().copied());
    let variance = if ours.len() > 1 { format!("{variance:.3}") } else { NONE.into() };
    let official = measure.text(mean_and_variance(official).0);
    vec![name.into(), paper.into(), measure.text(mean), variance, official]
}
