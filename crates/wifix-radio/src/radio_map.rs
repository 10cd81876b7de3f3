//! A map of what each access point sounds like everywhere, and the likelihood of a scan on it.
//!
//! The map has a node at every surveyed point and more in the gaps between them. Nearby nodes form
//! a tile, one vector wide, which has a cell for each access point that is heard around it. So the
//! map grows with the site's area alone, and a scan visits only the tiles that share its access points.
//!
//! For a reading at level `r`, a node has the likelihood `peak / (1 + (miss / width)²)³ + outlier`,
//! where `miss = r - mean - offset - stretch · (r - r̄)`. That is Student's t with a floor. The
//! `mean` and `width` come from [`kriging`], and `peak` grows with the chance `p` of hearing the
//! access point there. One that is not heard has the likelihood `1 - p`, unless the scan was cut
//! short. The device's `offset` and `stretch` are fitted at each node. A node's probability is
//! `prior · exp(Σ weight · ln likelihood / T)`, with the temperature `T` growing as the root of the
//! number of readings. The model follows Horus (Youssef and Agrawala, 2005).

mod cell;
mod constants;
mod evidence;
mod kriging;
mod nodes;
mod places;
mod search;
mod sources;
mod tuning;
mod votes;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::store::{indices, packed};
use wifix_core::{
    Answer, CrossFit, Dataset, Error, Features, Learner, Model, Result, Run, Shape, Size, Trial,
};
use wifix_math::Memo;
use wifix_math::simd::{LANES, add_scaled, vectorised};

use crate::profiles::Profiles;
use cell::Cell;
use constants::{CONSTANTS, Constants};
use kriging::Kriging;
use nodes::Tile;
use search::Search;

/// Interpolates each access point's strength between the surveyed points, by kriging, and weighs
/// every spot by how well it explains a scan.
///
/// The likelihood has heavy tails, so an access point that has moved or gone silent costs little.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RadioMap {
    /// Whether the map has nodes between the surveyed points too.
    pub fill_gaps: bool,
    /// Whether access points count less if they come and go, or share a radio with others.
    pub weigh_access_points: bool,
    /// How many dB a device typically reads above or below the survey. 0 trusts every device.
    pub device_offset: f32,
    /// Whether that offset and the smoothing are tuned on the scans that `calibrate` holds out.
    pub tune: bool,
}

impl Default for RadioMap {
    fn default() -> Self {
        Self { fill_gaps: true, weigh_access_points: true, device_offset: 3.2, tune: true }
    }
}

#[typetag::serde(name = "radio-map")]
impl Learner for RadioMap {
    fn check(&self, input: Shape) -> Result<()> {
        let reason = "needs a `device_offset` from 0 to 50 dB";
        Error::require((0.0..=50.0).contains(&self.device_offset), "radio-map", reason)?;
        input.require_readings("radio-map")
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        Ok(Box::new(self.map_of(data)))
    }

    fn is_tuned_on_trials(&self) -> bool {
        self.tune
    }

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        self.check_for(data)?;
        if self.tune && !trials.is_empty() {
            return tuning::cross_fit(self, data, trials);
        }
        CrossFit::run(data, trials, run, |data, run| self.fit(data, run))
    }
}

impl RadioMap {
    fn map_of(&self, data: &Dataset) -> FittedMap {
        let width = data.features().width();
        let profiles = Profiles::of(data);
        let tiles = nodes::tiles(&profiles, self.fill_gaps);
        let kriging = data.points().has_coordinates().then(|| Kriging::learn(&profiles, &tiles));
        let cells_of = |tile: &Tile| match &kriging {
            Some(kriging) => kriging.cells(&profiles, tile),
            None => places::cells(&profiles, tile),
        };
        let by_tile: Vec<Vec<(u32, Cell)>> = tiles.par_iter().map(cells_of).collect();
        let mut entries: Vec<(u32, u32, &Cell)> = (0..)
            .zip(&by_tile)
            .flat_map(|(tile, cells)| cells.iter().map(move |(column, cell)| (*column, tile, cell)))
            .collect();
        entries.sort_by_key(|entry| entry.0);
        let start = |column| entries.partition_point(|entry| entry.0 < column) as u32;
        let [rates, levels, variances] = Cell::stray();
        let mut map = FittedMap {
            constants: CONSTANTS,
            stray: Cell::new(&rates, &levels, &variances),
            faint: profiles.faint,
            spacing: profiles.spacing,
            device_offset: self.device_offset,
            votes: if self.weigh_access_points {
                votes::votes(data, &profiles)
            } else {
                vec![1.0; width]
            },
            starts: (0..=width as u32).map(start).collect(),
            cell_tiles: entries.iter().map(|entry| entry.1).collect(),
            cells: entries.iter().map(|entry| *entry.2).collect(),
            silences: vec![Lanes::default(); tiles.len()],
            last_silences: Memo::default(),
            tiles,
        };
        map.silences = map.silences_with(0..width as u32, 1.0);
        map
    }
}

/// One value for each node of a tile.
type Lanes = [f32; LANES];

/// Unlike `array::from_fn`, this is always inlined, and so takes on its caller's vector instructions.
#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedMap {
    constants: Constants,
    /// Stands in where a tile has no cell for an access point.
    stray: Cell,
    /// The dBm of a reading that is barely heard. Levels are in dB above it.
    faint: f32,
    /// The usual distance between neighbouring points.
    spacing: f32,
    device_offset: f32,
    /// How much each access point counts.
    #[serde(with = "packed")]
    votes: Vec<f32>,
    #[serde(with = "packed")]
    tiles: Vec<Tile>,
    /// The log-likelihood, in each tile, of a scan that hears nothing.
    #[serde(with = "packed")]
    silences: Vec<Lanes>,
    #[serde(skip)]
    last_silences: Memo<Vec<Lanes>>,
    /// Where each access point's entries start in `cell_tiles` and `cells`.
    #[serde(with = "packed")]
    starts: Vec<u32>,
    #[serde(with = "indices")]
    cell_tiles: Vec<u32>,
    #[serde(with = "packed")]
    cells: Vec<Cell>,
}

impl FittedMap {
    /// Multiplies the usual device offset and temperature by these factors.
    fn retune(&mut self, settings: &RadioMap, [offset, temperature]: [f32; 2]) {
        self.device_offset = offset * settings.device_offset;
        self.constants.temperature = temperature * CONSTANTS.temperature;
    }

    /// The cells of one access point, each with the number of its tile.
    #[inline(always)]
    fn column(&self, column: u32) -> impl Iterator<Item = (usize, &Cell)> {
        let entries =
            self.starts[column as usize] as usize..self.starts[column as usize + 1] as usize;
        self.cell_tiles[entries.clone()].iter().map(|&tile| tile as usize).zip(&self.cells[entries])
    }

    /// The silences, with `sign` times that of each of `columns` added.
    fn silences_with(&self, columns: impl Iterator<Item = u32>, sign: f32) -> Vec<Lanes> {
        let mut silences = self.silences.clone();
        vectorised(
            #[inline(always)]
            || {
                for column in columns {
                    let weight = sign * self.votes[column as usize];
                    for (tile, cell) in self.column(column) {
                        add_scaled(&mut silences[tile], weight, &cell.silence());
                    }
                }
            },
        );
        silences
    }
}

#[typetag::serde(name = "radio-map")]
impl Model for FittedMap {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        features.check(self.votes.len())?;
        let mut search = Search::new(self, features.unavailable());
        Ok(features.rows().map(|row| search.answer(row)).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(
            self.votes.len(),
            &Vec::from_iter(self.tiles.iter().flat_map(|tile| tile.points)),
        )?;
        let laid_out = self.starts.len() == self.votes.len() + 1
            && self.starts.is_sorted()
            && self.starts.last() == Some(&(self.cells.len() as u32))
            && self.cell_tiles.len() == self.cells.len()
            && self.cell_tiles.iter().all(|&tile| (tile as usize) < self.tiles.len())
            && self.silences.len() == self.tiles.len()
            && !self.tiles.is_empty();
        Error::intact(laid_out, "radio map")
    }
}
