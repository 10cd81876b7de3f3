//! How much each access point tells that the others do not.
//!
//! One radio often broadcasts several networks. Their readings share every error, so counting each
//! in full would let that radio outvote the rest.

use wifix_core::Dataset;

use super::profiles::Profiles;

/// About this many pairs of scans are compared, or one for each point if that is more.
const PAIRS: usize = 3000;
/// Added to each access point's summed squares, in dB², so that a few chance matches count little.
const CAUTION: f32 = 100.0;
const LIKENESS_POWER: f32 = 2.0;
const LIKENESS_WEIGHT: f32 = 1.0;
const CENTRE: f32 = 1.0;

/// A weight from 0 to 1 for each access point: about 1/n for each of n that change together.
pub(crate) fn votes(data: &Dataset, profiles: &Profiles) -> Vec<f32> {
    let (width, changes) = (data.features().width(), changes(data, profiles));
    let mut by_column = vec![Vec::new(); width];
    for pair in &changes {
        pair.iter().for_each(|&(column, change)| by_column[column as usize].push((change, pair)));
    }
    // For each other access point: the pairs in common, and the sums of products and of squares.
    let (mut sums, mut met) = (vec![[0.0_f32; 4]; width], Vec::new());
    let vote = |(column, pairs): (usize, &Vec<(f32, &Vec<(u32, f32)>)>)| {
        for &(own, pair) in pairs {
            for &(other, change) in pair.iter().filter(|entry| entry.0 as usize != column) {
                let sums = &mut sums[other as usize];
                if sums[0] == 0.0 {
                    met.push(other as usize);
                }
                wifix_core::simd::add_scaled(
                    sums,
                    1.0,
                    &[1.0, own * change, own * own, change * change],
                );
            }
        }
        let likeness = |other: usize| {
            let [count, products, own, others] = std::mem::take(&mut sums[other]);
            let correlation = products / ((own + CAUTION) * (others + CAUTION)).sqrt();
            correlation.max(0.0).powf(LIKENESS_POWER) * count / pairs.len() as f32
        };
        1.0 / (1.0 + LIKENESS_WEIGHT * met.drain(..).map(likeness).sum::<f32>())
    };
    by_column.iter().enumerate().map(vote).collect()
}

/// For pairs of scans taken near each other, how each reading changed, less the mean change.
fn changes(data: &Dataset, profiles: &Profiles) -> Vec<Vec<(u32, f32)>> {
    let mut changes = Vec::new();
    let per_point = PAIRS.div_ceil(profiles.all.len());
    for profile in &profiles.all {
        for turn in 0..per_point.min(profile.rows.len().max(3)) {
            let near = profile.neighbours.get(1 + turn % 3).unwrap_or(&profile.neighbours[0]);
            let others = &profiles.all[near.0 as usize].rows;
            let own = data.features().row(profile.rows[turn * 7 % profile.rows.len()]);
            let other = data.features().row(others[(turn * 7 + others.len() / 2) % others.len()]);
            let change = |(column, dbm): (u32, f32)| Some((column, dbm - other.get(column)?));
            let mut pair: Vec<_> = own.iter().filter_map(change).collect();
            let mean = CENTRE * pair.iter().map(|entry| entry.1).sum::<f32>() / pair.len() as f32;
            pair.iter_mut().for_each(|entry| entry.1 -= mean);
            changes.push(pair);
        }
    }
    changes
}
