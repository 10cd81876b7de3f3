//! Which columns are labels: by their names, or by their order where there is no header.

use foldhash::HashSet;

use super::columns::Roles;
use crate::Role::{self, *};
use crate::error::quoted;
use crate::role::Name;
use crate::{Error, Notes, ReadOptions, Result, cell};

/// No site is this many degrees across: it is over 200 km.
const WIDEST_SITE: f64 = 2.0;
const SURVEY_ROWS: usize = 8;

impl Roles<'_> {
    pub fn find_labels(&mut self, options: &ReadOptions, notes: &mut Notes) -> Result<()> {
        self.find_position(notes)?;
        for role in [Floor, Building, Place, Device, Time, Date, Scan, Z] {
            self.take_unless_twins(role)?;
        }
        if let Some((time, date)) = self.column(Time).zip(self.column(Date)) {
            let is_time_of_day = |cell: &str| cell.bytes().take(3).any(|byte| byte == b':');
            if !self.sample.filled(time).all(is_time_of_day) {
                self.roles[date] = Some(Ignore);
            }
        }
        if let (Some(_), Some(_), Some(floor)) =
            (options.floor_height, self.column(Z), self.column(Floor))
        {
            self.roles[floor] = Some(Ignore);
        }
        Ok(())
    }

    fn take_unless_twins(&mut self, role: Role) -> Result<()> {
        let Some(taken) = self.best(role).filter(|&column| self.roles[column].is_none()) else {
            return Ok(());
        };
        self.roles[taken] = Some(role);
        let name = &self.head.names[taken];
        if self.open().into_iter().any(|other| self.head.names[other].eq_ignore_ascii_case(name)) {
            let name = quoted(name);
            return Err(Error::invalid(format!(
                "two columns are named {name}; choose one with --column {role}=NUMBER"
            )));
        }
        Ok(())
    }

    fn find_position(&mut self, notes: &mut Notes) -> Result<()> {
        let is_given = |axes: [Role; 2]| axes.iter().any(|&axis| self.column(axis).is_some());
        let is_filled = |column| self.sample.filled(column).next().is_some();
        let has = |axes: [Role; 2]| axes.iter().all(|&axis| self.best(axis).is_some_and(is_filled));
        let (degrees_given, metres_given) = (is_given([Lon, Lat]), is_given([X, Y]));
        let is_degrees = degrees_given || has([Lon, Lat]) && !has([X, Y]) && !metres_given;
        let axes = if is_degrees { [Lon, Lat] } else { [X, Y] };
        axes.into_iter().try_for_each(|axis| self.take_unless_twins(axis))?;
        match axes.map(|axis| self.column(axis)) {
            [Some(east), Some(north)] if !degrees_given && !metres_given => {
                self.check_units([east, north], is_degrees, notes)?;
            }
            [Some(only), None] | [None, Some(only)] => {
                if degrees_given || metres_given || self.best(Place).is_none() {
                    return Err(Error::invalid(format!(
                        "{} has no second coordinate; name it, as in --column y=NAME",
                        quoted(&self.head.names[only])
                    )));
                }
                self.roles[only] = Some(Ignore);
            }
            _ => {}
        }
        Ok(())
    }

    /// Columns called latitude and longitude often hold metres, and x and y sometimes degrees.
    fn check_units(&mut self, axes: [usize; 2], as_degrees: bool, notes: &mut Notes) -> Result<()> {
        let [(east, width), (north, height)] = axes.map(|column| {
            let mut values: Vec<f64> = self.sample.numbers(column).collect();
            values.sort_by(f64::total_cmp);
            let decile = |n: usize| values.get(values.len() * n / 10).copied().unwrap_or(0.0);
            (decile(5).abs(), decile(9) - decile(1))
        });
        let (is_on_globe, span) = (east <= 360.0 && north <= 90.0, width.max(height));
        let cells = axes.iter().flat_map(|&column| self.sample.filled(column));
        let fractions = cells.filter_map(|cell| cell.split_once(['.', ',']));
        let decimals =
            fractions.map(|(_, digits)| digits.trim_end_matches('0').len()).max().unwrap_or(0);
        // Data sets that copy UJIIndoorLoc's columns copy its use of these two names as well.
        let is_like_uji =
            self.names.iter().any(|name| name.is("spaceid") || name.is("relativeposition"));
        // A hundredth of a degree is a kilometre.
        let is_too_coarse = decimals == 0 && span > 0.0
            || decimals <= 2 && (is_like_uji || self.sample.0.len() >= 100);

        let names =
            axes.map(|column| format!("column {}", self.head.describe(column))).join(" and ");
        let [first, second] = axes.map(|column| column + 1);
        let if_degrees = format!("--column lon={first} --column lat={second}");
        let if_metres = format!("--column x={first} --column y={second}");
        if !as_degrees {
            // Shares of a floor plan are small numbers too, but lie near 0.
            let narrowest = if east.max(north) > WIDEST_SITE { 0.5 } else { 0.1 };
            // A few scans to locate may well be that close together. A survey cannot be.
            let is_survey = self.options.known_access_points.is_empty();
            if is_on_globe && span > 0.0 && span < narrowest && decimals >= 4 {
                let doubt = format!(
                    "as metres, {names} span under {narrowest} m; if they are degrees, add \
                     {if_degrees} or the other way round"
                );
                if is_survey && self.sample.0.len() >= SURVEY_ROWS {
                    return Err(Error::invalid(format!("{doubt}, and if not, {if_metres}")));
                }
                notes.remark(doubt);
            }
        } else if !is_on_globe
            || is_too_coarse
            || span > WIDEST_SITE && (decimals <= 3 || is_like_uji)
        {
            (self.roles[axes[0]], self.roles[axes[1]]) = (Some(X), Some(Y));
            notes.remark(format!("{names} cannot be a site's degrees, so they are read as metres"));
        } else if span > WIDEST_SITE {
            return Err(Error::invalid(format!(
                "as degrees, {names} would span hundreds of kilometres; say which they are with \
                 {if_metres} (metres) or {if_degrees} (degrees)"
            )));
        }
        Ok(())
    }

    fn has_location(&self) -> bool {
        [X, Lat, Place].iter().any(|&role| self.column(role).is_some())
    }

    /// Finds the place in a table that has no location under any of the usual names.
    pub fn guess_place(&mut self, notes: &mut Notes) {
        let open = self.open();
        let names_groups = |&&column: &&usize| {
            let distinct: HashSet<&str> = self.sample.filled(column).collect();
            let is_name =
                |cell: &&str| cell::number(cell).is_none_or(|number| number.fract() == 0.0);
            let name = &self.names[column];
            (1..=self.sample.0.len() / 2).contains(&distinct.len())
                && distinct.iter().all(is_name)
                && !name.is_other_quantity()
                && name.role().is_none()
        };
        let vague =
            open.iter().filter_map(|&column| Some((self.names[column].vague_place()?, column)));
        let only =
            || <[&usize; 1]>::try_from(open.iter().filter(names_groups).collect::<Vec<_>>()).ok();
        let guess =
            || vague.min().map(|(_, column)| column).or_else(|| only().map(|[column]| *column));
        if let Some(column) = (!self.has_location()).then(guess).flatten() {
            self.roles[column] = Some(Place);
            let name = quoted(&self.head.names[column]);
            notes.remark(format!(
                "{name} is taken for the place (--column place=NAME chooses another)"
            ));
        }
    }

    /// Gives the remaining columns of a table with no header the roles that such tables have.
    pub fn find_labels_by_order(&mut self, file_name: &str, notes: &mut Notes) -> Result<()> {
        let is_label = |role: &Role| !matches!(role, Signal | AccessPoint | Ignore | Scan);
        if self.roles.iter().flatten().any(is_label) {
            return Ok(());
        }
        let mut open = self.open();
        open.retain(|&column| self.sample.filled(column).next().is_some());
        let is_numeric =
            |&column: &usize| self.sample.filled(column).all(|c| cell::number(c).is_some());
        let is_whole = |column: usize| self.sample.numbers(column).all(|n| n.fract() == 0.0);
        let counts_rows = |column: usize| {
            let numbers: Vec<f64> = self.sample.numbers(column).collect();
            numbers.len() > 4 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
        };
        if open.len() > 1 && open[0] == 0 && counts_rows(0) {
            open.remove(0);
        }
        let name = Name::new(file_name);
        let mut hints = name.words().iter().filter_map(|word| Name::new(word).role());
        let hint = hints.find(|(role, _)| matches!(role, Floor | Building | Device | Time | Date));
        let roles: &[Role] = match open[..] {
            [_] if self.column(AccessPoint).is_some() => &[Scan],
            [_] => &[hint.map_or(Place, |(role, _)| role)],
            _ if self.column(AccessPoint).is_some() || !open.iter().all(is_numeric) => &[],
            [_, _] => &[X, Y],
            [_, _, third] | [_, _, third, _] if is_whole(third) => &[X, Y, Floor, Building],
            [_, _, _] | [_, _, _, _] | [_, _, _, _, _] => &[X, Y, Z, Floor, Building],
            _ => &[],
        };
        open.iter().zip(roles).for_each(|(&column, &role)| self.roles[column] = Some(role));
        let axes = self.column(X).zip(self.column(Y));
        axes.map_or(Ok(()), |axes| self.check_units(axes.into(), false, notes))
    }
}
