//! Geometry of positions in a plane.

use std::collections::BinaryHeap;

use crate::simd;
use crate::stats::mean_and_variance;

/// A position.
pub type Xy = [f32; 2];

const MEDIAN_STEPS: usize = 12;
/// A step shorter than this share of the softness is the last.
const SETTLED: f32 = 3e-4;

/// The straight-line distance between two positions.
#[inline]
pub fn distance(a: Xy, b: Xy) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The position with the least weighted distance to `spots`, by Weiszfeld's iteration.
///
/// Spots within about `softness` of it are averaged, which steadies it when their weights are noisy.
pub fn geometric_median(spots: &[(Xy, f32)], softness: f32) -> Xy {
    let mut vectors = vec![[[0.0; simd::LANES]; 3]; spots.len().div_ceil(simd::LANES)];
    for (index, &([x, y], chance)) in spots.iter().enumerate() {
        let ([xs, ys, chances], lane) = (&mut vectors[index / simd::LANES], index % simd::LANES);
        (xs[lane], ys[lane], chances[lane]) = (x, y, chance);
    }
    simd::vectorised(
        #[inline(always)]
        || {
            let mut median = [0.0; 2];
            for step in 0..=MEDIAN_STEPS {
                let [mut east, mut north, mut total] = [[0.0; simd::LANES]; 3];
                for [xs, ys, chances] in &vectors {
                    for lane in 0..simd::LANES {
                        let squared =
                            (xs[lane] - median[0]).powi(2) + (ys[lane] - median[1]).powi(2);
                        let gap = (squared + softness * softness).sqrt() + 1e-3;
                        let pull = chances[lane] / if step == 0 { 1.0 } else { gap };
                        east[lane] += pull * xs[lane];
                        north[lane] += pull * ys[lane];
                        total[lane] += pull;
                    }
                }
                let total = simd::sum(&total) + f32::MIN_POSITIVE;
                let last = std::mem::replace(
                    &mut median,
                    [simd::sum(&east) / total, simd::sum(&north) / total],
                );
                if step > 0 && distance(last, median) <= SETTLED * softness {
                    break;
                }
            }
            median
        },
    )
}

/// Moves `xy` straight towards `seed` until that is clearly nearer than any of the `others`.
pub fn into_voronoi_cell(xy: Xy, seed: Xy, others: impl Iterator<Item = Xy>) -> Xy {
    const SHARE_OF_WAY_TO_EDGE: f32 = 0.8;
    let from_seed = |spot: Xy| [spot[0] - seed[0], spot[1] - seed[1]];
    let dot = |a: Xy, b: Xy| a[0] * b[0] + a[1] * b[1];
    let ahead = others.map(from_seed).filter(|&other| dot(other, from_seed(xy)) > 0.0);
    let bisectors = ahead.map(|other| 0.5 * dot(other, other) / dot(other, from_seed(xy)));
    let share = SHARE_OF_WAY_TO_EDGE * bisectors.fold(1.0, f32::min);
    [0, 1].map(|axis| seed[axis] + share * from_seed(xy)[axis])
}

/// For each spot, the `count` nearest, itself first, as an index and a distance.
pub fn neighbourhoods(spots: &[Xy], count: usize) -> Vec<Vec<(u32, f32)>> {
    let mut order = Vec::from_iter(0..spots.len() as u32);
    order.sort_by(|&a, &b| spots[a as usize][0].total_cmp(&spots[b as usize][0]));
    let mut found = vec![Vec::new(); spots.len()];
    for (rank, &own) in order.iter().enumerate() {
        let (here, mut nearest) = (spots[own as usize], vec![(own, 0.0)]);
        // Sweep outwards along x until that gap alone rules out the rest.
        let mut offer = |&other: &u32| {
            let reach = nearest.get(count.max(1) - 1).map_or(f32::INFINITY, |last| last.1);
            let gap = distance(here, spots[other as usize]);
            if gap < reach {
                nearest.insert(nearest.partition_point(|near| near.1 <= gap), (other, gap));
                nearest.truncate(count);
            }
            (spots[other as usize][0] - here[0]).abs() < reach
        };
        let (mut west, mut east) = (order[..rank].iter().rev(), order[rank + 1..].iter());
        while west.next().is_some_and(&mut offer) | east.next().is_some_and(&mut offer) {}
        found[own as usize] = nearest;
    }
    found
}

/// The mean and the variance along each axis.
pub fn moments(spots: impl Iterator<Item = Xy> + Clone) -> [(f64, f64); 2] {
    [0, 1].map(|axis| mean_and_variance(spots.clone().map(|xy| xy[axis])))
}

/// Cuts the most spread out of the groups in two at its mean, until there are `count` of them.
pub fn bisect(groups: Vec<Vec<u32>>, count: usize, spot: impl Fn(u32) -> Xy) -> Vec<Vec<u32>> {
    let moments = |group: &[u32]| moments(group.iter().map(|&member| spot(member)));
    // The bits of non-negative floats order as the floats do.
    let ranked = |group: Vec<u32>| {
        let spread = moments(&group).iter().map(|axis| axis.1).sum::<f64>() * group.len() as f64;
        (spread.to_bits(), group.len(), group)
    };
    let mut groups: BinaryHeap<_> = groups.into_iter().map(ranked).collect();
    while groups.len() < count && groups.peek().is_some_and(|widest| widest.1 > 1) {
        let (_, _, mut group) = groups.pop().unwrap_or_default();
        let moments = moments(&group);
        let axis = usize::from(moments[1].1 > moments[0].1);
        let along = |member: &u32| f64::from(spot(*member)[axis]);
        group.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let cut = group.partition_point(|member| along(member) < moments[axis].0);
        groups.push(ranked(group.split_off(cut.clamp(1, group.len() - 1))));
        groups.push(ranked(group));
    }
    let mut groups = Vec::from_iter(groups.into_iter().map(|group| group.2));
    groups.sort();
    groups
}
