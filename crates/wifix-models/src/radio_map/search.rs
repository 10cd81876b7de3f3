//! From a scan to a probability for each node: a rough pass over the tiles, then a close one.

use std::borrow::Cow;

use wifix_core::simd::{self, LANES, add_scaled};
use wifix_core::{Answer, Row, geometric_median};

use super::likelihood::{Cell, Expected};
use super::{FittedMap, Lanes};

/// The rough pass does not know the device's offset, so it takes readings as less precise.
const ROUGH_SHARPNESS: f32 = 0.4;
/// Tiles whose rough log-probability is this far below the best are dropped.
const MARGIN: f32 = 8.0;
/// The close pass visits about this many cells at most, but no fewer than `LEAST_TILES` tiles.
const CELL_BUDGET: usize = 400;
const LEAST_TILES: usize = 12;
/// Readings err together, so their log-likelihood is divided by this times a power of their number.
const TEMPERATURE: f32 = 0.4;
const TEMPERATURE_POWER: f32 = 0.5;
/// How much more a reading counts for each dB that it is stronger.
const STRENGTH_WEIGHT: f32 = 0.03;
const OFFSET_PRIOR: f32 = 1.0;
/// Nodes below this share of the likeliest are left out of the answer.
const NEGLIGIBLE: f32 = 0.003;
const MEAN_SHARE: f32 = 0.0;

#[derive(Debug, Clone, Copy)]
struct Reading {
    column: u32,
    level: f32,
    vote: f32,
    weight: f32,
}

/// The working memory for a series of scans on one thread.
pub(crate) struct Search<'a> {
    map: &'a FittedMap,
    silences: Cow<'a, [Lanes]>,
    readings: Vec<Reading>,
    /// For each tile, its index in `met`, if the scan shares an access point with it.
    slots: Vec<Option<u32>>,
    /// Those tiles, with their rough log-likelihoods.
    met: Vec<(usize, Lanes)>,
    /// For each of `met`, the cell of each reading.
    cells: Vec<&'a Cell>,
    expected: Vec<Expected>,
}

impl<'a> Search<'a> {
    pub fn new(map: &'a FittedMap, unavailable: &[u32]) -> Self {
        let silences = match unavailable {
            [] => Cow::Borrowed(map.silences.as_slice()),
            _ => Cow::Owned(map.silences_with(unavailable.iter().copied(), -1.0)),
        };
        let (readings, met, cells, expected) = Default::default();
        Self { map, silences, slots: vec![None; map.tiles.len()], readings, met, cells, expected }
    }

    pub fn answer(&mut self, row: Row<'_>) -> Answer {
        let map = self.map;
        self.readings.clear();
        self.readings.extend(row.iter().map(|(column, dbm)| {
            let (level, vote) = ((dbm - map.weak).clamp(-50.0, 150.0), map.votes[column as usize]);
            Reading {
                column,
                level,
                vote,
                weight: vote * simd::exp(STRENGTH_WEIGHT * (level.min(50.0) - 15.0)),
            }
        }));
        let votes: f32 = self.readings.iter().map(|reading| reading.weight).sum();
        let coolness = 1.0 / (TEMPERATURE * (votes + 1.0).powf(TEMPERATURE_POWER));
        let (mut tiles, mut chances) = (Vec::new(), Vec::<f32>::new());
        simd::vectorised(
            #[inline(always)]
            || {
                self.meet_tiles();
                for slot in self.shortlist(coolness) {
                    let tile = &map.tiles[self.met[slot].0];
                    let mut scores = tile.priors;
                    add_scaled(&mut scores, coolness, &self.log_likelihoods(slot));
                    tiles.push(tile);
                    chances.extend(scores);
                }
            },
        );
        simd::softmax(&mut chances);
        let least = NEGLIGIBLE * simd::max(&chances);
        let likely = || chances.iter().copied().enumerate().filter(|node| node.1 >= least);
        let mut spots: Vec<_> =
            likely().map(|(node, chance)| (tiles[node / LANES].xy[node % LANES], chance)).collect();
        let total: f32 = spots.iter().map(|spot| spot.1).sum();
        spots.iter_mut().for_each(|spot| spot.1 /= total);
        let median = geometric_median(&spots);
        let xy = [0, 1].map(|axis| {
            median[axis]
                + MEAN_SHARE
                    * (spots.iter().map(|spot| spot.1 * spot.0[axis]).sum::<f32>() - median[axis])
        });
        let beliefs =
            likely().map(|(node, chance)| (tiles[node / LANES].points[node % LANES], chance));
        Answer { position: Some(xy), ..Answer::from_weights(beliefs) }
    }

    /// Finds the tiles that share an access point with the scan, and scores them roughly.
    #[inline(always)]
    fn meet_tiles(&mut self) {
        self.met.drain(..).for_each(|(tile, _)| self.slots[tile] = None);
        self.cells.clear();
        let count = self.readings.len();
        for (index, reading) in self.readings.iter().enumerate() {
            let elsewhere =
                Cell::UNHEARD.expected().reading(reading.level, &[0.0; LANES], ROUGH_SHARPNESS);
            for (tile, cell) in self.map.column(reading.column) {
                let slot = *self.slots[tile].get_or_insert_with(|| {
                    self.met.push((tile, self.silences[tile]));
                    self.cells.resize(self.met.len() * count, &Cell::UNHEARD);
                    self.met.len() as u32 - 1
                }) as usize;
                self.cells[slot * count + index] = cell;
                let (expected, mut scores) = (cell.expected(), self.met[slot].1);
                add_scaled(
                    &mut scores,
                    reading.weight,
                    &expected.reading(reading.level, &[0.0; LANES], ROUGH_SHARPNESS),
                );
                add_scaled(&mut scores, -reading.weight, &elsewhere);
                add_scaled(&mut scores, -reading.vote, &expected.silence());
                self.met[slot].1 = scores;
            }
        }
        if self.met.is_empty() {
            self.met.extend(self.silences.iter().copied().enumerate());
            self.cells.resize(self.met.len() * count, &Cell::UNHEARD);
        }
    }

    /// The indices in `met` of the tiles that deserve a close look.
    #[inline(always)]
    fn shortlist(&self, coolness: f32) -> Vec<usize> {
        let mut ranked = Vec::with_capacity(self.met.len());
        for (slot, (_, scores)) in self.met.iter().enumerate() {
            ranked.push((coolness * simd::max(scores), slot));
        }
        let best = ranked.iter().fold(f32::MIN, |best, tile| best.max(tile.0));
        ranked.retain(|tile| tile.0 >= best - MARGIN);
        let most = (CELL_BUDGET / self.readings.len().max(1)).max(LEAST_TILES);
        if ranked.len() > most {
            ranked.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0));
        }
        ranked.iter().take(most).map(|tile| tile.1).collect()
    }

    /// The log-likelihood of the scan at each node of a tile, with the offset that suits that node.
    #[inline(always)]
    fn log_likelihoods(&mut self, slot: usize) -> Lanes {
        let count = self.readings.len();
        self.expected.clear();
        for cell in &self.cells[slot * count..][..count] {
            self.expected.push(cell.expected());
        }
        let stiffness = OFFSET_PRIOR / self.map.device_offset.max(0.01).powi(2);
        let mut offsets = [0.0; LANES];
        for sharpness in [ROUGH_SHARPNESS, 1.0] {
            let (mut pulls, mut totals) = ([0.0; LANES], [stiffness; LANES]);
            for (reading, expected) in self.readings.iter().zip(&self.expected) {
                let (excesses, weights) = expected.excess(reading.level, &offsets, sharpness);
                for lane in 0..LANES {
                    pulls[lane] += reading.weight * weights[lane] * excesses[lane];
                    totals[lane] += reading.weight * weights[lane];
                }
            }
            offsets = std::array::from_fn(|lane| pulls[lane] / totals[lane]);
        }
        let mut scores = self.silences[self.met[slot].0];
        add_scaled(&mut scores, -0.5 * stiffness, &offsets.map(|offset| offset * offset));
        for (reading, expected) in self.readings.iter().zip(&self.expected) {
            add_scaled(
                &mut scores,
                reading.weight,
                &expected.reading(reading.level, &offsets, 1.0),
            );
            add_scaled(&mut scores, -reading.vote, &expected.silence());
        }
        scores
    }
}
