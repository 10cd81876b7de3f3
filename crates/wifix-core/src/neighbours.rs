//! Exact nearest-neighbour search that only visits the columns a query has.
//!
//! Rows are sorted so that similar ones are adjacent, and cut into blocks of one vector's width.
//! Each column lists the blocks in which it has any entry, with their values side by side. A scan
//! hears few access points, so a search skips most blocks and handles the rest a vector at a time.

mod search;

use serde::{Deserialize, Serialize};

pub use search::{Neighbour, Searcher};

use crate::simd::{LANES, vectorised};
use crate::{Error, Features, Memo, Result, Row};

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

impl Metric {
    /// What a value adds to the distance when the other row has nothing in its column.
    #[inline(always)]
    fn weight(self, value: f32) -> f32 {
        if self == Self::Euclidean { value * value } else { value.abs() }
    }

    fn norm(self, row: Row<'_>) -> f32 {
        row.values.iter().map(|&value| self.weight(value)).sum()
    }
}

/// One value for each row of a block.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// Rows, arranged for search.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Stored<Features>")]
pub struct NeighbourIndex {
    rows: Features,
    metric: Metric,
    /// The row in each lane of each block.
    order: Vec<u32>,
    /// The norm of those rows; infinite in the lanes past the last.
    norms: Vec<Lanes>,
    last_norms: Memo<Vec<Lanes>>,
    /// Where each column's entries start in `blocks` and `values`.
    starts: Vec<usize>,
    blocks: Vec<u32>,
    values: Vec<Lanes>,
}

#[derive(Serialize, Deserialize)]
struct Stored<F> {
    rows: F,
    metric: Metric,
}

impl Serialize for NeighbourIndex {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { rows: &self.rows, metric: self.metric }.serialize(serializer)
    }
}

impl TryFrom<Stored<Features>> for NeighbourIndex {
    type Error = Error;

    fn try_from(stored: Stored<Features>) -> Result<Self> {
        Self::new(stored.rows, stored.metric)
    }
}

impl NeighbourIndex {
    /// The widest rows that can be indexed.
    pub const MAX_WIDTH: usize = 1 << 24;

    /// Indexes the rows. An absent entry counts as 0.
    pub fn new(rows: Features, metric: Metric) -> Result<Self> {
        rows.check_for_fit()?;
        if rows.width() > Self::MAX_WIDTH {
            return Err(Error::Data(format!(
                "{} columns are more than the limit of {}",
                rows.width(),
                Self::MAX_WIDTH
            )));
        }
        let mut keyed: Vec<([u32; 3], u32)> = rows.rows().map(largest_columns).zip(0..).collect();
        keyed.sort_unstable();
        let order: Vec<u32> = keyed.into_iter().map(|(_, row)| row).collect();

        let mut starts = vec![0; rows.width() + 1];
        let mut last_block = vec![u32::MAX; rows.width()];
        for (slot, &row) in order.iter().enumerate() {
            let block = (slot / LANES) as u32;
            for &column in rows.row(row as usize).columns {
                let is_new = std::mem::replace(&mut last_block[column as usize], block) != block;
                starts[column as usize + 1] += usize::from(is_new);
            }
        }
        (0..rows.width()).for_each(|column| starts[column + 1] += starts[column]);

        let mut ends = starts.clone();
        let mut blocks = vec![0; starts[rows.width()]];
        let mut values = vec![Lanes::default(); blocks.len()];
        let mut norms = vec![Lanes([f32::INFINITY; LANES]); order.len().div_ceil(LANES)];
        last_block.fill(u32::MAX);
        for (slot, &row) in order.iter().enumerate() {
            let (block, lane, row) = ((slot / LANES) as u32, slot % LANES, rows.row(row as usize));
            norms[block as usize].0[lane] = metric.norm(row);
            for (column, value) in row.iter() {
                let end = &mut ends[column as usize];
                *end += usize::from(
                    std::mem::replace(&mut last_block[column as usize], block) != block,
                );
                blocks[*end - 1] = block;
                values[*end - 1].0[lane] = value;
            }
        }
        Ok(Self { rows, metric, order, norms, last_norms: Memo::default(), starts, blocks, values })
    }

    /// The indexed rows.
    pub fn rows(&self) -> &Features {
        &self.rows
    }

    /// Prepares searches that leave the `unavailable` columns out of every distance.
    pub fn searcher(&self, unavailable: &[u32]) -> Searcher<'_> {
        Searcher::new(self, unavailable)
    }

    fn norms_without(&self, unavailable: &[u32]) -> Vec<Lanes> {
        let mut norms = self.norms.clone();
        vectorised(
            #[inline(always)]
            || {
                for &column in unavailable {
                    for (block, values) in self.column(column) {
                        for (norm, &value) in norms[block].0.iter_mut().zip(&values.0) {
                            *norm = (*norm - self.metric.weight(value)).max(0.0);
                        }
                    }
                }
            },
        );
        norms
    }

    /// The blocks in which a column has entries, with their values.
    #[inline(always)]
    fn column(&self, column: u32) -> impl Iterator<Item = (usize, &Lanes)> {
        let entries = self
            .starts
            .get(column as usize..column as usize + 2)
            .map_or(0..0, |ends| ends[0]..ends[1]);
        self.blocks[entries.clone()].iter().map(|&block| block as usize).zip(&self.values[entries])
    }
}

/// The columns of a row's three largest values. Scans that share them were taken close together.
fn largest_columns(row: Row<'_>) -> [u32; 3] {
    let mut largest = [(u32::MAX, f32::NEG_INFINITY); 3];
    for mut entry in row.iter() {
        for held in &mut largest {
            if entry.1 > held.1 {
                std::mem::swap(held, &mut entry);
            }
        }
    }
    largest.map(|entry| entry.0)
}
