//! One problem for linfa-svm: two classes, or one target.
//!
//! linfa-svm builds the whole kernel matrix, though many rows end up with no weight. So it is given
//! only the rows that a rough fit finds near the margin. Rows that its solution then gets wrong are
//! added, and it solves again: that is chunking (Vapnik, 1982). It stops when no more than one row
//! is wrong for each 200 support rows.

use std::sync::{Mutex, PoisonError};

use linfa::traits::Fit;
use linfa::{Dataset, Float, ParamGuard};
use linfa_svm::{Svm, SvmError, SvmValidParams};
use ndarray::{Array1, Array2};
use rand::seq::SliceRandom;
use wifix_core::{Error, Features, Result, Run};
use wifix_math::simd::{add_scaled, vectorised};

use super::kernel::Kernel;

/// How far a row may be from its optimality condition, as in LIBSVM.
const TOLERANCE: f32 = 1e-3;
/// The rough fit makes a pass for this many rows, within these limits, since a wrong guess costs
/// more the more rows there are.
const ROWS_A_PASS: usize = 30;
const ROUGH_PASSES: [usize; 2] = [4, 30];
/// The least change of a weight that it bothers with.
const ROUGH_STEP: f32 = 0.01;
/// It keeps up to 200 MB of kernels, since the same rows move in pass after pass.
const CACHED_KERNELS: usize = 50_000_000;
/// The rows of each class that are always given, and the least that a round may add.
const FEW: usize = 8;
/// Rows this close to being wrong are added too, since they often would be in the next round.
const SLACK: f32 = 0.1;
/// A round is not worth it for fewer wrong rows than one for this many support rows.
const SUPPORT_A_WRONG_ROW: usize = 200;
/// Rows with room to spare are dropped in this many rounds only, so that rounding cannot loop.
const PRUNED_ROUNDS: usize = 30;
/// From this many rows on, the kernel matrix is in `f32`, unless `c` is so large that the solver's
/// sums would round by more than the tolerance.
const SINGLE_FROM: usize = 256;
const SINGLE_UP_TO_C: f64 = 100.0;
/// The kernel matrix of this many rows takes 2.5 GB in `f32`.
const MAX_ROWS: usize = 25_000;
/// Problems of more rows than this take turns, so that memory does not grow with the threads.
const LARGE_ROWS: usize = 8192;
static LARGE_TURN: Mutex<()> = Mutex::new(());

/// What the decision function `f` should do.
pub(super) enum Problem<'a> {
    /// Be at least 1 on this many rows at the start, and at most -1 on the rest.
    Classes(usize),
    /// Be within `epsilon` of each row's target.
    Targets { targets: &'a [f32], epsilon: f32 },
}

/// `f(x) = Σ weight · K(row, x) + offset`.
pub(super) struct Solution {
    /// Each support row with its weight.
    pub weights: Vec<(usize, f32)>,
    pub offset: f32,
}

impl Problem<'_> {
    /// Solves it on these `rows` of `features`, which should be in random order within a class.
    pub fn solve(
        &self,
        features: &Features,
        rows: &[usize],
        c: f64,
        gamma: f64,
    ) -> Result<Solution> {
        let kernel = Kernel::new(features.select(rows.iter().copied()), gamma);
        let starts = |row: &usize| match *self {
            Self::Classes(firsts) => row.checked_sub(firsts).unwrap_or(*row) < FEW,
            Self::Targets { .. } => *row < 2 * FEW,
        };
        let (support, rough) = self.rough_fit(&kernel, c as f32);
        let mut working = self.nearest_to_wrong(0..rows.len(), &rough, support + support / 3);
        working.extend((0..rows.len()).filter(starts));
        working.sort_unstable();
        working.dedup();
        let mut rounds = 0;
        loop {
            rounds += 1;
            let Solution { weights, offset } = self.solve_on(&kernel.rows, &working, c, gamma)?;
            let mut decisions = vec![offset; rows.len()];
            kernel.for_each(
                &Vec::from_iter(weights.iter().map(|entry| kernel.rows.row(entry.0))),
                #[inline(always)]
                |support, kernels| add_scaled(&mut decisions, weights[support].1, kernels),
            );
            let loss = |row: &usize| self.loss(*row, decisions[*row]);
            working.sort_unstable();
            let is_new = |row: &usize| working.binary_search(row).is_err();
            let wrong = (0..rows.len()).filter(|row| loss(row) > TOLERANCE && is_new(row)).count();
            if wrong <= weights.len() / SUPPORT_A_WRONG_ROW {
                let weights =
                    weights.into_iter().map(|(row, weight)| (rows[row], weight)).collect();
                return Ok(Solution { weights, offset });
            }
            let most = FEW.max(weights.len().min(4 * wrong));
            let near = self.nearest_to_wrong((0..rows.len()).filter(is_new), &decisions, most);
            if rounds < PRUNED_ROUNDS {
                working.retain(|row| loss(row) > -SLACK);
            }
            working.extend(near);
        }
    }

    /// About how many support rows the solution has, and its decisions, from a few passes of
    /// coordinate ascent on the dual.
    ///
    /// They only choose the rows that linfa-svm starts with. Without them it would need several
    /// rounds, each nearly as slow as the last.
    fn rough_fit(&self, kernel: &Kernel, c: f32) -> (usize, Vec<f32>) {
        let (mut weights, mut decisions) =
            (vec![0.0; kernel.rows.len()], vec![0.0; kernel.rows.len()]);
        // The best change of one row's weight. Its kernel with itself is 1.
        let step = |row: usize, weight: f32, decision: f32| {
            let best = match *self {
                Self::Classes(firsts) if row < firsts => (weight + 1.0 - decision).clamp(0.0, c),
                Self::Classes(_) => (weight - 1.0 - decision).clamp(-c, 0.0),
                Self::Targets { targets, epsilon } => {
                    let free = weight + targets[row] - decision;
                    (free - free.clamp(-epsilon, epsilon)).clamp(-c, c)
                }
            };
            best - weight
        };
        let ascend = |row: usize, kernels: &[f32], weights: &mut [f32], decisions: &mut [f32]| {
            let step = step(row, weights[row], decisions[row]);
            weights[row] += step;
            vectorised(
                #[inline(always)]
                || add_scaled(decisions, step, kernels),
            );
        };
        let (mut cache, mut room) = (vec![Vec::new(); weights.len()], CACHED_KERNELS);
        let (mut order, mut rng) = (Vec::from_iter(0..weights.len()), Run::default().rng());
        for _ in 0..(weights.len() / ROWS_A_PASS).clamp(ROUGH_PASSES[0], ROUGH_PASSES[1]) {
            order.shuffle(&mut rng);
            for rows in order.chunks(64) {
                let moves = |row: &&usize| {
                    step(**row, weights[**row], decisions[**row]).abs() > ROUGH_STEP * c.min(1.0)
                };
                let (known, new): (Vec<usize>, Vec<usize>) =
                    rows.iter().filter(moves).partition(|&&row| !cache[row].is_empty());
                for row in known {
                    ascend(row, &cache[row], &mut weights, &mut decisions);
                }
                kernel.for_each(
                    &Vec::from_iter(new.iter().map(|&row| kernel.rows.row(row))),
                    #[inline(always)]
                    |number, kernels| {
                        ascend(new[number], kernels, &mut weights, &mut decisions);
                        if let Some(left) = room.checked_sub(kernels.len()) {
                            (cache[new[number]], room) = (kernels.to_vec(), left);
                        }
                    },
                );
            }
        }
        (weights.iter().filter(|&&weight| weight != 0.0).count(), decisions)
    }

    /// The `most` of these rows with the largest loss, and none with [`SLACK`] to spare.
    fn nearest_to_wrong(
        &self,
        rows: impl Iterator<Item = usize>,
        decisions: &[f32],
        most: usize,
    ) -> Vec<usize> {
        let loss = |row: &usize| self.loss(*row, decisions[*row]);
        let mut near = Vec::from_iter(rows.filter(|row| loss(row) > -SLACK));
        near.sort_by(|a, b| loss(b).total_cmp(&loss(a)));
        near.truncate(most);
        near
    }

    /// How far a decision is from what its row asks for. Below 0, it has room to spare.
    fn loss(&self, row: usize, decision: f32) -> f32 {
        match *self {
            Self::Classes(firsts) => 1.0 - if row < firsts { decision } else { -decision },
            Self::Targets { targets, epsilon } => (decision - targets[row]).abs() - epsilon,
        }
    }

    fn solve_on(
        &self,
        features: &Features,
        rows: &[usize],
        c: f64,
        gamma: f64,
    ) -> Result<Solution> {
        if rows.len() > MAX_ROWS {
            let reason = format!(
                "needs over {MAX_ROWS} support rows here: set `max_rows` to train on a sample"
            );
            return Err(Error::Setting { stage: "svm", reason });
        }
        let _turn = (rows.len() > LARGE_ROWS)
            .then(|| LARGE_TURN.lock().unwrap_or_else(PoisonError::into_inner));
        let (weights, rho) = match rows.len() >= SINGLE_FROM && c <= SINGLE_UP_TO_C {
            true => self.call_linfa::<f32>(features, rows, c, gamma),
            false => self.call_linfa::<f64>(features, rows, c, gamma),
        }?;
        if !rho.is_finite() {
            return Err(Error::training("the SVM's solver found no finite offset"));
        }
        let weights = rows.iter().copied().zip(weights).filter(|entry| entry.1 != 0.0);
        Ok(Solution { weights: weights.collect(), offset: -rho })
    }

    fn call_linfa<F: Float>(
        &self,
        features: &Features,
        rows: &[usize],
        c: f64,
        gamma: f64,
    ) -> Result<(Vec<f32>, f32)>
    where
        SvmValidParams<F, F>: Fit<Array2<F>, Array1<F>, SvmError, Object = Svm<F, F>>,
        SvmValidParams<F, bool>: Fit<Array2<F>, Array1<bool>, SvmError, Object = Svm<F, bool>>,
    {
        let records = used_columns(features, rows);
        let [c, width, tolerance] = [c, gamma.recip(), TOLERANCE.into()].map(F::cast);
        let solved = match *self {
            Self::Classes(firsts) => {
                let data = Dataset::new(records, rows.iter().map(|&row| row < firsts).collect());
                let settings = Svm::<F, bool>::params().pos_neg_weights(c, c);
                (settings.gaussian_kernel(width).eps(tolerance).check())
                    .and_then(|settings| settings.fit(&data))
                    .map(|svm| (svm.alpha, svm.rho))
            }
            Self::Targets { targets, epsilon } => {
                let data =
                    Dataset::new(records, rows.iter().map(|&row| F::cast(targets[row])).collect());
                let settings = Svm::<F, F>::params().c_svr(c, Some(F::cast(epsilon)));
                (settings.gaussian_kernel(width).eps(tolerance).check())
                    .and_then(|settings| settings.fit(&data))
                    .map(|svm| (svm.alpha, svm.rho))
            }
        };
        let (weights, rho) = solved.map_err(Error::training)?;
        let single = |value: F| value.to_f32().unwrap_or(f32::NAN);
        Ok((weights.into_iter().map(single).collect(), single(rho)))
    }
}

/// The rows made dense, without the columns that none of them has, which add nothing to a distance.
fn used_columns<F: Float>(features: &Features, rows: &[usize]) -> Array2<F> {
    let (mut places, mut used) = (vec![None; features.width()], 0);
    for &column in rows.iter().flat_map(|&row| features.row(row).columns) {
        places[column as usize].get_or_insert_with(|| {
            used += 1;
            used - 1
        });
    }
    let mut cells = Array2::zeros((rows.len(), used.max(1)));
    for (number, &row) in rows.iter().enumerate() {
        for (column, value) in features.row(row).iter() {
            cells[(number, places[column as usize].unwrap_or(0))] = F::cast(value);
        }
    }
    cells
}
