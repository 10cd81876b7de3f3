//! Which column holds what: first by the options, then by the names, then by the values.

use super::head::{Head, Sample};
use super::label_file::LabelFiles;
use super::layout::Layout;
use super::signals::Census;
use crate::error::quoted;
use crate::notes::listed;
use crate::role::Name;
use crate::{Error, Notes, ReadOptions, Result, Role, Scale, cell};

/// The roles of a table's columns, as far as they are settled.
pub(super) struct Roles<'a> {
    pub head: &'a Head,
    pub sample: &'a Sample<'a>,
    pub options: &'a ReadOptions,
    pub names: Vec<Name>,
    pub roles: Vec<Option<Role>>,
}

/// The roles in a table of scans.
pub(super) fn of_scans(
    head: &Head,
    sample: &Sample,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<Vec<Role>> {
    // Where labels have a file of their own, columns given by number are that file's.
    let is_ours = |role: Role| {
        options.labels.is_empty()
            || matches!(role, Role::Scan | Role::AccessPoint | Role::Signal | Role::Ignore)
    };
    let mut roles = Roles::given(head, sample, options, is_ours);
    let is_long = roles.find_paired_columns() || roles.find_long_columns();
    roles.find_labels(options, notes)?;
    if !is_long {
        roles.find_signals(notes)?;
    }
    if options.labels.is_empty() && head.has_header {
        roles.guess_place(notes);
    } else if options.labels.is_empty() || is_long && !head.has_header {
        roles.find_labels_by_order("", notes)?;
    }
    Ok(roles.finish())
}

/// The roles in a table of labels. The file's name may tell what its only column holds.
pub(super) fn of_labels(
    head: &Head,
    sample: &Sample,
    file_name: &str,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<Vec<Role>> {
    let is_ours = |role| !matches!(role, Role::AccessPoint | Role::Signal);
    let mut roles = Roles::given(head, sample, options, is_ours);
    roles.find_labels(options, notes)?;
    if !head.has_header {
        roles.find_labels_by_order(file_name, notes)?;
    } else if options.labels.len() == 1 {
        roles.guess_place(notes);
    }
    Ok(roles.finish())
}

/// Refuses a `--column` that no file has, which is most likely a slip.
pub(super) fn check_all_named(
    options: &ReadOptions,
    scans: &Layout,
    labels: &LabelFiles,
) -> Result<()> {
    let heads = || labels.heads().chain([&scans.head]);
    let mut names = options.columns.iter().map(|(_, name)| name);
    names.find(|name| heads().all(|head| position(head, name).is_none())).map_or(Ok(()), |name| {
        let names = listed(&scans.head.names);
        Err(Error::invalid(format!("--column names {}, but the columns are {names}", quoted(name))))
    })
}

fn position(head: &Head, name: &str) -> Option<usize> {
    let lower = name.trim().to_lowercase();
    let by_number = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&n| n < head.names.len());
    head.names.iter().position(|other| other.to_lowercase() == lower).or_else(by_number)
}

impl<'a> Roles<'a> {
    fn given(
        head: &'a Head,
        sample: &'a Sample,
        options: &'a ReadOptions,
        takes_number: impl Fn(Role) -> bool,
    ) -> Self {
        let mut roles = vec![None; head.names.len()];
        for (role, name) in &options.columns {
            let applies = takes_number(*role) || name.parse::<usize>().is_err();
            if let Some(column) = position(head, name).filter(|_| applies) {
                roles[column] = Some(*role);
            }
        }
        Self {
            head,
            sample,
            options,
            names: head.names.iter().map(|name| Name::new(name)).collect(),
            roles,
        }
    }

    /// The columns that have no role yet.
    pub fn open(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column].is_none()).collect()
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|other| *other == Some(role))
    }

    pub fn census(&self, column: usize) -> Census {
        Census::of(self.sample, column, self.options)
    }

    /// The column with a role, or else the open one with the best name for it.
    pub fn best(&self, role: Role) -> Option<usize> {
        let ranked = self.open().into_iter().filter_map(|column| {
            let (_, rank) = self.names[column].role().filter(|(named, _)| *named == role)?;
            let is_dbm = || self.census(column).has_strengths();
            let is_poor = match role {
                Role::Signal => !is_dbm(),
                // An access point may be named after its room, and Android calls a signal `level`.
                Role::Floor | Role::Place | Role::Device | Role::AccessPoint
                    if self.options.scale == Scale::Dbm && is_dbm() =>
                {
                    return None;
                }
                _ => self.sample.filled(column).next().is_none(),
            };
            Some((is_poor, rank, column))
        });
        self.column(role).or_else(|| ranked.min().map(|(.., column)| column))
    }

    /// Settles the access point and strength columns of a long table, if this is one.
    fn find_long_columns(&mut self) -> bool {
        let matching = |test: &dyn Fn(usize) -> bool| -> Vec<usize> {
            self.open().into_iter().filter(|&column| test(column)).take(3).collect()
        };
        let only = |columns: &[usize]| columns.first().copied().filter(|_| columns.len() == 1);
        let has_bssids = |column| self.sample.filled(column).next().is_some_and(cell::is_bssid);
        let by_values =
            || only(&matching(&|column| has_bssids(column) && self.names[column].role().is_none()));
        let names = self.best(Role::AccessPoint).or_else(by_values).or(self.best(Role::Network));
        let Some(names) = names else { return false };
        // A wide table may name the access point it was connected to, beside its many signals.
        let signals = matching(&|column| {
            column != names
                && !self.is_named_otherwise(column)
                && self.census(column).has_strengths()
        });
        let is_given = self.column(Role::AccessPoint).is_some();
        let named = self
            .best(Role::Signal)
            .filter(|_| is_given || signals.len() <= 2 || self.options.scale != Scale::Dbm);
        let Some(signal) = named.or(only(&signals)) else { return false };
        self.roles[names] = Some(Role::AccessPoint);
        self.roles[signal] = Some(Role::Signal);
        if let Some(network) = self.best(Role::Network) {
            self.roles[network] = Some(Role::Network);
        }
        true
    }

    fn finish(self) -> Vec<Role> {
        self.roles.into_iter().map(|role| role.unwrap_or(Role::Ignore)).collect()
    }
}
