//! Readings and labels that a program holds apart, in memory.

use polars::prelude::DataFrame;
use wifix_core::Labels;

use crate::error::{Error, Result, quoted};
use crate::format::raw::{Collector, RawScan, Reading};
use crate::input::{Loaded, collect};
use crate::notes::Format;
use crate::options::ReadOptions;
use crate::roles;
use crate::scans::review::review;
use crate::scans::sink::without_unlabelled;
use crate::table::Table;
use crate::value::cell;
use crate::value::labels::overlay;

/// Reads scans that are each a list of access points and their dBm, by the rules for any file.
///
/// NaN is not heard, and nor is the marker in `unheard` or else in `survey_unheard`.
pub fn read_readings<S: IntoIterator<Item = (String, f32)>>(
    scans: impl IntoIterator<Item = S>,
    options: &ReadOptions,
) -> Result<Loaded> {
    let marker = options.unheard.or(options.survey_unheard);
    let reading =
        |(access_point, value): (String, f32)| match cell::strength(options.scale.dbm(value)) {
            Ok(dbm) => Ok(Reading { access_point, dbm, ..Reading::default() }),
            Err(error) => Err(Error::invalid(format!("{}: {error}", quoted(&access_point)))),
        };
    collect(options, |sink| {
        sink.notes.format = Format::Readings;
        for scan in scans {
            let heard = scan.into_iter().filter(|(_, it)| Some(*it) != marker && !it.is_nan());
            sink.push(RawScan::new(heard.map(reading).collect::<Result<_>>()?, Labels::default()))?;
        }
        sink.flush()
    })
}

impl Loaded {
    /// Says where each scan was taken, from a `DataFrame` of labels with a row for each.
    ///
    /// Their own position, floor, building and place are dropped.
    pub fn relabel(&mut self, labels: &DataFrame, options: &ReadOptions) -> Result<()> {
        let (scans, rows) = (self.survey.len(), labels.height());
        if scans != rows {
            return Err(Error::invalid(format!(
                "there are {scans} scans, but {rows} rows of labels"
            )));
        }
        let mut table = Table::of_frame(labels, options)?;
        self.notes.forget_location();
        let layout = roles::of_labels(&table, "", options, &mut self.notes)?;
        let mut scans = self.survey.labels_mut().iter_mut();
        let joined = table.rows.for_each_batch(&layout.fit(), &mut self.notes, |batch, notes| {
            for (new, old) in layout.scan_labels(batch, notes)?.iter().zip(&mut scans) {
                (old.position, old.floor, old.building, old.place) = Default::default();
                overlay(old, new);
            }
            Ok(())
        });
        joined.map_err(Error::in_rows)?;
        if options.skip_unlabelled {
            self.survey = without_unlabelled(&self.survey, &mut self.notes);
            self.notes.scans = self.survey.len();
        }
        review(&mut self.survey, options, &mut self.notes)
    }
}
