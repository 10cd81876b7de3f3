//! The RBF kernel of one row with many.

use wifix_core::simd::{LANES, add_scaled, exp};
use wifix_core::{Features, Row};

/// Rows turned on their side, so that a sparse row visits only its own columns.
#[derive(Debug)]
pub(super) struct ByColumn {
    columns: Vec<Column>,
    squares: Vec<f32>,
}

#[derive(Debug)]
enum Column {
    Dense(Vec<f32>),
    Sparse(Vec<(u32, f32)>),
}

impl ByColumn {
    pub(super) fn new(rows: &Features) -> Self {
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

    /// The kernel between `row` and each of these rows.
    #[inline(always)]
    pub(super) fn kernel(&self, row: Row<'_>, gamma: f32) -> Vec<f32> {
        let mut distances = self.squares.clone();
        for (column, value) in row.iter() {
            match &self.columns[column as usize] {
                Column::Dense(cells) => add_scaled(&mut distances, -2.0 * value, cells),
                Column::Sparse(entries) => entries
                    .iter()
                    .for_each(|&(at, cell)| distances[at as usize] -= 2.0 * value * cell),
            }
        }
        let own = square(row);
        distances.iter_mut().for_each(|distance| *distance = exp(-gamma * (*distance + own)));
        distances
    }
}

fn square(row: Row<'_>) -> f32 {
    row.values.iter().map(|value| value * value).sum()
}
