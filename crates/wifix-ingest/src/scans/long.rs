//! Long tables: one reading a row. A scan's rows need not be together.

use wifix_core::{Labels, Survey, access_point_id};

use super::grouping::Grouper;
use super::label_file::LabelFiles;
use super::sink::Sink;
use crate::error::Result;
use crate::format::raw::STALE_SECONDS;
use crate::limits;
use crate::notes::{Notes, Omission};
use crate::role::Role;
use crate::roles::layout::Layout;
use crate::roles::unheard::Unheard;
use crate::table::Table;
use crate::table::batch::Batch;
use crate::table::cells::Value;
use crate::value::labels::{Gps, moment_of_age};

/// What WiGLE and others call the kinds of cell tower.
const CELLULAR: [&str; 7] = ["gsm", "cdma", "wcdma", "umts", "lte", "nr", "cell"];

/// An access point's number, its dBm, and when it was heard, or NaN if the table does not say.
type Heard = (u32, f32, f32);

pub(super) fn read(
    mut table: Table,
    layout: &Layout,
    unheard: Unheard,
    label_files: &mut LabelFiles,
    sink: &mut Sink,
) -> Result<()> {
    let [access_point, signal, network, radio, age] =
        [Role::AccessPoint, Role::Signal, Role::Network, Role::Radio, Role::Age]
            .map(|role| layout.column(role));
    let groupers = Grouper::candidates(layout, &table.sample, sink.options);
    let mut groupings = Vec::from_iter(groupers.into_iter().map(Scans::new));
    let (mut survey, mut readings) = (Survey::default(), 0);
    table.rows.for_each_batch(&layout.fit(), &mut sink.notes, |batch, notes| {
        for row in 0..batch.len() {
            let cell = |column: Option<usize>| column.map_or("", |column| batch.cell(row, column));
            if CELLULAR.iter().any(|kind| cell(radio).eq_ignore_ascii_case(kind)) {
                notes.omit(Omission::CellTower, 1);
                continue;
            }
            let name = access_point_id(cell(access_point));
            let objection = sink.filter.objection(&name, cell(network));
            let number = objection.is_none().then(|| survey.access_point(&name));
            let dbm = unheard.strength_in(Value::Text(cell(signal)), notes);
            let dbm = dbm.map_err(|error| layout.blame(error, batch, row, signal.unwrap_or(0)))?;
            if let Some(reason) = objection.filter(|_| dbm.is_some()) {
                notes.omit(reason, 1);
            }
            let heard_at = moment_of_age(cell(age)).ok().flatten().unwrap_or(f64::NAN);
            let heard = number.zip(dbm).map(|(number, dbm)| (number, dbm, heard_at as f32));
            readings += usize::from(heard.is_some());
            for scans in &mut groupings {
                scans.add(layout, batch, row, number, heard)?;
            }
            groupings.truncate(if groupings.iter().all(Scans::is_within_limit) { 2 } else { 1 });
            limits::check(
                groupings[0].labels.len(),
                limits::LONG_TABLE_SCANS,
                "scans in a long table",
            )
            .and_then(|()| limits::check_held(0, readings, survey.access_points().len()))
            .map_err(|error| error.on_line(batch.lines[row]))?;
        }
        Ok(())
    })?;
    // Times tell the scans of a sorted table apart, unless they give far more of them, or fewer.
    let by_turns = groupings[0].labels.len();
    let is_plausible = |scans: &Scans| (by_turns..=by_turns * 3 / 2).contains(&scans.labels.len());
    let mut scans = groupings.swap_remove(groupings.iter().rposition(is_plausible).unwrap_or(0));
    label_files.join(&mut scans.labels)?;
    sink.notes.merge(scans.finish(&mut survey)?);
    sink.push_block(survey)
}

/// The scans that one rule makes of the rows so far.
struct Scans<'a> {
    grouper: Grouper<'a>,
    readings: Vec<Vec<Heard>>,
    labels: Vec<Labels>,
    gps: Vec<Gps>,
    notes: Notes,
}

impl<'a> Scans<'a> {
    fn new(grouper: Grouper<'a>) -> Self {
        let (readings, labels, gps, notes) = Default::default();
        Self { grouper, readings, labels, gps, notes }
    }

    fn is_within_limit(&self) -> bool {
        self.labels.len() <= limits::LONG_TABLE_SCANS
    }

    fn add(
        &mut self,
        layout: &Layout,
        batch: &Batch,
        row: usize,
        access_point: Option<u32>,
        heard: Option<Heard>,
    ) -> Result<()> {
        let scan = self.grouper.scan_of(batch, row, access_point, &mut self.notes)?;
        if scan == self.labels.len() {
            let (labels, gps) = layout.labels(batch, row, &mut self.notes)?;
            self.labels.push(labels);
            self.gps.push(gps);
            self.readings.push(Vec::new());
        }
        self.readings[scan].extend(heard);
        Ok(())
    }

    /// Adds the scans to a survey, without their stale readings.
    fn finish(self, survey: &mut Survey) -> Result<Notes> {
        let Self { grouper, readings, labels, gps, mut notes } = self;
        grouper.finish(survey.access_points().len(), &mut notes)?;
        for ((mut heard, mut labels), gps) in readings.into_iter().zip(labels).zip(gps) {
            let (all, newest) = (heard.len(), heard.iter().map(|it| it.2).fold(f32::NAN, f32::max));
            heard.retain(|it| it.2.is_nan() || f64::from(newest - it.2) <= STALE_SECONDS);
            gps.check(&mut labels, (!newest.is_nan()).then_some(newest.into()), &mut notes);
            survey.push_numbered(heard.iter().map(|it| (it.0, it.1)), labels);
            notes.omit(Omission::Stale, all - heard.len());
            notes.omit(Omission::Repeated, heard.len() - survey.readings(survey.len() - 1).len());
        }
        Ok(notes)
    }
}
