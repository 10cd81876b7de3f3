//! From a scan to an answer: a rough pass over the tiles, then a close one over the best.

use std::sync::Arc;

use wifix_core::{Answer, Row};
use wifix_math::simd::{self, LANES, add_scaled};

use super::cell::Tent;
use super::evidence::Evidence;
use super::nodes::Tile;
use super::{FittedMap, Lanes, lanes};
use crate::vote::vote;

const NOT_MET: u32 = u32::MAX;

/// The working memory for a series of scans on one thread.
pub(super) struct Search<'a> {
    map: &'a FittedMap,
    silences: Arc<Vec<Lanes>>,
    evidence: Evidence,
    /// Tiles that are still in the running, with their nodes' rough scores for each device.
    tiles: Vec<(usize, [Lanes; 3])>,
    /// For every tile of the map, its index in `tiles`.
    slots: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn new(map: &'a FittedMap, unavailable: &[u32]) -> Self {
        let silences = map
            .last_silences
            .get(unavailable, || map.silences_with(unavailable.iter().copied(), -1.0));
        Self {
            map,
            silences,
            evidence: Evidence::default(),
            tiles: Vec::new(),
            slots: vec![NOT_MET; map.tiles.len()],
        }
    }

    pub fn answer(&mut self, scan: Row<'_>) -> Answer {
        self.evidence.read(self.map, scan);
        let mut chances = simd::vectorised(
            #[inline(always)]
            || {
                self.score_roughly();
                self.shortlist();
                self.score_closely()
            },
        );
        simd::softmax(&mut chances);
        let least = self.map.constants.negligible * simd::max(&chances);
        let mut spots = Vec::with_capacity(128);
        for (&(tile, _), chances) in self.tiles.iter().zip(chances.chunks(LANES)) {
            self.slots[tile] = NOT_MET;
            let Tile { points, xy, .. } = &self.map.tiles[tile];
            let likely = (0..LANES).filter(|&lane| chances[lane] >= least);
            spots.extend(likely.map(|lane| (points[lane], xy[lane], chances[lane])));
        }
        vote(spots.into_iter(), self.map.constants.softness * self.map.spacing)
    }

    /// Scores every tile that has one of the scan's strongest access points.
    #[inline(always)]
    fn score_roughly(&mut self) {
        let constants = self.map.constants;
        self.tiles.clear();
        let (readings, share) = self.evidence.strongest(constants.rough_readings);
        for reading in readings {
            let tent = Tent::new(reading.level, reading.weight, &constants);
            for (tile, cell) in self.map.column(reading.column) {
                if self.slots[tile] == NOT_MET {
                    self.slots[tile] = self.tiles.len() as u32;
                    self.tiles
                        .push((tile, [self.silences[tile].map(|silence| share * silence); 3]));
                }
                cell.add_rough_gains(tent, &mut self.tiles[self.slots[tile] as usize].1);
            }
        }
        if self.tiles.is_empty() {
            self.tiles.extend(self.silences.iter().map(|&s| [s; 3]).enumerate());
        }
    }

    /// Keeps the tiles that deserve a close look.
    #[inline(always)]
    fn shortlist(&mut self) {
        let (mut ranked, mut best) = (Vec::with_capacity(self.tiles.len()), f32::MIN);
        for (tile, scores) in &self.tiles {
            self.slots[*tile] = NOT_MET;
            let [low, usual, high] = scores;
            let scores = lanes(
                #[inline(always)]
                |lane| (low[lane].max(high[lane]) - self.map.constants.rough_cost).max(usual[lane]),
            );
            let score = self.evidence.inverse_temperature * simd::max(&scores);
            if score >= best - self.map.constants.margin {
                ranked.push((score, *tile));
                best = best.max(score);
            }
        }
        ranked.retain(|tile| tile.0 >= best - self.map.constants.margin);
        let most = (self.map.constants.cell_budget / self.evidence.readings.len().max(1))
            .max(self.map.constants.least_tiles)
            .max(1);
        if ranked.len() > most {
            ranked.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0));
        }
        self.tiles.clear();
        for &(_, tile) in ranked.iter().take(most) {
            self.slots[tile] = self.tiles.len() as u32;
            self.tiles.push((tile, [self.silences[tile]; 3]));
        }
    }

    /// The log-probability of each node of those tiles, but for a constant.
    #[inline(always)]
    fn score_closely(&self) -> Vec<f32> {
        let count = self.evidence.readings.len();
        let mut cells = vec![&self.map.stray; self.tiles.len() * count];
        for (index, reading) in self.evidence.readings.iter().enumerate() {
            for (tile, cell) in self.map.column(reading.column) {
                if self.slots[tile] != NOT_MET {
                    cells[self.slots[tile] as usize * count + index] = cell;
                }
            }
        }
        let mut all = Vec::with_capacity(self.tiles.len() * LANES);
        for (slot, &(tile, _)) in self.tiles.iter().enumerate() {
            let (cells, silence) = (&cells[slot * count..][..count], &self.silences[tile]);
            let likelihood = self.evidence.log_likelihood(cells, silence, self.map);
            let mut scores = self.map.tiles[tile].priors;
            add_scaled(&mut scores, self.evidence.inverse_temperature, &likelihood);
            all.extend(scores);
        }
        all
    }
}
