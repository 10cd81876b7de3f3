//! The RBF kernel `exp(-gamma · ‖x - y‖²)` of some rows with many.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use wifix_core::{Features, Metric, Row};
use wifix_math::simd::{LANES, add_scaled, exp, vectorised};
use wifix_math::{Panels, Rows};

/// This many queries share each pass over dense rows.
const QUERIES_AT_ONCE: usize = 16;

/// The rows that queries are compared with.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Kernel {
    gamma: f32,
    pub rows: Features,
    #[serde(skip)]
    layout: OnceLock<Layout>,
}

#[derive(Debug, Clone)]
enum Layout {
    Dense(Panels),
    Sparse(ByColumn),
}

impl Kernel {
    pub fn new(rows: Features, gamma: f64) -> Self {
        Self { gamma: gamma as f32, rows, layout: OnceLock::new() }
    }

    /// Calls `each` with every query's number, and its kernel with each of the rows.
    #[inline(always)]
    pub fn for_each(&self, queries: &[Row<'_>], mut each: impl FnMut(usize, &[f32])) {
        let layout = self.layout.get_or_init(|| match self.rows.is_mostly_full() {
            true => Layout::Dense(Panels::of_rows(&self.rows)),
            false => Layout::Sparse(ByColumn::new(&self.rows)),
        });
        let count = self.rows.len();
        let mut cells = vec![0.0; QUERIES_AT_ONCE.min(queries.len()) * count];
        for (block, queries) in queries.chunks(QUERIES_AT_ONCE).enumerate() {
            if let Layout::Dense(panels) = layout {
                panels.distances(Metric::Euclidean, queries, &[], |query, first, squares| {
                    cells[query * count + first..][..squares.len()].copy_from_slice(squares);
                });
            }
            vectorised(
                #[inline(always)]
                || {
                    for (number, &query) in queries.iter().enumerate() {
                        let cells = &mut cells[number * count..][..count];
                        if let Layout::Sparse(by_column) = layout {
                            by_column.squared_distances(query, cells);
                        }
                        cells.iter_mut().for_each(|cell| *cell = exp(-self.gamma * *cell));
                        each(block * QUERIES_AT_ONCE + number, cells);
                    }
                },
            );
        }
    }
}

/// Rows turned on their side, so that a sparse row visits only its own columns.
#[derive(Debug, Clone)]
struct ByColumn {
    columns: Vec<Column>,
    squares: Vec<f32>,
}

#[derive(Debug, Clone)]
enum Column {
    Dense(Vec<f32>),
    Sparse(Vec<(u32, f32)>),
}

impl ByColumn {
    fn new(rows: &Features) -> Self {
        let arranged = |column: Row<'_>| {
            if column.values.len() * LANES < rows.len() {
                return Column::Sparse(column.iter().collect());
            }
            let mut cells = vec![0.0; rows.len()];
            column.write_dense(&mut cells);
            Column::Dense(cells)
        };
        Self {
            columns: rows.transposed().rows().map(arranged).collect(),
            squares: rows.rows().map(square).collect(),
        }
    }

    #[inline(always)]
    fn squared_distances(&self, row: Row<'_>, distances: &mut [f32]) {
        let own = square(row);
        distances.iter_mut().zip(&self.squares).for_each(|(sum, square)| *sum = own + square);
        for (column, value) in row.iter() {
            match &self.columns[column as usize] {
                Column::Dense(cells) => add_scaled(distances, -2.0 * value, cells),
                Column::Sparse(entries) => entries
                    .iter()
                    .for_each(|&(at, cell)| distances[at as usize] -= 2.0 * value * cell),
            }
        }
    }
}

fn square(row: Row<'_>) -> f32 {
    row.values.iter().map(|value| value * value).sum()
}
