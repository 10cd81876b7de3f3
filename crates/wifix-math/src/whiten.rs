//! A Cholesky solver for systems small enough to stay in registers.

/// Keeps a matrix that rounding has made singular from giving NaN.
const LEAST_PIVOT: f32 = 1e-6;

/// Turns `[A | B]` into `[Lᵀ | L⁻¹B]`, where `A = LLᵀ` fills the first `rows.len()` columns.
///
/// For two columns `b` and `c` of `B`, `bᵀA⁻¹c` is then their dot product.
#[inline(always)]
pub fn whiten<const WIDTH: usize>(rows: &mut [[f32; WIDTH]]) {
    for pivot in 0..rows.len().min(WIDTH) {
        let mut row = rows[pivot];
        for earlier in &rows[..pivot] {
            crate::simd::add_scaled(&mut row, -earlier[pivot], earlier);
        }
        let scale = row[pivot].max(LEAST_PIVOT).sqrt().recip();
        row.iter_mut().for_each(|value| *value *= scale);
        rows[pivot] = row;
    }
}
