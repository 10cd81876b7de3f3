//! The monitor, shared between requests so that a small one never waits for it.

use std::net::IpAddr;

use parking_lot::Mutex;
use wifix::live::{HealthReport, Monitor};
use wifix::{Answer, Survey};

/// A request with no more scans than this may be on a thread that serves connections.
const FEW_SCANS: usize = 256;
/// Past this many waiting scans, more are left out. Health needs only a sample.
const MOST_WAITING: usize = 4096;

struct Observation {
    scans: Survey,
    answers: Vec<Option<Answer>>,
    sender: IpAddr,
}

#[derive(Default)]
struct Queue {
    observations: Vec<Observation>,
    scans: usize,
}

pub(crate) struct Health {
    monitor: Mutex<Monitor>,
    /// What came while the monitor was busy. Whoever holds the monitor takes it in.
    waiting: Mutex<Queue>,
    /// The monitor's, as of when it was last let go.
    distrusted: Mutex<Vec<u32>>,
}

impl Health {
    pub fn new(monitor: Monitor) -> Self {
        Self { monitor: monitor.into(), waiting: Mutex::default(), distrusted: Mutex::default() }
    }

    pub fn distrusted(&self) -> Vec<u32> {
        self.distrusted.lock().clone()
    }

    pub fn observe(&self, scans: &Survey, answers: Vec<Option<Answer>>, sender: IpAddr) {
        let is_batch = scans.len() > FEW_SCANS;
        if let Some(mut monitor) =
            if is_batch { Some(self.monitor.lock()) } else { self.monitor.try_lock() }
        {
            monitor.observe(scans, &answers, sender);
            return self.catch_up(&mut monitor);
        }
        let mut waiting = self.waiting.lock();
        if waiting.scans < MOST_WAITING {
            waiting.scans += scans.len();
            waiting.observations.push(Observation { scans: scans.clone(), answers, sender });
        }
    }

    /// This waits for the monitor.
    pub fn report(&self) -> HealthReport {
        let mut monitor = self.monitor.lock();
        self.catch_up(&mut monitor);
        monitor.report()
    }

    fn catch_up(&self, monitor: &mut Monitor) {
        let waiting = std::mem::take(&mut *self.waiting.lock());
        for Observation { scans, answers, sender } in waiting.observations {
            monitor.observe(&scans, &answers, sender);
        }
        monitor.distrusted().clone_into(&mut self.distrusted.lock());
    }
}
