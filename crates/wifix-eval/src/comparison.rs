//! Several pipelines, measured on the same scans.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::evaluation::side_by_side;
use crate::format::{bytes, duration};
use crate::{Evaluation, Table};

/// The accuracy and cost of one pipeline. It serialises flat, with times in seconds.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ComparisonRow {
    /// The pipeline's name.
    pub pipeline: String,
    /// Its accuracy.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// How long it took to train.
    #[serde(rename = "training_seconds", serialize_with = "seconds")]
    pub training_time: Duration,
    /// How long one fix took, on average.
    #[serde(rename = "seconds_per_fix", serialize_with = "seconds")]
    pub time_per_fix: Duration,
    /// The size of its model file.
    pub model_bytes: u64,
}

fn seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs_f64())
}

/// Pipelines side by side. It serialises as an array of its rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Comparison {
    /// One for each pipeline.
    pub rows: Vec<ComparisonRow>,
}

impl Comparison {
    /// Adds a pipeline.
    pub fn push(
        &mut self,
        pipeline: impl Into<String>,
        evaluation: Evaluation,
        training_time: Duration,
        time_per_fix: Duration,
        model_bytes: u64,
    ) {
        let pipeline = pipeline.into();
        self.rows.push(ComparisonRow {
            pipeline,
            evaluation,
            training_time,
            time_per_fix,
            model_bytes,
        });
    }

    /// Accuracy, training time, time a fix and model size, one pipeline a row.
    pub fn table(&self) -> Table {
        let named: Vec<_> =
            self.rows.iter().map(|row| (row.pipeline.clone(), &row.evaluation)).collect();
        let mut table = side_by_side("Pipeline", &named);
        let mut column = |name, cell: fn(&ComparisonRow) -> String| {
            table.push_column(name, self.rows.iter().map(cell).map(Some));
        };
        column("Training", |row| duration(row.training_time));
        column("A fix", |row| duration(row.time_per_fix));
        column("Model", |row| bytes(row.model_bytes));
        table
    }

    /// Each pipeline's [`Evaluation::notes`], after its name.
    pub fn notes(&self) -> Vec<String> {
        let notes = |row: &ComparisonRow| {
            let name = crate::format::one_line(&row.pipeline);
            row.evaluation.notes().into_iter().map(move |note| format!("{name}: {note}"))
        };
        self.rows.iter().flat_map(notes).collect()
    }
}

impl FromIterator<ComparisonRow> for Comparison {
    fn from_iter<I: IntoIterator<Item = ComparisonRow>>(rows: I) -> Self {
        Self { rows: rows.into_iter().collect() }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().write_with_notes(formatter, &self.notes())
    }
}
