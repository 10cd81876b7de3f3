//! Custom operations on candle tensors.

use std::cell::RefCell;

use candle_core::{
    CpuStorage, CustomOp2, InplaceOp1, Layout, Result, Shape, Storage, Tensor, bail,
};
use faer::{Accum, MatMut, MatRef, Par};

/// The matrix product, on the calling thread.
///
/// candle's own counts the machine's cores at every call and starts threads, which costs more
/// than the product of a small batch. The trainer divides batches between threads itself.
pub(crate) fn product(left: &Tensor, right: &Tensor) -> Result<Tensor> {
    left.apply_op2_no_bwd(right, &Product)
}

struct Product;

impl CustomOp2 for Product {
    fn name(&self) -> &'static str {
        "product"
    }

    fn cpu_fwd(
        &self,
        left: &CpuStorage,
        left_layout: &Layout,
        right: &CpuStorage,
        right_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (left, right) = (matrix(left, left_layout)?, matrix(right, right_layout)?);
        let (rows, columns) = (left.nrows(), right.ncols());
        let mut values = vec![0.0; rows * columns];
        let product = MatMut::from_row_major_slice_mut(&mut values, rows, columns);
        faer::linalg::matmul::matmul(product, Accum::Replace, left, right, 1.0, Par::Seq);
        Ok((CpuStorage::F32(values), (rows, columns).into()))
    }
}

/// A contiguous matrix, or the transpose of one.
fn matrix<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<MatRef<'a, f32>> {
    let (rows, columns) = layout.shape().dims2()?;
    let values = &storage.as_slice()?[layout.start_offset()..][..rows * columns];
    Ok(if layout.is_contiguous() {
        MatRef::from_row_major_slice(values, rows, columns)
    } else {
        MatRef::from_column_major_slice(values, rows, columns)
    })
}

/// Runs a fused kernel in place on the values of a whole tensor.
pub(crate) fn update(tensor: &Tensor, kernel: impl FnMut(&mut [f32])) -> Result<()> {
    tensor.inplace_op1(&Fused(RefCell::new(kernel)))
}

struct Fused<K>(RefCell<K>);

impl<K: FnMut(&mut [f32])> InplaceOp1 for Fused<K> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        let CpuStorage::F32(values) = storage else { bail!("a fused kernel takes f32") };
        self.0.borrow_mut()(values);
        Ok(())
    }
}

/// Lends out the values of a whole tensor, without a copy.
pub(crate) fn read<T>(tensor: &Tensor, reader: impl FnOnce(&[f32]) -> Result<T>) -> Result<T> {
    match &*tensor.storage_and_layout().0 {
        Storage::Cpu(storage) => reader(storage.as_slice()?),
        _ => bail!("networks train on the CPU"),
    }
}
