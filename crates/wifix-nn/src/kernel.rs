//! The product of a batch with a trained layer's weights.
//!
//! Every output adds its terms in the order of the inputs, however rows are grouped, so a row's
//! result does not depend on its batch.

use bytemuck::{Pod, Zeroable};
use wifix_core::simd::pulp::{Arch, Simd, WithSimd};
use wifix_core::{Features, Row};

/// The outputs that are computed together.
pub(crate) const STRIP: usize = 64;

/// One input's weights, or the biases, for [`STRIP`] outputs.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Strip(pub(crate) [f32; STRIP]);

/// `panels` holds, for each [`STRIP`] outputs, a strip for each input and then one of biases.
pub(crate) fn affine(panels: &[Strip], inputs: &Features, outputs: usize) -> Vec<f32> {
    let mut sums = vec![0.0; inputs.len() * outputs];
    Arch::new().dispatch(Affine { panels, inputs, outputs, sums: &mut sums });
    sums
}

struct Affine<'a> {
    panels: &'a [Strip],
    inputs: &'a Features,
    outputs: usize,
    sums: &'a mut [f32],
}

impl WithSimd for Affine<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        for (number, panel) in self.panels.chunks_exact(self.inputs.width() + 1).enumerate() {
            let mut row = 0;
            // Dense rows share each load of a weight, as many as the registers allow.
            if self.inputs.is_dense() && S::REGISTER_COUNT >= 32 {
                row = self.tiles::<S, 4, 4>(simd, panel, number, row);
            }
            if self.inputs.is_dense() {
                row = self.tiles::<S, 2, 4>(simd, panel, number, row);
            }
            // A lone row needs more sums under way, or each waits for its last addition.
            if STRIP / S::F32_LANES >= 8 {
                self.tiles::<S, 1, 8>(simd, panel, number, row);
            } else {
                self.tiles::<S, 1, 4>(simd, panel, number, row);
            }
        }
    }
}

impl Affine<'_> {
    /// Does the rows from `first` on, `ROWS` at a time, and returns the first that is left.
    #[inline(always)]
    fn tiles<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        panel: &[Strip],
        number: usize,
        mut first: usize,
    ) -> usize {
        let used = STRIP.min(self.outputs - number * STRIP);
        while first + ROWS <= self.inputs.len() {
            let strips = tile::<S, ROWS, VECTORS>(
                simd,
                panel,
                std::array::from_fn(|row| self.inputs.row(first + row)),
            );
            for (row, strip) in strips.iter().enumerate() {
                self.sums[(first + row) * self.outputs + number * STRIP..][..used]
                    .copy_from_slice(&strip.0[..used]);
            }
            first += ROWS;
        }
        first
    }
}

/// The rows must all have the same columns. `VECTORS` sums of each are kept in registers.
#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    panel: &[Strip],
    rows: [Row<'_>; ROWS],
) -> [Strip; ROWS] {
    let columns = rows[0].columns;
    let values: [&[f32]; ROWS] = std::array::from_fn(|row| &rows[row].values[..columns.len()]);
    let mut strips = [panel[panel.len() - 1]; ROWS];
    for start in (0..STRIP / S::F32_LANES).step_by(VECTORS) {
        let vectors = |strip: &Strip| -> [S::f32s; VECTORS] {
            let vectors: &[S::f32s] = bytemuck::cast_slice(std::slice::from_ref(strip));
            std::array::from_fn(|vector| vectors[start + vector])
        };
        let mut sums = [vectors(&strips[0]); ROWS];
        for (entry, &column) in columns.iter().enumerate() {
            let weights = vectors(&panel[column as usize]);
            for (sums, values) in sums.iter_mut().zip(values) {
                let value = simd.splat_f32s(values[entry]);
                for (sum, weight) in sums.iter_mut().zip(weights) {
                    *sum = simd.mul_add_e_f32s(value, weight, *sum);
                }
            }
        }
        for (strip, sums) in strips.iter_mut().zip(sums) {
            bytemuck::cast_slice_mut(std::slice::from_mut(strip))[start..start + VECTORS]
                .copy_from_slice(&sums);
        }
    }
    strips
}
