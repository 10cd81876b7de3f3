//! Decision trees, for the forest and for boosting (CART: Breiman and others, 1984).

mod grow;
mod histogram;
mod split;

use std::borrow::Cow;
use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Error, Features, Result, Transform};

pub(crate) use grow::{Growth, Table};
pub(crate) use histogram::Bins;

/// In place of a column, marks a leaf.
const LEAF: u32 = u32::MAX;
/// This many walks take their steps in turn, so that none waits for its next node to be loaded.
const WALKS: usize = 8;
/// Rows are made dense up to this many cells at a time, and then go through one tree after another.
const BLOCK_CELLS: usize = 1 << 17;

/// Rows whose value is at most `threshold` go to the next node, and the rest to `right`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    column: u32,
    threshold: f32,
    /// For a leaf, its row in [`Tree::leaves`].
    right: u32,
}

/// A fitted tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tree {
    #[serde(with = "packed")]
    nodes: Vec<Node>,
    /// The outputs of each leaf. As grown, the mean target of its rows.
    pub(crate) leaves: Features,
}

impl Tree {
    /// Refuses a loaded tree that could loop, or reach past its nodes, inputs or leaves.
    pub(crate) fn validate(&self, inputs: usize, outputs: usize) -> Result<()> {
        self.leaves.check(outputs)?;
        let is_sound = |(at, node): (usize, &Node)| match node.column {
            LEAF => (node.right as usize) < self.leaves.len(),
            column => {
                (column as usize) < inputs
                    && (at + 1..self.nodes.len()).contains(&(node.right as usize))
            }
        };
        Error::intact(!self.nodes.is_empty() && self.nodes.iter().enumerate().all(is_sound), "tree")
    }
}

/// Calls `each` with a row's number, a tree and the row's leaf in it, for every row and tree. Trees come in order.
pub(crate) fn for_each_leaf(
    trees: &[Tree],
    features: &Features,
    mut each: impl FnMut(usize, &Tree, usize),
) {
    let width = features.width().max(1);
    let block = (BLOCK_CELLS / width).max(WALKS);
    for first in (0..features.len()).step_by(block) {
        let rows = block.min(features.len() - first);
        let cells = match features.is_dense() {
            true => Cow::Borrowed(&features.values()[first * width..]),
            false => Cow::Owned(features.select(first..first + rows).to_dense()),
        };
        let mut pairs = trees.iter().flat_map(|tree| (0..rows).map(move |row| (tree, row)));
        while let Some(pair) = pairs.next() {
            let (mut walks, mut count) = ([pair; WALKS], 1);
            for (walk, pair) in walks[1..].iter_mut().zip(&mut pairs) {
                (*walk, count) = (pair, count + 1);
            }
            let starts = walks.map(|(tree, row)| (&tree.nodes[..], &cells[row * width..][..width]));
            for (&(tree, row), leaf) in walks.iter().zip(descend(&starts)).take(count) {
                each(first + row, tree, tree.nodes[leaf].right as usize);
            }
        }
    }
}

/// The node at which each row ends in its tree.
fn descend(walks: &[(&[Node], &[f32]); WALKS]) -> [usize; WALKS] {
    let mut ends = [0; WALKS];
    loop {
        let mut all_ended = true;
        for (at, (nodes, cells)) in ends.iter_mut().zip(walks) {
            let node = nodes[*at];
            let (has_ended, value) =
                (node.column == LEAF, cells[(node.column as usize).min(cells.len() - 1)]);
            let next = select_unpredictable(value <= node.threshold, *at + 1, node.right as usize);
            *at = select_unpredictable(has_ended, *at, next);
            all_ended &= has_ended;
        }
        if all_ended {
            return ends;
        }
    }
}

/// Adds `factor` times each row's leaves to its row of `sums`.
pub(crate) fn add_leaves(trees: &[Tree], features: &Features, factor: f32, sums: &mut [f32]) {
    let outputs = sums.len() / features.len().max(1);
    for_each_leaf(trees, features, |row, tree, leaf| {
        tree.leaves
            .row(leaf)
            .iter()
            .for_each(|(output, value)| sums[row * outputs + output as usize] += factor * value);
    });
}

/// Trees whose leaves are added up: a fitted forest, or fitted boosting.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ensemble {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    /// What each tree's leaf is multiplied by.
    pub(crate) weight: f32,
    pub(crate) trees: Vec<Tree>,
}

#[typetag::serde(name = "ensemble")]
impl Transform for Ensemble {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.inputs)?;
        let mut sums = vec![0.0; features.len() * self.outputs];
        add_leaves(&self.trees, features, self.weight, &mut sums);
        Features::dense(self.outputs, sums)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(inputs == self.inputs && !self.trees.is_empty(), "trees")?;
        self.trees.iter().try_for_each(|tree| tree.validate(inputs, self.outputs))?;
        Ok(self.outputs)
    }
}
