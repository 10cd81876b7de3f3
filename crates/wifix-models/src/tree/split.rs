//! The best place to cut one column.
//!
//! Gini impurity is the variance of one-hot targets, so one criterion serves classes and numbers:
//! a cut is the better, the larger the squared target sums over the weights on its two sides.

use wifix_core::Features;

use super::grow::{Entry, Growth};

/// A cut of one column.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub(super) threshold: f32,
    pub(super) score: f64,
}

/// The target sums of a node's rows, and of those that a sweep has passed.
pub(super) struct Tally<'a> {
    targets: &'a Features,
    weights: &'a [f32],
    min_leaf: f64,
    /// The outputs that the node's rows have, in no order.
    outputs: Vec<u32>,
    is_listed: Vec<bool>,
    totals: Vec<f64>,
    passed: Vec<f64>,
    weight: f64,
    squared_totals: f64,
}

impl<'a> Tally<'a> {
    pub(super) fn new(&Growth { targets, weights, min_leaf, .. }: &Growth<'a>) -> Self {
        let zeros = vec![0.0; targets.width()];
        let is_listed = vec![false; targets.width()];
        Self {
            targets,
            weights,
            min_leaf: min_leaf as f64,
            outputs: Vec::new(),
            is_listed,
            totals: zeros.clone(),
            passed: zeros,
            weight: 0.0,
            squared_totals: 0.0,
        }
    }

    /// Sums a node's rows, and says whether their targets differ.
    pub(super) fn start(&mut self, rows: &[u32]) -> bool {
        for output in self.outputs.drain(..) {
            (self.totals[output as usize], self.is_listed[output as usize]) = (0.0, false);
        }
        let mut squares = 0.0;
        self.weight = 0.0;
        for &row in rows {
            let weight = f64::from(self.weights[row as usize]);
            self.weight += weight;
            for (output, target) in self.targets.row(row as usize).iter() {
                if !std::mem::replace(&mut self.is_listed[output as usize], true) {
                    self.outputs.push(output);
                }
                self.totals[output as usize] += weight * f64::from(target);
                squares += weight * f64::from(target).powi(2);
            }
        }
        self.squared_totals =
            self.outputs.iter().map(|&output| self.totals[output as usize].powi(2)).sum();
        self.squared_totals / self.weight < squares * (1.0 - 1e-9)
    }

    /// The node's mean target.
    pub(super) fn mean(&self) -> impl Iterator<Item = (u32, f32)> {
        self.outputs
            .iter()
            .map(|&output| (output, (self.totals[output as usize] / self.weight) as f32))
    }

    /// The best cut among a column's entries, which ascend. Rows that have none hold 0.
    pub(super) fn best_cut(&mut self, entries: &[Entry]) -> Option<Cut> {
        // Sweeping from each end towards 0 never visits the rows that hold 0.
        let (negative, positive) =
            entries.split_at(entries.partition_point(|entry| entry.value < 0.0));
        let cuts = [self.sweep(negative.iter()), self.sweep(positive.iter().rev())];
        cuts.into_iter().flatten().max_by(|a, b| a.score.total_cmp(&b.score))
    }

    fn sweep<'e>(&mut self, entries: impl Iterator<Item = &'e Entry>) -> Option<Cut> {
        let mut entries = entries.peekable();
        entries.peek()?;
        self.outputs.iter().for_each(|&output| self.passed[output as usize] = 0.0);
        let (mut weight, mut squares, mut overlap) = (0.0, 0.0, 0.0);
        let mut best: Option<Cut> = None;
        while let Some(entry) = entries.next() {
            let row_weight = f64::from(self.weights[entry.row as usize]);
            weight += row_weight;
            for (output, target) in self.targets.row(entry.row as usize).iter() {
                let (step, passed) =
                    (row_weight * f64::from(target), &mut self.passed[output as usize]);
                squares += step * (2.0 * *passed + step);
                overlap += step * self.totals[output as usize];
                *passed += step;
            }
            let next = entries.peek().map_or(0.0, |next| next.value);
            if next != entry.value && weight.min(self.weight - weight) >= self.min_leaf {
                let score = squares / weight
                    + (self.squared_totals - 2.0 * overlap + squares) / (self.weight - weight);
                if best.is_none_or(|best| score > best.score) {
                    best = Some(Cut { threshold: between(entry.value, next), score });
                }
            }
        }
        best
    }
}

/// The midpoint, unless it rounds up to the higher value.
pub(super) fn between(a: f32, b: f32) -> f32 {
    Some(a.midpoint(b)).filter(|&middle| middle < a.max(b)).unwrap_or(a.min(b))
}
