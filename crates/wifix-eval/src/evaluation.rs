//! The accuracy of a set of fixes.

use std::fmt;

use serde::Serialize;
use wifix_core::{Fix, Labels, Source, Status, Survey};
use wifix_math::stats::quantile;

use crate::format::{metres, percent};
use crate::outcome::score;
use crate::{Outcome, Result, Table};

/// Horizontal errors in metres. Wrong floors are included, and no-signal scans are left out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ErrorStats {
    /// The mean.
    #[serde(rename = "mean_error")]
    pub mean: f64,
    /// The median.
    #[serde(rename = "median_error")]
    pub median: f64,
    /// The 75th percentile.
    #[serde(rename = "p75_error")]
    pub p75: f64,
    /// The 95th percentile.
    #[serde(rename = "p95_error")]
    pub p95: f64,
    /// The root of the mean square.
    pub rmse: f64,
    /// The smallest.
    #[serde(rename = "min_error")]
    pub min: f64,
    /// The largest.
    #[serde(rename = "max_error")]
    pub max: f64,
    /// The share of scans within 1.5 m, from 0 to 1. A no-signal scan counts as a miss.
    pub within_1_5_m: f64,
}

impl ErrorStats {
    fn of(outcomes: &[Outcome]) -> Option<Self> {
        let errors = || outcomes.iter().filter_map(|outcome| outcome.error);
        let (min, max) = (errors().reduce(f64::min)?, errors().reduce(f64::max)?);
        // Quantiles come as `f32`, whose rounding could put one past the largest error.
        let percentile = |share| Some(f64::from(quantile(errors(), share)?).max(min).min(max));
        Some(Self {
            mean: mean(errors())?,
            median: percentile(0.5)?,
            p75: percentile(0.75)?,
            p95: percentile(0.95)?,
            rmse: mean(errors().map(|error| error * error))?.sqrt(),
            min,
            max,
            within_1_5_m: share_within(outcomes, |_| Some(1.5))?,
        })
    }
}

/// How well fixes match the truth.
///
/// An `unknown` scan is scored by its best guess. A no-signal scan has no error, and is a miss in
/// every rate and share. Each figure is over the scans that have the label it needs, and is `None`
/// if none has, or if the model does not give that label. Shares run from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evaluation {
    /// How many scans there are.
    pub scans: usize,
    /// How many were located.
    pub located: usize,
    /// How many were unlike anything in the survey.
    pub unknown: usize,
    /// How many heard no known access point.
    pub no_signal: usize,
    /// How many have no label to score against, and so are in no figure below.
    pub unlabelled: usize,
    /// The horizontal error.
    #[serde(flatten)]
    pub error: Option<ErrorStats>,
    /// The share with the right building.
    pub building_hit_rate: Option<f64>,
    /// The share with the right building and floor.
    pub floor_hit_rate: Option<f64>,
    /// The share with the right place, on the right floor of the right building.
    pub place_hit_rate: Option<f64>,
    /// The mean of the error plus 4 m a floor of difference and 50 m for a wrong building.
    pub evaal_error: Option<f64>,
    /// The share whose error is within their own 95% radius.
    pub radius_coverage: Option<f64>,
    /// The mean of that radius, in metres.
    pub mean_radius: Option<f64>,
    /// The mean error of the quarter of fixes with the smallest radius.
    pub error_of_tightest_quarter: Option<f64>,
    /// The mean error of the quarter of fixes with the largest radius.
    pub error_of_widest_quarter: Option<f64>,
    /// The mean confidence of the fixes.
    pub mean_confidence: Option<f64>,
    /// The share of those fixes that name the right area and are within their radius. It is what
    /// the mean confidence should be.
    pub wholly_right: Option<f64>,
    #[serde(skip)]
    outcomes: Vec<Outcome>,
}

impl Evaluation {
    /// Scores each fix against the labels at the same index.
    ///
    /// Fails if the two share no kind of label, or if one is in degrees and the other in metres.
    pub fn new(truth: &[Labels], fixes: &[Fix]) -> Result<Self> {
        score(truth, fixes, |scan| Source { number: scan + 1, file: None }).map(Self::of)
    }

    /// As [`Evaluation::new`], and an error names a scan by its number in the file it came from.
    pub fn of_survey(scans: &Survey, fixes: &[Fix]) -> Result<Self> {
        score(scans.labels(), fixes, |scan| scans.source(scan)).map(Self::of)
    }

    pub(crate) fn of(outcomes: Vec<Outcome>) -> Self {
        let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
        let rate = |hit: fn(&Outcome) -> Option<bool>| mean(outcomes.iter().filter_map(hit));
        let is_unlabelled = |outcome: &&Outcome| {
            let hit = outcome.building_hit.or(outcome.floor_hit).or(outcome.place_hit);
            !outcome.has_position && hit.is_none()
        };
        let by_radius = errors_by_radius(&outcomes);
        let quarter = by_radius.len() / 4;
        let errors = || by_radius.iter().map(|&(_, error)| error);
        Self {
            scans: outcomes.len(),
            located: count(Status::Located),
            unknown: count(Status::Unknown),
            no_signal: count(Status::NoSignal),
            unlabelled: outcomes.iter().filter(is_unlabelled).count(),
            error: ErrorStats::of(&outcomes),
            building_hit_rate: rate(|outcome| outcome.building_hit),
            floor_hit_rate: rate(|outcome| outcome.floor_hit),
            place_hit_rate: rate(|outcome| outcome.place_hit),
            evaal_error: mean(outcomes.iter().filter_map(|outcome| outcome.evaal_error)),
            radius_coverage: share_within(&outcomes, |outcome| outcome.radius)
                .filter(|_| !by_radius.is_empty()),
            mean_radius: mean(by_radius.iter().map(|&(radius, _)| radius)),
            error_of_tightest_quarter: mean(errors().take(quarter)),
            error_of_widest_quarter: mean(errors().rev().take(quarter)),
            mean_confidence: mean(
                outcomes.iter().filter_map(|it| it.is_right().and(it.confidence)),
            ),
            wholly_right: rate(Outcome::is_right),
            outcomes,
        }
    }

    /// The score of each scan, in input order.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The horizontal errors in metres, in input order, of the scans that have one.
    pub fn errors(&self) -> impl Iterator<Item = f64> + Clone {
        self.outcomes.iter().filter_map(|outcome| outcome.error)
    }

    /// The share of scans whose error is at most `metres`, or `None` without coordinates.
    pub fn share_within(&self, metres: f64) -> Option<f64> {
        share_within(&self.outcomes, |_| Some(metres))
    }

    /// The radii's 95% pinball loss, over that of the best single radius in hindsight.
    ///
    /// The loss is the mean of `max(0.95 (error - radius), 0.05 (radius - error))`. Unlike coverage,
    /// it does not reward a huge radius.
    pub fn relative_pinball_loss(&self) -> Option<f64> {
        let pairs = errors_by_radius(&self.outcomes);
        let best = f64::from(quantile(pairs.iter().map(|pair| pair.1), 0.95)?);
        let loss =
            |radius: f64, error: f64| f64::max(0.95 * (error - radius), 0.05 * (radius - error));
        let own = mean(pairs.iter().map(|&(radius, error)| loss(radius, error)))?;
        Some(own / mean(pairs.iter().map(|&(_, error)| loss(best, error))).filter(|&it| it > 0.0)?)
    }

    /// The error at each percentile up to the 99th, as `(metres, percent)`, to plot.
    pub fn error_distribution(&self) -> Vec<(f64, f64)> {
        let at = |percent: f64| Some((quantile(self.errors(), percent / 100.0)?.into(), percent));
        (0..100).map(f64::from).filter_map(at).collect()
    }

    /// The counts and every figure that applies, one a row.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["Measure", "Value"]);
        let counts = [
            ("Scans", self.scans),
            ("Located", self.located),
            ("Unknown", self.unknown),
            ("No signal", self.no_signal),
        ];
        counts.iter().for_each(|(name, count)| table.push([name.to_string(), count.to_string()]));
        for figure in FIGURES {
            if let Some(value) = figure.text(self) {
                table.push([figure.name, &value]);
            }
        }
        table
    }

    /// Sentences on which scans the figures leave out, or treat specially.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            (
                self.no_signal,
                "No-signal",
                "are left out of the error figures, and are misses in the rates and shares",
            ),
            (self.unknown, "Unknown", "are scored by their best guess"),
            (self.unlabelled, "Unlabelled", "are left out of every figure"),
        ];
        let applying = notes.into_iter().filter(|note| note.0 > 0);
        applying.map(|(count, kind, fate)| format!("{kind} scans ({count}) {fate}.")).collect()
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().write_with_notes(formatter, &self.notes())
    }
}

/// One figure of an evaluation, with its name and unit.
#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub name: &'static str,
    pub value: fn(&Evaluation) -> Option<f64>,
    unit: fn(f64) -> String,
}

impl Figure {
    pub const MEAN: Self = Self::metres("Mean error", |of| Some(of.error?.mean));
    pub const MEDIAN: Self = Self::metres("Median error", |of| Some(of.error?.median));
    pub const P95: Self = Self::metres("95th percentile", |of| Some(of.error?.p95));
    pub const FLOOR: Self = Self::share("Floor right", |of| of.floor_hit_rate);
    pub const PLACE: Self = Self::share("Place right", |of| of.place_hit_rate);
    pub const COVERAGE: Self = Self::share("Within radius", |of| of.radius_coverage);
    /// The figures by which groups of scans, or pipelines, are set side by side.
    pub const HEADLINE: [Self; 6] =
        [Self::MEAN, Self::MEDIAN, Self::P95, Self::FLOOR, Self::PLACE, Self::COVERAGE];

    const fn metres(name: &'static str, value: fn(&Evaluation) -> Option<f64>) -> Self {
        Self { name, value, unit: metres }
    }

    const fn share(name: &'static str, value: fn(&Evaluation) -> Option<f64>) -> Self {
        Self { name, value, unit: percent }
    }

    pub fn text(self, evaluation: &Evaluation) -> Option<String> {
        (self.value)(evaluation).map(self.unit)
    }
}

const FIGURES: [Figure; 17] = [
    Figure::MEAN,
    Figure::MEDIAN,
    Figure::metres("75th percentile", |of| Some(of.error?.p75)),
    Figure::P95,
    Figure::metres("Largest error", |of| Some(of.error?.max)),
    Figure::metres("RMSE", |of| Some(of.error?.rmse)),
    Figure::share("Within 1.5 m", |of| Some(of.error?.within_1_5_m)),
    Figure::share("Building right", |of| of.building_hit_rate),
    Figure::FLOOR,
    Figure::PLACE,
    Figure::metres("EvAAL error", |of| of.evaal_error),
    Figure::COVERAGE,
    Figure::metres("Mean radius", |of| of.mean_radius),
    Figure::metres("Error, tightest quarter", |of| of.error_of_tightest_quarter),
    Figure::metres("Error, widest quarter", |of| of.error_of_widest_quarter),
    Figure::share("Mean confidence", |of| of.mean_confidence),
    Figure::share("Wholly right", |of| of.wholly_right),
];

/// A row of headline figures for each named evaluation, without the columns that none has.
pub(crate) fn side_by_side(heading: &str, rows: &[(String, &Evaluation)]) -> Table {
    let mut table = Table::new([heading]);
    rows.iter().for_each(|(name, _)| table.push([name]));
    for figure in Figure::HEADLINE {
        table.push_column(figure.name, rows.iter().map(|row| figure.text(row.1)));
    }
    table
}

/// The radius and error of each fix that has both, smallest radius first.
pub(crate) fn errors_by_radius(outcomes: &[Outcome]) -> Vec<(f64, f64)> {
    let mut pairs: Vec<_> =
        outcomes.iter().filter_map(|outcome| outcome.radius.zip(outcome.error)).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs
}

fn share_within(outcomes: &[Outcome], limit: impl Fn(&Outcome) -> Option<f64>) -> Option<f64> {
    let is_within = |outcome: &Outcome| {
        outcome.error.zip(limit(outcome)).is_some_and(|(error, limit)| error <= limit)
    };
    mean(outcomes.iter().filter(|outcome| outcome.has_position).map(is_within))
}

/// A plain sum, so that a share of hits is exactly their count over the total. `None` if empty.
pub(crate) fn mean<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Option<f64> {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (count > 0.0).then(|| sum / count)
}
