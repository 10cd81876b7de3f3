//! Growing a tree whose splits are exact.
//!
//! The non-zero cells are sorted once, by column and value. Each split divides that list in
//! order, so no node sorts anything or looks at a cell that holds 0. Where a node tries few of
//! many dense columns, that costs more than sorting those few, so it sorts them instead.

use std::borrow::Cow;
use std::ops::Range;

use rand::RngExt;
use rayon::prelude::*;
use wifix_core::{Features, Rng};

use super::split::Tally;
use super::{LEAF, Node, Tree};

/// Sorting a cell costs about as much as moving this many.
const SORT_COST: usize = 8;

/// A cell that is not 0.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    column: u32,
    pub(super) row: u32,
    pub(super) value: f32,
}

/// Training rows, arranged once for any number of trees.
pub(crate) struct Table {
    /// Empty if `columns` is not.
    entries: Vec<Entry>,
    /// Every cell of each column.
    columns: Vec<Vec<f32>>,
    /// How many of the columns that can split a node are tried.
    tried: usize,
}

/// What one tree is grown on.
pub(crate) struct Growth<'a> {
    /// For each row, the numbers to predict.
    pub(crate) targets: &'a Features,
    /// For each row, how many times it counts: a whole number, which may be 0.
    pub(crate) weights: &'a [f32],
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
    pub(crate) fn new(features: &Features, tried: usize) -> Self {
        if features.is_dense() && features.width() / SORT_COST > tried {
            let column = |column: usize| features.rows().map(|row| row.values[column]).collect();
            let columns = (0..features.width()).into_par_iter().map(column).collect();
            return Self { entries: Vec::new(), columns, tried };
        }
        let mut entries = Vec::with_capacity(features.values().len());
        for (row, cells) in (0..).zip(features.rows()) {
            let cells = cells.iter().filter(|cell| cell.1 != 0.0);
            entries.extend(cells.map(|(column, value)| Entry { column, row, value }));
        }
        entries.par_sort_by(|a, b| a.column.cmp(&b.column).then(a.value.total_cmp(&b.value)));
        Self { entries, columns: Vec::new(), tried }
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
            let split = can_split.then(|| self.best_split(&mut tally, rows, entries, rng));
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

    /// The node's entries in the best of some columns drawn at random, and the threshold.
    fn best_split<'e>(
        &self,
        tally: &mut Tally<'_>,
        rows: &[u32],
        entries: &'e [Entry],
        rng: &mut Rng,
    ) -> Option<(Cow<'e, [Entry]>, f32)> {
        let sorted = Vec::from_iter(entries.chunk_by(|a, b| a.column == b.column));
        let mut order = Vec::from_iter(0..sorted.len().max(self.columns.len()));
        let drawn = (0..order.len()).map(|turn| {
            let pick = rng.random_range(turn..order.len());
            order.swap(turn, pick);
            let number = order[turn];
            sorted
                .get(number)
                .map_or_else(|| self.sort(number, rows).into(), |&column| Cow::from(column))
        });
        let cuts = drawn.filter_map(|column| Some((tally.best_cut(&column)?, column)));
        let best = cuts.take(self.tried).max_by(|a, b| a.0.score.total_cmp(&b.0.score));
        best.map(|(cut, column)| (column, cut.threshold))
    }

    fn sort(&self, column: usize, rows: &[u32]) -> Vec<Entry> {
        let entry = |&row: &u32| Entry {
            column: column as u32,
            row,
            value: self.columns[column][row as usize],
        };
        let mut entries = Vec::from_iter(rows.iter().map(entry).filter(|entry| entry.value != 0.0));
        entries.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        entries
    }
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
