//! Wide tables: one scan a row and one access point a column. Several parts are read at a time.

use wifix_core::Survey;

use super::label_file::LabelFiles;
use super::sink::Sink;
use crate::error::{Error, Result};
use crate::notes::{Notes, Omission};
use crate::role::Role;
use crate::roles::layout::Layout;
use crate::roles::signals;
use crate::roles::unheard::Unheard;
use crate::table::batch::{Batch, Fit};
use crate::table::{Part, Table};

/// Room for this many saves most scans from growing.
const USUAL_READINGS: usize = 32;

pub(super) fn read(
    Table { mut rows, .. }: Table,
    layout: &Layout,
    mut unheard: Unheard,
    label_files: &mut LabelFiles,
    sink: &mut Sink,
) -> Result<()> {
    let table = Wide::new(layout, unheard, sink);
    let take = |block: Result<Block>| {
        let Block { mut scans, notes } = block?;
        unheard.revise(&mut scans);
        label_files.join(scans.labels_mut())?;
        sink.notes.merge(notes);
        sink.push_block(scans)
    };
    rows.map_parts(|part| table.read(part), take)?;
    sink.notes.unheard = sink.notes.unheard.or(unheard.marker);
    Ok(())
}

/// What one part gives.
struct Block {
    scans: Survey,
    notes: Notes,
}

struct Wide<'a> {
    layout: &'a Layout,
    fit: Fit,
    unheard: Unheard,
    /// No scans, and the table's access points.
    empty: Survey,
    /// Each signal column, with its access point's number or the reason it has none.
    signals: Vec<(usize, Result<u32, Omission>)>,
}

impl<'a> Wide<'a> {
    fn new(layout: &'a Layout, unheard: Unheard, sink: &mut Sink) -> Self {
        let (head, mut empty) = (&layout.head, Survey::default());
        let mut number = |(order, column): (usize, usize)| {
            let name =
                if head.has_header { &head.names[column] } else { &format!("ap{}", order + 1) };
            let id = signals::access_point(name);
            let objection = sink.filter.objection(&id, name);
            (column, objection.map_or_else(|| Ok(empty.access_point(&id)), Err))
        };
        let signals: Vec<_> = layout.columns(Role::Signal).enumerate().map(&mut number).collect();
        if signals.iter().filter(|(_, number)| number.is_ok()).count() > empty.access_points().len()
        {
            sink.notes
                .remark("some columns name the same access point; the strongest reading counts");
        }
        Self { layout, fit: layout.fit(), unheard, empty, signals }
    }

    fn read(&self, part: &Part) -> Result<Block> {
        let (mut scans, mut notes) = (self.empty.clone(), Notes::default());
        part.for_each_batch(&self.fit, &mut notes, |batch, notes| {
            let batch = &batch;
            let readings = self.readings(batch, notes)?;
            for (readings, labels) in
                readings.into_iter().zip(self.layout.scan_labels(batch, notes)?)
            {
                scans.push_numbered(readings, labels);
            }
            Ok(())
        })?;
        Ok(Block { scans, notes })
    }

    /// The readings of each row.
    fn readings(&self, batch: &Batch, notes: &mut Notes) -> Result<Vec<Vec<(u32, f32)>>> {
        let mut readings =
            Vec::from_iter((0..batch.len()).map(|_| Vec::with_capacity(USUAL_READINGS)));
        for &(column, access_point) in &self.signals {
            batch.for_each_value::<Error>(column, self.unheard.marker, |row, value| {
                let dbm = self.unheard.strength_in(value, notes);
                match (dbm.map_err(|it| self.layout.blame(it, batch, row, column))?, access_point) {
                    (Some(dbm), Ok(number)) => readings[row].push((number, dbm)),
                    (Some(_), Err(reason)) => notes.omit(reason, 1),
                    (None, _) => {}
                }
                Ok(())
            })?;
        }
        Ok(readings)
    }
}
