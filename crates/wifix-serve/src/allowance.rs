//! A limit on a rate: a token bucket.

use std::time::Instant;

/// How many more scans may be taken.
pub(crate) struct Allowance {
    each_second: f64,
    most_saved: f64,
    scans: f64,
    as_of: Instant,
}

impl Allowance {
    pub fn new(each_second: f64, most_saved: f64) -> Self {
        Self { each_second, most_saved, scans: most_saved, as_of: Instant::now() }
    }

    /// Whether this many may be taken now. If so, they are counted.
    pub fn take(&mut self, scans: usize) -> bool {
        let last = std::mem::replace(&mut self.as_of, Instant::now());
        let earned = self.each_second * (self.as_of - last).as_secs_f64();
        self.scans = (self.scans + earned).min(self.most_saved);
        let is_allowed = self.scans >= scans as f64;
        self.scans -= if is_allowed { scans as f64 } else { 0.0 };
        is_allowed
    }
}
