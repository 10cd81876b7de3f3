//! Each access point's level at the nodes, as a Gaussian process over the points that heard it.
//!
//! A tile draws on its nearest points alone, so the cost grows in step with the site.

use wifix_core::simd::{self, LANES};
use wifix_core::{Xy, distance};

use super::Lanes;
use super::likelihood::Cell;
use super::nodes::Tile;
use super::profiles::{Heard, Profile, Profiles};
use crate::whiten::whiten;

/// A row of the system: a covariance with each source, its level, and a covariance with each node.
const WIDTH: usize = 64;
const SOURCES: usize = WIDTH - LANES - 1;
/// The share of a single scan's noise that more scans at the same point do not average away.
const LASTING_NOISE: f32 = 0.5;
/// The variance of an access point's mean level over a tile, against that of its swings.
const MEAN_VARIANCE: f32 = 1.0;
/// The level that is expected far from any point that heard an access point.
const PRIOR_LEVEL: f32 = 5.0;
const SMOOTHNESS: f32 = 0.5;
const NOISE_FACTOR: f32 = 1.0;
const RANGE_FACTOR: f32 = 1.0;
/// The chance of hearing is averaged over about the distance to this many points.
const RATE_NEIGHBOURS: usize = 3;
const RATE_REACH: f32 = 1.0;
const RATE_POWER: f32 = 2.0;
const RATE_SCANS: f32 = 0.3;
/// An access point that is heard less often than this all over a tile gets no cell.
const LEAST_RATE: f32 = 0.01;
/// The covariance is learnt from this many tiles, and this many access points in each.
const SAMPLED: [usize; 2] = [32, 8];
const GP_VARIANCE: f32 = 1.0;
const OWN_VARIANCE: f32 = 0.0;

/// How levels vary over a site.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kriging {
    /// The distance over which they stay alike, in metres.
    range: f32,
    /// The variance of a single scan's noise, against that of the swings.
    noise: f32,
    /// The variance of the swings, in dB².
    variance: f32,
}

/// The points that a tile draws on, and what they heard.
struct Sources<'a> {
    profiles: Vec<&'a Profile>,
    /// The index of a source with one of its summaries, by access point.
    heard: Vec<(usize, Heard)>,
}

impl<'a> Sources<'a> {
    fn of(profiles: &'a Profiles, tile: &Tile) -> Self {
        let near = |&point: &u32| &profiles.all[profiles.index(point)].neighbours;
        let mut indices: Vec<u32> = tile.points.iter().flat_map(near).map(|near| near.0).collect();
        indices.sort_unstable();
        indices.dedup();
        let mut chosen: Vec<_> =
            indices.iter().map(|&index| &profiles.all[index as usize]).collect();
        chosen.sort_by_cached_key(|profile| {
            tile.xy.iter().map(|&xy| distance(xy, profile.point.xy).to_bits()).min()
        });
        chosen.truncate(SOURCES);
        let mut heard = Vec::new();
        for (source, profile) in chosen.iter().enumerate() {
            heard.extend(profile.heard.iter().map(|&summary| (source, summary)));
        }
        heard.sort_by_key(|entry| entry.1.column);
        Self { profiles: chosen, heard }
    }

    fn by_access_point(&self) -> impl Iterator<Item = &[(usize, Heard)]> {
        self.heard.chunk_by(|a, b| a.1.column == b.1.column)
    }

    /// How much each source counts towards the chance of hearing at each node.
    fn rate_weights(&self, tile: &Tile) -> Vec<Lanes> {
        let mut weights = vec![Lanes::default(); self.profiles.len()];
        for (lane, &node) in tile.xy.iter().enumerate() {
            let gaps = || self.profiles.iter().map(|profile| distance(node, profile.point.xy));
            let mut sorted: Vec<f32> = gaps().collect();
            let rank = RATE_NEIGHBOURS.min(sorted.len() - 1);
            let reach =
                RATE_REACH * sorted.select_nth_unstable_by(rank, f32::total_cmp).1.max(1e-3);
            let weight = |(gap, profile): (f32, &&Profile)| {
                simd::exp(
                    RATE_SCANS * simd::ln(profile.rows.len() as f32)
                        - RATE_POWER * simd::ln(1.0 + (gap / reach).powi(2)),
                )
            };
            let here: Vec<f32> = gaps().zip(&self.profiles).map(weight).collect();
            let total = simd::sum(&here);
            weights.iter_mut().zip(here).for_each(|(lanes, weight)| lanes[lane] = weight / total);
        }
        weights
    }
}

impl Kriging {
    /// The range and noise under which a sample of the survey is likeliest.
    pub fn learn(profiles: &Profiles, tiles: &[Tile]) -> Self {
        let sampled = tiles.iter().step_by(tiles.len().div_ceil(SAMPLED[0]));
        let sample: Vec<_> = sampled.map(|tile| (tile, Sources::of(profiles, tile))).collect();
        let mut best =
            Self { range: 8.0 * profiles.spacing, noise: 0.2, variance: 1.0 }.judged(&sample);
        for step in [3.0_f32, 2.0, 1.5, 1.25] {
            // A longer range with less noise is much the same model, so both move together too.
            for [range, noise] in [[0.0, 1.0], [1.0, -1.0], [1.0, 0.0]] {
                for sign in [1.0, -1.0] {
                    let range = best.0.range * step.powf(sign * range);
                    let noise = (best.0.noise * step.powf(sign * noise)).max(0.01);
                    let tried = Self { range, noise, ..best.0 }.judged(&sample);
                    if tried.1 < best.1 {
                        best = tried;
                        break;
                    }
                }
            }
        }
        Self { range: best.0.range * RANGE_FACTOR, noise: best.0.noise * NOISE_FACTOR, ..best.0 }
    }

    /// This model with its likeliest variance, and how badly it then explains the sample.
    fn judged(self, sample: &[(&Tile, Sources<'_>)]) -> (Self, f32) {
        // One made-up reading keeps the variance positive when all readings are alike.
        let (mut count, mut squares, mut log_scale) = (1.0, 25.0, 0.0);
        let mut system = Vec::new();
        for (tile, sources) in sample {
            let covariances = self.covariances(sources, tile);
            let stride = sources.by_access_point().count().div_ceil(SAMPLED[1]).max(1);
            for heard in sources.by_access_point().step_by(stride) {
                self.solve(sources, &covariances, heard, &mut system);
                for (index, row) in system.iter().enumerate() {
                    count += 1.0;
                    squares += row[SOURCES].powi(2);
                    log_scale += simd::ln(row[index]);
                }
            }
        }
        let variance: f32 = squares / count;
        (Self { variance, ..self }, 0.5 * variance.ln() + log_scale / count)
    }

    /// The cell of each access point that is heard around a tile.
    pub fn cells(&self, profiles: &Profiles, tile: &Tile) -> Vec<(u32, Cell)> {
        let sources = Sources::of(profiles, tile);
        let (covariances, weights) = (self.covariances(&sources, tile), sources.rate_weights(tile));
        let (mut cells, mut system) = (Vec::new(), Vec::new());
        for heard in sources.by_access_point() {
            let mut rates = Lanes::default();
            for (source, summary) in heard {
                simd::add_scaled(&mut rates, summary.rate, &weights[*source]);
            }
            if simd::max(&rates) < LEAST_RATE {
                continue;
            }
            self.solve(&sources, &covariances, heard, &mut system);
            let (mut levels, mut doubts) = ([PRIOR_LEVEL; LANES], [1.0 + MEAN_VARIANCE; LANES]);
            let mut surprise = 0.0;
            for row in &system {
                let nodes = &row[SOURCES + 1..];
                simd::add_scaled(&mut levels, row[SOURCES], nodes);
                doubts.iter_mut().zip(nodes).for_each(|(doubt, node)| *doubt -= node * node);
                surprise += row[SOURCES].powi(2);
            }
            let scale = (self.variance * 10.0 + OWN_VARIANCE * surprise)
                / (10.0 + OWN_VARIANCE * system.len() as f32);
            let mut cell = Cell::UNHEARD;
            for lane in 0..LANES {
                let variance = scale * (GP_VARIANCE * doubts[lane].max(0.0) + self.noise);
                cell.set(lane, rates[lane], levels[lane], variance);
            }
            cells.push((heard[0].1.column, cell));
        }
        cells
    }

    /// For each source, its covariance with every source and every node, laid out as a system's row.
    fn covariances(&self, sources: &Sources<'_>, tile: &Tile) -> Vec<[f32; WIDTH]> {
        let mut spots: [Xy; WIDTH] = [[0.0; 2]; WIDTH];
        spots.iter_mut().zip(&sources.profiles).for_each(|(spot, source)| *spot = source.point.xy);
        spots[SOURCES + 1..].copy_from_slice(&tile.xy);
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
        covariances: &[[f32; WIDTH]],
        heard: &[(usize, Heard)],
        system: &mut Vec<[f32; WIDTH]>,
    ) {
        system.clear();
        for (index, (source, summary)) in heard.iter().enumerate() {
            let mut row = covariances[*source];
            for (cell, other) in row.iter_mut().zip(heard) {
                *cell = covariances[*source][other.0];
            }
            let scans = summary.rate * sources.profiles[*source].rows.len() as f32;
            row[index] += self.noise * (LASTING_NOISE + (1.0 - LASTING_NOISE) / scans);
            row[SOURCES] = summary.level - PRIOR_LEVEL;
            system.push(row);
        }
        simd::vectorised(
            #[inline(always)]
            || whiten(system),
        );
    }
}
