//! A dense matrix, packed so that a few rows can be combined with all its columns at once.
//!
//! Every output adds its terms in the order of the inputs, however rows are grouped, so a row's
//! result does not depend on its batch.

use bytemuck::{Pod, Zeroable};
use pulp::{Arch, Simd, WithSimd};

use crate::{Metric, Row, Rows};

/// The outputs that are computed together.
const STRIP: usize = 64;

/// One input's weights, or the biases, for [`STRIP`] outputs.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Strip([f32; STRIP]);

/// A weight for each input and output, and a bias for each output.
#[derive(Debug, Clone)]
pub struct Panels {
    inputs: usize,
    outputs: usize,
    /// For each [`STRIP`] outputs, a strip for each input and then one of biases.
    strips: Vec<Strip>,
}

impl Panels {
    /// From a row of `outputs` weights for each input, and then a row of biases.
    ///
    /// `None` unless that gives at least one input and one output.
    pub fn new(outputs: usize, parameters: &[f32]) -> Option<Self> {
        if outputs == 0 || parameters.len() <= outputs || !parameters.len().is_multiple_of(outputs)
        {
            return None;
        }
        let mut panels = Self::zeros(parameters.len() / outputs - 1, outputs);
        for (input, weights) in parameters.chunks(outputs).enumerate() {
            for (panel, weights) in weights.chunks(STRIP).enumerate() {
                panels.strip(panel, input)[..weights.len()].copy_from_slice(weights);
            }
        }
        Some(panels)
    }

    /// With an output for each of the rows, and no biases.
    pub fn of_rows(rows: &impl Rows) -> Self {
        let mut panels = Self::zeros(rows.width(), rows.height());
        for output in 0..rows.height() {
            for (column, value) in rows.row(output).iter() {
                panels.strip(output / STRIP, column as usize)[output % STRIP] = value;
            }
        }
        panels
    }

    fn zeros(inputs: usize, outputs: usize) -> Self {
        let strips = vec![Strip::zeroed(); (inputs + 1) * outputs.div_ceil(STRIP)];
        Self { inputs, outputs, strips }
    }

    fn strip(&mut self, panel: usize, input: usize) -> &mut [f32; STRIP] {
        &mut self.strips[panel * (self.inputs + 1) + input].0
    }

    /// The width that it takes.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The width that it gives.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The weights and biases, laid out as [`Panels::new`] takes them.
    pub fn parameters(&self) -> Vec<f32> {
        let rows = self.inputs + 1;
        let row = |row: usize| {
            self.strips[row..].iter().step_by(rows).flat_map(|strip| strip.0).take(self.outputs)
        };
        (0..rows).flat_map(row).collect()
    }

    /// `x W + b` for each row `x`, one after another.
    pub fn affine(&self, inputs: &impl Rows) -> Vec<f32> {
        let rows = Vec::from_iter((0..inputs.height()).map(|row| inputs.row(row)));
        let mut sums = vec![0.0; rows.len() * self.outputs];
        self.sum::<PRODUCT>(
            &rows,
            inputs.is_dense(),
            #[inline(always)]
            |row, first, strip| {
                sums[row * self.outputs + first..][..strip.len()].copy_from_slice(strip);
            },
        );
        sums
    }

    /// Gives `each(query, first output, distances)` for every query and every strip of outputs.
    ///
    /// A Euclidean distance is left squared, and any other is Manhattan. Differences are taken
    /// first, so large values lose nothing. The columns in `skipped`, ascending, do not count.
    #[inline(always)]
    pub fn distances(
        &self,
        metric: Metric,
        queries: &[Row<'_>],
        skipped: &[u32],
        each: impl FnMut(usize, usize, &[f32]),
    ) {
        let counts = |column: &u32| skipped.binary_search(column).is_err();
        let columns = Vec::from_iter((0..self.inputs as u32).filter(counts));
        let mut dense = vec![0.0; self.inputs];
        let mut cells = Vec::with_capacity(queries.len() * columns.len());
        for query in queries {
            query.write_dense(&mut dense);
            cells.extend(columns.iter().map(|&column| dense[column as usize]));
        }
        let row = |row| Row { columns: &columns, values: &cells[row * columns.len()..] };
        let rows = Vec::from_iter((0..queries.len()).map(row));
        match metric {
            Metric::Euclidean => self.sum::<SQUARED_DIFFERENCE>(&rows, true, each),
            _ => self.sum::<ABSOLUTE_DIFFERENCE>(&rows, true, each),
        }
    }

    #[inline(always)]
    fn sum<const TERM: u8>(
        &self,
        rows: &[Row<'_>],
        share_columns: bool,
        each: impl FnMut(usize, usize, &[f32]),
    ) {
        Arch::new().dispatch(Sums::<_, TERM> { panels: self, rows, share_columns, each });
    }
}

// What a value and a weight add to their sum.
const PRODUCT: u8 = 0;
const SQUARED_DIFFERENCE: u8 = 1;
const ABSOLUTE_DIFFERENCE: u8 = 2;

struct Sums<'a, F, const TERM: u8> {
    panels: &'a Panels,
    rows: &'a [Row<'a>],
    share_columns: bool,
    each: F,
}

impl<F: FnMut(usize, usize, &[f32]), const TERM: u8> WithSimd for Sums<'_, F, TERM> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        for (number, panel) in self.panels.strips.chunks_exact(self.panels.inputs + 1).enumerate() {
            let mut row = 0;
            if self.share_columns && self.panels.outputs - number * STRIP <= S::F32_LANES {
                row = self.tiles::<S, 8, 1>(simd, panel, number, row);
            }
            // Dense rows share each load of a weight, as many as the registers allow.
            if self.share_columns && S::REGISTER_COUNT >= 32 {
                row = self.tiles::<S, 4, 4>(simd, panel, number, row);
            }
            if self.share_columns {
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

impl<F: FnMut(usize, usize, &[f32]), const TERM: u8> Sums<'_, F, TERM> {
    /// Does the rows from `first` on, `ROWS` at a time, and returns the first that is left.
    #[inline(always)]
    fn tiles<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        panel: &[Strip],
        number: usize,
        mut first: usize,
    ) -> usize {
        let used = STRIP.min(self.panels.outputs - number * STRIP);
        for rows in self.rows[first..].as_chunks::<ROWS>().0 {
            for strip in &tile::<S, ROWS, VECTORS, TERM>(simd, panel, rows, used) {
                (self.each)(first, number * STRIP, &strip.0[..used]);
                first += 1;
            }
        }
        first
    }
}

/// The rows must all have the same columns. `VECTORS` sums of each are kept in registers.
#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const VECTORS: usize, const TERM: u8>(
    simd: S,
    panel: &[Strip],
    rows: &[Row<'_>; ROWS],
    used: usize,
) -> [Strip; ROWS] {
    let columns = rows[0].columns;
    let values: [&[f32]; ROWS] = std::array::from_fn(|row| &rows[row].values[..columns.len()]);
    let mut strips = [panel[panel.len() - 1]; ROWS];
    for start in (0..used.div_ceil(S::F32_LANES)).step_by(VECTORS) {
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
                    let gap = simd.sub_f32s(value, weight);
                    *sum = match TERM {
                        PRODUCT => simd.mul_add_e_f32s(value, weight, *sum),
                        SQUARED_DIFFERENCE => simd.mul_add_e_f32s(gap, gap, *sum),
                        _ => simd.add_f32s(*sum, simd.abs_f32s(gap)),
                    };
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
