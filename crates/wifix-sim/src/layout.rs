//! The geometry of a site: rectangular blocks, cut into floors and rooms.

use rand::RngExt;
use wifix_core::{Label, Labels, Rng};

/// Somewhere on a simulated site.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    /// Metres east.
    pub x: f64,
    /// Metres north.
    pub y: f64,
    /// The floor, counted from 0 on the ground.
    pub floor: usize,
}

impl Spot {
    pub(crate) fn distance(self, other: Self) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }
}

/// A building, or a stretch of open ground.
#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub name: Label,
    /// The south-west corner.
    pub corner: [f64; 2],
    pub size: [f64; 2],
    /// How many rooms lie along each axis.
    pub grid: [usize; 2],
    /// The rooms' names: floor by floor, then row by row from the south.
    pub rooms: Vec<Label>,
    pub indoors: bool,
}

impl Block {
    pub fn floors(&self) -> usize {
        self.rooms.len() / (self.grid[0] * self.grid[1])
    }

    /// The spot at these shares of the block's width and depth, to the centimetre.
    pub fn spot(&self, shares: [f64; 2], floor: usize) -> Spot {
        let along = |axis: usize| self.corner[axis] + shares[axis] * self.size[axis];
        let [x, y] = [0, 1].map(|axis| (along(axis) * 100.0).round() / 100.0);
        Spot { x, y, floor }
    }

    /// The spot at these shares of a room's width and depth.
    pub fn spot_in_room(&self, room: usize, [east, north]: [f64; 2]) -> Spot {
        let [columns, rows] = self.grid;
        let (column, row) = ((room % columns) as f64, (room / columns % rows) as f64);
        let shares = [(column + east) / columns as f64, (row + north) / rows as f64];
        self.spot(shares, room / (columns * rows))
    }

    pub fn random_spot(&self, floor: usize, rng: &mut Rng) -> Spot {
        self.spot(random_shares(rng), floor)
    }

    /// `count` spots in rows that cover a floor evenly.
    pub fn spread(&self, count: usize, floor: usize) -> impl Iterator<Item = Spot> {
        let rows = ((count as f64 * self.size[1] / self.size[0]).sqrt().round() as usize).max(1);
        (0..rows).flat_map(move |row| {
            let columns = even_share(count, rows, row);
            let middle = |index: usize, of: usize| (index as f64 + 0.5) / of as f64;
            (0..columns)
                .map(move |column| self.spot([middle(column, columns), middle(row, rows)], floor))
        })
    }

    /// The column and row of the room that holds the spot or, from outside, is nearest to it.
    fn cell(&self, spot: Spot) -> [usize; 2] {
        [(0, spot.x), (1, spot.y)].map(|(axis, metres)| {
            let share = (metres - self.corner[axis]) / self.size[axis];
            ((share * self.grid[axis] as f64) as usize).min(self.grid[axis] - 1)
        })
    }

    /// About how many of this block's inner walls stand between two spots.
    pub fn walls_between(&self, from: Spot, to: Spot) -> usize {
        let (from, to) = (self.cell(from), self.cell(to));
        from[0].abs_diff(to[0]) + from[1].abs_diff(to[1])
    }

    /// How far the spot is outside the block's outline.
    pub fn gap(&self, spot: Spot) -> f64 {
        let inside = |axis: usize, metres: f64| {
            metres.clamp(self.corner[axis], self.corner[axis] + self.size[axis])
        };
        spot.distance(Spot { x: inside(0, spot.x), y: inside(1, spot.y), ..spot })
    }

    pub fn labels(&self, spot: Spot) -> Labels {
        let [column, row] = self.cell(spot);
        let floor = spot.floor.min(self.floors() - 1);
        Labels {
            building: Some(self.name.clone()),
            floor: Some(spot.floor.to_string().into()),
            place: Some(self.rooms[(floor * self.grid[1] + row) * self.grid[0] + column].clone()),
            ..Labels::at(spot.x, spot.y)
        }
    }
}

/// Shares of a width and a depth that keep clear of the outer walls.
pub(crate) fn random_shares(rng: &mut Rng) -> [f64; 2] {
    [(); 2].map(|()| rng.random_range(0.02..0.98))
}

/// What part number `index` gets when `total` is dealt out among `parts`.
pub(crate) fn even_share(total: usize, parts: usize, index: usize) -> usize {
    total / parts + usize::from(index < total % parts)
}
