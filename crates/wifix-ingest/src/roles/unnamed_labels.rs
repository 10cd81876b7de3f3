//! The labels of a table with no header. They go by their order, so one column more or less would
//! shift the coordinates.

use super::census::{counts_rows, counts_up};
use super::columns::Columns;
use crate::error::{Error, Result};
use crate::role::Role::{self, *};
use crate::value::name::Name;
use crate::value::{cell, time};

/// The labels that such tables have, in their usual order.
const WITH_FLOOR: [Role; 4] = [X, Y, Floor, Building];
pub(super) const WITH_HEIGHT: [Role; 5] = [X, Y, Z, Floor, Building];
/// With fewer points, a coordinate may well differ at each of them.
const ENOUGH_POINTS: usize = 5;

impl Columns<'_> {
    pub fn has_given_labels(&self) -> bool {
        self.roles.iter().flatten().any(|role| matches!(role, X | Y | Lat | Lon | Place))
    }

    /// Gives the remaining columns the roles that such tables have.
    pub fn find_labels_by_order(&mut self, file_name: &str) -> Result<()> {
        for column in self.open_where(|column| self.holds_times(column)) {
            self.give(column, if self.column(Time).is_none() { Time } else { Ignore });
        }
        if self.has_given_labels() {
            return Ok(());
        }
        let open = self.without_row_numbers(self.open_where(|column| self.is_filled(column)));
        let name = Name::new(file_name);
        let mut hints = name.words().iter().filter_map(|word| Name::new(word).role());
        let hint = hints.find(|(role, _)| matches!(role, Floor | Building | Device | Time | Date));
        let is_long = self.roles.iter().filter(|role| **role == Some(AccessPoint)).count() == 1;
        let roles: &[Role] = match (&open[..], hint) {
            ([_], _) if is_long => &[Scan],
            ([_], Some((role, _))) => &[role],
            (&[only], None) if self.could_be_place(only) => &[Place],
            ([_, _, ..], _)
                if !is_long && open.len() <= WITH_HEIGHT.len() && self.are_numbers(&open) =>
            {
                self.check_for_id(&open)?;
                self.usual_roles(&open)
            }
            _ => &[],
        };
        for (&column, &role) in open.iter().zip(roles) {
            if self.column(role).is_none() {
                self.give(column, role);
            }
        }
        Ok(())
    }

    pub fn holds_times(&self, column: usize) -> bool {
        self.is_filled(column) && self.sample.filled(column).take(50).all(time::is_moment)
    }

    fn are_numbers(&self, columns: &[usize]) -> bool {
        columns.iter().all(|&it| self.sample.filled(it).all(|cell| cell::number(cell).is_some()))
    }

    fn is_whole(&self, column: usize) -> bool {
        self.sample.numbers(column).all(|number| number.fract() == 0.0)
    }

    /// A room may be called `1.2`. Beside negative fractions, though, it is more likely a y.
    fn could_be_place(&self, column: usize) -> bool {
        let before = column.checked_sub(1).map(|before| self.census(before));
        self.is_whole(column) || !before.is_some_and(|census| census.is_mostly_fractions())
    }

    /// Leaves out a column that counts rows where no coordinate would stand.
    fn without_row_numbers(&self, mut open: Vec<usize>) -> Vec<usize> {
        let is_count = |column: usize| counts_rows(&self.numbers(column));
        // Along a corridor x counts too, and then the other labels hardly change.
        if let [0, rest @ ..] = &open[..]
            && is_count(0)
            && (rest.len() == 1 || self.sample.distinct(rest) > 2 || !self.are_numbers(rest))
        {
            open.remove(0);
        }
        if let [before @ .., last] = &open[..]
            && is_count(*last)
            && (before.len() > 1 || !self.are_numbers(before))
        {
            open.pop();
        }
        open
    }

    fn usual_roles(&self, columns: &[usize]) -> &'static [Role] {
        match columns {
            [_] => &[Place],
            [_, _, third] | [_, _, third, _] if self.is_whole(*third) => &WITH_FLOOR,
            _ => &WITH_HEIGHT,
        }
    }

    /// The options that would give these columns their usual roles.
    pub fn usual_advice(&self, columns: &[usize]) -> String {
        self.advice(self.usual_roles(columns).iter().copied().zip(columns.iter().copied()))
    }

    /// Refuses numbers of which one could as well be an id.
    fn check_for_id(&self, open: &[usize]) -> Result<()> {
        let counter = open.iter().copied().find(|&column| counts_rows(&self.numbers(column)));
        let doubtful = match *open {
            [first, second, third, ..] if self.could_be_id_before(first, [second, third]) => {
                Some(first)
            }
            [first, second, third, ..] if self.could_be_id_after(third, [first, second]) => {
                Some(third)
            }
            _ => counter,
        };
        let Some(column) = doubtful else { return Ok(()) };
        let others = Vec::from_iter(open.iter().copied().filter(|&other| other != column));
        Err(Error::invalid(format!(
            "with no header, column {} could be a label or an id; name the labels with {}, or with {}",
            column + 1,
            self.usual_advice(open),
            self.usual_advice(&others)
        )))
    }

    /// Whether `x, y, z` could be `id, x, y`.
    fn could_be_id_before(&self, id: usize, axes: [usize; 2]) -> bool {
        let is_plane = axes.iter().all(|&axis| self.sample.distinct(&[axis]) > 1);
        let is_only_whole_one = !axes.iter().any(|&axis| self.is_whole(axis));
        let is_nearly_count =
            counts_up(&self.numbers(id)) && self.sample.distinct(&[id]) * 2 > self.sample.len();
        self.is_whole(id)
            && is_plane
            && (is_only_whole_one || is_nearly_count || self.numbers_points(id, axes))
    }

    /// Whether `x, y, floor` could be `x, y, id`.
    fn could_be_id_after(&self, id: usize, axes: [usize; 2]) -> bool {
        let are_floors = self.sample.numbers(id).all(|number| (-20.0..=200.0).contains(&number));
        self.is_whole(id) && (!are_floors || self.numbers_points(id, axes))
    }

    /// Whether each position has a number of its own in this column.
    fn numbers_points(&self, id: usize, [x, y]: [usize; 2]) -> bool {
        let points = self.sample.distinct(&[id, x, y]);
        points >= ENOUGH_POINTS && self.sample.distinct(&[id]) == points
    }
}
