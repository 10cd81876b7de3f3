//! Decision trees, for the forest and for boosting.

mod grow;
mod split;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Error, Features, Result, Row};

pub(crate) use grow::{Growth, Table};

/// In place of a column, marks a leaf.
const LEAF: u32 = u32::MAX;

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
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tree {
    #[serde(with = "packed")]
    nodes: Vec<Node>,
    /// The mean target of the rows in each leaf.
    leaves: Features,
}

impl Tree {
    fn leaf(&self, cells: &[f32]) -> Row<'_> {
        let mut at = 0;
        loop {
            let node = self.nodes[at];
            let Some(&value) = cells.get(node.column as usize) else {
                return self.leaves.row(node.right as usize);
            };
            at = if value <= node.threshold { at + 1 } else { node.right as usize };
        }
    }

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

/// Calls `each` for every row in order, with the leaf that it reaches in each tree.
pub(crate) fn for_each_row<'a>(
    trees: &'a [Tree],
    features: &Features,
    mut each: impl FnMut(usize, &[Row<'a>]),
) {
    let mut cells = vec![0.0; features.width()];
    let mut leaves = Vec::with_capacity(trees.len());
    for (number, row) in features.rows().enumerate() {
        row.write_dense(&mut cells);
        leaves.clear();
        leaves.extend(trees.iter().map(|tree| tree.leaf(&cells)));
        each(number, &leaves);
    }
}
