//! Loops that use the widest vector instructions which the processor has at run time.

use pulp::{Arch, Simd, WithSimd};

/// Runs `body` compiled for this processor. Mark it `#[inline(always)]`, or it stays generic.
#[inline(always)]
pub fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(body)
}

/// The number of `f32` in the widest vector. Reductions keep this many partial results.
pub const LANES: usize = 16;

/// `e^x` to five digits, in a form that vectorises. It is 0 below -60, so never subnormal.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits of the mantissa.
    const ROUNDER: f32 = 12_582_912.0;
    let twos = x.clamp(-60.0, 80.0) * std::f32::consts::LOG2_E;
    let rounded = twos + ROUNDER;
    let rest = (twos - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0
        + rest
            * (1.0
                + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    let power = f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23));
    if x < -60.0 { 0.0 } else { power }
}

/// The natural logarithm of a positive, normal number, to three digits, in a form that vectorises.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let twos = (x.to_bits() >> 23) as i32 - 127;
    let rest = f32::from_bits(x.to_bits() & 0x007f_ffff | 0x3f80_0000) - 1.0;
    twos as f32 * std::f32::consts::LN_2 + rest * (0.986_2 + rest * (-0.407_6 + rest * 0.114_55))
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (vectors, rest) = values.as_chunks::<LANES>();
    let mut partial = [start; LANES];
    for vector in vectors {
        partial = std::array::from_fn(|lane| combine(partial[lane], vector[lane]));
    }
    // Halving keeps the last steps short too.
    let half: [f32; 8] = std::array::from_fn(|lane| combine(partial[lane], partial[lane + 8]));
    let quarter: [f32; 4] = std::array::from_fn(|lane| combine(half[lane], half[lane + 4]));
    quarter.iter().chain(rest).fold(start, |total, &value| combine(total, value))
}

/// The sum, in an order that vectorises.
#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    reduce(values, 0.0, |a, b| a + b)
}

/// The largest value; negative infinity if there are none.
#[inline(always)]
pub fn max(values: &[f32]) -> f32 {
    reduce(values, f32::NEG_INFINITY, |a, b| if b > a { b } else { a })
}

/// Adds `factor` times `values` to `totals`.
#[inline(always)]
pub fn add_scaled(totals: &mut [f32], factor: f32, values: &[f32]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += factor * value);
}

/// The sum of the products of two vectors of one length.
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let mut product = [0.0];
    dots(left, right, &[0], &mut product);
    product[0]
}

/// Writes the dot product of `vector` with each of these `rows` of a table that is as wide.
pub fn dots(vector: &[f32], table: &[f32], rows: &[u32], products: &mut [f32]) {
    Arch::new().dispatch(Dots { vector, table, rows, products });
}

/// The compiler vectorises a plain loop badly.
struct Dots<'a> {
    vector: &'a [f32],
    table: &'a [f32],
    rows: &'a [u32],
    products: &'a mut [f32],
}

impl WithSimd for Dots<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (width, (ours, our_rest)) = (self.vector.len(), S::as_simd_f32s(self.vector));
        for (product, &row) in self.products.iter_mut().zip(self.rows) {
            let (theirs, their_rest) =
                S::as_simd_f32s(&self.table[row as usize * width..][..width]);
            let mut sums = simd.splat_f32s(0.0);
            for (&a, &b) in ours.iter().zip(theirs) {
                sums = simd.mul_add_e_f32s(a, b, sums);
            }
            let rest = our_rest.iter().zip(their_rest);
            *product = rest.fold(simd.reduce_sum_f32s(sums), |total, (a, b)| total + a * b);
        }
    }
}

/// Whether no value is NaN or infinite.
pub fn all_finite(values: &[f32]) -> bool {
    vectorised(
        #[inline(always)]
        || values.iter().fold(true, |all, value| all & value.is_finite()),
    )
}

/// Calls `each` with the index of every value that is at least `share` of the largest.
pub fn for_each_large(values: &[f32], share: f32, mut each: impl FnMut(usize)) {
    vectorised(
        #[inline(always)]
        || {
            let least = max(values) * share;
            for (first, vector) in (0..).step_by(LANES).zip(values.chunks(LANES)) {
                if vector.iter().fold(false, |any, &value| any | (value >= least)) {
                    (first..first + vector.len())
                        .filter(|&at| values[at] >= least)
                        .for_each(&mut each);
                }
            }
        },
    );
}

/// Turns log-odds into probabilities that sum to 1, in place.
pub fn softmax(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            let largest = max(values);
            values.iter_mut().for_each(|value| *value = exp(*value - largest));
            let scale = sum(values).recip();
            values.iter_mut().for_each(|value| *value *= scale);
        },
    );
}
