//! How much each access point counts.
//!
//! One that comes and goes counts little. And one radio often broadcasts several networks, whose
//! readings share every error, so counting each in full would let that radio outvote the rest.

use wifix_core::Dataset;
use wifix_math::simd::add_scaled;

use crate::profiles::Profiles;

/// The steadiness of an access point that counts once.
const USUAL_STEADINESS: f32 = 0.6;
/// About this many pairs of scans are compared, or one for each point if that is more.
const PAIRS: usize = 3000;
/// Only a scan's strongest readings are compared, since the work grows with their square.
const MOST_READINGS: usize = 256;
/// Added to each access point's summed squares, in dB², so that a few chance matches count little.
const SHRINKAGE: f32 = 100.0;

/// How each reading changed between two scans, less the mean change.
type Changes = Vec<(u32, f32)>;

pub(super) fn votes(data: &Dataset, profiles: &Profiles) -> Vec<f32> {
    let twins = twins(&changes(data, profiles), data.features().width());
    let vote = |(steadiness, twins): (f32, f32)| steadiness / USUAL_STEADINESS / (1.0 + twins);
    profiles.steadiness().into_iter().zip(twins).map(vote).collect()
}

/// For each access point, about how many others change just as it does.
fn twins(pairs: &[Changes], width: usize) -> Vec<f32> {
    let mut by_column = vec![Vec::new(); width];
    for pair in pairs {
        pair.iter().for_each(|&(column, change)| by_column[column as usize].push((change, pair)));
    }
    // For each other access point: the pairs in common, and the sums of products and of squares.
    let (mut sums, mut met) = (vec![[0.0_f32; 4]; width], Vec::new());
    let count_twins = |(column, pairs): (usize, &Vec<(f32, &Changes)>)| {
        for &(own, pair) in pairs {
            for &(other, change) in pair.iter().filter(|entry| entry.0 as usize != column) {
                let sums = &mut sums[other as usize];
                if sums[0] == 0.0 {
                    met.push(other as usize);
                }
                add_scaled(sums, 1.0, &[1.0, own * change, own * own, change * change]);
            }
        }
        let likeness = |other: usize| {
            let [count, products, own, others] = std::mem::take(&mut sums[other]);
            let correlation = products / ((own + SHRINKAGE) * (others + SHRINKAGE)).sqrt();
            correlation.max(0.0).powi(4) * count / pairs.len() as f32
        };
        met.drain(..).map(likeness).sum()
    };
    by_column.iter().enumerate().map(count_twins).collect()
}

/// Compares scans of each point with those of its three nearest, or with its own if it has none.
fn changes(data: &Dataset, profiles: &Profiles) -> Vec<Changes> {
    let (mut pairs, per_point) = (Vec::new(), PAIRS.div_ceil(profiles.all.len()));
    for profile in &profiles.all {
        let turns = per_point.min(profile.rows.len().max(3));
        for turn in 0..turns {
            let near = profile.neighbours.get(1 + turn % 3).unwrap_or(&profile.neighbours[0]);
            let scan =
                |rows: &[usize], turn: usize| data.features().row(rows[turn * rows.len() / turns]);
            let own = scan(&profile.rows, turn);
            let other = scan(&profiles.all[near.0 as usize].rows, (turn + turns / 2) % turns);
            let mut pair: Changes = own.iter().collect();
            pair.sort_by(|a, b| b.1.total_cmp(&a.1));
            pair.truncate(MOST_READINGS);
            pair.retain_mut(|(column, dbm)| {
                other.get(*column).map(|before| *dbm -= before).is_some()
            });
            let mean = pair.iter().map(|entry| entry.1).sum::<f32>() / pair.len() as f32;
            pair.iter_mut().for_each(|entry| entry.1 -= mean);
            pairs.push(pair);
        }
    }
    pairs
}
