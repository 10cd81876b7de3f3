//! Long tables: one reading a row. A scan's rows need not be together.

use foldhash::HashMap;
use wifix_core::{Labels, Survey};

use super::label_file::{LabelFiles, id_key};
use super::layout::Layout;
use super::split::Cells;
use super::unheard::Unheard;
use crate::raw::{Sink, id_of};
use crate::text::{Block, Text};
use crate::{Notes, Result, Role, cell, limits};

/// What makes rows one scan.
#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    /// The same id or time in this column, at the same location.
    By(usize),
    /// They follow each other at one location, until an access point comes round again.
    Runs,
}

#[derive(Default)]
struct Scans {
    /// Numbers the access points, and takes the scans at the end.
    survey: Survey,
    numbers: HashMap<String, usize>,
    /// The last scan with each id, for rows that leave out their labels.
    latest: HashMap<String, usize>,
    /// The last scan that heard each access point.
    heard_in: HashMap<u32, usize>,
    last_key: String,
    ids: Vec<String>,
    labels: Vec<Labels>,
    readings: Vec<Vec<(u32, f32)>>,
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
    let (mut scans, mut grouping, mut rows) = (Scans::default(), None, 0);
    while let Some(block) = layout.head.separator.next_block(&mut text)? {
        let grouping =
            *grouping.get_or_insert_with(|| Grouping::of(layout, &block, &mut sink.notes));
        layout.for_each_row(&block, &mut sink.notes, |cells, notes| {
            let cell = |column: Option<usize>| column.map_or("", |column| &cells[column]);
            let name = id_of(cell(access_point));
            let objection = sink.filter.objection(&name, cell(network));
            let number = objection.is_none().then(|| scans.survey.access_point(&name));
            let scan = scans.scan_of(cells, number, grouping, layout);
            if scan == scans.labels.len() {
                scans.labels.push(layout.labels(|column| &cells[column], notes)?);
                scans.ids.extend(id.map(|column| cells[column].to_string()));
                scans.readings.push(Vec::new());
            }
            let dbm = cell::optional_number(cell(signal))
                .and_then(|value| unheard.strength(value.map_or(f32::NAN, |v| v as f32), notes))
                .map_err(|error| error.in_column(layout.head.describe(signal.unwrap_or(0))))?;
            scans.readings[scan].extend(number.zip(dbm));
            objection
                .filter(|_| dbm.is_some())
                .into_iter()
                .for_each(|reason| notes.omit(reason, 1));
            rows += 1;
            limits::check_held(scans.labels.len(), rows, scans.survey.access_points().len())
        })?;
    }
    sink.notes.unheard = sink.notes.unheard.or(unheard.marker);
    label_files.join(&mut scans.labels, &scans.ids)?;
    for (readings, labels) in scans.readings.into_iter().zip(scans.labels) {
        scans.survey.push_numbered(readings, labels);
    }
    sink.push_block(scans.survey)
}

impl Grouping {
    fn of(layout: &Layout, block: &Block, notes: &mut Notes) -> Self {
        let sample = layout.head.sample(block);
        // A column that never repeats numbers or stamps the readings, not the scans.
        let repeats = |&column: &usize| {
            let distinct: foldhash::HashSet<&str> = sample.filled(column).collect();
            !distinct.is_empty() && distinct.len() * 3 <= sample.0.len() * 2
        };
        let is_row_number = |&column: &usize| {
            layout.head.names[column].eq_ignore_ascii_case("id") && !repeats(&column)
        };
        let id = layout.column(Role::Scan).filter(|column| !is_row_number(column));
        let time = layout.column(Role::Time).or(layout.column(Role::Date)).filter(repeats);
        if id.is_none() {
            notes.remark(match time {
                Some(_) => "rows with the same time are one scan (--column scan=NAME names an id)",
                None => {
                    "a scan ends where an access point repeats (--column scan=NAME names an id)"
                }
            });
        }
        id.or(time).map_or(Self::Runs, Self::By)
    }
}

impl Scans {
    /// The scan that a row belongs to. The next unused number starts a new one.
    fn scan_of(
        &mut self,
        cells: &Cells,
        access_point: Option<u32>,
        grouping: Grouping,
        layout: &Layout,
    ) -> usize {
        let next = self.labels.len();
        let mut key = String::new();
        for &(column, role, _) in &layout.labels {
            if role != Role::Time {
                key.extend([&*cells[column], "\0"]);
            }
        }
        match grouping {
            Grouping::By(column) => {
                let id = id_key(&cells[column]);
                let is_unlabelled = key.bytes().all(|byte| byte == 0);
                let continued = if id.is_empty() {
                    next.checked_sub(1)
                } else {
                    self.latest.get(&*id).copied()
                };
                if let Some(scan) = continued.filter(|_| is_unlabelled) {
                    return scan;
                }
                let scan = *self.numbers.entry(key + &id).or_insert(next);
                if scan == next {
                    self.latest.insert(id.into_owned(), scan);
                }
                scan
            }
            Grouping::Runs => {
                let current = next.checked_sub(1).filter(|_| key == self.last_key);
                let heard_in = access_point.and_then(|number| self.heard_in.get(&number).copied());
                let scan = current.filter(|&current| heard_in != Some(current)).unwrap_or(next);
                self.heard_in.extend(access_point.map(|number| (number, scan)));
                self.last_key = key;
                scan
            }
        }
    }
}
