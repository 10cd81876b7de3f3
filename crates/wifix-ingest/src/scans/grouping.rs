//! Which rows of a long table are one scan.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use wifix_core::Labels;

use super::label_file::id_key;
use crate::error::{Error, Result};
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::role::Role;
use crate::roles::census::ENOUGH_ROWS;
use crate::roles::layout::Layout;
use crate::table::batch::Batch;
use crate::value::labels::{Spot, spot};

/// A walker's packets are one scan for this many seconds at most.
const BURST_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// They have the same location and id.
    Id(usize),
    /// They have the same location and time.
    Time(usize),
    /// They follow each other at one location, until an access point comes round again.
    Runs,
    /// The same, but every row has a position of its own, so they need only be close in time.
    Bursts,
    /// The table is sorted by access point, and they are each one's first reading, or its second...
    Turns,
}

impl Rule {
    /// The rule, or the two rules between which only the whole table can decide.
    fn of(layout: &Layout, sample: &Batch, options: &ReadOptions) -> Vec<Self> {
        let rows = sample.len();
        // A column that never repeats numbers or stamps the readings, not the scans.
        let repeats = |column: usize| {
            let distinct = HashSet::from_iter(sample.filled(column)).len();
            distinct > 0 && distinct * 3 <= rows * 2
        };
        let names = layout.column(Role::AccessPoint).unwrap_or(0);
        let changes =
            (1..rows).filter(|&row| sample.cell(row - 1, names) != sample.cell(row, names));
        let is_sorted = changes.count() * 2 < rows;
        let is_row_number = |&column: &usize| {
            let is_vague = layout.head.names[column].eq_ignore_ascii_case("id") && !repeats(column);
            let is_unique = rows >= ENOUGH_ROWS && sample.distinct(&[column]) == rows;
            !options.gives(Role::Scan) && !is_sorted && (is_vague || is_unique)
        };
        if let Some(id) = layout.column(Role::Scan).filter(|column| !is_row_number(column)) {
            return vec![Self::Id(id)];
        }
        let axes = [Role::X, Role::Y, Role::Lat, Role::Lon].map(|axis| layout.column(axis));
        let positions = sample.distinct(&Vec::from_iter(axes.into_iter().flatten()));
        // A time within which most access points recur is too coarse to be a scan's.
        let is_coarse = |time| sample.distinct(&[time, names]) * 3 <= rows * 2;
        match layout.column(Role::Time).or(layout.column(Role::Date)) {
            Some(time) if is_sorted => vec![Self::Turns, Self::Time(time)],
            None if is_sorted => vec![Self::Turns],
            Some(_) if positions * 3 > rows * 2 && rows >= ENOUGH_ROWS => vec![Self::Bursts],
            Some(time) if repeats(time) && !is_coarse(time) => vec![Self::Time(time)],
            _ => vec![Self::Runs],
        }
    }

    fn description(self) -> Option<&'static str> {
        match self {
            Self::Id(_) => None,
            Self::Time(_) => Some("rows with the same time are one scan"),
            Self::Runs => Some("a scan ends where an access point comes round again"),
            Self::Bursts => Some("a scan ends after a second, or where an access point recurs"),
            Self::Turns => Some("each access point's readings are paired off in turn"),
        }
    }
}

pub(super) struct Grouper<'a> {
    layout: &'a Layout,
    rule: Rule,
    rows: usize,
    scans: usize,

    locations: BTreeMap<Spot, usize>,
    /// The number of the row's location, unless it has no labels, and the cells that gave it.
    location: Option<usize>,
    location_cells: Vec<String>,
    /// The location of the last scan, and its time if that matters.
    last: (Option<usize>, Option<f64>),
    /// Scans by their location and their id or turn.
    numbers: HashMap<(Option<usize>, String), usize>,
    /// The last scan with each id, for rows that leave out their labels.
    latest: HashMap<String, usize>,
    /// For each location and access point: the last scan that heard it, or how many have.
    heard: HashMap<(Option<usize>, Option<u32>), usize>,
}

impl<'a> Grouper<'a> {
    /// A grouper for each rule that the table may follow, the likeliest first.
    pub fn candidates(layout: &'a Layout, sample: &Batch, options: &ReadOptions) -> Vec<Self> {
        Rule::of(layout, sample, options).into_iter().map(|rule| Self::new(layout, rule)).collect()
    }

    fn new(layout: &'a Layout, rule: Rule) -> Self {
        Self {
            layout,
            rule,
            rows: 0,
            scans: 0,
            locations: BTreeMap::new(),
            location: None,
            location_cells: Vec::new(),
            last: (None, None),
            numbers: HashMap::default(),
            latest: HashMap::default(),
            heard: HashMap::default(),
        }
    }

    /// The scan that a row belongs to. The next unused number starts a new one.
    pub fn scan_of(
        &mut self,
        batch: &Batch,
        row: usize,
        access_point: Option<u32>,
        notes: &mut Notes,
    ) -> Result<usize> {
        self.locate(batch, row)?;
        let scan = match self.rule {
            Rule::Id(column) | Rule::Time(column) => self.by_key(batch.cell(row, column), notes),
            Rule::Runs => self.in_run(access_point, None),
            Rule::Bursts => {
                let time = self.layout.labels(batch, row, &mut Notes::default())?.0.time;
                self.in_run(access_point, Some(time.unwrap_or(f64::NAN)))
            }
            Rule::Turns => {
                let turn = self.heard.entry((self.location, access_point)).or_default();
                *turn = if access_point.is_some() { *turn + 1 } else { 1 };
                *self.numbers.entry((self.location, turn.to_string())).or_insert(self.scans)
            }
        };
        (self.rows, self.scans) = (self.rows + 1, self.scans.max(scan + 1));
        Ok(scan)
    }

    /// Refuses a table whose rows have stayed apart, since one reading is no fingerprint.
    /// Otherwise it says what the rule was.
    pub fn finish(&self, access_points: usize, notes: &mut Notes) -> Result<()> {
        if let Some(rule) = self.rule.description() {
            notes.remark(format!("{rule} (--column scan=NAME names an id instead)"));
        }
        let are_apart = self.rows >= ENOUGH_ROWS && self.rows * 10 < self.scans * 11;
        if are_apart && access_points > 1 && !matches!(self.rule, Rule::Id(_)) {
            return Err(Error::invalid(format!(
                "its {} rows do not group into scans, since hardly any two share a time or a \
                 position; add a column that numbers the scans, and name it with --column scan=NAME",
                self.rows
            )));
        }
        Ok(())
    }

    fn locate(&mut self, batch: &Batch, row: usize) -> Result<()> {
        let is_moving = self.rule == Rule::Bursts;
        let counts = |role: Role| match role {
            Role::X | Role::Y | Role::Lat | Role::Lon => !is_moving,
            _ => {
                role.is_label() && !role.is_of_motion() && !matches!(role, Role::Time | Role::Date)
            }
        };
        let columns = self.layout.labels.iter().filter(|label| counts(label.1));
        let cells = columns.map(|label| batch.cell(row, label.0));
        if !cells.clone().eq(&self.location_cells) {
            self.location_cells = cells.map(String::from).collect();
            let (labels, _) = self.layout.labels(batch, row, &mut Notes::default())?;
            let position = labels.position.filter(|_| !is_moving);
            let (location, next) = (spot(&Labels { position, ..labels }), self.locations.len());
            self.location = (location != Spot::default())
                .then(|| *self.locations.entry(location).or_insert(next));
        }
        Ok(())
    }

    fn by_key(&mut self, cell: &str, notes: &mut Notes) -> usize {
        let (id, next) = (id_key(cell), self.scans);
        let earlier =
            if id.is_empty() { next.checked_sub(1) } else { self.latest.get(id).copied() };
        if let Some(scan) = earlier.filter(|_| self.location.is_none()) {
            return scan;
        }
        let scan = *self.numbers.entry((self.location, id.into())).or_insert(next);
        if scan == next && self.latest.insert(id.into(), scan).is_some() {
            notes.remark("rows that share an id or time but not their labels are separate scans");
        }
        scan
    }

    fn in_run(&mut self, access_point: Option<u32>, time: Option<f64>) -> usize {
        let is_soon = time.zip(self.last.1).is_none_or(|(a, b)| (a - b).abs() < BURST_SECONDS);
        let current = self.scans.checked_sub(1).filter(|_| is_soon && self.location == self.last.0);
        let heard_in = access_point.and_then(|_| self.heard.get(&(None, access_point)).copied());
        let scan = current.filter(|&current| heard_in != Some(current)).unwrap_or(self.scans);
        self.heard.insert((None, access_point), scan);
        if scan == self.scans {
            self.last = (self.location, time);
        }
        scan
    }
}
