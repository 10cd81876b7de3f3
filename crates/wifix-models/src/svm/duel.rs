//! The SVM of two classes.
//!
//! linfa-svm builds the whole kernel matrix, though few rows end up as support. So it is given a
//! few rows, and then also those that its solution gets most wrong, until there are none. That is
//! the solution for all the rows.

use linfa::traits::Fit;
use ndarray::{Array1, Array2};
use wifix_core::simd::{add_scaled, vectorised};
use wifix_core::{Error, Features, Result};

use super::kernel::ByColumn;

const TOLERANCE: f32 = 1e-3;
/// The rows of each class to start with, and the least that a round may add.
const FEW: usize = 8;

/// The solution for two classes.
pub(super) struct Duel {
    pub(super) classes: [usize; 2],
    /// The signed weight of each support row; positive for the first class.
    pub(super) weights: Vec<(usize, f32)>,
    pub(super) offset: f32,
}

impl Duel {
    /// `members` holds the rows of each class, in random order.
    pub(super) fn solve(
        features: &Features,
        members: &[Vec<usize>],
        classes: [usize; 2],
        c: f64,
        gamma: f64,
    ) -> Result<Self> {
        let rows = classes.map(|class| members[class].as_slice()).concat();
        let (pair, firsts) = (features.select(rows.iter().copied()), members[classes[0]].len());
        let by_column = ByColumn::new(&pair);
        let settings = linfa_svm::Svm::<f64, bool>::params()
            .pos_neg_weights(c, c)
            .gaussian_kernel(gamma.recip())
            .eps(TOLERANCE.into());
        let (mut working, mut waiting): (Vec<usize>, Vec<usize>) =
            (0..rows.len()).partition(|&row| row.checked_sub(firsts).unwrap_or(row) < FEW);
        loop {
            let is_first = Array1::from_iter(working.iter().map(|&row| row < firsts));
            let solved = settings
                .fit(&linfa::Dataset::new(used_columns(&pair, &working), is_first))
                .map_err(Error::training)?;
            if !solved.rho.is_finite() {
                return Err(Error::training("the SVM's solver found no finite offset"));
            }
            let weights =
                working.iter().zip(&solved.alpha).map(|(&row, &weight)| (row, weight as f32));
            let (support, offset) = (weights.filter(|row| row.1 != 0.0), -solved.rho as f32);
            let mut decisions = vec![offset; rows.len()];
            vectorised(
                #[inline(always)]
                || {
                    for (row, weight) in support.clone() {
                        add_scaled(
                            &mut decisions,
                            weight,
                            &by_column.kernel(pair.row(row), gamma as f32),
                        );
                    }
                },
            );
            let margin = |&row: &usize| if row < firsts { decisions[row] } else { -decisions[row] };
            let wrong = waiting.iter().filter(|row| margin(row) < 1.0 - TOLERANCE).count();
            if wrong == 0 {
                return Ok(Self {
                    classes,
                    weights: support.map(|(row, weight)| (rows[row], weight)).collect(),
                    offset,
                });
            }
            let added = wrong.min(FEW.max(working.len() / 2));
            waiting.select_nth_unstable_by(added - 1, |a, b| margin(a).total_cmp(&margin(b)));
            working.extend(waiting.drain(..added));
        }
    }
}

/// The rows made dense, without the columns that none of them has, which add nothing to a distance.
fn used_columns(features: &Features, rows: &[usize]) -> Array2<f64> {
    let mut used: Vec<u32> =
        rows.iter().flat_map(|&row| features.row(row).columns).copied().collect();
    used.sort_unstable();
    used.dedup();
    let mut cells = Array2::zeros((rows.len(), used.len().max(1)));
    for (number, &row) in rows.iter().enumerate() {
        for (column, value) in features.row(row).iter() {
            cells[(number, used.partition_point(|&other| other < column))] = value.into();
        }
    }
    cells
}
