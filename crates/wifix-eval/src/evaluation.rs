//! The accuracy of a set of fixes.

use std::fmt;

use serde::Serialize;
use wifix_core::{Fix, Labels, Source, Status, Survey};
use wifix_math::stats::quantile;

use crate::figure::{mean, sorted_quantile};
use crate::outcome::score;
use crate::{Figure, Outcome, Result, Table};

/// Fewer errors than this may be anything.
const LEAST_TO_DOUBT: usize = 20;
/// Scans are taken to be spread over at least this many metres.
const LEAST_EXTENT: f64 = 50.0;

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
        Some(Self {
            mean: Figure::MEAN.of(outcomes)?,
            median: Figure::MEDIAN.of(outcomes)?,
            p75: Figure::P75.of(outcomes)?,
            p95: Figure::P95.of(outcomes)?,
            rmse: Figure::RMSE.of(outcomes)?,
            min: Figure::MIN.of(outcomes)?,
            max: Figure::MAX.of(outcomes)?,
            within_1_5_m: Figure::WITHIN_1_5_M.of(outcomes)?,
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
        let is_unlabelled = |outcome: &&Outcome| {
            let hit = outcome.building_hit.or(outcome.floor_hit).or(outcome.place_hit);
            !outcome.has_position && hit.is_none()
        };
        Self {
            scans: outcomes.len(),
            located: count(Status::Located),
            unknown: count(Status::Unknown),
            no_signal: count(Status::NoSignal),
            unlabelled: outcomes.iter().filter(is_unlabelled).count(),
            error: ErrorStats::of(&outcomes),
            building_hit_rate: Figure::BUILDING.of(&outcomes),
            floor_hit_rate: Figure::FLOOR.of(&outcomes),
            place_hit_rate: Figure::PLACE.of(&outcomes),
            evaal_error: Figure::EVAAL.of(&outcomes),
            radius_coverage: Figure::COVERAGE.of(&outcomes),
            mean_radius: Figure::RADIUS.of(&outcomes),
            error_of_tightest_quarter: Figure::TIGHTEST.of(&outcomes),
            error_of_widest_quarter: Figure::WIDEST.of(&outcomes),
            mean_confidence: Figure::CONFIDENCE.of(&outcomes),
            wholly_right: Figure::RIGHT.of(&outcomes),
            outcomes,
        }
    }

    /// The score of each scan, in input order.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The value of a figure, if it applies.
    pub fn figure(&self, figure: Figure) -> Option<f64> {
        figure.of(&self.outcomes)
    }

    pub(crate) fn cell(&self, figure: Figure) -> Option<String> {
        self.figure(figure).map(|value| figure.text(value))
    }

    /// The horizontal errors in metres, in input order, of the scans that have one.
    pub fn errors(&self) -> impl Iterator<Item = f64> + Clone {
        self.outcomes.iter().filter_map(|outcome| outcome.error)
    }

    /// The share of scans whose error is at most `metres`, or `None` without coordinates.
    pub fn share_within(&self, metres: f64) -> Option<f64> {
        self.figure(Figure::within("", "", metres))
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
        let mut errors = Vec::from_iter(self.errors());
        errors.sort_by(f64::total_cmp);
        let at = |percent: f64| Some((sorted_quantile(&errors, percent / 100.0)?, percent));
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
        for figure in Figure::ALL {
            if let Some(value) = self.cell(figure) {
                table.push([figure.name, &value]);
            }
        }
        table
    }

    /// Sentences on which scans the figures leave out, or treat specially.
    pub fn notes(&self) -> Vec<String> {
        let is_withheld = |it: &&Outcome| it.status == Status::Unknown && it.guess.is_none();
        let withheld = self.outcomes.iter().filter(is_withheld).count();
        let missed = "are left out of the error figures, and are misses in the rates and shares";
        let notes = [
            (self.no_signal, "No-signal", missed),
            (self.unknown - withheld, "Unknown", "are scored by their best guess"),
            (withheld, "Unknown", missed),
            (self.unlabelled, "Unlabelled", "are left out of every figure"),
        ];
        let applying = notes.into_iter().filter(|note| note.0 > 0);
        let notes = applying.map(|(count, kind, fate)| format!("{kind} scans ({count}) {fate}."));
        notes.chain(self.doubt().map(String::from)).collect()
    }

    /// Why the errors are too good or too bad to be true, if they are.
    fn doubt(&self) -> Option<&'static str> {
        let errors = self.error.filter(|_| self.errors().count() >= LEAST_TO_DOUBT)?;
        let mut taken = self.outcomes.iter().filter_map(|outcome| outcome.truth.position);
        let first = taken.next()?;
        let extent =
            taken.filter_map(|position| position.distance(first)).fold(LEAST_EXTENT, f64::max);
        let exact = "Every fix is exact: check that they are not the true positions, or of scans that were trained on.";
        let far = "Most fixes are far from all the scans: check their origin, their unit and the order of their axes.";
        (errors.max < 1e-3).then_some(exact).or((errors.median > 2.0 * extent).then_some(far))
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.table())?;
        let notes = self.notes();
        if notes.is_empty() { Ok(()) } else { write!(formatter, "\n\n{}", notes.join("\n")) }
    }
}

/// A row of headline figures for each named evaluation, without the columns that none has.
pub(crate) fn side_by_side(heading: &str, rows: &[(String, &Evaluation)]) -> Table {
    let mut table = Table::new([heading]);
    rows.iter().for_each(|(name, _)| table.push([name]));
    for figure in Figure::HEADLINE {
        table.push_column(figure.name, rows.iter().map(|row| row.1.cell(figure)));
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
