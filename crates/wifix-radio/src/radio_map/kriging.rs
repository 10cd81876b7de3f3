//! Each access point's level at the nodes, as a Gaussian process over the points that heard it.
//!
//! The kernel is `k(d) = m + (1 + s·d/range) · exp(-d/range)`, for `m` = `MEAN_VARIANCE` and
//! `s` = `SMOOTHNESS`. With the points' levels `y` and noise `N`, a node has the mean
//! `μ + kᵀ (K + N)⁻¹ (y - μ)` and the variance `k(0) - kᵀ (K + N)⁻¹ k` (Rasmussen and Williams, 2006).
//!
//! A tile draws on its nearest points alone, so the cost grows in step with the site.

use wifix_core::{Xy, distance};
use wifix_math::simd::{self, LANES};

use super::cell::Cell;
use super::nodes::Tile;
use super::sources::{Report, Sources};
use crate::profiles::Profiles;
use wifix_math::whiten;

/// A row of a system: a covariance with each source, a level, and a covariance with each node.
type Equation = [f32; WIDTH];
const WIDTH: usize = 64;
const SOURCES: usize = WIDTH - LANES - 1;

/// The level that is expected far from every point that heard an access point.
const PRIOR_LEVEL: f32 = 5.0;
/// The variance of an access point's mean level around a tile, against that of its swings.
const MEAN_VARIANCE: f32 = 1.0;
/// 0 is the exponential kernel, and 1 the smoother Matérn 3/2.
const SMOOTHNESS: f32 = 0.5;
/// The share of a single scan's noise that more scans at the same point do not average away.
const LASTING_NOISE: f32 = 0.5;
/// The share of the posterior variance of a node's level that is added to the variance of a reading there.
const POSTERIOR_SHARE: f32 = 0.4;
/// And the share of the variance among the scans of nearby points.
const SCATTER_SHARE: f32 = 0.5;
/// In an access point's own variance, the site's is worth this many points.
const SITE_WEIGHT: f32 = 10.0;
/// An access point that is heard less often than this all over a tile gets no cell.
const LEAST_RATE: f32 = 0.05;
/// The site's covariance is learnt from this many tiles, and this many access points in each.
const SAMPLED_TILES: usize = 32;
const SAMPLED_ACCESS_POINTS: usize = 8;

/// How levels vary over a site.
#[derive(Debug, Clone, Copy)]
pub(super) struct Kriging {
    /// The distance over which they stay alike, in metres.
    range: f32,
    /// The variance of a single scan's noise, against that of the swings.
    noise: f32,
    /// The variance of the swings, in dB².
    variance: f32,
}

impl Kriging {
    /// The covariance under which a sample of the survey is likeliest, by a pattern search.
    pub fn learn(profiles: &Profiles, tiles: &[Tile]) -> Self {
        let sampled = tiles.iter().step_by(tiles.len().div_ceil(SAMPLED_TILES));
        let sample: Vec<_> = sampled.map(|tile| Sources::around(tile, profiles, SOURCES)).collect();
        let (mut best, mut least) = Self::evaluate(8.0 * profiles.spacing, 0.2, &sample);
        for step in [3.0_f32, 2.0, 1.5, 1.25] {
            // A longer range with less noise is much the same model, so they also move together.
            for [range, noise] in [[0, 1], [1, -1], [1, 0]] {
                let moved = [1, -1].into_iter().map(|sign| {
                    let noise = (best.noise * step.powi(sign * noise)).max(0.01);
                    Self::evaluate(best.range * step.powi(sign * range), noise, &sample)
                });
                (best, least) = { moved }.find(|tried| tried.1 < least).unwrap_or((best, least));
            }
        }
        best
    }

    /// The model with this range and noise and the likeliest variance, and its negative log-likelihood.
    fn evaluate(range: f32, noise: f32, sample: &[Sources<'_>]) -> (Self, f32) {
        let (model, mut system) = (Self { range, noise, variance: 1.0 }, Vec::new());
        // One made-up reading keeps the variance positive when all readings are alike.
        let (mut count, mut squares, mut log_scale) = (1.0, 25.0_f32, 0.0);
        for sources in sample {
            let covariances = model.covariances(sources);
            let stride = sources.by_access_point().count().div_ceil(SAMPLED_ACCESS_POINTS).max(1);
            for reports in sources.by_access_point().step_by(stride) {
                model.solve(sources, &covariances, reports, &mut system);
                for (index, row) in system.iter().enumerate() {
                    count += 1.0;
                    squares += row[SOURCES].powi(2);
                    log_scale += simd::ln(row[index]);
                }
            }
        }
        let variance = squares / count;
        (Self { variance, ..model }, 0.5 * variance.ln() + log_scale / count)
    }

    /// The cell of each access point that is heard around a tile.
    pub fn cells(&self, profiles: &Profiles, tile: &Tile) -> Vec<(u32, Cell)> {
        let sources = Sources::around(tile, profiles, SOURCES);
        let (covariances, weights) = (self.covariances(&sources), sources.rate_weights());

        let (mut cells, mut system) = (Vec::new(), Vec::new());
        for reports in sources.by_access_point() {
            let [mut rates, mut scatters] = [[0.0; LANES]; 2];
            for (source, heard) in reports {
                simd::add_scaled(&mut rates, heard.rate, &weights[*source]);
                simd::add_scaled(
                    &mut scatters,
                    heard.rate * heard.variance.min(100.0),
                    &weights[*source],
                );
            }
            if simd::max(&rates) < LEAST_RATE {
                continue;
            }
            self.solve(&sources, &covariances, reports, &mut system);
            let (mut levels, mut posterior_variances) =
                ([PRIOR_LEVEL; LANES], [1.0 + MEAN_VARIANCE; LANES]);
            let mut squares = SITE_WEIGHT * self.variance;
            for row in &system {
                let (residual, nodes) = (row[SOURCES], &row[SOURCES + 1..]);
                simd::add_scaled(&mut levels, residual, nodes);
                posterior_variances
                    .iter_mut()
                    .zip(nodes)
                    .for_each(|(posterior, node)| *posterior -= node * node);
                squares += residual * residual;
            }
            let variance = squares / (SITE_WEIGHT + system.len() as f32);
            let mut variances = posterior_variances
                .map(|posterior| variance * (POSTERIOR_SHARE * posterior.max(0.0) + self.noise));
            for ((variance, scatter), rate) in variances.iter_mut().zip(scatters).zip(rates) {
                *variance += SCATTER_SHARE * scatter / (rate + 1e-4);
            }
            cells.push((reports[0].1.column, Cell::new(&rates, &levels, &variances)));
        }
        cells
    }

    /// For each source, its covariance with every source and every node.
    fn covariances(&self, sources: &Sources<'_>) -> Vec<Equation> {
        let mut spots: [Xy; WIDTH] = [[0.0; 2]; WIDTH];
        spots.iter_mut().zip(&sources.profiles).for_each(|(spot, source)| *spot = source.point.xy);
        spots[SOURCES + 1..].copy_from_slice(&sources.tile.xy);
        let mut rows = vec![[0.0; WIDTH]; sources.profiles.len()];
        simd::vectorised(
            #[inline(always)]
            || {
                for (row, &own) in rows.iter_mut().zip(&spots) {
                    for (covariance, &spot) in row.iter_mut().zip(&spots) {
                        let gap = distance(own, spot) / self.range;
                        *covariance = MEAN_VARIANCE + (1.0 + SMOOTHNESS * gap) * simd::exp(-gap);
                    }
                }
            },
        );
        rows
    }

    /// Sets up and whitens the system of the sources that heard one access point.
    fn solve(
        &self,
        sources: &Sources<'_>,
        covariances: &[Equation],
        reports: &[Report],
        system: &mut Vec<Equation>,
    ) {
        system.clear();
        for (index, (source, heard)) in reports.iter().enumerate() {
            let mut row = covariances[*source];
            for (covariance, other) in row.iter_mut().zip(reports).skip(index) {
                *covariance = covariances[*source][other.0];
            }
            let scans = heard.rate * sources.profiles[*source].rows.len() as f32;
            row[index] += self.noise * (LASTING_NOISE + (1.0 - LASTING_NOISE) / scans);
            row[SOURCES] = heard.level - PRIOR_LEVEL;
            system.push(row);
        }
        simd::vectorised(
            #[inline(always)]
            || whiten(system),
        );
    }
}

#[cfg(test)]
mod tests {
    use wifix_core::{Dataset, Features};

    use super::*;
    use crate::radio_map::nodes::tiles;

    /// A cell is not visible from outside the crate. The reference is scikit-learn 1.9.1's
    /// `GaussianProcessRegressor(1 + 0.5 * Matern(12, nu=0.5) + 0.5 * Matern(12 * √3, nu=1.5),
    /// alpha=0.05)`, with its parameters fixed, on the readings less the prior mean.
    #[test]
    fn the_levels_are_those_of_a_gaussian_process() -> wifix_core::Result<()> {
        let positions = [[0.0, 0.0], [10.0, 0.0], [0.0, 10.0], [10.0, 10.0], [20.0, 5.0]];
        let readings = Features::dense(1, vec![-40.0, -55.0, -62.0, -66.0, -80.0])?;
        let profiles = Profiles::of(&Dataset::with_positions(readings, &positions)?);
        let mut tile = tiles(&profiles, false)[0];
        tile.xy[..3].copy_from_slice(&[[0.0, 0.0], [5.0, 5.0], [16.0, 1.0]]);
        let kriging = Kriging { range: 12.0, noise: 0.05, variance: 30.0 };
        let mut cell = kriging.cells(&profiles, &tile)[0].1.excess(0.0);
        cell.iter_mut().for_each(|excess| *excess = profiles.faint - *excess);
        // A cell stores half dB.
        for (found, expected) in cell.iter().zip([-41.74, -55.17, -67.95]) {
            assert!((found - expected).abs() <= 0.3, "{found} is not {expected}");
        }
        Ok(())
    }
}
