//! Exact nearest-neighbour search, on sparse rows and on dense ones.

mod search;
mod sparse;

use serde::{Deserialize, Serialize};

pub use search::{Neighbour, Searcher};
use sparse::Blocks;

use crate::{Error, Panels, Rows};

const MAX_WIDTH: usize = 1 << 24;

/// A distance between two rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The square root of the summed squares of the differences.
    Euclidean,
    /// The sum of the absolute differences.
    Manhattan,
    /// The Manhattan distance over the sum of both rows: 0 for equal rows, 1 for nothing in common.
    #[serde(alias = "sørensen")]
    Sorensen,
}

/// Rows, arranged for search. It is stored as the rows and the metric.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored<R>")]
pub struct NeighbourIndex<R: Rows> {
    rows: R,
    metric: Metric,
    #[serde(skip)]
    layout: Layout,
}

#[derive(Debug, Clone)]
enum Layout {
    Dense(Panels),
    Sparse(Blocks),
}

#[derive(Deserialize)]
struct Stored<R> {
    rows: R,
    metric: Metric,
}

impl<R: Rows> TryFrom<Stored<R>> for NeighbourIndex<R> {
    type Error = R::Error;

    fn try_from(stored: Stored<R>) -> Result<Self, R::Error> {
        Self::new(stored.rows, stored.metric)
    }
}

impl<R: Rows> NeighbourIndex<R> {
    /// Indexes the rows. An absent entry counts as 0.
    pub fn new(rows: R, metric: Metric) -> Result<Self, R::Error> {
        rows.validate()?;
        Error::limit_width("a neighbour search", MAX_WIDTH, rows.width())?;
        let layout = if metric != Metric::Sorensen && rows.is_mostly_full() {
            Layout::Dense(Panels::of_rows(&rows))
        } else {
            Layout::Sparse(Blocks::new(&rows, metric))
        };
        Ok(Self { rows, metric, layout })
    }

    /// The indexed rows.
    pub fn rows(&self) -> &R {
        &self.rows
    }

    /// The distance between them.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Prepares searches that leave the `unavailable` columns, ascending, out of every distance.
    ///
    /// A query must have no entry in those columns.
    pub fn searcher<'a>(&'a self, unavailable: &'a [u32]) -> Searcher<'a, R> {
        Searcher::new(self, unavailable)
    }
}
