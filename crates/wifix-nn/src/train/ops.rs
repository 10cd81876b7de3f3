//! What the custom operations share: views of a tensor's values, and the products.

use std::cell::RefCell;

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Storage, Tensor, bail};
use faer::{Accum, MatMut, MatRef, Par};
use wifix_core::Row;
use wifix_math::simd::{add_scaled, vectorised};

/// The values of a contiguous `f32` tensor.
pub(super) fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("a custom operation takes contiguous tensors"),
    }
}

/// Lends out the values of a contiguous tensor, without a copy.
pub(super) fn read<T>(tensor: &Tensor, reader: impl FnOnce(&[f32]) -> Result<T>) -> Result<T> {
    let (storage, layout) = tensor.storage_and_layout();
    match &*storage {
        Storage::Cpu(storage) => reader(values(storage, layout)?),
        _ => bail!("networks train on the CPU"),
    }
}

/// Runs a kernel in place on the values of a contiguous tensor.
pub(super) fn update(tensor: &Tensor, kernel: impl FnMut(&mut [f32])) -> Result<()> {
    tensor.inplace_op1(&InPlace(RefCell::new(kernel)))
}

struct InPlace<K>(RefCell<K>);

impl<K: FnMut(&mut [f32])> InplaceOp1 for InPlace<K> {
    fn name(&self) -> &'static str {
        "in-place"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(values), Some((start, end))) = (storage, layout.contiguous_offsets())
        else {
            bail!("an in-place operation takes contiguous f32")
        };
        self.0.borrow_mut()(&mut values[start..end]);
        Ok(())
    }
}

/// Values as a matrix of rows of this width.
pub(super) fn matrix(values: &[f32], width: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / width, width)
}

/// Adds `left * right` to `sums`, on the calling thread.
///
/// candle's own product starts threads at every call, which costs more than a small batch does.
pub(super) fn add_product(sums: &mut [f32], left: MatRef<'_, f32>, right: MatRef<'_, f32>) {
    let sums = MatMut::from_row_major_slice_mut(sums, left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(sums, Accum::Add, left, right, 1.0, Par::Seq);
}

/// Adds `sparse * table` to `sums`. Both have rows of `width`.
pub(super) fn add_sparse_product<'a>(
    sums: &mut [f32],
    sparse: impl Iterator<Item = Row<'a>>,
    table: &[f32],
    width: usize,
) {
    vectorised(
        #[inline(always)]
        || {
            for (sums, row) in sums.chunks_mut(width).zip(sparse) {
                for (column, value) in row.iter() {
                    add_scaled(sums, value, &table[column as usize * width..][..width]);
                }
            }
        },
    );
}

/// Adds `factor * sparseᵀ * dense` to `table`. Both have rows of `width`.
pub(super) fn add_transposed_product<'a>(
    table: &mut [f32],
    factor: f32,
    sparse: impl Iterator<Item = Row<'a>>,
    dense: &[f32],
    width: usize,
) {
    vectorised(
        #[inline(always)]
        || {
            for (dense, row) in dense.chunks(width).zip(sparse) {
                for (column, value) in row.iter() {
                    let sums = &mut table[column as usize * width..][..width];
                    add_scaled(sums, factor * value, dense);
                }
            }
        },
    );
}
