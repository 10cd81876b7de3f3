//! Scans as their formats give them, before any reading is left out.

use foldhash::HashSet;
use wifix_core::{Label, Labels};

use crate::error::Result;
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::value::labels::Gps;

/// A full sweep of the channels takes several seconds. An older entry is from the sweep before.
pub(crate) const STALE_SECONDS: f64 = 10.0;

/// One entry in a scanner's list.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub access_point: String,
    pub network: String,
    pub dbm: Option<f32>,
    /// When it was heard, in seconds from the report, or on a clock of the device.
    pub heard_at: Option<f64>,
}

/// How many readings are of an access point that an earlier one names.
pub(crate) fn repeats(readings: &[Reading]) -> usize {
    let names = readings.iter().map(|it| &it.access_point).filter(|name| !name.is_empty());
    names.clone().count() - HashSet::from_iter(names).len()
}

#[derive(Debug)]
pub(crate) struct RawScan {
    pub readings: Vec<Reading>,
    pub labels: Labels,
    /// The quality of the position, if a phone reported it.
    pub gps: Option<Gps>,
    /// A reading is stale if it is this many seconds older than the newest.
    pub stale_after: f64,
}

impl RawScan {
    pub fn new(readings: Vec<Reading>, labels: Labels) -> Self {
        Self { readings, labels, gps: None, stale_after: STALE_SECONDS }
    }
}

/// What a format's reader hands its scans to.
pub(crate) trait Collector {
    fn push(&mut self, scan: RawScan) -> Result<()>;
    fn notes(&mut self) -> &mut Notes;
    fn options(&self) -> &ReadOptions;

    /// A name for the device of a walk that names none.
    fn walker(&self) -> Label {
        "walker".into()
    }
}
