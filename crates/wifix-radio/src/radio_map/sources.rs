//! The surveyed points that one tile's cells are interpolated from.

use wifix_core::distance;
use wifix_math::simd::{self, LANES};

use super::Lanes;
use super::nodes::Tile;
use crate::profiles::{Heard, Profile, Profiles};

/// The chance of hearing is averaged over this share of the distance to the fourth nearest point.
const RATE_REACH: f32 = 0.85;
/// Beyond that reach, a point's weight falls with this power of its distance.
const RATE_FALL: f32 = 5.0;
/// And it grows with this power of its number of scans.
const RATE_SCANS: f32 = 0.3;

/// The index of a source, with its summary of an access point.
pub(super) type Report = (usize, Heard);

pub(super) struct Sources<'a> {
    pub tile: &'a Tile,
    pub profiles: Vec<&'a Profile>,
    /// In ascending order of access point.
    reports: Vec<Report>,
}

impl<'a> Sources<'a> {
    /// The `most` points that are nearest to any of a tile's nodes.
    pub fn around(tile: &'a Tile, profiles: &'a Profiles, most: usize) -> Self {
        let neighbours = tile.points.iter().flat_map(|&point| &profiles.at(point).neighbours);
        let mut indices: Vec<u32> = neighbours.map(|near| near.0).collect();
        indices.sort_unstable();
        indices.dedup();
        let mut chosen: Vec<_> =
            indices.iter().map(|&index| &profiles.all[index as usize]).collect();
        chosen.sort_by_cached_key(|profile| {
            tile.xy.iter().map(|&xy| distance(xy, profile.point.xy).to_bits()).min()
        });
        chosen.truncate(most);
        let mut reports = Vec::new();
        for (source, profile) in chosen.iter().enumerate() {
            reports.extend(profile.heard.iter().map(|&heard| (source, heard)));
        }
        reports.sort_by_key(|report| report.1.column);
        Self { tile, profiles: chosen, reports }
    }

    pub fn by_access_point(&self) -> impl Iterator<Item = &[Report]> {
        self.reports.chunk_by(|a, b| a.1.column == b.1.column)
    }

    /// How much each source counts towards the chance of hearing an access point at each node.
    pub fn rate_weights(&self) -> Vec<Lanes> {
        let mut weights = vec![[0.0; LANES]; self.profiles.len()];
        for (lane, &node) in self.tile.xy.iter().enumerate() {
            let gaps = || self.profiles.iter().map(|profile| distance(node, profile.point.xy));
            let (mut sorted, fourth) = (Vec::from_iter(gaps()), 3.min(self.profiles.len() - 1));
            let reach =
                RATE_REACH * sorted.select_nth_unstable_by(fourth, f32::total_cmp).1.max(1e-3);
            let weight = |(gap, profile): (f32, &&Profile)| {
                let remoteness = 0.5 * simd::ln(1.0 + (gap / reach).powi(2));
                simd::exp(RATE_SCANS * simd::ln(profile.rows.len() as f32) - RATE_FALL * remoteness)
            };
            let here: Vec<f32> = gaps().zip(&self.profiles).map(weight).collect();
            let total = simd::sum(&here);
            weights.iter_mut().zip(here).for_each(|(lanes, weight)| lanes[lane] = weight / total);
        }
        weights
    }
}
