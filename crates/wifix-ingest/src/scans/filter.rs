//! The rules for which readings count.

use foldhash::HashSet;
use wifix_core::{Survey, access_point_id};

use crate::format::raw::{RawScan, STALE_SECONDS};
use crate::notes::{Notes, Omission};

/// Zeros stand for "not heard" once a block has this many, and they are a tenth of its readings.
const MANY_ZEROS: usize = 3;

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
    pub fn add(&self, mut scan: RawScan, survey: &mut Survey, notes: &mut Notes) {
        let times = scan.readings.iter().filter_map(|reading| reading.heard_at);
        let newest = times.reduce(f64::max);
        let oldest = newest.map_or(f64::NEG_INFINITY, |newest| newest - scan.stale_after);
        // An age counts back from the report. A device's own clock says nothing about a position.
        let heard_at = newest.filter(|&seconds| seconds <= STALE_SECONDS);
        scan.gps.into_iter().for_each(|gps| gps.check(&mut scan.labels, heard_at, notes));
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
