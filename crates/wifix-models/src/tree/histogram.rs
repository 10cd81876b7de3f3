//! Growing a shallow tree on dense rows, from histograms (as in LightGBM: Ke and others, 2017).
//!
//! Each column is cut into bins at its quantiles. A node sums its rows' targets by bin, and tries
//! a split after every bin. Only the smaller child is summed; the larger is the parent less that.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use wifix_core::{Features, Run};
use wifix_math::simd::{LANES, add_scaled, vectorised};

use super::split::between;
use super::{Growth, LEAF, Node, Tree};

const MAX_BINS: usize = 256;
/// The quantiles are taken over at most this many rows.
const SAMPLED_ROWS: usize = 8192;
/// A node with fewer rows than this does not repay another thread.
const LEAST_SHARED: usize = 256;

/// One value for each column of a group.
type Lanes = [f32; LANES];

/// Training rows as bin numbers, arranged once for any number of trees.
pub(crate) struct Bins {
    /// For each column, the highest value of each bin but the last.
    edges: Vec<Vec<f32>>,
    /// For each group of columns, the bins of each row.
    groups: Vec<Vec<[u8; LANES]>>,
    /// The most bins of any column.
    count: usize,
}

enum Subtree {
    Leaf(Vec<f32>),
    Split { column: usize, bin: usize, children: Box<[Subtree; 2]> },
}

impl Bins {
    pub fn new(features: &Features) -> Self {
        let (cells, width) = (features.to_dense(), features.width());
        let column = |column: usize| cells[column..].iter().copied().step_by(width);
        let (mut sampled, mut rng) = (Vec::from_iter(0..features.len()), Run::default().rng());
        let (sampled, _) = sampled.partial_shuffle(&mut rng, SAMPLED_ROWS);
        let sample =
            |column: usize| sampled.iter().map(|row| cells[row * width + column]).collect();
        let edges_of = |number| edges(sample(number), column(number));
        let edges: Vec<_> = (0..width).into_par_iter().map(edges_of).collect();
        let group = |(group, edges): (usize, &[Vec<f32>])| {
            let mut rows = vec![[0; LANES]; features.len()];
            for (lane, edges) in edges.iter().enumerate() {
                for (bins, value) in rows.iter_mut().zip(column(group * LANES + lane)) {
                    bins[lane] = edges.partition_point(|&edge| edge < value) as u8;
                }
            }
            rows
        };
        let groups = edges.par_chunks(LANES).enumerate().map(group).collect();
        Self { count: edges.iter().map(Vec::len).fold(0, usize::max) + 1, edges, groups }
    }

    /// A tree that tries every column. The targets must be dense, and the weights 0 or 1.
    pub fn grow(&self, &Growth { targets, weights, max_depth, min_leaf, .. }: &Growth<'_>) -> Tree {
        let grower =
            Grower { bins: self, targets: targets.values(), outputs: targets.width(), min_leaf };
        let mut rows =
            Vec::from_iter((0..weights.len() as u32).filter(|&row| weights[row as usize] > 0.0));
        let mut tree = Tree { nodes: Vec::new(), leaves: Features::sparse(targets.width()) };
        let histogram = grower.histogram(&rows);
        self.append(grower.subtree(&mut rows, histogram, max_depth), &mut tree);
        tree
    }

    fn append(&self, subtree: Subtree, tree: &mut Tree) {
        match subtree {
            Subtree::Leaf(mean) => {
                tree.nodes.push(Node {
                    column: LEAF,
                    threshold: 0.0,
                    right: tree.leaves.len() as u32,
                });
                tree.leaves.push((0..).zip(mean));
            }
            Subtree::Split { column, bin, children } => {
                let (at, [left, right]) = (tree.nodes.len(), *children);
                tree.nodes.push(Node {
                    column: column as u32,
                    threshold: self.edges[column][bin],
                    right: 0,
                });
                self.append(left, tree);
                tree.nodes[at].right = tree.nodes.len() as u32;
                self.append(right, tree);
            }
        }
    }
}

/// A column with few distinct values gets a bin for each, even for one that the sample missed.
fn edges(mut sample: Vec<f32>, all: impl Iterator<Item = f32>) -> Vec<f32> {
    sample.sort_unstable_by(f32::total_cmp);
    let mut distinct = sample.clone();
    distinct.dedup();
    if distinct.len() > MAX_BINS {
        let cuts = (1..MAX_BINS).map(|bin| bin * sample.len() / MAX_BINS);
        let mut edges = Vec::from_iter(cuts.map(|cut| between(sample[cut - 1], sample[cut])));
        edges.dedup();
        return edges;
    }
    for value in all {
        let at = distinct.partition_point(|&known| known < value);
        if distinct.get(at) != Some(&value) && distinct.len() < MAX_BINS {
            distinct.insert(at, value);
        }
    }
    distinct.windows(2).map(|pair| between(pair[0], pair[1])).collect()
}

struct Grower<'a> {
    bins: &'a Bins,
    targets: &'a [f32],
    outputs: usize,
    min_leaf: usize,
}

impl Grower<'_> {
    fn targets(&self, row: u32) -> &[f32] {
        &self.targets[row as usize * self.outputs..][..self.outputs]
    }

    /// For each group of columns and each bin: the number of rows, and the sum of each target.
    fn histogram(&self, rows: &[u32]) -> Vec<Lanes> {
        let (planes, groups) = (1 + self.outputs, &self.bins.groups);
        let mut histogram = vec![[0.0; LANES]; groups.len() * self.bins.count * planes];
        let together = if rows.len() < 4 * LEAST_SHARED { usize::MAX } else { 1 };
        let parts = histogram.par_chunks_mut(self.bins.count * planes).zip(groups);
        parts.with_min_len(together).for_each(|(sums, group)| match self.outputs {
            1 => self.add_rows(sums, group, rows, 1),
            outputs => self.add_rows(sums, group, rows, outputs),
        });
        histogram
    }

    /// Inlined, so that the usual single output is compiled apart.
    #[inline(always)]
    fn add_rows(&self, sums: &mut [Lanes], group: &[[u8; LANES]], rows: &[u32], outputs: usize) {
        for &row in rows {
            let targets = &self.targets[row as usize * outputs..][..outputs];
            for (lane, &bin) in group[row as usize].iter().enumerate() {
                let sums = &mut sums[usize::from(bin) * (1 + outputs)..][..1 + outputs];
                sums[0][lane] += 1.0;
                sums[1..].iter_mut().zip(targets).for_each(|(sum, target)| sum[lane] += target);
            }
        }
    }

    fn subtree(&self, rows: &mut [u32], mut histogram: Vec<Lanes>, depth: usize) -> Subtree {
        let mut mean = vec![0.0; self.outputs];
        rows.iter()
            .for_each(|&row| add_scaled(&mut mean, 1.0 / rows.len() as f32, self.targets(row)));
        let is_mixed = rows.iter().any(|&row| self.targets(row) != self.targets(rows[0]));
        let split = (depth > 0 && is_mixed && rows.len() / 2 >= self.min_leaf)
            .then(|| self.best_split(&histogram, &mean, rows.len()));
        let Some((column, bin)) = split.flatten() else { return Subtree::Leaf(mean) };

        let group = &self.bins.groups[column / LANES];
        let goes_left = |&row: &u32| usize::from(group[row as usize][column % LANES]) <= bin;
        let (count, cut) =
            (rows.len(), super::grow::partition(rows, &mut rows.to_vec(), goes_left));
        let (left, right) = rows.split_at_mut(cut);
        let is_left_smaller = left.len() < right.len();
        let mut smaller = Vec::new();
        if depth > 1 && left.len().max(right.len()) / 2 >= self.min_leaf {
            smaller = self.histogram(if is_left_smaller { left } else { right });
            vectorised(
                #[inline(always)]
                || add_scaled(histogram.as_flattened_mut(), -1.0, smaller.as_flattened()),
            );
        }
        let (of_left, of_right) =
            if is_left_smaller { (smaller, histogram) } else { (histogram, smaller) };
        let left = || self.subtree(left, of_left, depth - 1);
        let right = || self.subtree(right, of_right, depth - 1);
        let children =
            if count < LEAST_SHARED { (left(), right()) } else { rayon::join(left, right) };
        Subtree::Split { column, bin, children: Box::new(children.into()) }
    }

    /// The column and the last bin on the left that take most off the squared error.
    ///
    /// With `n` of the `N` rows on the left, and their targets' sum `s`, that is
    /// `N · ‖s - n · mean‖² / (n (N - n))`.
    fn best_split(&self, histogram: &[Lanes], mean: &[f32], rows: usize) -> Option<(usize, usize)> {
        let (planes, mut best, mut best_gain) = (1 + self.outputs, None, 0.0);
        let (mut sums, least) = (vec![[0.0; LANES]; self.outputs], self.min_leaf as f32);
        vectorised(
            #[inline(always)]
            || {
                for (group, bins) in histogram.chunks(self.bins.count * planes).enumerate() {
                    let [mut counts, mut gains, mut cuts] = [[0.0_f32; LANES]; 3];
                    sums.fill([0.0; LANES]);
                    for (bin, cells) in bins.chunks_exact(planes).enumerate() {
                        let (added, mut squares) = (cells[0], [0.0; LANES]);
                        for ((sums, cell), mean) in sums.iter_mut().zip(&cells[1..]).zip(mean) {
                            let (mut passed, cell) = (*sums, *cell);
                            for lane in 0..LANES {
                                passed[lane] += cell[lane] - added[lane] * mean;
                                squares[lane] += passed[lane] * passed[lane];
                            }
                            *sums = passed;
                        }
                        for lane in 0..LANES {
                            counts[lane] += added[lane];
                            let pairs = counts[lane] * (rows as f32 - counts[lane]);
                            let gain = squares[lane] / pairs;
                            let is_better = (counts[lane].min(rows as f32 - counts[lane]) >= least)
                                & (added[lane] > 0.0)
                                & (gain > gains[lane]);
                            gains[lane] = if is_better { gain } else { gains[lane] };
                            cuts[lane] = if is_better { bin as f32 } else { cuts[lane] };
                        }
                    }
                    for lane in 0..LANES {
                        if gains[lane] > best_gain {
                            (best, best_gain) =
                                (Some((group * LANES + lane, cuts[lane] as usize)), gains[lane]);
                        }
                    }
                }
            },
        );
        best
    }
}
