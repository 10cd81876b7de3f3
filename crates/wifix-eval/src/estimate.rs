//! How far a figure would move on other test scans.
//!
//! Scans of one point or walk err alike, so they form a cluster and are resampled together. A figure
//! is worked out again on many random halves, each of which takes every cluster with chance ½, and
//! its interval holds the middle 95% of those values (Hartigan's subsample method). For the
//! difference of two means on the same scans, that interval leaves out 0 just when a sign-flip
//! permutation test rejects at 5%, so it holds for few clusters too.

use rand::RngExt;
use rayon::prelude::*;
use wifix_core::Run;

use crate::figure::sorted_quantile;
use crate::{Figure, Outcome};

const HALVES: u64 = 2000;
const TAIL: f64 = 0.025;
/// With fewer clusters there is no interval: even their whole range holds the truth too seldom.
pub const LEAST_CLUSTERS: usize = 6;
/// The normal quantile of `1 - TAIL`.
const NORMAL_QUANTILE: f64 = 1.96;

/// A figure, or a function of several, with what its interval is made from.
#[derive(Debug, Clone, PartialEq)]
pub struct Estimate {
    /// On all the scans.
    pub value: f64,
    /// On each half, or NaN where that has no scan. Empty if there can be no interval.
    halves: Vec<f64>,
    /// With each seed alone.
    by_seed: Vec<f64>,
    /// How far the interval reaches at least.
    least_reach: f64,
    /// What it cannot pass.
    bounds: [f64; 2],
}

impl Estimate {
    /// `clusters` has a number for each outcome. The same numbers always give the same halves.
    pub(crate) fn new(
        figure: Figure,
        outcomes: &[Outcome],
        clusters: &[u32],
        by_seed: Vec<f64>,
    ) -> Option<Self> {
        let terms = figure.terms(outcomes).into_iter();
        let (clusters, values): (Vec<usize>, Vec<f64>) =
            terms.map(|(scan, value)| (clusters[scan] as usize, value)).unzip();
        let value = figure.reduce(&values)?;
        let mut words = vec![0_u64; clusters.iter().max()? / 64 + 1];
        clusters.iter().for_each(|cluster| words[cluster / 64] |= 1 << (cluster % 64));
        let count: u32 = words.iter().map(|word| word.count_ones()).sum();

        let half = |(words, kept): &mut (Vec<u64>, Vec<f64>), number: u64| {
            let (mut rng, mut length) = (Run::seeded(number).rng(), 0);
            words.fill_with(|| rng.random());
            // Writing every value costs less than a branch that cannot be predicted.
            for (cluster, &value) in clusters.iter().zip(&values) {
                kept[length] = value;
                length += (words[cluster / 64] >> (cluster % 64) & 1) as usize;
            }
            figure.reduce(&kept[..length]).unwrap_or(f64::NAN)
        };
        let has_interval = figure.has_interval() && count as usize >= LEAST_CLUSTERS;
        let numbers = (0..if has_interval { HALVES } else { 0 }).into_par_iter();
        let halves = numbers.map_init(|| (words.clone(), values.clone()), half).collect();
        // If every scan is right, so is every half. The rule of three bounds the misses not seen.
        let is_extreme = figure.is_share() && (value == 0.0 || value == 1.0);
        let least_reach = if is_extreme { 3.0 / f64::from(count) } else { 0.0 };
        let bounds = [0.0, if figure.is_share() { 1.0 } else { f64::INFINITY }];
        Some(Self { value, halves, by_seed, least_reach, bounds })
    }

    /// The 95% interval, or `None` with under six clusters.
    ///
    /// With several seeds, the variance of the mean over them is added, and the interval widens as
    /// Student's t does, on Satterthwaite's degrees of freedom.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let mut halves = Vec::from_iter(self.halves.iter().copied().filter(|it| it.is_finite()));
        halves.sort_by(f64::total_cmp);
        let [low, high] = [TAIL, 1.0 - TAIL].map(|share| sorted_quantile(&halves, share));
        let variance = wifix_math::stats::mean_and_variance(self.by_seed.iter().copied()).1;
        let freedom = (self.by_seed.len().max(2) - 1) as f64;
        let of_seeds = variance / freedom;
        let widened = |end: f64, side: f64| {
            let total = ((end - self.value) / NORMAL_QUANTILE).powi(2) + of_seeds;
            let reach = t_quantile(freedom * (total / of_seeds).powi(2)) * total.sqrt();
            if of_seeds > 0.0 { self.value + side * reach } else { end }
        };
        let [least, most] = self.bounds;
        Some([
            widened(low?, -1.0).min(self.value - self.least_reach).max(least),
            widened(high?, 1.0).max(self.value + self.least_reach).min(most),
        ])
    }

    /// A function of this and an estimate from the same scans, such as their difference.
    pub fn paired(&self, other: &Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let each = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(&a, &b)| function(a, b)).collect();
        Self {
            value: function(self.value, other.value),
            halves: each(&self.halves, &other.halves),
            by_seed: each(&self.by_seed, &other.by_seed),
            least_reach: 0.0,
            bounds: [f64::NEG_INFINITY, f64::INFINITY],
        }
    }

    /// The geometric mean of estimates from different sites.
    pub fn geometric_mean(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let numbered = (1..).zip(parts).map(|(number, mut part)| {
            // Sites share their halves' random draws, and must not move together.
            let turn = number % part.halves.len().max(1);
            part.halves.rotate_left(turn);
            (number as f64, part)
        });
        let mean = numbered.reduce(|(_, mean), (count, part)| {
            (count, mean.paired(&part, |a, b| a.powf(1.0 - 1.0 / count) * b.powf(1.0 / count)))
        });
        mean.map(|(_, mean)| mean)
    }

    /// Such as `5.89 m (5.52 to 6.30)`.
    pub(crate) fn text(
        &self,
        value: impl Fn(f64) -> String,
        end: impl Fn(f64) -> String,
    ) -> String {
        let interval =
            self.interval().map(|[low, high]| format!(" ({} to {})", end(low), end(high)));
        value(self.value) + &interval.unwrap_or_default()
    }
}

/// Student's quantile of `1 - TAIL`: its series in `1 / freedom`, with a last term that fits 1.
fn t_quantile(freedom: f64) -> f64 {
    let terms = [NORMAL_QUANTILE, 2.372, 2.823, 2.556, 3.0];
    terms.iter().rfold(0.0, |sum, term| sum / freedom + term)
}

/// How one pipeline stands to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The whole interval of their difference favours it.
    Better,
    /// The whole interval favours the other.
    Worse,
    /// The interval holds 0.
    TooCloseToCall,
    /// There is no interval.
    TooFewToJudge,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::TooCloseToCall => "too close to call",
            Self::TooFewToJudge => "too few points to judge",
        })
    }
}
