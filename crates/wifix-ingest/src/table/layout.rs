//! A table whose columns are settled, and the labels in each of its rows.

use wifix_core::Labels;

use super::head::{Head, Row, Sample};
use super::split::Cells;
use crate::error::quoted;
use crate::labels::LabelBuilder;
use crate::text::Block;
use crate::time::TimeStyle;
use crate::{Error, Notes, Omission, ReadOptions, Result, Role, cell};

pub(super) struct Layout {
    pub head: Head,
    roles: Vec<Role>,
    /// The label columns, each with the scale of its numbers.
    pub labels: Vec<(usize, Role, f64)>,
    time_style: TimeStyle,
    /// Whether separators alone are a scan that hears nothing, and not a spreadsheet's padding.
    keeps_bare_rows: bool,
}

impl Layout {
    pub fn new(
        head: Head,
        mut roles: Vec<Role>,
        sample: &Sample,
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Result<Self> {
        let has_floor = roles.contains(&Role::Floor);
        let mut labels = Vec::new();
        for (column, role) in roles.iter_mut().enumerate() {
            let name = &head.names[column];
            let name = if head.has_header && !name.is_empty() {
                name.clone()
            } else {
                format!("column {}", column + 1)
            };
            let scale = || head.scale(column);
            match (*role, options.floor_height) {
                (Role::Z, Some(height)) => labels.push((column, Role::Z, scale() / height)),
                (Role::Z, None) => {
                    *role = Role::Ignore;
                    let heights = || sample.numbers(column);
                    let range =
                        heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min);
                    if !has_floor && range * scale() > 2.0 {
                        let name = quoted(&name);
                        notes.remark(format!(
                            "{name} looks like a height; --floor-height METRES turns it into floors"
                        ));
                    }
                }
                (Role::X | Role::Y, _) => {
                    if scale() != 1.0 {
                        notes.remark(format!("{} is converted to metres", quoted(&name)));
                    }
                    labels.push((column, *role, scale()));
                }
                (
                    Role::Signal | Role::AccessPoint | Role::Network | Role::Scan | Role::Ignore,
                    _,
                ) => {}
                _ => labels.push((column, *role, 1.0)),
            }
            let is_padding =
                || head.names[column].is_empty() && sample.filled(column).next().is_none();
            match *role {
                Role::Signal => notes.signal_columns.push(name),
                Role::Ignore if is_padding() => {}
                role => notes.columns.push((role, name)),
            }
        }
        if roles.contains(&Role::AccessPoint) {
            notes.columns.extend(notes.signal_columns.drain(..).map(|name| (Role::Signal, name)));
        }

        let column = |role| roles.iter().position(|other| *other == role);
        let when = column(Role::Date).or(column(Role::Time));
        let time_style =
            when.map(|column| TimeStyle::of(sample.filled(column))).unwrap_or_default();
        let is_unlabelled = |row: &Cells| {
            row.iter().zip(&roles).all(|(cell, role)| *role == Role::Signal || cell.is_empty())
        };
        let keeps_bare_rows = sample.0.is_empty() || sample.0.iter().any(is_unlabelled);
        let layout = Self { head, roles, labels, time_style, keeps_bare_rows };
        layout.check_commas(sample)?;
        Ok(layout)
    }

    /// Refuses coordinates such as `1,250` in a column that also has decimal points.
    fn check_commas(&self, sample: &Sample) -> Result<()> {
        for column in self.columns(Role::X).chain(self.columns(Role::Y)) {
            let mut cells = sample.filled(column);
            let is_grouped =
                |cell: &&str, mark| cell.rsplit_once(mark).is_some_and(|(_, end)| end.len() == 3);
            let has_comma = |cell: &str| cell.contains(',');
            let has_decimal_comma =
                cells.clone().any(|cell| has_comma(cell) && !is_grouped(&cell, ','));
            let has_points = cells.clone().any(|cell| cell.contains('.'));
            let doubtful = if has_decimal_comma {
                cells.find(|cell| is_grouped(cell, '.'))
            } else {
                cells.find(|cell| {
                    is_grouped(cell, ',') && (has_points || self.head.separator.0 == b',')
                })
            };
            if let Some(cell) = doubtful.filter(|cell| cell::number(cell).is_some()) {
                let reason = format!(
                    "{} may have a thousands separator; write numbers without one",
                    quoted(cell)
                );
                return Err(Error::invalid(reason).in_column(self.head.describe(column)));
            }
        }
        Ok(())
    }

    pub fn columns(&self, role: Role) -> impl Iterator<Item = usize> + Clone {
        (0..self.roles.len()).filter(move |&column| self.roles[column] == role)
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.columns(role).next()
    }

    /// The labels of a row whose cells `cell` gives by column.
    pub fn labels<'a>(&self, cell: impl Fn(usize) -> &'a str, notes: &mut Notes) -> Result<Labels> {
        let mut builder = LabelBuilder::default();
        for &(column, role, scale) in &self.labels {
            builder
                .set(role, cell::unescaped(cell(column)), scale)
                .map_err(|e| e.in_column(self.head.describe(column)))?;
        }
        builder.finish(self.time_style, notes)
    }

    /// Calls `each` with the cells of every row of data, and counts the other lines.
    pub fn for_each_row(
        &self,
        block: &Block,
        notes: &mut Notes,
        mut each: impl FnMut(&Cells, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        let mut cells = Vec::new();
        for (line, row) in self.head.separator.rows(block) {
            let outcome = self.head.split(row, &mut cells).and_then(|row| {
                match row {
                    Row::Skipped(reason) => notes.omit(reason, 1),
                    Row::Bare if !self.keeps_bare_rows => notes.omit(Omission::EmptyRow, 1),
                    Row::Data | Row::Bare => each(&cells, notes)?,
                }
                Ok(())
            });
            outcome.map_err(|error| error.on_line(line))?;
        }
        Ok(())
    }
}
