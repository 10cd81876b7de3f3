//! Access point health, from unlabelled scans.
//!
//! Each scan is matched to the surveyed points it is most like. What those points heard is what
//! the scan should have heard, and the differences are tallied by access point and by device.

mod baseline;
mod devices;
mod evidence;
mod hearing;
mod matcher;
mod newcomers;
mod report;
mod tally;

use std::hash::Hash;

use wifix_core::{Answer, Location, Result, Site, Survey};

pub use baseline::Baseline;
use devices::{DeviceGroup, Devices};
use evidence::{Comparer, Evidence};
use matcher::Matcher;
use newcomers::Newcomers;
pub use report::{Condition, Finding, HealthReport};
use tally::Tally;

/// Faulty access points spoil the matching, so a review is repeated without those it has found.
const REVIEW_PASSES: usize = 3;

/// Watches scans, and says which access points not to trust. Its memory does not grow with them.
pub struct Monitor {
    site: Site,
    matcher: Matcher,
    comparer: Comparer,
    devices: Devices,
    tallies: Vec<Tally>,
    newcomers: Newcomers,
    scans: u64,
    scans_used: u64,
}

impl Monitor {
    /// A monitor that has seen no scans, and trusts every access point.
    pub fn new(site: &Site, baseline: &Baseline) -> Result<Self> {
        let size = site.size();
        baseline.validate(size)?;
        Ok(Self {
            site: site.clone(),
            matcher: Matcher::new(baseline, size)?,
            comparer: Comparer::new(size.inputs),
            devices: Devices::default(),
            tallies: vec![Tally::default(); size.inputs],
            newcomers: Newcomers::default(),
            scans: 0,
            scans_used: 0,
        })
    }

    /// A monitor that has weighed all of these scans alike.
    ///
    /// `answers` gives a model's answer to each scan, without some columns. They tell which scans are
    /// from off the survey; with no answers, none is. If no scan names a device, each counts as one.
    pub fn review(
        site: &Site,
        baseline: &Baseline,
        scans: &Survey,
        answers: impl Fn(&[u32]) -> Result<Vec<Option<Answer>>>,
    ) -> Result<Self> {
        let are_named = scans.labels().iter().any(|labels| labels.device.is_some());
        let sender_of = |scan: usize| if are_named { 0 } else { scan };
        let mut monitor = Self::new(site, baseline)?;
        let mut unknown = unknowns(&answers(&[])?);
        // What each device can hear is known before any of its silences is weighed.
        monitor.examine(scans, &unknown, sender_of, |_, _, _, _| {});
        for pass in 0..REVIEW_PASSES {
            monitor.forget_evidence();
            let earlier = monitor.distrusted().to_vec();
            if pass > 0 {
                unknown = unknowns(&answers(&earlier)?);
            }
            monitor.examine(scans, &unknown, sender_of, |monitor, column, group, evidence| {
                monitor.tallies[column as usize].add(group, evidence);
            });
            for column in 0..monitor.tallies.len() {
                monitor.matcher.set_trust(column as u32, !monitor.tallies[column].is_faulty());
            }
            if monitor.distrusted() == earlier {
                break;
            }
        }
        Ok(monitor)
    }

    /// Takes the next scans of a stream, and any model's answers to them, as in [`Monitor::review`].
    /// Old evidence gives way to new, so trust can return.
    ///
    /// Scans that name no device count as the one that `sender` last named, or else as `sender`.
    pub fn observe(&mut self, scans: &Survey, answers: &[Option<Answer>], sender: impl Hash) {
        self.examine(
            scans,
            &unknowns(answers),
            |_| &sender,
            |monitor, column, group, evidence| {
                let tally = &mut monitor.tallies[column as usize];
                tally.add_recent(group, evidence);
                let was_trusted = monitor.matcher.trusts(column);
                let trusted = if was_trusted { !tally.is_faulty() } else { tally.has_recovered() };
                monitor.matcher.set_trust(column, trusted);
            },
        );
    }

    /// The columns of the silent and the moved access points, ascending.
    pub fn distrusted(&self) -> &[u32] {
        self.matcher.distrusted()
    }

    /// The health of every access point.
    pub fn report(&self) -> HealthReport {
        let mut report = HealthReport {
            scans: self.scans,
            scans_used: self.scans_used,
            ..HealthReport::default()
        };
        for (column, tally) in (0..).zip(&self.tallies) {
            if !self.matcher.trusts(column) {
                report.findings.push(self.finding(column));
            } else if tally.is_suspect() {
                report.unconfirmed.push(self.finding(column));
            } else if tally.is_observed() {
                report.healthy += 1;
            } else {
                report.unobserved += 1;
            }
        }
        for (name, newcomer) in self.newcomers.regulars() {
            let heard = Evidence { stray: newcomer.scans as f32, ..Evidence::default() };
            let list =
                if newcomer.is_confirmed { &mut report.findings } else { &mut report.unconfirmed };
            list.push(self.describe(name, Condition::New, heard, None));
        }
        for list in [&mut report.findings, &mut report.unconfirmed] {
            list.sort_by(|a, b| {
                (a.condition, &a.access_point).cmp(&(b.condition, &b.access_point))
            });
        }
        report
    }

    /// Keeps only what is distrusted, and what is known of each device.
    fn forget_evidence(&mut self) {
        self.tallies.fill(Tally::default());
        (self.newcomers, self.scans, self.scans_used) = Default::default();
    }

    /// Hands each scan's evidence to `weigh`. `sender_of` stands in for a scan's missing device.
    fn examine<S: Hash>(
        &mut self,
        scans: &Survey,
        unknown: &[bool],
        sender_of: impl Fn(usize) -> S,
        mut weigh: impl FnMut(&mut Self, u32, DeviceGroup, Evidence),
    ) {
        let names = scans.access_points();
        let columns: Vec<_> = names.iter().map(|name| self.site.column(name)).collect();
        for (scan, labels) in scans.labels().iter().enumerate() {
            self.scans += 1;
            let heard = || scans.readings(scan).iter().filter(|reading| reading.1.is_finite());
            let known: Vec<_> = heard()
                .filter_map(|&(number, dbm)| Some((columns[number as usize]?, dbm)))
                .collect();
            let identity = self.devices.identify(labels.device.as_ref(), sender_of(scan));
            if self.devices.is_away(identity, unknown.get(scan) == Some(&true)) {
                continue;
            }
            let Some(mut evidence) = self.comparer.examine(&self.matcher, &known) else { continue };
            self.scans_used += 1;
            let group = self.devices.group(identity);
            self.devices.excuse_silences(identity, group, &mut evidence);
            evidence
                .into_iter()
                .for_each(|(column, evidence)| weigh(self, column, group, evidence));
            for &(number, _) in heard().filter(|reading| columns[reading.0 as usize].is_none()) {
                self.newcomers.hear(&names[number as usize], group);
            }
        }
    }

    fn finding(&self, column: u32) -> Finding {
        let tally = &self.tallies[column as usize];
        let condition = if tally.has_moved() { Condition::Moved } else { Condition::Silent };
        let name = &self.site.access_points()[column as usize];
        self.describe(name, condition, tally.total(), self.matcher.loudest_point(column))
    }

    fn describe(
        &self,
        name: &str,
        condition: Condition,
        evidence: Evidence,
        point: Option<u32>,
    ) -> Finding {
        let located = |point: u32| self.site.location(self.site.points()[point as usize]);
        let Location { building, floor, place, .. } = point.map(located).unwrap_or_default();
        let [expected, found, stray] =
            [evidence.expected + evidence.excused, evidence.found, evidence.stray]
                .map(|scans| scans.round() as u32);
        Finding {
            access_point: name.into(),
            condition,
            expected,
            found,
            stray,
            point,
            building,
            floor,
            place,
        }
    }
}

fn unknowns(answers: &[Option<Answer>]) -> Vec<bool> {
    let certainty = |answer: &Option<Answer>| answer.as_ref()?.certainty;
    answers.iter().map(|answer| certainty(answer).is_some_and(|it| it.unknown)).collect()
}
