//! Scans as scanners report them, and the rules for which readings count.

use foldhash::HashSet;
use wifix_core::{Labels, Survey, access_point_id};

use crate::{Notes, Omission, ReadOptions, Result, limits};

/// A full sweep of the channels takes several seconds. An older entry is from the sweep before.
pub(crate) const STALE_SECONDS: f64 = 10.0;
/// Zeros stand for "not heard" once a block has this many, and they are a tenth of its readings.
const MANY_ZEROS: usize = 3;
const BLOCK_SCANS: usize = 2048;

/// One entry in a scanner's list.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub access_point: String,
    pub network: String,
    pub dbm: Option<f32>,
    /// When it was heard, in seconds on any clock that the scan's other readings share.
    pub heard_at: Option<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct RawScan {
    pub readings: Vec<Reading>,
    pub labels: Labels,
}

/// Tells which access points must not be used.
#[derive(Default)]
pub(crate) struct Filter {
    names: HashSet<String>,
    prefixes: Vec<String>,
}

impl Filter {
    pub fn new(exclude: &[String]) -> Self {
        let prefixes = exclude.iter().filter_map(|name| name.strip_suffix('*'));
        Self {
            names: exclude.iter().map(|name| access_point_id(name)).collect(),
            prefixes: prefixes.map(str::to_lowercase).collect(),
        }
    }

    /// Why readings of the access point with this id, on this network, are left out.
    pub fn objection(&self, id: &str, network: &str) -> Option<Omission> {
        let is_excluded = |name: &str| {
            self.names.contains(name) || self.prefixes.iter().any(|start| name.starts_with(start))
        };
        // Android reports the third in place of a BSSID that an app may not see.
        if ["", "00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff", "02:00:00:00:00:00"].contains(&id) {
            Some(Omission::InvalidBssid)
        } else if id.ends_with("_nomap") || network.trim_end().ends_with("_nomap") {
            Some(Omission::NoMap)
        } else if !self.names.is_empty()
            && (is_excluded(id) || is_excluded(&access_point_id(network)))
        {
            Some(Omission::Excluded)
        } else {
            None
        }
    }

    /// Adds a scan to `survey` without its unusable readings, and counts those.
    pub fn add(&self, scan: RawScan, stale_after: f64, survey: &mut Survey, notes: &mut Notes) {
        let times = scan.readings.iter().filter_map(|reading| reading.heard_at);
        let oldest = times.fold(f64::NEG_INFINITY, f64::max) - stale_after;
        let mut kept = Vec::with_capacity(scan.readings.len());
        for reading in &scan.readings {
            let id = access_point_id(&reading.access_point);
            let is_stale = reading.heard_at.is_some_and(|time| time < oldest);
            let objection = self.objection(&id, &reading.network);
            match (objection.or(is_stale.then_some(Omission::Stale)), reading.dbm) {
                (Some(reason), _) => notes.omit(reason, 1),
                (None, None) => notes.omit(Omission::NoStrength, 1),
                (None, Some(dbm)) => kept.push((survey.access_point(&id), dbm)),
            }
        }
        let count = kept.len();
        survey.push_numbered(kept, scan.labels);
        notes.omit(Omission::Repeated, count - survey.readings(survey.len() - 1).len());
    }
}

/// Where every reader puts its scans and its notes.
pub(crate) struct Sink<'a> {
    pub options: &'a ReadOptions,
    pub filter: Filter,
    pub notes: Notes,
    waiting: Survey,
    each: &'a mut dyn FnMut(Survey) -> Result<()>,
}

impl<'a> Sink<'a> {
    pub fn new(options: &'a ReadOptions, each: &'a mut dyn FnMut(Survey) -> Result<()>) -> Self {
        let filter = Filter::new(&options.exclude);
        Self { options, filter, notes: Notes::default(), waiting: Survey::default(), each }
    }

    pub fn push(&mut self, mut scan: RawScan, stale_after: f64) -> Result<()> {
        if let Some(marker) = self.options.unheard {
            scan.readings.retain(|reading| reading.dbm != Some(marker));
            self.notes.unheard = Some(marker);
        }
        self.filter.add(scan, stale_after, &mut self.waiting, &mut self.notes);
        let access_points = self.waiting.access_points().len();
        limits::check(access_points, limits::ACCESS_POINTS, "access points")?;
        if self.waiting.len() < BLOCK_SCANS { Ok(()) } else { self.flush() }
    }

    /// Hands on the scans that were pushed one by one.
    pub fn flush(&mut self) -> Result<()> {
        let block = std::mem::take(&mut self.waiting);
        self.push_block(block)
    }

    pub fn push_block(&mut self, mut block: Survey) -> Result<()> {
        if self.options.unheard.is_none() {
            drop_many_zeros(&mut block, &mut self.notes);
        }
        if self.options.skip_unlabelled {
            let all = block.len();
            block = block.select((0..all).filter(|&scan| is_labelled(&block.labels()[scan])));
            self.notes.omit(Omission::Unlabelled, all - block.len());
        }
        self.notes.scans += block.len();
        if block.is_empty() { Ok(()) } else { (self.each)(block) }
    }
}

/// Some tools write 0 for "not heard", in JSON or in the rows that they add to another's table.
/// As readings, those would be the strongest of all.
pub(crate) fn drop_many_zeros(block: &mut Survey, notes: &mut Notes) {
    let readings = (0..block.len()).flat_map(|scan| block.readings(scan));
    let zeros = readings.filter(|reading| reading.1 == 0.0).count();
    let are_many = zeros >= MANY_ZEROS && zeros * 10 > count_readings(block);
    if are_many || notes.omitted(Omission::Zero) > 0 {
        block.retain_readings(|_, dbm| dbm != 0.0);
        notes.omit(Omission::Zero, zeros);
    }
}

/// How many readings a survey holds.
pub(crate) fn count_readings(survey: &Survey) -> usize {
    (0..survey.len()).map(|scan| survey.readings(scan).len()).sum()
}

pub(crate) fn is_labelled(labels: &Labels) -> bool {
    labels.position.is_some() || labels.place.is_some()
}
