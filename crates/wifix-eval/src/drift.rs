//! How far scans and a model have drifted apart.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use wifix_core::{Label, Labels, Location, Position, Site, Survey};

use crate::format::{percent, shortened};
use crate::names::Area;

/// Passing hotspots and a few new access points stay below this share of the readings.
const MANY_UNKNOWN: f64 = 0.2;
/// With few access points, some scans agree by chance.
const MANY_COPIES: f64 = 0.1;
/// A position is outside the site if it is further from the middle than this many times the
/// furthest surveyed point, plus the margin in metres.
const REACHES: f64 = 1.5;
const MARGIN: f64 = 5.0;
const MOST_NAMES: usize = 5;
const LONGEST_NAME: usize = 60;

/// Counts what scans have that a site lacks. Its memory does not grow with the scans.
#[derive(Debug, Clone)]
pub struct Drift<'a> {
    site: &'a Site,
    readings: usize,
    unknown_readings: usize,
    unknown_labels: usize,
    /// The first few of those labels.
    names: BTreeSet<Area>,
    outside: usize,
}

impl<'a> Drift<'a> {
    /// Nothing counted yet.
    pub fn new(site: &'a Site) -> Self {
        let names = BTreeSet::new();
        Self { site, readings: 0, unknown_readings: 0, unknown_labels: 0, names, outside: 0 }
    }

    /// The warnings about scans that a model is tested on.
    pub fn of_test(site: &'a Site, scans: &Survey) -> Vec<String> {
        let mut drift = Self::new(site);
        drift.count_readings(scans);
        drift.count_areas(scans);
        drift.count_positions(scans);
        drift.warnings()
    }

    /// A warning if many test scans are copies of scans that are trained on, labels and all.
    pub fn of_copies(train: &Survey, test: &Survey) -> Option<String> {
        let key = |scans: &Survey, scan: usize| {
            let named = |&(number, dbm): &(u32, f32)| {
                (scans.access_points()[number as usize].as_str(), dbm.to_bits())
            };
            let mut readings = Vec::from_iter(scans.readings(scan).iter().map(named));
            readings.sort_unstable();
            let Labels { position, place, .. } = &scans.labels()[scan];
            let all =
                (readings, position.map(Position::to_bits), place.as_ref().map(Label::canonical));
            BuildHasherDefault::<DefaultHasher>::default().hash_one(all)
        };
        let trained: HashSet<u64> = (0..train.len()).map(|scan| key(train, scan)).collect();
        let copies = (0..test.len()).filter(|&scan| trained.contains(&key(test, scan))).count();
        let share = copies as f64 / test.len().max(1) as f64;
        (share >= MANY_COPIES).then(|| {
            format!(
                "{} of the test scans are copies of training scans, which flatters every pipeline",
                percent(share)
            )
        })
    }

    /// Counts the readings of access points that the site lacks.
    pub fn count_readings(&mut self, scans: &Survey) {
        let names = scans.access_points().iter();
        let is_unknown = Vec::from_iter(names.map(|name| self.site.column(name).is_none()));
        for &(number, _) in (0..scans.len()).flat_map(|scan| scans.readings(scan)) {
            self.readings += 1;
            self.unknown_readings += usize::from(is_unknown[number as usize]);
        }
    }

    fn count_areas(&mut self, scans: &Survey) {
        let learnt = BTreeSet::from_iter(self.site.locations().iter().map(Area::of));
        let tested =
            crate::names::grouped(scans.labels(), |labels| Area::of(&Location::from(*labels)));
        // A kind of label that one side lacks is not scored, so it is no mismatch.
        let agree = |(a, b): (Option<&Label>, Option<&Label>)| a.zip(b).is_none_or(|(a, b)| a == b);
        for (area, scans) in tested {
            let is_it = |known: &Area| known.labels().into_iter().zip(area.labels()).all(agree);
            if !learnt.contains(&area) && !learnt.iter().any(is_it) {
                self.unknown_labels += scans.len();
                self.names.extend((self.names.len() <= MOST_NAMES).then_some(area));
            }
        }
    }

    fn count_positions(&mut self, scans: &Survey) {
        let Some(middle) = self.site.position([0.0; 2]) else { return };
        let distances = scans.labels().iter().filter_map(|of| of.position?.distance(middle));
        let limit = REACHES * f64::from(self.site.points().reach()) + MARGIN;
        self.outside += distances.filter(|&metres| metres > limit).count();
    }

    /// One line for each way in which the scans differ enough to matter.
    pub fn warnings(&self) -> Vec<String> {
        let share = self.unknown_readings as f64 / self.readings.max(1) as f64;
        let readings = (share >= MANY_UNKNOWN).then(|| {
            format!(
                "{} of the readings are of access points unknown to the model: check that the \
                 scans are of its site and name them as its survey did, or survey again",
                percent(share)
            )
        });
        let labels = (self.unknown_labels > 0).then(|| {
            let names = self.names.iter().take(MOST_NAMES);
            let names = Vec::from_iter(names.map(|area| shortened(&area.name(), LONGEST_NAME)));
            let more = if self.names.len() > MOST_NAMES { "; ..." } else { "" };
            format!(
                "scans whose place, floor or building is not in the model, so cannot be right: \
                 {} ({}{more})",
                self.unknown_labels,
                names.join("; ")
            )
        });
        let positions = (self.outside > 0).then(|| {
            format!(
                "scans labelled far outside the model's site: {}; check that they have its origin, \
                 axes and unit",
                self.outside
            )
        });
        [readings, labels, positions].into_iter().flatten().collect()
    }
}
