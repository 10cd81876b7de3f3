//! Growing a tree on sparse rows.
//!
//! The non-zero cells are sorted once, by column and value. Each split divides that list in
//! order, so no node sorts anything or looks at a cell that holds 0.

use std::ops::Range;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use wifix_core::{Features, Rng};

use super::split::Tally;
use super::{LEAF, Node, Tree};

/// A cell that is not 0.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    column: u32,
    pub(super) row: u32,
    pub(super) value: f32,
}

/// Training rows, arranged once for any number of trees.
pub(crate) struct Table {
    entries: Vec<Entry>,
}

/// What one tree is grown on.
pub(crate) struct Growth<'a> {
    /// For each row, the numbers to predict.
    pub(crate) targets: &'a Features,
    /// For each row, how many times it counts: a whole number, which may be 0.
    pub(crate) weights: &'a [f32],
    /// How many of the columns that can split a node are tried.
    pub(crate) columns_tried: usize,
    pub(crate) max_depth: usize,
    /// The least weight on each side of a split.
    pub(crate) min_leaf: usize,
}

/// A node that has yet to be grown, as spans of the working lists.
struct Pending {
    rows: Range<usize>,
    entries: Range<usize>,
    depth: usize,
    right_child_of: Option<usize>,
}

impl Table {
    pub(crate) fn new(features: &Features) -> Self {
        let mut entries = Vec::with_capacity(features.values().len());
        for (row, cells) in (0..).zip(features.rows()) {
            let cells = cells.iter().filter(|cell| cell.1 != 0.0);
            entries.extend(cells.map(|(column, value)| Entry { column, row, value }));
        }
        entries.par_sort_by(|a, b| a.column.cmp(&b.column).then(a.value.total_cmp(&b.value)));
        Self { entries }
    }

    pub(crate) fn grow(&self, growth: &Growth<'_>, rng: &mut Rng) -> Tree {
        let counts = |row: u32| growth.weights[row as usize] > 0.0;
        let mut rows: Vec<u32> =
            (0..growth.weights.len() as u32).filter(|&row| counts(row)).collect();
        let mut entries: Vec<Entry> =
            self.entries.iter().copied().filter(|entry| counts(entry.row)).collect();
        let (mut spare_rows, mut spare_entries) = (rows.clone(), entries.clone());
        let mut goes_left = vec![false; growth.weights.len()];
        let mut tally = Tally::new(growth);
        let mut tree = Tree { nodes: Vec::new(), leaves: Features::sparse(growth.targets.width()) };

        let mut stack = vec![Pending {
            rows: 0..rows.len(),
            entries: 0..entries.len(),
            depth: 0,
            right_child_of: None,
        }];
        while let Some(node) = stack.pop() {
            let at = tree.nodes.len();
            if let Some(parent) = node.right_child_of {
                tree.nodes[parent].right = at as u32;
            }
            let (rows, entries) =
                (&mut rows[node.rows.clone()], &mut entries[node.entries.clone()]);
            let can_split = tally.start(rows) && node.depth < growth.max_depth;
            let split =
                can_split.then(|| best_split(&mut tally, entries, growth.columns_tried, rng));
            let Some((column, threshold)) = split.flatten() else {
                tree.nodes.push(Node {
                    column: LEAF,
                    threshold: 0.0,
                    right: tree.leaves.len() as u32,
                });
                tree.leaves.push(tally.mean());
                continue;
            };
            tree.nodes.push(Node { column: column[0].column, threshold, right: 0 });

            rows.iter().for_each(|&row| goes_left[row as usize] = 0.0 <= threshold);
            column
                .iter()
                .for_each(|entry| goes_left[entry.row as usize] = entry.value <= threshold);
            let row_cut =
                node.rows.start + partition(rows, &mut spare_rows, |&row| goes_left[row as usize]);
            let entry_cut = node.entries.start
                + partition(entries, &mut spare_entries, |entry| goes_left[entry.row as usize]);
            let depth = node.depth + 1;
            stack.push(Pending {
                rows: row_cut..node.rows.end,
                entries: entry_cut..node.entries.end,
                depth,
                right_child_of: Some(at),
            });
            stack.push(Pending {
                rows: node.rows.start..row_cut,
                entries: node.entries.start..entry_cut,
                depth,
                right_child_of: None,
            });
        }
        tree
    }
}

/// The entries of the best of some columns drawn at random, and the threshold.
fn best_split<'e>(
    tally: &mut Tally<'_>,
    entries: &'e [Entry],
    tried: usize,
    rng: &mut Rng,
) -> Option<(&'e [Entry], f32)> {
    let mut columns: Vec<&[Entry]> = entries.chunk_by(|a, b| a.column == b.column).collect();
    columns.shuffle(rng);
    let cuts = columns.into_iter().filter_map(|column| Some((column, tally.best_cut(column)?)));
    let best = cuts.take(tried).max_by(|a, b| a.1.score.total_cmp(&b.1.score));
    best.map(|(column, cut)| (column, cut.threshold))
}

/// Moves the items that go left to the front, keeps each side in order, and counts the left.
pub(super) fn partition<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    goes_left: impl Fn(&T) -> bool,
) -> usize {
    let (mut left, mut right) = (0, 0);
    // Writing to both sides costs less than a branch that cannot be predicted.
    for index in 0..items.len() {
        let item = items[index];
        (items[left], spare[right]) = (item, item);
        let step = usize::from(goes_left(&item));
        (left, right) = (left + step, right + 1 - step);
    }
    items[left..].copy_from_slice(&spare[..right]);
    left
}
