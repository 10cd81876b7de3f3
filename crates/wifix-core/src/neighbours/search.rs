//! Queries against a [`NeighbourIndex`].

use std::sync::Arc;

use super::{Lanes, Metric, NeighbourIndex};
use crate::Row;
use crate::simd::{LANES, vectorised};

/// An indexed row, and how far it is from a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// Its number among the indexed rows.
    pub row: u32,
    /// Its distance.
    pub distance: f32,
}

/// The working memory for a series of searches on one thread.
#[derive(Debug)]
pub struct Searcher<'a> {
    index: &'a NeighbourIndex,
    norms: Arc<Vec<Lanes>>,
    /// For each block, its place in `overlaps`. Place 0 stays zero, for blocks that a query misses.
    places: Vec<u32>,
    /// How much less each distance is than the two norms together.
    overlaps: Vec<Lanes>,
    found: Vec<Neighbour>,
}

impl<'a> Searcher<'a> {
    pub(super) fn new(index: &'a NeighbourIndex, unavailable: &[u32]) -> Self {
        let norms = index.last_norms.get(unavailable, || index.norms_without(unavailable));
        let overlaps = Vec::with_capacity(norms.len().min(1024) + 1);
        Self { index, places: vec![0; norms.len()], norms, overlaps, found: Vec::new() }
    }

    /// The `count` nearest rows, nearest first. Of equally near rows, the earlier come first.
    pub fn nearest(&mut self, query: Row<'_>, count: usize) -> &[Neighbour] {
        let key = |neighbour: &Neighbour| (neighbour.distance.to_bits(), neighbour.row);
        let count = count.max(1);
        self.visit(query, f32::MAX, |found, reach| {
            // Trimming now and then is cheaper than keeping the best in order.
            if found.len() / 2 >= count {
                *reach = found.select_nth_unstable_by_key(count - 1, key).1.distance;
                found.truncate(count);
            }
        });
        self.found.sort_unstable_by_key(key);
        self.found.truncate(count);
        self.finish()
    }

    /// Every row within `radius`, in no particular order.
    pub fn within(&mut self, query: Row<'_>, radius: f32) -> &[Neighbour] {
        let reach = if self.index.metric == Metric::Euclidean { radius * radius } else { radius };
        self.visit(query, reach.min(f32::MAX), |_, _| {});
        self.finish()
    }

    /// Euclidean distances are compared as squares until here.
    fn finish(&mut self) -> &[Neighbour] {
        if self.index.metric == Metric::Euclidean {
            self.found
                .iter_mut()
                .for_each(|neighbour| neighbour.distance = neighbour.distance.sqrt());
        }
        &self.found
    }

    /// Collects the rows within `reach`, which `tighten` may lower after each block that has some.
    fn visit(
        &mut self,
        query: Row<'_>,
        mut reach: f32,
        mut tighten: impl FnMut(&mut Vec<Neighbour>, &mut f32),
    ) {
        let metric = self.index.metric;
        let query_norm = metric.norm(query);
        self.found.clear();
        vectorised(
            #[inline(always)]
            || {
                match metric {
                    Metric::Euclidean => self.overlap(query, |a, b| 2.0 * a * b),
                    _ => self.overlap(query, |a, b| a.abs() + b.abs() - (a - b).abs()),
                }
                // Blocks that the query meets come first, since they make the reach small.
                for met in [true, false] {
                    if !met && reach < if metric == Metric::Sorensen { 1.0 } else { query_norm } {
                        break;
                    }
                    for (block, (&place, norms)) in
                        self.places.iter().zip(self.norms.iter()).enumerate()
                    {
                        if (place != 0) != met {
                            continue;
                        }
                        let distances =
                            distances(metric, query_norm, norms, &self.overlaps[place as usize]);
                        if distances.iter().fold(false, |any, &distance| any | (distance <= reach))
                        {
                            let rows = self.index.order[block * LANES..].iter().zip(distances);
                            let near = rows.filter(|entry| entry.1 <= reach);
                            self.found.extend(near.map(|(&row, distance)| Neighbour {
                                row,
                                distance: distance.max(0.0),
                            }));
                            tighten(&mut self.found, &mut reach);
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn overlap(&mut self, query: Row<'_>, shared: impl Fn(f32, f32) -> f32) {
        self.places.fill(0);
        self.overlaps.clear();
        self.overlaps.push(Lanes::default());
        for (column, value) in query.iter() {
            for (block, values) in self.index.column(column) {
                let place = &mut self.places[block];
                if *place == 0 {
                    *place = self.overlaps.len() as u32;
                    self.overlaps.push(Lanes::default());
                }
                let totals = &mut self.overlaps[*place as usize].0;
                *totals = std::array::from_fn(|lane| totals[lane] + shared(value, values.0[lane]));
            }
        }
    }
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
