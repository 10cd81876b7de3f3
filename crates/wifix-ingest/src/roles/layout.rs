//! A table's columns once their roles are settled, and the labels of its rows.

use wifix_core::Labels;

use crate::error::{Error, Result, quoted};
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::role::Role;
use crate::table::Table;
use crate::table::batch::{Batch, Fit, Wanted};
use crate::table::head::Head;
use crate::value::cell;
use crate::value::labels::{Gps, LabelBuilder};
use crate::value::time::TimeStyle;

/// Heights that differ by more metres than this are on different floors.
const ONE_FLOOR: f64 = 2.0;

/// How a table holds its readings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// One access point a column.
    Wide,
    /// One reading a row.
    Long,
    /// One scan a row, whose cells name their access points.
    Listed,
}

pub(crate) struct Layout {
    pub head: Head,
    roles: Vec<Role>,
    /// The label columns, each with the scale of its numbers.
    pub labels: Vec<(usize, Role, f64)>,
    id: Option<usize>,
    time_style: TimeStyle,
    keeps_bare_rows: bool,
}

impl Layout {
    pub(super) fn new(
        table: &Table,
        roles: Vec<Role>,
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Result<Self> {
        let Table { head, sample, .. } = table;
        let column = |role| roles.iter().position(|other| *other == role);
        let when = column(Role::Date).or(column(Role::Time));
        let time_style = when.map(|it| TimeStyle::of(sample.filled(it))).unwrap_or_default();
        let others = Vec::from_iter((0..roles.len()).filter(|&it| roles[it] != Role::Signal));
        let is_unlabelled = |row| others.iter().all(|&it| sample.cell(row, it).is_empty());
        let keeps_bare_rows = sample.len() == 0 || (0..sample.len()).any(is_unlabelled);

        let label = |(column, &role): (usize, &Role)| match role {
            Role::X | Role::Y | Role::MovedEast | Role::MovedNorth => {
                Some((column, role, head.scale(column)))
            }
            Role::Z => {
                options.floor_height.map(|height| (column, role, head.scale(column) / height))
            }
            Role::Accuracy | Role::PositionAge => Some((column, role, 1.0)),
            _ => role.is_label().then_some((column, role, 1.0)),
        };
        let labels = roles.iter().enumerate().filter_map(label).collect();
        let id = column(Role::Scan);
        let layout = Self { head: head.clone(), roles, labels, id, time_style, keeps_bare_rows };
        layout.check_commas(table)?;
        layout.describe(sample, options, notes);
        Ok(layout)
    }

    /// Tells the user what each column was read as.
    fn describe(&self, sample: &Batch, options: &ReadOptions, notes: &mut Notes) {
        let (head, shape) = (&self.head, self.shape());
        for (column, &role) in self.roles.iter().enumerate() {
            let name = match &head.names[column] {
                name if head.has_header && !name.is_empty() => name.clone(),
                _ => format!("column {}", column + 1),
            };
            let is_padding =
                || head.names[column].is_empty() && sample.filled(column).next().is_none();
            let is_repeat = || shape == Shape::Listed && self.column(role) != Some(column);
            match role {
                Role::Signal if shape == Shape::Wide => notes.signal_columns.push(name),
                Role::Signal | Role::AccessPoint | Role::Readings if is_repeat() => {}
                Role::Ignore if is_padding() => {}
                Role::Z if options.floor_height.is_none() => {
                    let heights = || sample.numbers(column);
                    let range =
                        heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min);
                    if self.column(Role::Floor).is_none() && range * head.scale(column) > ONE_FLOOR
                    {
                        notes.remark(format!(
                            "{} looks like a height; --floor-height METRES turns it into floors",
                            quoted(&name)
                        ));
                    }
                    notes.columns.push((Role::Ignore, name));
                }
                Role::X | Role::Y if head.scale(column) != 1.0 => {
                    notes.remark(format!("{} is converted to metres", quoted(&name)));
                    notes.columns.push((role, name));
                }
                _ => notes.columns.push((role, name)),
            }
        }
        if let Some(axes) = self.column(Role::X).zip(self.column(Role::Y)) {
            let is_plain = head.scale(axes.0) == 1.0;
            notes.axes = is_plain.then(|| [axes.0, axes.1].map(|column| head.option(column)));
        }
    }

    /// Refuses coordinates such as `1,250` in a column that also has decimal points.
    fn check_commas(&self, table: &Table) -> Result<()> {
        for column in self.columns(Role::X).chain(self.columns(Role::Y)) {
            let mut cells = table.sample.filled(column);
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
                    is_grouped(cell, ',') && (has_points || table.rows.has_commas_between_cells())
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

    pub fn shape(&self) -> Shape {
        match self.columns(Role::AccessPoint).count() {
            _ if self.column(Role::Readings).is_some() => Shape::Listed,
            0 => Shape::Wide,
            1 => Shape::Long,
            _ => Shape::Listed,
        }
    }

    /// How the rows are to be parsed, and how long they may be.
    pub fn fit(&self) -> Fit {
        let shape = self.shape();
        let wanted = |role: &Role| match role {
            Role::Ignore => Wanted::Nothing,
            Role::Signal if shape == Shape::Wide => Wanted::Numbers,
            _ => Wanted::Text,
        };
        let first = self.roles.iter().position(|role| role.is_of_readings()).unwrap_or(0);
        // Where a row ends in its list of readings, it is as long as that list.
        let is_ragged = shape == Shape::Listed && self.labels.iter().all(|label| label.0 < first);
        let named = self.head.names.iter().rposition(|name| !name.is_empty());
        Fit {
            wanted: self.roles.iter().map(wanted).collect(),
            least: if is_ragged { first } else { named.map_or(0, |last| last + 1) },
            is_open_ended: is_ragged,
            keeps_bare_rows: self.keeps_bare_rows,
        }
    }

    /// The labels of a row, and the quality of its position. An error names its line.
    pub fn labels(&self, batch: &Batch, row: usize, notes: &mut Notes) -> Result<(Labels, Gps)> {
        self.build(LabelBuilder::default(), batch, row, notes)
    }

    fn build(
        &self,
        mut builder: LabelBuilder,
        batch: &Batch,
        row: usize,
        notes: &mut Notes,
    ) -> Result<(Labels, Gps)> {
        for &(column, role, scale) in &self.labels {
            if let Some(slot) = builder.coordinate(role)
                && let Some(number) = batch.exact(row, column)
            {
                *slot = Some(number * scale);
                continue;
            }
            let text = cell::unescaped(batch.cell(row, column));
            builder
                .set(role, text, scale)
                .map_err(|error| self.blame(error, batch, row, column))?;
        }
        if let Some(column) = self.id {
            builder.set(Role::Scan, cell::unescaped(batch.cell(row, column)), 1.0)?;
        }
        let gps = builder.gps;
        let labels = builder.finish(self.time_style, notes);
        Ok((labels.map_err(|error| error.on_line(batch.lines[row]))?, gps))
    }

    /// The labels of rows that are each a whole scan.
    pub fn scan_labels(&self, batch: &Batch, notes: &mut Notes) -> Result<Vec<Labels>> {
        let mut all = Vec::with_capacity(batch.len());
        for row in 0..batch.len() {
            let (mut labels, gps) =
                self.build(LabelBuilder::below(all.last()), batch, row, notes)?;
            gps.check(&mut labels, None, notes);
            all.push(labels);
        }
        Ok(all)
    }

    /// Puts a cell's line and column in an error.
    pub fn blame(&self, error: Error, batch: &Batch, row: usize, column: usize) -> Error {
        error.on_line(batch.lines[row]).in_column(self.head.describe(column))
    }
}
