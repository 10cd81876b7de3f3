//! Which columns are labels, by their names.

use foldhash::HashSet;

use super::columns::{Columns, only};
use crate::error::{Error, Result, quoted};
use crate::notes::Notes;
use crate::role::Role::{self, *};
use crate::value::cell;

impl Columns<'_> {
    pub fn find_labels(&mut self, notes: &mut Notes) -> Result<()> {
        let (axes, is_given) = self.axes();
        axes.into_iter().try_for_each(|axis| self.take_unless_twins(axis))?;
        self.check_position(axes, is_given, notes)?;
        if self.column(Lat).is_some() {
            [Accuracy, PositionAge].into_iter().try_for_each(|it| self.take_unless_twins(it))?;
        }
        for role in
            [Floor, Building, Place, Device, Time, Date, Moved, MovedEast, MovedNorth, Scan, Z]
        {
            self.take_unless_twins(role)?;
        }
        if let Some((time, date)) = self.column(Time).zip(self.column(Date)) {
            let is_time_of_day = |cell: &str| cell.bytes().take(3).any(|byte| byte == b':');
            if !self.sample.filled(time).all(is_time_of_day) {
                self.roles[date] = Some(Ignore);
            }
        }
        if let (Some(_), Some(_), Some(floor)) =
            (self.options.floor_height, self.column(Z), self.column(Floor))
        {
            self.roles[floor] = Some(Ignore);
        }
        Ok(())
    }

    /// A column named `group` may be the place, so this comes after that is found.
    pub fn find_group(&mut self) {
        self.best(Group).into_iter().for_each(|column| self.give(column, Group));
    }

    fn take_unless_twins(&mut self, role: Role) -> Result<()> {
        let Some(taken) = self.best(role).filter(|&column| self.roles[column].is_none()) else {
            return Ok(());
        };
        self.roles[taken] = Some(role);
        let name = &self.head.names[taken];
        if let Some(twin) =
            self.open_where(|it| self.head.names[it].eq_ignore_ascii_case(name)).first()
        {
            return Err(Error::invalid(format!(
                "two columns are named {}; choose one with --column {role}={} or --column {role}={}",
                quoted(name),
                taken + 1,
                twin + 1
            )));
        }
        Ok(())
    }

    fn has_location(&self) -> bool {
        [X, Lat, Place].iter().any(|&role| self.column(role).is_some()) || self.options.gives(Place)
    }

    /// Finds the place in a table that has no location under any of the usual names.
    pub fn guess_place(&mut self, notes: &mut Notes) {
        let open = self.open();
        let names_groups = |column: usize| {
            let distinct: HashSet<&str> = self.sample.filled(column).collect();
            let is_name =
                |cell: &&str| cell::number(cell).is_none_or(|number| number.fract() == 0.0);
            let name = &self.names[column];
            (1..=self.sample.len() / 2).contains(&distinct.len())
                && distinct.iter().all(is_name)
                && !name.is_other_quantity()
                && !name.has_word_for(&[Time, Date, Network, AccessPoint, Device])
                && !self.holds_times(column)
                && name.role().is_none_or(|(role, _)| matches!(role, Radio | Group))
        };
        let vague =
            open.iter().filter_map(|&column| Some((self.names[column].vague_place()?, column)));
        let guess = || vague.min().map(|it| it.1).or_else(|| only(&self.open_where(names_groups)));
        if let Some(column) = (!self.has_location()).then(guess).flatten() {
            self.roles[column] = Some(Place);
            let name = self.head.describe(column);
            notes.remark(format!(
                "column {name} is taken for the place (--column place=NAME chooses another)"
            ));
        }
    }

    /// Says how to name the location of a survey in which none was found.
    pub fn advise_on_location(&self, notes: &mut Notes) {
        if !self.has_location() {
            let is_bare =
                self.column(Scan).is_none() && self.open_where(|it| self.is_filled(it)).is_empty();
            notes.location_advice = Some(if is_bare {
                "it has no positions or places; --labels FILE takes them from another file, and \
                 --column place=@file from each file's name"
                    .into()
            } else {
                format!("no column is a position or place; {}", self.location_advice())
            });
        }
    }

    pub fn location_advice(&self) -> String {
        match self.open_where(|column| self.is_like_degrees(column))[..] {
            [first, second] => format!(
                "if columns {} and {} are degrees, add {}, or the other way round",
                self.head.describe(first),
                self.head.describe(second),
                self.advice([(Lat, first), (Lon, second)])
            ),
            _ => "name one with --column place=NAME, with --column x=NAME --column y=NAME for \
                  metres, or with --column lat=NAME --column lon=NAME for degrees"
                .into(),
        }
    }
}
