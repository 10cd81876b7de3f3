//! The monitor, shared between requests so that a small one never waits for it.

use std::net::IpAddr;
use std::time::Instant;

use parking_lot::Mutex;
use wifix::live::{HealthReport, Monitor};
use wifix::{Answer, Survey};

/// A request with no more scans than this may be on a thread that serves connections.
const FEW_SCANS: usize = 256;
/// Health needs only a sample. It takes this many scans a second, and may save up for this many.
const SCANS_A_SECOND: f64 = 1000.0;
const MOST_SAVED: f64 = 10_000.0;

struct Observation {
    scans: Survey,
    answers: Vec<Option<Answer>>,
    sender: IpAddr,
}

/// How many more scans may be taken, as of a moment: a token bucket.
struct Allowance {
    scans: f64,
    as_of: Instant,
}

impl Allowance {
    fn take(&mut self, scans: usize) -> bool {
        let last = std::mem::replace(&mut self.as_of, Instant::now());
        self.scans =
            (self.scans + SCANS_A_SECOND * (self.as_of - last).as_secs_f64()).min(MOST_SAVED);
        let is_allowed = self.scans > 0.0;
        self.scans -= if is_allowed { scans as f64 } else { 0.0 };
        is_allowed
    }
}

pub(crate) struct Health {
    monitor: Mutex<Monitor>,
    /// What came while the monitor was busy. Whoever holds the monitor takes it in.
    waiting: Mutex<Vec<Observation>>,
    allowance: Mutex<Allowance>,
    /// The monitor's, as of when it was last let go.
    distrusted: Mutex<Vec<u32>>,
}

impl Health {
    pub fn new(monitor: Monitor) -> Self {
        let allowance = Allowance { scans: MOST_SAVED, as_of: Instant::now() }.into();
        Self {
            allowance,
            monitor: monitor.into(),
            waiting: Mutex::default(),
            distrusted: Mutex::default(),
        }
    }

    pub fn distrusted(&self) -> Vec<u32> {
        self.distrusted.lock().clone()
    }

    pub fn observe(&self, scans: &Survey, answers: Vec<Option<Answer>>, sender: IpAddr) {
        if !self.allowance.lock().take(scans.len()) {
            return;
        }
        let is_batch = scans.len() > FEW_SCANS;
        if let Some(mut monitor) =
            if is_batch { Some(self.monitor.lock()) } else { self.monitor.try_lock() }
        {
            monitor.observe(scans, &answers, sender);
            return self.catch_up(&mut monitor);
        }
        self.waiting.lock().push(Observation { scans: scans.clone(), answers, sender });
    }

    /// This waits for the monitor.
    pub fn report(&self) -> HealthReport {
        let mut monitor = self.monitor.lock();
        self.catch_up(&mut monitor);
        monitor.report()
    }

    fn catch_up(&self, monitor: &mut Monitor) {
        let waiting = std::mem::take(&mut *self.waiting.lock());
        for Observation { scans, answers, sender } in waiting {
            monitor.observe(&scans, &answers, sender);
        }
        monitor.distrusted().clone_into(&mut self.distrusted.lock());
    }
}
