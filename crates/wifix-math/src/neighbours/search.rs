//! Queries against a [`NeighbourIndex`].

use super::sparse::Scratch;
use super::{Layout, Metric, NeighbourIndex};
use crate::{Row, Rows};

/// This many queries share each pass over a dense index.
const QUERIES_AT_ONCE: usize = 64;

/// An indexed row, and how far it is from a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// Its number among the indexed rows.
    pub row: u32,
    /// Its distance.
    pub distance: f32,
}

/// The best rows so far for one query. Euclidean distances are squares until the end.
#[derive(Debug, Clone, Default)]
pub(super) struct Candidates {
    found: Vec<Neighbour>,
    /// How many are wanted.
    count: usize,
    /// No row beyond this is.
    pub reach: f32,
}

impl Candidates {
    #[inline(always)]
    pub fn offer(&mut self, row: u32, distance: f32) {
        if distance <= self.reach {
            self.found.push(Neighbour { row, distance: distance.max(0.0) });
            // Trimming now and then is cheaper than keeping the best in order.
            if self.found.len() / 2 >= self.count {
                self.reach = self.found.select_nth_unstable_by_key(self.count - 1, rank).1.distance;
                self.found.truncate(self.count);
            }
        }
    }

    fn finish(&mut self, metric: Metric) {
        if self.count < usize::MAX {
            self.found.sort_unstable_by_key(rank);
            self.found.truncate(self.count);
        }
        if metric == Metric::Euclidean {
            self.found.iter_mut().for_each(|near| near.distance = near.distance.sqrt());
        }
    }
}

/// The bits of non-negative floats order as the floats do.
fn rank(neighbour: &Neighbour) -> u64 {
    u64::from(neighbour.distance.to_bits()) << 32 | u64::from(neighbour.row)
}

/// The working memory for a series of searches on one thread.
#[derive(Debug)]
pub struct Searcher<'a, R: Rows> {
    index: &'a NeighbourIndex<R>,
    unavailable: &'a [u32],
    scratch: Option<Scratch>,
    /// One for each query of the last search.
    candidates: Vec<Candidates>,
}

impl<'a, R: Rows> Searcher<'a, R> {
    pub(super) fn new(index: &'a NeighbourIndex<R>, unavailable: &'a [u32]) -> Self {
        Self { index, unavailable, scratch: None, candidates: Vec::new() }
    }

    /// The `count` nearest rows, nearest first. Of equally near rows, the earlier come first.
    pub fn nearest(&mut self, query: Row<'_>, count: usize) -> &[Neighbour] {
        self.search(&[query], count.clamp(1, usize::MAX - 1), f32::MAX);
        &self.candidates[0].found
    }

    /// Calls `each` with the [`Searcher::nearest`] rows of every query, in order.
    pub fn for_each_nearest(
        &mut self,
        queries: &R,
        count: usize,
        mut each: impl FnMut(&[Neighbour]),
    ) {
        let queries = Vec::from_iter((0..queries.height()).map(|query| queries.row(query)));
        for queries in queries.chunks(QUERIES_AT_ONCE) {
            self.search(queries, count.clamp(1, usize::MAX - 1), f32::MAX);
            self.candidates.iter().for_each(|candidates| each(&candidates.found));
        }
    }

    /// Every row within `radius`, in no particular order.
    pub fn within(&mut self, query: Row<'_>, radius: f32) -> &[Neighbour] {
        let reach = if self.index.metric == Metric::Euclidean { radius * radius } else { radius };
        self.search(&[query], usize::MAX, reach.min(f32::MAX));
        &self.candidates[0].found
    }

    fn search(&mut self, queries: &[Row<'_>], count: usize, reach: f32) {
        let NeighbourIndex { rows, metric, layout } = self.index;
        self.candidates.resize_with(queries.len(), Candidates::default);
        for candidates in &mut self.candidates {
            candidates.found.clear();
            (candidates.count, candidates.reach) = (count, reach);
        }
        match layout {
            Layout::Dense(panels) => panels.distances(
                *metric,
                queries,
                self.unavailable,
                #[inline(always)]
                |query, first, distances| {
                    let candidates = &mut self.candidates[query];
                    let reach = candidates.reach;
                    if distances.iter().fold(false, |any, &distance| any | (distance <= reach)) {
                        for (row, &distance) in (first as u32..).zip(distances) {
                            candidates.offer(row, distance);
                        }
                    }
                },
            ),
            Layout::Sparse(blocks) => {
                let scratch = self.scratch.get_or_insert_with(|| blocks.scratch(self.unavailable));
                for (&query, candidates) in queries.iter().zip(&mut self.candidates) {
                    let exact = |row: u32| {
                        metric.summed_differences(query, rows.row(row as usize), self.unavailable)
                    };
                    blocks.search(query, scratch, candidates, exact);
                }
            }
        }
        self.candidates.iter_mut().for_each(|candidates| candidates.finish(*metric));
    }
}
