//! The roles of a table's columns, as far as they are settled.

use std::cell::OnceCell;

use super::census::Census;
use crate::options::{ReadOptions, Scale};
use crate::role::Role;
use crate::table::Table;
use crate::table::batch::Batch;
use crate::table::head::Head;
use crate::value::cell::find_bssid;
use crate::value::name::Name;

pub(super) struct Columns<'a> {
    pub head: &'a Head,
    pub sample: &'a Batch,
    pub options: &'a ReadOptions,
    pub names: Vec<Name>,
    pub roles: Vec<Option<Role>>,
    censuses: Vec<OnceCell<Census>>,
}

impl<'a> Columns<'a> {
    pub fn new(Table { head, sample, .. }: &'a Table, options: &'a ReadOptions) -> Self {
        let names = Vec::from_iter(head.names.iter().map(|name| Name::new(name)));
        let (roles, censuses) = (vec![None; names.len()], vec![OnceCell::new(); names.len()]);
        Self { head, sample, options, names, roles, censuses }
    }

    pub fn give(&mut self, column: usize, role: Role) {
        self.roles[column] = Some(role);
    }

    /// The columns that have no role yet.
    pub fn open(&self) -> Vec<usize> {
        self.open_where(|_| true)
    }

    pub fn open_where(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.roles.len()).filter(|&it| self.roles[it].is_none() && test(it)).collect()
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|other| *other == Some(role))
    }

    pub fn census(&self, column: usize) -> Census {
        *self.censuses[column].get_or_init(|| Census::of(self.sample, column, self.options))
    }

    pub fn is_filled(&self, column: usize) -> bool {
        self.census(column).is_filled()
    }

    pub fn numbers(&self, column: usize) -> Vec<f64> {
        self.sample.numbers(column).collect()
    }

    /// The column with a role, or else the open one with the best name for it.
    pub fn best(&self, role: Role) -> Option<usize> {
        let ranked = self.roles.iter().enumerate().filter_map(|(column, settled)| {
            let named = self.names[column].role().filter(|_| settled.is_none());
            let (_, rank) = named.filter(|(named, _)| *named == role)?;
            let is_dbm = || self.census(column).has_strengths();
            let is_poor = match role {
                Role::Signal => !is_dbm(),
                // An access point may be named after its room, and Android calls a signal `level`.
                Role::Floor | Role::Place | Role::Device | Role::Group | Role::AccessPoint
                    if self.options.scale == Scale::Dbm && is_dbm() =>
                {
                    return None;
                }
                _ => !self.is_filled(column),
            };
            Some((is_poor, rank, column))
        });
        self.column(role).or_else(|| ranked.min().map(|(.., column)| column))
    }

    /// Whether a column's name shows it to be a label or some other measurement.
    pub fn is_named_otherwise(&self, column: usize) -> bool {
        use Role::*;
        let (text, name) = (&self.head.names[column], &self.names[column]);
        // With no minus sign to go by, a room's number looks like a strength.
        let is_dbm = || self.options.scale == Scale::Dbm && self.census(column).has_strengths();
        let is_label = match name.role() {
            Some((X | Y | Z | Lat | Lon | Time | Scan, _)) => true,
            Some((Signal, _)) => !self.census(column).has_strengths(),
            Some(_) => !is_dbm(),
            None => name.is_vague_place() && self.options.scale != Scale::Dbm,
        };
        text.is_empty() || is_label || name.is_other_quantity() && find_bssid(text).is_none()
    }

    /// The options that give these roles to these columns.
    pub fn advice(&self, roles: impl IntoIterator<Item = (Role, usize)>) -> String {
        let option = |(role, column)| format!("--column {role}={}", self.head.option(column));
        Vec::from_iter(roles.into_iter().map(option)).join(" ")
    }

    pub fn finish(self) -> Vec<Role> {
        self.roles.into_iter().map(|role| role.unwrap_or(Role::Ignore)).collect()
    }
}

/// The item of a list that has just one.
pub(super) fn only(columns: &[usize]) -> Option<usize> {
    columns.first().copied().filter(|_| columns.len() == 1)
}
