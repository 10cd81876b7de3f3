//! Several pipelines, measured on the same scans and compared in pairs.

mod row;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

pub use row::{ComparisonRow, Cost, Measurement};

use crate::estimate::LEAST_CLUSTERS;
use crate::format::{bytes, duration, one_line};
use crate::{Estimate, Figure, Table, Verdict};

const BRACKETS: &str =
    "Brackets hold 95% intervals, from resampling whole points, walks or groups.";

/// Pipelines side by side. It serialises as an array with an object for each.
#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// One for each pipeline.
    pub rows: Vec<ComparisonRow>,
    /// What says which is better. Without it, the mean error or else the place hit rate.
    pub decided_by: Option<Figure>,
}

/// One pipeline's figure less another's, on the same scans.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// The figure.
    pub figure: Figure,
    /// The difference.
    pub estimate: Estimate,
}

impl Difference {
    /// `None` unless both have the figure, from the same scans.
    pub fn new(figure: Figure, row: &ComparisonRow, other: &ComparisonRow) -> Option<Self> {
        let both = row.estimate(figure).zip(other.estimate(figure));
        let (ours, theirs) = both.filter(|_| row.is_paired_with(other))?;
        Some(Self { figure, estimate: ours.paired(&theirs, |a, b| a - b) })
    }

    /// How the first pipeline stands to the other.
    pub fn verdict(&self) -> Verdict {
        match self.estimate.interval().map(|ends| ends.map(|end| self.figure.loss(end))) {
            Some([a, b]) if a.max(b) < 0.0 => Verdict::Better,
            Some([a, b]) if a.min(b) > 0.0 => Verdict::Worse,
            Some(_) => Verdict::TooCloseToCall,
            None => Verdict::TooFewToJudge,
        }
    }
}

/// Such as `-0.57 m (-0.80 to -0.31)`.
impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = if self.figure.is_share() { 100.0 } else { 1.0 };
        let signed = |value: f64| match scale * value {
            0.0 => "0".into(),
            // A verdict may rest on an end that would round to 0.
            tiny if tiny.abs() < 0.005 => format!("{tiny:+.4}"),
            value => format!("{value:+.2}"),
        };
        let unit = if self.figure.is_share() { "points" } else { "m" };
        formatter
            .write_str(&self.estimate.text(|value| format!("{} {unit}", signed(value)), signed))
    }
}

impl Comparison {
    /// The figure that says which is better, if every pipeline has one.
    pub fn figure(&self) -> Option<Figure> {
        Figure::deciding(self.decided_by, self.rows.iter().map(|row| &row.evaluation))
    }

    /// The pipelines by that figure, the best first.
    pub fn ranking(&self) -> Vec<&ComparisonRow> {
        let (figure, mut rows) = (self.figure(), Vec::from_iter(&self.rows));
        let loss = |row: &ComparisonRow| {
            figure.and_then(|it| Some(it.loss(row.evaluation.figure(it)?))).unwrap_or_default()
        };
        rows.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
        rows
    }

    /// Which is the most accurate, or that it is too close to call. `None` for a single pipeline.
    pub fn verdict(&self) -> Option<String> {
        let (figure, ranking) = (self.figure()?, self.ranking());
        let (leader, others) = ranking.split_first().filter(|(_, others)| !others.is_empty())?;
        let is_close = |other: &&&ComparisonRow| {
            Difference::new(figure, leader, other).is_none_or(|it| it.verdict() != Verdict::Better)
        };
        let close = Vec::from_iter(others.iter().filter(is_close).map(|row| row.pipeline.as_str()));
        Some(one_line(&match close[..] {
            [] => format!("The most accurate: {}", leader.pipeline),
            _ if leader.estimate(figure)?.interval().is_none() => "Too few points to judge".into(),
            _ => format!("Too close to call: {} and {}", leader.pipeline, close.join(" and ")),
        }))
    }

    /// Accuracy with its intervals, training time, time a fix and model size, one pipeline a row.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["Pipeline"]);
        self.rows.iter().for_each(|row| table.push([&row.pipeline]));
        let named = self.decided_by.filter(|figure| !Figure::HEADLINE.contains(figure));
        for figure in named.into_iter().chain(Figure::HEADLINE) {
            table.push_column(figure.name, self.rows.iter().map(|row| row.cell(figure)));
        }
        let mut column = |name, cell: fn(Cost) -> String| {
            table.push_column(name, self.rows.iter().map(|row| Some(cell(row.cost))));
        };
        column("Training", |cost| duration(Duration::from_secs_f64(cost.training_seconds)));
        column("A fix", |cost| duration(Duration::from_secs_f64(cost.seconds_per_fix)));
        column("Model", |cost| bytes(cost.model_bytes));
        table
    }

    /// Each pipeline against each that ranks below it. `None` if there is no pair.
    pub fn pairs(&self) -> Option<Table> {
        let (figure, ranking) = (self.figure()?, self.ranking());
        let difference = format!("Difference in {}", figure.name.to_lowercase());
        let mut table = Table::new(["Pipeline", "Against", &difference, "Verdict"]);
        for (rank, row) in ranking.iter().enumerate() {
            for other in &ranking[rank + 1..] {
                if let Some(it) = Difference::new(figure, row, other) {
                    table.push([
                        &row.pipeline,
                        &other.pipeline,
                        &it.to_string(),
                        &it.verdict().to_string(),
                    ]);
                }
            }
        }
        (!table.rows.is_empty()).then_some(table)
    }

    /// What the brackets mean, then each pipeline's [`Evaluation::notes`](crate::Evaluation::notes).
    pub fn notes(&self) -> Vec<String> {
        let estimate = self.figure().zip(self.rows.first()).and_then(|(it, row)| row.estimate(it));
        let brackets = match estimate.and_then(|estimate| estimate.interval()) {
            Some(_) if self.rows.iter().all(ComparisonRow::has_one_seed) => {
                format!(
                    "{BRACKETS} With one seed, they leave out the luck of the split and of training."
                )
            }
            Some(_) => BRACKETS.into(),
            None => format!(
                "There are no intervals, since under {LEAST_CLUSTERS} points or walks were tested."
            ),
        };
        let notes = |row: &ComparisonRow| {
            let name = one_line(&row.pipeline);
            row.evaluation.notes().into_iter().map(move |note| format!("{name}: {note}"))
        };
        std::iter::once(brackets).chain(self.rows.iter().flat_map(notes)).collect()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.table().with_brackets_below())?;
        let rest = [self.pairs().map(|table| table.to_string()), self.verdict()];
        let mut parts = rest.into_iter().flatten().chain([self.notes().join("\n")]);
        parts.try_for_each(|part| write!(formatter, "\n\n{part}"))
    }
}

#[derive(Serialize)]
struct RowRecord<'a> {
    #[serde(flatten)]
    row: &'a ComparisonRow,
    #[serde(flatten)]
    intervals: BTreeMap<String, Option<[f64; 2]>>,
    trainings: usize,
    against: Vec<PairRecord<'a>>,
}

#[derive(Serialize)]
struct PairRecord<'a> {
    pipeline: &'a str,
    figure: &'static str,
    difference: f64,
    interval: Option<[f64; 2]>,
    verdict: Verdict,
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let figure = self.figure();
        serializer.collect_seq(self.rows.iter().map(|row| {
            let interval = |figure: Figure| {
                (
                    format!("{}_interval", figure.key),
                    row.estimate(figure).and_then(|it| it.interval()),
                )
            };
            let others = self.rows.iter().filter(|other| !std::ptr::eq(row, *other));
            let against = others.filter_map(|other| {
                let difference = Difference::new(figure?, row, other)?;
                Some(PairRecord {
                    pipeline: &other.pipeline,
                    figure: difference.figure.key,
                    difference: difference.estimate.value,
                    interval: difference.estimate.interval(),
                    verdict: difference.verdict(),
                })
            });
            RowRecord {
                row,
                intervals: Figure::ALL
                    .into_iter()
                    .filter(|it| it.has_interval())
                    .map(interval)
                    .collect(),
                trainings: row.measurements().len(),
                against: against.collect(),
            }
        }))
    }
}
