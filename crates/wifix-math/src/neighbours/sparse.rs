//! The search of sparse rows, which only visits the columns that a query has.
//!
//! Rows are sorted so that similar ones are adjacent, and cut into blocks of one vector's width.
//! Each column lists the blocks in which it has any entry, with their values side by side. A search
//! skips most blocks, and handles the rest a vector at a time.
//!
//! A distance is the two rows' norms less their overlap. Where that leaves so little that rounding
//! matters, it is computed again from the differences.

use std::sync::Arc;

use super::Metric;
use super::search::Candidates;
use crate::simd::{LANES, vectorised};
use crate::{Memo, Row, Rows};

/// A distance under this share of the norms has lost half of its digits.
const CANCELLED: f32 = 1e-3;

impl Metric {
    /// What a value adds to the distance when the other row has nothing in its column.
    #[inline(always)]
    fn weight(self, value: f32) -> f32 {
        if self == Self::Euclidean { value * value } else { value.abs() }
    }

    fn norm(self, row: Row<'_>) -> f32 {
        row.values.iter().map(|&value| self.weight(value)).sum()
    }

    /// The Manhattan distance, or the square of the Euclidean.
    pub(super) fn summed_differences(self, query: Row<'_>, row: Row<'_>, skipped: &[u32]) -> f32 {
        let ours = query.iter().map(|(column, value)| value - row.get(column).unwrap_or(0.0));
        let is_extra = |column| query.get(column).is_none() && !skipped.contains(&column);
        let theirs = row.iter().filter(|entry| is_extra(entry.0)).map(|entry| entry.1);
        ours.chain(theirs).map(|gap| self.weight(gap)).sum()
    }
}

/// One value for each row of a block.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

#[derive(Debug, Clone)]
pub(super) struct Blocks {
    metric: Metric,
    /// The row in each lane of each block.
    order: Vec<u32>,
    /// The norm of those rows; infinite in the lanes past the last.
    norms: Arc<Vec<Lanes>>,
    last_norms: Memo<Vec<Lanes>>,
    /// Where each column's entries start in `blocks` and `values`.
    starts: Vec<usize>,
    blocks: Vec<u32>,
    values: Vec<Lanes>,
}

/// The working memory for a series of searches.
#[derive(Debug)]
pub(super) struct Scratch {
    /// Without the unavailable columns.
    norms: Arc<Vec<Lanes>>,
    /// Whether each block has an entry in one of the query's columns.
    met: Vec<bool>,
    /// How much less each distance is than the two norms together.
    overlaps: Vec<Lanes>,
}

impl Blocks {
    pub fn new(rows: &impl Rows, metric: Metric) -> Self {
        let keyed = (0..rows.height()).map(|row| (largest_columns(rows.row(row)), row as u32));
        let mut keyed = Vec::from_iter(keyed);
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
        let (norms, last_norms) = (Arc::new(norms), Memo::default());
        Self { metric, order, norms, last_norms, starts, blocks, values }
    }

    pub fn scratch(&self, unavailable: &[u32]) -> Scratch {
        let norms = match unavailable {
            [] => self.norms.clone(),
            _ => self.last_norms.get(unavailable, || self.norms_without(unavailable)),
        };
        Scratch {
            met: vec![false; norms.len()],
            overlaps: vec![Lanes::default(); norms.len()],
            norms,
        }
    }

    /// Offers the rows that may be within reach. `exact` gives one's distance the slow way.
    pub fn search(
        &self,
        query: Row<'_>,
        scratch: &mut Scratch,
        candidates: &mut Candidates,
        exact: impl Fn(u32) -> f32,
    ) {
        let (metric, query_norm) = (self.metric, self.metric.norm(query));
        // A Sørensen distance is a share of the norms already, so its rounding is always slight.
        let (doubt, unrelated) = match metric {
            Metric::Sorensen => (0.0, 1.0),
            _ => (CANCELLED * query_norm, query_norm),
        };
        vectorised(
            #[inline(always)]
            || {
                match metric {
                    Metric::Euclidean => self.overlap(query, scratch, |a, b| 2.0 * a * b),
                    Metric::Manhattan => {
                        self.overlap(query, scratch, |a, b| a.abs() + b.abs() - (a - b).abs())
                    }
                    // The same, for values that are never negative.
                    Metric::Sorensen => {
                        self.overlap(query, scratch, |a, b| 2.0 * if a < b { a } else { b })
                    }
                }
                // Blocks that the query meets come first, since they make the reach small.
                for met in [true, false] {
                    if !met && candidates.reach < unrelated {
                        break;
                    }
                    for (block, norms) in scratch.norms.iter().enumerate() {
                        if scratch.met[block] != met {
                            continue;
                        }
                        let distances =
                            distances(metric, query_norm, norms, &scratch.overlaps[block]);
                        let reach = candidates.reach.max(doubt);
                        if distances.iter().fold(false, |any, &gap| any | (gap <= reach)) {
                            for (&row, gap) in self.order[block * LANES..].iter().zip(distances) {
                                let is_doubtful = doubt > 0.0 && gap < doubt;
                                candidates.offer(row, if is_doubtful { exact(row) } else { gap });
                            }
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn overlap(&self, query: Row<'_>, scratch: &mut Scratch, shared: impl Fn(f32, f32) -> f32) {
        let (overlaps, met) = (scratch.overlaps.as_mut_slice(), scratch.met.as_mut_slice());
        for (overlap, met) in overlaps.iter_mut().zip(&mut *met) {
            if std::mem::take(met) {
                *overlap = Lanes::default();
            }
        }
        for (column, value) in query.iter() {
            for (block, values) in self.column(column) {
                let totals = overlaps[block].0;
                overlaps[block].0 =
                    std::array::from_fn(|lane| totals[lane] + shared(value, values.0[lane]));
                met[block] = true;
            }
        }
    }

    fn norms_without(&self, unavailable: &[u32]) -> Vec<Lanes> {
        let mut norms = self.norms.to_vec();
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

/// The columns of a row's three largest values. Rows that share them are likely to be near.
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

/// Lanes past the last row give infinity or NaN, neither of which is within any reach.
#[inline(always)]
fn distances(metric: Metric, query_norm: f32, norms: &Lanes, overlaps: &Lanes) -> [f32; LANES] {
    let totals: [f32; LANES] = std::array::from_fn(|lane| query_norm + norms.0[lane]);
    let differences: [f32; LANES] = std::array::from_fn(|lane| totals[lane] - overlaps.0[lane]);
    match metric {
        Metric::Sorensen => {
            std::array::from_fn(|lane| differences[lane] / (totals[lane] + f32::MIN_POSITIVE))
        }
        _ => differences,
    }
}
