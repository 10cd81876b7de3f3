//! What is kept of an evaluation, and the table that sets it beside a paper's figure.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use wifix::eval::{Evaluation, Figure, Table};
use wifix::{Locator, Survey};
use wifix_math::stats::{mean_and_variance, quantile};

/// What stands where a paper gives no figure, or ours does not apply.
pub const NONE: &str = "-";
const TIMED_FIXES: usize = 300;
pub const WITHIN_50_CM: Figure = Figure::within("within_0_5_m", "Within 0.5 m", 0.5);
pub const WITHIN_90_CM: Figure = Figure::within("within_0_9_m", "Within 0.9 m", 0.9);
const KEPT: [Figure; 8] = [
    WITHIN_50_CM,
    WITHIN_90_CM,
    Figure::WITHIN_1_5_M,
    Figure::PLACE,
    Figure::MEAN,
    Figure::MIN,
    Figure::MAX,
    Figure::RMSE,
];

/// The figures in `KEPT`, NaN where they do not apply, and then the error at each percentile.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scores(Vec<f64>);

/// On held-out scans, and on the official test scans.
pub type Tested = [Scores; 2];

/// What one training gave.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub tested: Tested,
    pub training: Scores,
    pub microseconds_a_fix: f64,
    /// The classifier's loss in each epoch.
    pub losses: Vec<f32>,
}

impl Scores {
    pub fn of(evaluation: &Evaluation) -> Self {
        let figures = KEPT.map(|figure| evaluation.figure(figure).unwrap_or(f64::NAN));
        Self(
            figures
                .into_iter()
                .chain(evaluation.error_distribution().iter().map(|it| it.0))
                .collect(),
        )
    }

    pub fn mean<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let count = parts.clone().map(|part| part.0.len()).min().unwrap_or(0);
        Self(
            (0..count)
                .map(|at| mean_and_variance(parts.clone().map(|part| part.0[at])).0)
                .collect(),
        )
    }

    /// The mean of two parts with so many scans each. Only means and shares stay true.
    pub fn weighted([a, b]: [&Self; 2], scans: [usize; 2]) -> Self {
        let share = scans[1] as f64 / (scans[0] + scans[1]) as f64;
        Self(a.0.iter().zip(&b.0).map(|(a, b)| a + share * (b - a)).collect())
    }

    /// A share is in percent.
    pub fn get(&self, figure: Figure) -> f64 {
        let value =
            KEPT.iter().zip(&self.0).find(|it| *it.0 == figure).map_or(f64::NAN, |it| *it.1);
        if figure.is_share() { 100.0 * value } else { value }
    }

    /// As `(metres, percent)`, to plot.
    pub fn distribution(&self) -> Vec<(f64, f64)> {
        self.0[KEPT.len()..].iter().copied().zip((0..).map(f64::from)).collect()
    }
}

/// The median microseconds that one fix takes alone, from the scan's names to its position.
pub fn time_a_fix(locator: &Locator, scans: &Survey) -> wifix::Result<f64> {
    let time = |scan| {
        let start = Instant::now();
        locator.locate_one(&scan).map(|_| start.elapsed().as_secs_f64() * 1e6)
    };
    let times = scans.sample(TIMED_FIXES).scans().map(time).collect::<Result<Vec<_>, _>>()?;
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
    figure: Figure,
    runs: impl IntoIterator<Item = &'a Tested>,
) -> Vec<String> {
    let (ours, official): (Vec<_>, Vec<_>) =
        runs.into_iter().map(|[ours, official]| (ours.get(figure), official.get(figure))).unzip();
    let text = |value: f64| figure.text(if figure.is_share() { value / 100.0 } else { value });
    let (mean, variance) = mean_and_variance(ours.iter().copied());
    let variance = if ours.len() > 1 { format!("{variance:.3}") } else { NONE.into() };
    vec![name.into(), paper.into(), text(mean), variance, text(mean_and_variance(official).0)]
}

/// The paper's time, and ours over the runs.
pub fn time_row(
    name: &str,
    paper: &str,
    times: impl IntoIterator<Item = f64>,
) -> (f64, [String; 4]) {
    let (mean, variance) = mean_and_variance(times);
    (mean, [name.into(), paper.into(), format!("{mean:.0} µs"), format!("{variance:.1}")])
}
