//! The map of a survey without coordinates, where each place is known from its own scans alone.

use std::collections::BTreeMap;

use super::cell::Cell;
use super::nodes::Tile;
use crate::profiles::Profiles;

/// The variance of a reading within a place, in dB², before its scans say otherwise.
const PLACE_VARIANCE: f32 = 12.0;
/// How many scans that guess is worth.
const PRIOR_SCANS: f32 = 5.0;

/// The cell of each access point that is heard in one of a tile's places.
pub(super) fn cells(profiles: &Profiles, tile: &Tile) -> Vec<(u32, Cell)> {
    let mut by_column = BTreeMap::new();
    for (lane, &point) in tile.points.iter().enumerate() {
        let profile = profiles.at(point);
        for heard in &profile.heard {
            let [rates, levels, variances] =
                by_column.entry(heard.column).or_insert_with(Cell::stray);
            let scans = heard.rate * profile.rows.len() as f32;
            (rates[lane], levels[lane]) = (heard.rate, heard.level);
            variances[lane] =
                (scans * heard.variance + PRIOR_SCANS * PLACE_VARIANCE) / (scans + PRIOR_SCANS);
        }
    }
    let cell = |(column, [rates, levels, variances]): (u32, [_; 3])| {
        (column, Cell::new(&rates, &levels, &variances))
    };
    by_column.into_iter().map(cell).collect()
}
