//! What one device has shown that it can hear.

use super::evidence::Evidence;

/// It remembers this many access points, the lowest columns being forgotten first.
const MOST_HEARD: usize = 512;
/// Only an access point with this chance of being heard tests its hearing.
const TESTING: f32 = 0.5;
/// Each scan keeps this share of the sums before it.
const KEPT: f32 = 0.98;

#[derive(Debug, Default)]
pub(super) struct Hearing {
    /// The columns that it has heard, ascending.
    heard: Vec<u32>,
    /// Over its latest scans, the summed chances of the access points that tested it, and of
    /// those among them that it had ever heard.
    expected: f32,
    familiar: f32,
}

impl Hearing {
    pub fn add(&mut self, scan: &[(u32, Evidence)]) {
        (self.expected, self.familiar) = (KEPT * self.expected, KEPT * self.familiar);
        for &(column, evidence) in scan {
            if evidence.is_heard()
                && let Err(place) = self.heard.binary_search(&column)
            {
                self.heard.insert(place, column);
            }
            if evidence.expected >= TESTING {
                self.expected += evidence.expected;
                self.familiar += evidence.expected * f32::from(self.has_heard(column));
            }
        }
        self.heard.drain(..self.heard.len().saturating_sub(MOST_HEARD));
    }

    pub fn has_heard(&self, column: u32) -> bool {
        self.heard.binary_search(&column).is_ok()
    }

    /// The share of the access points around it that it has shown it can hear.
    pub fn breadth(&self) -> f32 {
        self.familiar / self.expected.max(f32::MIN_POSITIVE)
    }
}
