//! Tables of one scan a row whose cells name their access points: pairs of columns such as
//! `bssid1,rssi1`, or cells such as `ap7:-58`.

use wifix_core::Survey;

use super::label_file::LabelFiles;
use super::sink::Sink;
use crate::error::Result;
use crate::format::pairs;
use crate::format::raw::{RawScan, Reading};
use crate::notes::Notes;
use crate::role::Role;
use crate::roles::layout::Layout;
use crate::roles::unheard::Unheard;
use crate::table::Table;
use crate::table::batch::Batch;
use crate::table::cells::Value;
use crate::value::cell;

pub(super) fn read(
    mut table: Table,
    layout: &Layout,
    unheard: Unheard,
    label_files: &mut LabelFiles,
    sink: &mut Sink,
) -> Result<()> {
    let mut notes = Notes::default();
    table.rows.for_each_batch(&layout.fit(), &mut notes, |batch, notes| {
        let cells = Cells::new(layout, batch, unheard);
        let mut scans = Survey::default();
        for (row, labels) in layout.scan_labels(batch, notes)?.into_iter().enumerate() {
            sink.filter.add(RawScan::new(cells.readings(row, notes)?, labels), &mut scans, notes);
        }
        label_files.join(scans.labels_mut())?;
        sink.push_block(scans)
    })?;
    sink.notes.merge(notes);
    Ok(())
}

/// The cells of a batch that hold readings.
struct Cells<'a> {
    layout: &'a Layout,
    batch: &'a Batch,
    unheard: Unheard,
    /// Each column of access points with its column of strengths.
    pairs: Vec<(usize, usize)>,
    lists: Vec<usize>,
}

impl<'a> Cells<'a> {
    /// In rows that are longer than the header, the last columns' pattern goes on.
    fn new(layout: &'a Layout, batch: &'a Batch, unheard: Unheard) -> Self {
        let mut pairs =
            Vec::from_iter(layout.columns(Role::AccessPoint).zip(layout.columns(Role::Signal)));
        let mut lists = Vec::from_iter(layout.columns(Role::Readings));
        let width = layout.head.names.len();
        if let [.., before, (name, signal)] = pairs[..] {
            let step = name - before.0;
            let more = (1..).map(|turn| (name + turn * step, signal + turn * step));
            let more = more.take_while(|&(name, signal)| name.min(signal) < batch.width());
            pairs.extend(more.filter(|&(name, signal)| name.min(signal) >= width));
        } else {
            lists.extend(width..batch.width());
        }
        Self { layout, batch, unheard, pairs, lists }
    }

    fn readings(&self, row: usize, notes: &mut Notes) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        let blame = |error, column| self.layout.blame(error, self.batch, row, column);
        for &(name, signal) in &self.pairs {
            let [name, strength] = [name, signal].map(|column| self.batch.cell(row, column));
            let reading = self.reading(cell::unescaped(name), strength, notes);
            readings.extend(reading.map_err(|error| blame(error, signal))?);
        }
        for &column in &self.lists {
            let listed = self.listed(self.batch.cell(row, column), notes);
            readings.extend(listed.map_err(|error| blame(error, column))?);
        }
        Ok(readings)
    }

    fn listed(&self, text: &str, notes: &mut Notes) -> Result<Vec<Reading>> {
        if cell::is_blank(text) {
            return Ok(Vec::new());
        } else if pairs::is_list(text) {
            let mut readings = pairs::listed(text)?;
            readings.retain(|reading| reading.dbm.is_none() || reading.dbm != self.unheard.marker);
            return Ok(readings);
        }
        let pairs = pairs::split(text).ok_or_else(|| pairs::not_readings(text))?;
        let readings =
            pairs.into_iter().map(|(name, strength)| self.reading(name, strength, notes));
        readings.filter_map(Result::transpose).collect()
    }

    fn reading(&self, name: &str, strength: &str, notes: &mut Notes) -> Result<Option<Reading>> {
        let dbm = self.unheard.strength_in(Value::Text(strength), notes)?;
        Ok(dbm.map(|_| Reading { access_point: name.into(), dbm, ..Reading::default() }))
    }
}
