//! Long tables: one reading a row. A scan's rows need not be together.

use foldhash::{HashMap, HashSet};
use wifix_core::{Label, Labels, Position, Survey, access_point_id};

use super::label_file::{LabelFiles, id_key};
use super::layout::Layout;
use super::split::Cells;
use super::unheard::Unheard;
use crate::raw::{Sink, count_readings};
use crate::text::{Block, Text};
use crate::{Notes, Omission, Result, Role, limits};

/// What makes rows at one location one scan.
#[derive(Clone, Copy)]
enum Grouping {
    /// They have the same id or time in this column.
    By(usize),
    /// They follow each other, until an access point comes round again.
    Runs,
    /// The table is sorted by access point, and they are each one's first reading, or its second...
    Turns,
}

pub(super) fn read(
    mut text: Text,
    layout: &Layout,
    unheard: Unheard,
    label_files: &mut LabelFiles,
    sink: &mut Sink,
) -> Result<()> {
    let [access_point, signal, network, id] =
        [Role::AccessPoint, Role::Signal, Role::Network, Role::Scan]
            .map(|role| layout.column(role));
    let (mut survey, mut scans, mut grouping) = (Survey::default(), Scans::default(), None);
    let mut heard = 0;
    while let Some(block) = layout.head.separator.next_block(&mut text)? {
        let grouping =
            *grouping.get_or_insert_with(|| Grouping::of(layout, &block, &mut sink.notes));
        layout.for_each_row(&block, &mut sink.notes, |cells, notes| {
            let cell = |column: Option<usize>| column.map_or("", |column| &cells[column]);
            let name = access_point_id(cell(access_point));
            let objection = sink.filter.objection(&name, cell(network));
            let number = objection.is_none().then(|| survey.access_point(&name));
            scans.locate_row(cells, layout)?;
            let scan = scans.scan_of(cells, number, grouping, notes);
            if scan == scans.labels.len() {
                scans.labels.push(layout.labels(|column| &cells[column], notes)?);
                scans.ids.extend(id.map(|column| cells[column].to_string()));
                scans.readings.push(Vec::new());
            }
            let dbm = unheard.strength_in(cell(signal), notes);
            let dbm =
                dbm.map_err(|error| error.in_column(layout.head.describe(signal.unwrap_or(0))))?;
            if let Some(reason) = objection.filter(|_| dbm.is_some()) {
                notes.omit(reason, 1);
            }
            scans.readings[scan].extend(number.zip(dbm));
            heard += usize::from(number.and(dbm).is_some());
            limits::check(scans.labels.len(), limits::LONG_TABLE_SCANS, "scans in a long table")?;
            limits::check_held(0, heard, survey.access_points().len())
        })?;
    }
    label_files.join(&mut scans.labels, &scans.ids)?;
    for (readings, labels) in scans.readings.into_iter().zip(scans.labels) {
        survey.push_numbered(readings, labels);
    }

    sink.notes.omit(Omission::Repeated, heard - count_readings(&survey));
    sink.push_block(survey)
}

impl Grouping {
    fn of(layout: &Layout, block: &Block, notes: &mut Notes) -> Self {
        let sample = layout.head.sample(block);
        let rows = sample.0.len();
        // A column that never repeats numbers or stamps the readings, not the scans.
        let repeats = |&column: &usize| {
            let distinct: HashSet<&str> = sample.filled(column).collect();
            !distinct.is_empty() && distinct.len() * 3 <= rows * 2
        };
        let names = layout.column(Role::AccessPoint).unwrap_or(0);
        let changes = sample.0.windows(2).filter(|pair| pair[0][names] != pair[1][names]).count();
        let is_sorted = changes * 2 < rows;
        let is_row_number = |column: &usize| {
            layout.head.names[*column].eq_ignore_ascii_case("id") && !repeats(column) && !is_sorted
        };
        if let Some(id) = layout.column(Role::Scan).filter(|column| !is_row_number(column)) {
            return Self::By(id);
        }
        let (grouping, rule) = match layout.column(Role::Time).or(layout.column(Role::Date)) {
            Some(time)
                if repeats(&time) && !is_sorted && !Self::revisits(&sample.0, time, names) =>
            {
                (Self::By(time), "rows with the same time are one scan")
            }
            _ if is_sorted => (Self::Turns, "each access point's readings are paired off in turn"),
            _ => (Self::Runs, "a scan ends where an access point comes round again"),
        };
        notes.remark(format!("{rule} (--column scan=NAME names an id instead)"));
        grouping
    }

    /// Whether most access points recur within one time, which is then too coarse to be a scan's.
    fn revisits(rows: &[Cells], time: usize, names: usize) -> bool {
        let distinct: HashSet<_> = rows.iter().map(|row| (&row[time], &row[names])).collect();
        distinct.len() * 3 <= rows.len() * 2
    }
}

/// A row's labels without its time, in a form that can be looked up.
type Location = (Option<[u64; 2]>, [Option<Label>; 4]);

#[derive(Default)]
struct Scans {
    ids: Vec<String>,
    labels: Vec<Labels>,
    readings: Vec<Vec<(u32, f32)>>,

    locations: std::collections::BTreeMap<Location, usize>,
    /// The number of the row's location, unless it has no labels, and the cells that gave it.
    location: Option<usize>,
    location_cells: Vec<String>,
    /// The location of the last scan.
    last_location: Option<usize>,
    /// Scans by their location and their id or turn.
    numbers: HashMap<(Option<usize>, String), usize>,
    /// The last scan with each id, for rows that leave out their labels.
    latest: HashMap<String, usize>,
    /// For each location and access point: the last scan that heard it, or how many have.
    heard: HashMap<(Option<usize>, Option<u32>), usize>,
}

impl Scans {
    fn locate_row(&mut self, cells: &Cells, layout: &Layout) -> Result<()> {
        let labels =
            layout.labels.iter().filter(|(_, role, _)| !matches!(role, Role::Time | Role::Date));
        let texts = labels.map(|&(column, ..)| &*cells[column]);
        if !texts.clone().eq(&self.location_cells) {
            self.location_cells = texts.map(String::from).collect();
            let labels = layout.labels(|column| &cells[column], &mut Notes::default())?;
            let position = labels.position.map(Position::to_bits);
            let location = (position, [labels.floor, labels.building, labels.place, labels.device]);
            let next = self.locations.len();
            self.location = (location != Location::default())
                .then(|| *self.locations.entry(location).or_insert(next));
        }
        Ok(())
    }

    /// The scan that a row belongs to. The next unused number starts a new one.
    fn scan_of(
        &mut self,
        cells: &Cells,
        access_point: Option<u32>,
        grouping: Grouping,
        notes: &mut Notes,
    ) -> usize {
        let (next, location) = (self.labels.len(), self.location);
        match grouping {
            Grouping::By(column) => {
                let id = id_key(&cells[column]);
                let earlier =
                    if id.is_empty() { next.checked_sub(1) } else { self.latest.get(id).copied() };
                if let Some(scan) = earlier.filter(|_| location.is_none()) {
                    return scan;
                }
                let scan = *self.numbers.entry((location, id.into())).or_insert(next);
                if scan == next && self.latest.insert(id.into(), scan).is_some() {
                    notes.remark(
                        "rows that share an id or time but not their labels are separate scans",
                    );
                }
                scan
            }
            Grouping::Runs => {
                let current = next.checked_sub(1).filter(|_| location == self.last_location);
                let heard_in =
                    access_point.and_then(|_| self.heard.get(&(None, access_point)).copied());
                let scan = current.filter(|&current| heard_in != Some(current)).unwrap_or(next);
                self.heard.insert((None, access_point), scan);
                self.last_location = location;
                scan
            }
            Grouping::Turns => {
                let turn = self.heard.entry((location, access_point)).or_default();
                *turn = if access_point.is_some() { *turn + 1 } else { 1 };
                *self.numbers.entry((location, turn.to_string())).or_insert(next)
            }
        }
    }
}
