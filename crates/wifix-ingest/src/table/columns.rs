//! Which column holds what: first by the options, then by the names, then by the values.

use super::head::{Head, Sample};
use super::label_file::LabelFiles;
use super::layout::Layout;
use super::signals;
use crate::error::quoted;
use crate::notes::listed;
use crate::role::Name;
use crate::{Error, Notes, ReadOptions, Result, Role, cell};

/// The roles of a table's columns, as far as they are settled.
pub(super) struct Roles<'a> {
    pub head: &'a Head,
    pub sample: &'a Sample<'a>,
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
    let is_long = roles.find_long_columns();
    roles.by_name(options, notes)?;
    if !is_long {
        signals::find(&mut roles, options, notes)?;
    }
    if !head.has_header && options.labels.is_empty() {
        roles.by_order("");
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
    roles.by_name(options, notes)?;
    if !head.has_header {
        roles.by_order(file_name);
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
        options: &ReadOptions,
        takes_number: impl Fn(Role) -> bool,
    ) -> Self {
        let mut roles = vec![None; head.names.len()];
        for (role, name) in &options.columns {
            let applies = takes_number(*role) || name.parse::<usize>().is_err();
            if let Some(column) = position(head, name).filter(|_| applies) {
                roles[column] = Some(*role);
            }
        }
        Self { head, sample, names: head.names.iter().map(|name| Name::new(name)).collect(), roles }
    }

    /// The columns that have no role yet.
    pub fn open(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column].is_none()).collect()
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|other| *other == Some(role))
    }

    /// The column with a role, or else the open one with the best name for it.
    fn best(&self, role: Role) -> Option<usize> {
        self.column(role).or_else(|| {
            let ranked = self.open().into_iter().filter_map(|column| {
                let (_, rank) = self.names[column].role().filter(|(named, _)| *named == role)?;
                Some((self.sample.filled(column).next().is_none(), rank, column))
            });
            ranked.min().map(|(.., column)| column)
        })
    }

    /// Settles the access point and strength columns of a long table, if this is one.
    fn find_long_columns(&mut self) -> bool {
        let find = |test: &dyn Fn(usize) -> bool| {
            let found: Vec<_> =
                self.open().into_iter().filter(|&column| test(column)).take(2).collect();
            <[usize; 1]>::try_from(found).ok().map(|[column]| column)
        };
        let has_bssids = |column| self.sample.filled(column).next().is_some_and(cell::is_bssid);
        let has_dbm = |column| signals::has_strengths(self.sample, column);
        let by_name = self.best(Role::AccessPoint).or(self.best(Role::Network));
        let by_name = by_name.filter(|&column| !has_dbm(column));
        let ssid_only = by_name.is_none() || by_name == self.best(Role::Network);
        let bssids = if ssid_only { find(&has_bssids) } else { None };
        let Some(access_point) = bssids.or(by_name) else { return false };
        // A wide table may name the access point it was connected to, beside its many signals.
        let is_signal = |column: usize| {
            has_dbm(column)
                && !self.names[column].is_other_quantity()
                && self.names[column].role().is_none_or(|(role, _)| role != Role::Time)
        };
        let signals = self.open().into_iter().filter(|&column| is_signal(column)).count();
        let is_given = self.column(Role::AccessPoint).is_some();
        let named = self.best(Role::Signal).filter(|_| is_given || signals <= 2);
        let Some(signal) = named.or_else(|| find(&is_signal)) else { return false };
        self.roles[access_point] = Some(Role::AccessPoint);
        self.roles[signal] = Some(Role::Signal);
        self.take(Role::Network);
        true
    }

    fn take(&mut self, role: Role) {
        if let Some(column) = self.best(role) {
            self.roles[column] = Some(role);
        }
    }

    fn by_name(&mut self, options: &ReadOptions, notes: &mut Notes) -> Result<()> {
        use Role::*;
        let degrees_given = self.column(Lat).is_some() || self.column(Lon).is_some();
        let has_metres = !degrees_given && self.best(X).is_some() && self.best(Y).is_some();
        let has_degrees = self.best(Lat).is_some() && self.best(Lon).is_some();
        let axes = if has_degrees && !has_metres || degrees_given { [Lon, Lat] } else { [X, Y] };
        let is_named = |column: &usize| self.names[*column].role().is_some();
        let named: Vec<_> = self.open().into_iter().filter(is_named).collect();
        for role in axes.into_iter().chain([Floor, Building, Place, Device, Time, Date, Scan, Z]) {
            let was_given = self.column(role).is_some();
            self.take(role);
            let Some(taken) = self.column(role).filter(|_| !was_given) else { continue };
            let name = &self.head.names[taken];
            let is_twin = |&other: &usize| {
                other != taken && self.head.names[other].eq_ignore_ascii_case(name)
            };
            if named.iter().any(|other| is_twin(other) && self.roles[*other].is_none()) {
                let name = quoted(name);
                return Err(Error::invalid(format!(
                    "two columns are named {name}; choose one with --column {role}=NUMBER"
                )));
            }
        }
        match axes.map(|axis| self.column(axis)) {
            [Some(lon), Some(lat)] if axes[0] == Lon && !degrees_given => {
                self.check_degrees(lon, lat, notes)?
            }
            [Some(only), None] | [None, Some(only)] if self.column(Place).is_none() => {
                let name = quoted(&self.head.names[only]);
                let reason = format!(
                    "{name} has no second coordinate; name it with --column, as in --column y=NAME"
                );
                return Err(Error::invalid(reason));
            }
            [Some(only), None] | [None, Some(only)] => self.roles[only] = Some(Ignore),
            [None, None] if self.column(Place).is_none() => {
                let vague =
                    self.open().into_iter().filter_map(|c| Some((self.names[c].vague_place()?, c)));
                vague.min().into_iter().for_each(|(_, column)| self.roles[column] = Some(Place));
            }
            _ => {}
        }
        if let Some((time, date)) = self.column(Time).zip(self.column(Date)) {
            let is_time_of_day = |cell: &str| cell.bytes().take(3).any(|byte| byte == b':');
            if !self.sample.filled(time).all(is_time_of_day) {
                self.roles[date] = Some(Ignore);
            }
        }
        if options.floor_height.is_some() && self.column(Z).is_some() {
            self.column(Floor).into_iter().for_each(|column| self.roles[column] = Some(Ignore));
        }
        Ok(())
    }

    /// Columns called latitude and longitude often hold metres.
    fn check_degrees(&mut self, lon: usize, lat: usize, notes: &mut Notes) -> Result<()> {
        let spread = |column| {
            let mut values: Vec<f64> = self.sample.numbers(column).collect();
            values.sort_by(f64::total_cmp);
            let at = |share: usize| values.get(values.len() * share / 10).copied().unwrap_or(0.0);
            (at(5).abs(), at(9) - at(1))
        };
        let ((east, width), (north, height)) = (spread(lon), spread(lat));
        let decimals =
            |cell: &str| cell.split_once(['.', ',']).map_or(0, |(_, digits)| digits.len());
        let is_coarse =
            self.sample.filled(lon).chain(self.sample.filled(lat)).all(|c| decimals(c) <= 3);
        // Data sets that copy UJIIndoorLoc's columns copy its use of these two names as well.
        let is_like_uji =
            self.names.iter().any(|name| name.is("spaceid") || name.is("relativeposition"));
        let is_vast = width.max(height) > 2.0;
        let [lon_name, lat_name] = [lon, lat].map(|column| quoted(&self.head.names[column]));
        if east > 360.0 || north > 90.0 || is_vast && (is_coarse || is_like_uji) {
            (self.roles[lon], self.roles[lat]) = (Some(Role::X), Some(Role::Y));
            notes
                .remark(format!("{lon_name} and {lat_name} cannot be degrees, so they are metres"));
        } else if is_vast {
            let [lon, lat] = [lon, lat].map(|column| column + 1);
            return Err(Error::invalid(format!(
                "as degrees, {lon_name} and {lat_name} would span hundreds of kilometres; say which \
                 they are with --column x={lon} --column y={lat} (metres) or --column lon={lon} \
                 --column lat={lat} (degrees)"
            )));
        }
        Ok(())
    }

    /// Gives the remaining columns of a table with no header the roles that such tables have.
    fn by_order(&mut self, file_name: &str) {
        use Role::*;
        let is_label = |role: &Role| !matches!(role, Signal | AccessPoint | Ignore | Scan);
        if self.roles.iter().flatten().any(is_label) {
            return;
        }
        let mut open = self.open();
        open.retain(|&column| self.sample.filled(column).next().is_some());
        let is_numeric =
            |&column: &usize| self.sample.filled(column).all(|c| cell::number(c).is_some());
        let is_whole = |column: usize| self.sample.numbers(column).all(|n| n.fract() == 0.0);
        let name = Name::new(file_name);
        let mut hints = name.words().iter().filter_map(|word| Name::new(word).role());
        let hint = hints.find(|(role, _)| matches!(role, Floor | Building | Device | Time | Date));
        let roles: &[Role] = match open[..] {
            [_] if self.column(AccessPoint).is_some() => &[Scan],
            [_] => &[hint.map_or(Place, |(role, _)| role)],
            _ if !open.iter().all(is_numeric) => &[],
            [_, _] => &[X, Y],
            [_, _, third] | [_, _, third, _] if is_whole(third) => &[X, Y, Floor, Building],
            [_, _, _] | [_, _, _, _] | [_, _, _, _, _] => &[X, Y, Z, Floor, Building],
            _ => &[],
        };
        open.iter().zip(roles).for_each(|(&column, &role)| self.roles[column] = Some(role));
    }

    fn finish(self) -> Vec<Role> {
        self.roles.into_iter().map(|role| role.unwrap_or(Role::Ignore)).collect()
    }
}
