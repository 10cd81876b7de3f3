//! Each figure of an evaluation: its name, its unit and how it is worked out.

use crate::format::{metres, percent};
use crate::{Error, Evaluation, Outcome};

/// One measure of accuracy, such as the mean error. It parses from its key.
#[derive(Debug, Clone, Copy)]
pub struct Figure {
    /// Its name in JSON and in tables for programs.
    pub key: &'static str,
    /// Its name for people.
    pub name: &'static str,
    is_share: bool,
    statistic: Statistic,
}

#[derive(Debug, Clone, Copy)]
enum Statistic {
    Mean(fn(&Outcome) -> Option<f64>),
    /// The share of scans with at most this error.
    Within(f64),
    /// The rest are of the errors.
    Quantile(f64),
    RootMeanSquare,
    TightestQuarter,
    WidestQuarter,
}

use Statistic::*;

// Each constant's key and name say what it is, and `Evaluation` has the definitions.
#[allow(missing_docs)]
impl Figure {
    pub const MEAN: Self = Self::metres("mean_error", "Mean error", Mean(|scan| scan.error));
    pub const MEDIAN: Self = Self::metres("median_error", "Median error", Quantile(0.5));
    pub const P75: Self = Self::metres("p75_error", "75th percentile", Quantile(0.75));
    pub const P95: Self = Self::metres("p95_error", "95th percentile", Quantile(0.95));
    pub const MIN: Self = Self::metres("min_error", "Least error", Quantile(0.0));
    pub const MAX: Self = Self::metres("max_error", "Largest error", Quantile(1.0));
    pub const RMSE: Self = Self::metres("rmse", "RMSE", RootMeanSquare);
    pub const WITHIN_1_5_M: Self = Self::within("within_1_5_m", "Within 1.5 m", 1.5);
    pub const BUILDING: Self =
        Self::share("building_hit_rate", "Building right", |scan| scan.building_hit.map(f64::from));
    pub const FLOOR: Self =
        Self::share("floor_hit_rate", "Floor right", |scan| scan.floor_hit.map(f64::from));
    pub const PLACE: Self =
        Self::share("place_hit_rate", "Place right", |scan| scan.place_hit.map(f64::from));
    pub const EVAAL: Self = Self::metres("evaal_error", "EvAAL error", Mean(|it| it.evaal_error));
    pub const COVERAGE: Self = Self::share("radius_coverage", "Within radius", |scan| {
        scan.is_within(scan.radius).map(f64::from)
    });
    pub const RADIUS: Self =
        Self::metres("mean_radius", "Mean radius", Mean(|scan| scan.error.and(scan.radius)));
    pub const TIGHTEST: Self =
        Self::metres("error_of_tightest_quarter", "Error, tightest quarter", TightestQuarter);
    pub const WIDEST: Self =
        Self::metres("error_of_widest_quarter", "Error, widest quarter", WidestQuarter);
    pub const CONFIDENCE: Self = Self::share("mean_confidence", "Mean confidence", |scan| {
        scan.is_right().and(scan.confidence)
    });
    pub const RIGHT: Self =
        Self::share("wholly_right", "Wholly right", |scan| scan.is_right().map(f64::from));
}

impl Figure {
    /// Every figure that is printed, in order.
    pub const ALL: [Self; 17] = [
        Self::MEAN,
        Self::MEDIAN,
        Self::P75,
        Self::P95,
        Self::MAX,
        Self::RMSE,
        Self::WITHIN_1_5_M,
        Self::BUILDING,
        Self::FLOOR,
        Self::PLACE,
        Self::EVAAL,
        Self::COVERAGE,
        Self::RADIUS,
        Self::TIGHTEST,
        Self::WIDEST,
        Self::CONFIDENCE,
        Self::RIGHT,
    ];
    /// The figures by which groups of scans, or pipelines, are set side by side.
    pub(crate) const HEADLINE: [Self; 6] =
        [Self::MEAN, Self::MEDIAN, Self::P95, Self::FLOOR, Self::PLACE, Self::COVERAGE];
    /// Those that can say which pipeline is better. Unless one is named, the first that applies does.
    pub const DECISIVE: [Self; 10] = [
        Self::MEAN,
        Self::PLACE,
        Self::FLOOR,
        Self::BUILDING,
        Self::MEDIAN,
        Self::P75,
        Self::P95,
        Self::RMSE,
        Self::WITHIN_1_5_M,
        Self::EVAAL,
    ];

    /// The share of scans whose error is at most `metres`.
    pub const fn within(key: &'static str, name: &'static str, metres: f64) -> Self {
        Self { key, name, is_share: true, statistic: Within(metres) }
    }

    const fn metres(key: &'static str, name: &'static str, statistic: Statistic) -> Self {
        Self { key, name, is_share: false, statistic }
    }

    const fn share(key: &'static str, name: &'static str, of: fn(&Outcome) -> Option<f64>) -> Self {
        Self { key, name, is_share: true, statistic: Mean(of) }
    }

    /// The figure that is `named`, or else the first decisive one, if all the evaluations have it.
    pub fn deciding<'a>(
        named: Option<Self>,
        evaluations: impl Iterator<Item = &'a Evaluation> + Clone,
    ) -> Option<Self> {
        let mut figures =
            Self::DECISIVE.into_iter().filter(|it| named.is_none_or(|named| named == *it));
        figures.find(|&figure| evaluations.clone().all(|it| it.figure(figure).is_some()))
    }

    /// Whether it runs from 0 to 1. If not, it is in metres.
    pub fn is_share(self) -> bool {
        self.is_share
    }

    /// A value, or a difference, with its sign such that less is better.
    pub fn loss(self, value: f64) -> f64 {
        if self.is_share { -value } else { value }
    }

    /// A value with its unit.
    pub fn text(self, value: f64) -> String {
        if self.is_share { percent(value) } else { metres(value) }
    }

    /// A value as [`Figure::text`] gives it, without the unit.
    pub(crate) fn number(self, value: f64) -> String {
        if self.is_share { format!("{:.1}", 100.0 * value) } else { format!("{value:.2}") }
    }

    /// Its value over these scans, if it applies to them.
    pub fn of(self, outcomes: &[Outcome]) -> Option<f64> {
        self.reduce(&Vec::from_iter(self.terms(outcomes).iter().map(|term| term.1)))
    }

    /// Resampling says nothing about the largest error, since it never gives a larger one.
    pub(crate) fn has_interval(self) -> bool {
        !matches!(self.statistic, Quantile(0.0 | 1.0))
    }

    /// The index and value of each scan that counts, in the order that [`Figure::reduce`] needs.
    pub(crate) fn terms(self, outcomes: &[Outcome]) -> Vec<(usize, f64)> {
        let term = |scan: &Outcome| match self.statistic {
            Mean(of) => of(scan),
            Within(metres) => scan.is_within(Some(metres)).map(f64::from),
            Quantile(_) | RootMeanSquare => scan.error,
            TightestQuarter | WidestQuarter => scan.radius.and(scan.error),
        };
        let terms = outcomes.iter().enumerate().filter_map(|(at, scan)| Some((at, term(scan)?)));
        let mut terms = Vec::from_iter(terms);
        let radius = |term: &(usize, f64)| outcomes[term.0].radius.unwrap_or_default();
        match self.statistic {
            _ if self == Self::COVERAGE && Self::RADIUS.of(outcomes).is_none() => terms.clear(),
            Quantile(_) => terms.sort_by(|a, b| a.1.total_cmp(&b.1)),
            TightestQuarter | WidestQuarter => {
                terms.sort_by(|a, b| radius(a).total_cmp(&radius(b)))
            }
            _ => {}
        }
        terms
    }

    /// The figure, from the values of some or all of its terms.
    pub(crate) fn reduce(self, values: &[f64]) -> Option<f64> {
        let (each, quarter) = (values.iter().copied(), values.len() / 4);
        match self.statistic {
            Mean(_) | Within(_) => mean(each),
            Quantile(share) => sorted_quantile(values, share),
            RootMeanSquare => mean(each.map(|error| error * error)).map(f64::sqrt),
            TightestQuarter => mean(each.take(quarter)),
            WidestQuarter => mean(each.rev().take(quarter)),
        }
    }
}

impl PartialEq for Figure {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// Only the figures in [`Figure::DECISIVE`] parse.
impl std::str::FromStr for Figure {
    type Err = Error;

    fn from_str(key: &str) -> Result<Self, Error> {
        let found = Self::DECISIVE.into_iter().find(|it| it.key.eq_ignore_ascii_case(key));
        found.ok_or_else(|| Error::Figure(Self::DECISIVE.map(|figure| figure.key).join(", ")))
    }
}

/// A plain sum, so that a share of hits is exactly their count over the total. `None` if empty.
pub(crate) fn mean<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Option<f64> {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Interpolated as NumPy does.
pub(crate) fn sorted_quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let rank = sorted.len().checked_sub(1)? as f64 * share;
    let (below, above) = (sorted[rank as usize], sorted[rank.ceil() as usize]);
    Some(above.min(below + (above - below) * rank.fract()))
}
