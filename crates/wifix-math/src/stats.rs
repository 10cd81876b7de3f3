//! Small statistics that several stages need.

use rand::RngExt;

/// A draw with mean 0 and variance 1 that is roughly normal, and far cheaper than a normal one.
#[inline(always)]
pub fn bell(rng: &mut impl RngExt) -> f32 {
    let halves = rng.random::<u32>();
    (((halves & 0xffff) + (halves >> 16)) as f32 / 65_535.0 - 1.0) * 6.0_f32.sqrt()
}

/// The value below which `share` of the values lie, interpolated as NumPy does. `None` if empty.
pub fn quantile<T: Into<f64>>(values: impl IntoIterator<Item = T>, share: f64) -> Option<f32> {
    let mut values: Vec<f64> = values.into_iter().map(Into::into).collect();
    let rank = values.len().checked_sub(1)? as f64 * share.clamp(0.0, 1.0);
    let (_, &mut below, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = above.iter().copied().reduce(f64::min).unwrap_or(below);
    Some((below + (above - below) * rank.fract()) as f32)
}

/// The mean and the population variance. Both are 0 if there are no values.
pub fn mean_and_variance<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> (f64, f64) {
    let (mut count, mut mean, mut squares) = (0.0_f64, 0.0, 0.0);
    for value in values.into_iter().map(Into::into) {
        count += 1.0;
        let step = value - mean;
        mean += step / count;
        squares += step * (value - mean);
    }
    (mean, squares / count.max(1.0))
}

/// The index of the first of the largest values; 0 if there are none.
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

/// The total weight of each key, in ascending order of key.
pub fn totals(weights: impl IntoIterator<Item = (u32, f32)>) -> Vec<(u32, f32)> {
    let weights = weights.into_iter();
    let mut totals: Vec<(u32, f32)> = Vec::with_capacity(weights.size_hint().0);
    // Keys often come in runs, which need not be sorted.
    weights.for_each(|(key, weight)| match totals.last_mut() {
        Some(last) if last.0 == key => last.1 += weight,
        _ => totals.push((key, weight)),
    });
    totals.sort_by_key(|entry| entry.0);
    totals.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 += next.1;
        }
        same
    });
    totals
}

/// The first of the keys with the largest weight, and that weight.
pub fn heaviest(weights: &[(u32, f32)]) -> Option<(u32, f32)> {
    weights.iter().copied().reduce(|best, next| if next.1 > best.1 { next } else { best })
}
