//! Where every reader puts its scans and its notes.

use std::sync::Arc;

use wifix_core::{Label, Source, Survey};

use super::file_names::FileNames;
use super::filter::{Filter, drop_many_zeros};
use super::merge::Disjoint;
use crate::error::{Error, Result};
use crate::format::raw::{Collector, RawScan};
use crate::limits;
use crate::notes::{Format, Notes, Omission};
use crate::options::ReadOptions;
use crate::value::labels::is_labelled;

const BLOCK_SCANS: usize = 2048;

pub(crate) struct Sink<'a> {
    pub options: &'a ReadOptions,
    pub filter: Filter,
    pub notes: Notes,
    /// What the name of the present file says.
    pub file_names: FileNames,
    /// The source of the next scan.
    next: Source,
    /// Scans that were pushed one by one.
    waiting: Survey,
    /// The first of several files, while each may turn out to hold other access points' readings.
    held: Option<Disjoint>,
    each: &'a mut dyn FnMut(Survey) -> Result<()>,
}

impl<'a> Sink<'a> {
    pub fn new(options: &'a ReadOptions, each: &'a mut dyn FnMut(Survey) -> Result<()>) -> Self {
        Self {
            options,
            filter: Filter::new(&options.exclude),
            notes: Notes::default(),
            file_names: FileNames::default(),
            next: Source { number: 1, file: None },
            waiting: Survey::default(),
            held: None,
            each,
        }
    }

    /// How many scans have been read, with those that were left out.
    pub fn scans_read(&self) -> usize {
        self.next.number - 1
    }

    /// Says that the next scans are of this file, which is one of several.
    pub fn start_file(&mut self, name: &str) {
        if self.scans_read() == 0 {
            self.held = Some(Disjoint::default());
        }
        self.next.file = Some(Arc::new((name.into(), self.scans_read())));
    }

    /// Hands on the scans that were pushed one by one.
    pub fn flush(&mut self) -> Result<()> {
        let block = std::mem::take(&mut self.waiting);
        self.push_block(block)
    }

    pub fn push_block(&mut self, mut block: Survey) -> Result<()> {
        if block.is_empty() {
            return Ok(());
        } else if self.options.unheard.is_none() {
            drop_many_zeros(&mut block, &mut self.notes);
        }
        let (block, first) = (self.file_names.apply(block)?, self.next.clone());
        self.next.number += block.len();
        // The file of one network may have several access points. Scans to locate are not held for that.
        let may_be_part = match self.notes.format {
            Format::LongTable if !self.options.has_model() => true,
            Format::LongTable | Format::WideTable => block.access_points().len() == 1,
            _ => false,
        };
        let rest = match &mut self.held {
            Some(held) if may_be_part => held.add(block, &first)?,
            _ => Some(block),
        };
        rest.map_or(Ok(()), |block| self.release().and_then(|()| self.deliver(block, &first)))
    }

    /// Hands on whatever is held, and gives the notes.
    pub fn finish(mut self) -> Result<Notes> {
        match self.held.as_ref().map(Disjoint::merged).transpose()?.flatten() {
            Some(merged) => {
                self.notes.remark("the files hold different access points, so their readings at each spot are paired off in turn");
                self.deliver(merged, &Source { number: 1, file: None })?;
            }
            None => self.release()?,
        }
        if self.notes.scans == 0 {
            return Err(Error::empty("none has a position or place"));
        }
        Ok(self.notes)
    }

    fn release(&mut self) -> Result<()> {
        let files = self.held.take().map(|held| held.files).unwrap_or_default();
        files.into_iter().try_for_each(|(scans, first)| self.deliver(scans, &first))
    }

    fn deliver(&mut self, mut block: Survey, first: &Source) -> Result<()> {
        block.set_sources(first);
        if self.options.skip_unlabelled {
            block = without_unlabelled(&block, &mut self.notes);
        }
        self.notes.scans += block.len();
        if block.is_empty() { Ok(()) } else { (self.each)(block) }
    }
}

impl Collector for Sink<'_> {
    fn push(&mut self, mut scan: RawScan) -> Result<()> {
        if let Some(marker) = self.options.unheard.filter(|marker| !marker.is_nan()) {
            scan.readings.retain(|reading| reading.dbm != Some(marker));
            self.notes.unheard = Some(marker);
        }
        self.filter.add(scan, &mut self.waiting, &mut self.notes);
        let access_points = self.waiting.access_points().len();
        limits::check(access_points, limits::ACCESS_POINTS, "access points")?;
        if self.waiting.len() < BLOCK_SCANS { Ok(()) } else { self.flush() }
    }

    fn notes(&mut self) -> &mut Notes {
        &mut self.notes
    }

    fn options(&self) -> &ReadOptions {
        self.options
    }

    fn walker(&self) -> Label {
        let stem = self.file_names.stem.as_str();
        if matches!(stem, "" | "-") { "walker" } else { stem }.into()
    }
}

pub(crate) fn without_unlabelled(scans: &Survey, notes: &mut Notes) -> Survey {
    let kept = scans.select((0..scans.len()).filter(|&scan| is_labelled(&scans.labels()[scan])));
    notes.omit(Omission::Unlabelled, scans.len() - kept.len());
    kept
}
