//! The monitor, shared between requests so that a small one never waits for it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wifix::live::{Condition, Finding, HealthReport, Monitor};
use wifix::{Answer, Survey};

use crate::allowance::Allowance;
use crate::clock;

/// A request with no more scans than this may be on a thread that serves connections.
const FEW_SCANS: usize = 256;
/// Health needs only a sample. It takes this many scans a second, and may save up for this many.
const SCANS_A_SECOND: f64 = 1000.0;
const MOST_SAVED: f64 = 10_000.0;

/// What tells one finding from another.
type Key = (String, Condition);

struct Observation {
    scans: Survey,
    answers: Vec<Option<Answer>>,
    sender: IpAddr,
}

/// A report, and when each of its confirmed findings was first seen, in seconds since 1970.
#[derive(Clone, Default)]
pub(crate) struct DatedReport {
    pub report: HealthReport,
    since: BTreeMap<Key, u64>,
}

impl DatedReport {
    pub fn to_json(&self) -> Value {
        let mut json = json!(self.report);
        for (index, finding) in self.report.findings.iter().enumerate() {
            json["findings"][index]["since"] = json!(self.since.get(&key(finding)));
        }
        json
    }
}

fn key(finding: &Finding) -> Key {
    (finding.access_point.clone(), finding.condition)
}

pub(crate) struct Health {
    monitor: Mutex<Monitor>,
    /// What came while the monitor was busy. Whoever holds the monitor takes it in.
    waiting: Mutex<Vec<Observation>>,
    allowance: Mutex<Allowance>,
    /// The monitor's, as of when it was last let go.
    distrusted: Mutex<Vec<u32>>,
    since: Mutex<BTreeMap<Key, u64>>,
    /// What listeners were last told of: the counts, and each finding.
    announced: Mutex<(usize, usize, Vec<Key>)>,
}

impl Health {
    pub fn new(monitor: Monitor) -> Self {
        Self {
            allowance: Allowance::new(SCANS_A_SECOND, MOST_SAVED).into(),
            since: Mutex::default(),
            announced: Mutex::default(),
            monitor: monitor.into(),
            waiting: Mutex::default(),
            distrusted: Mutex::default(),
        }
    }

    pub fn distrusted(&self) -> Vec<u32> {
        self.distrusted.lock().clone()
    }

    pub fn observe(&self, scans: &Survey, answers: &[Option<Answer>], sender: IpAddr) {
        if !self.allowance.lock().take(scans.len()) {
            return;
        }
        let is_batch = scans.len() > FEW_SCANS;
        if let Some(mut monitor) =
            if is_batch { Some(self.monitor.lock()) } else { self.monitor.try_lock() }
        {
            monitor.observe(scans, answers, sender);
            return self.catch_up(&mut monitor);
        }
        self.waiting.lock().push(Observation {
            scans: scans.clone(),
            answers: answers.into(),
            sender,
        });
    }

    /// This waits for the monitor.
    pub fn report(&self) -> DatedReport {
        let mut monitor = self.monitor.lock();
        self.catch_up(&mut monitor);
        let (report, mut since, now) =
            (monitor.report(), self.since.lock(), clock::milliseconds() / 1000);
        let dated = |key| {
            let time = since.get(&key).copied().unwrap_or(now);
            (key, time)
        };
        *since = report.findings.iter().map(key).map(dated).collect();
        DatedReport { report, since: since.clone() }
    }

    /// Whether a finding or a count has changed since this was last asked. This waits too.
    pub fn has_news(&self) -> bool {
        let HealthReport { healthy, findings, unconfirmed, .. } = self.report().report;
        let now = (healthy, findings.len(), findings.iter().chain(&unconfirmed).map(key).collect());
        let mut announced = self.announced.lock();
        std::mem::replace(&mut *announced, now) != *announced
    }

    fn catch_up(&self, monitor: &mut Monitor) {
        let waiting = std::mem::take(&mut *self.waiting.lock());
        for Observation { scans, answers, sender } in waiting {
            monitor.observe(&scans, &answers, sender);
        }
        monitor.distrusted().clone_into(&mut self.distrusted.lock());
    }
}
