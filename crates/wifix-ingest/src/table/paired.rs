//! Tables of one scan a row whose cells name their access points: `bssid1,rssi1,bssid2,rssi2`.

use wifix_core::Survey;

use super::columns::Roles;
use super::label_file::LabelFiles;
use super::layout::Layout;
use super::unheard::Unheard;
use crate::raw::{RawScan, Reading, STALE_SECONDS, Sink};
use crate::text::Text;
use crate::{Result, Role, cell};

impl Roles<'_> {
    /// Settles the columns of names and of strengths, if there are several and as many of each.
    pub fn find_paired_columns(&mut self) -> bool {
        let matching = |test: &dyn Fn(usize) -> bool| -> Vec<usize> {
            self.open().into_iter().filter(|&column| test(column)).collect()
        };
        let is_numbered = |column: usize, word: &str| {
            let name = &self.head.names[column];
            name.contains(|c: char| c.is_ascii_digit()) && name.to_lowercase().contains(word)
        };
        let first = |column: usize| self.sample.filled(column).next();
        let has_bssids = |c| first(c).map_or_else(|| is_numbered(c, "bssid"), cell::is_bssid);
        let has_networks = |c| is_numbered(c, "ssid") && first(c).and_then(cell::number).is_none();
        let candidates = [matching(&has_bssids), matching(&has_networks)];
        let Some(names) = candidates.into_iter().find(|names| names.len() > 1) else {
            return false;
        };
        let signals = matching(&|column| {
            let is_signal = is_numbered(column, "rss") || self.census(column).has_strengths();
            is_signal && !self.is_named_otherwise(column) && names.binary_search(&column).is_err()
        });
        if names.len() != signals.len() {
            return false;
        }
        for (name, signal) in names.into_iter().zip(signals) {
            (self.roles[name], self.roles[signal]) = (Some(Role::AccessPoint), Some(Role::Signal));
        }
        true
    }
}

pub(super) fn read(
    mut text: Text,
    layout: &Layout,
    unheard: Unheard,
    label_files: &mut LabelFiles,
    sink: &mut Sink,
) -> Result<()> {
    let pairs: Vec<_> =
        layout.columns(Role::AccessPoint).zip(layout.columns(Role::Signal)).collect();
    let id = layout.column(Role::Scan);
    while let Some(block) = layout.head.separator.next_block(&mut text)? {
        let (mut scans, mut ids) = (Survey::default(), Vec::new());
        layout.for_each_row(&block, &mut sink.notes, |cells, notes| {
            let labels = layout.labels(|column| &cells[column], notes)?;
            let mut readings = Vec::new();
            for &(name, signal) in &pairs {
                let dbm = unheard.strength_in(&cells[signal], notes);
                let dbm = dbm.map_err(|error| error.in_column(layout.head.describe(signal)))?;
                let access_point = cell::unescaped(&cells[name]).into();
                readings.extend(dbm.map(|_| Reading { access_point, dbm, ..Reading::default() }));
            }
            sink.filter.add(RawScan { readings, labels }, STALE_SECONDS, &mut scans, notes);
            ids.extend(id.map(|column| cells[column].to_string()));
            Ok(())
        })?;
        label_files.join(scans.labels_mut(), &ids)?;
        sink.push_block(scans)?;
    }
    Ok(())
}
