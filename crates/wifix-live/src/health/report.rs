//! The health of a site's access points, as users are told it.

use serde::Serialize;
use wifix_core::Label;

/// What is amiss with an access point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Condition {
    /// It is not heard where the survey heard it.
    Silent,
    /// It is heard in other places, or at other strengths, than in the survey.
    Moved,
    /// The survey never heard it.
    New,
}

impl Condition {
    /// Every condition, in the order of a report.
    pub const ALL: [Self; 3] = [Self::Silent, Self::Moved, Self::New];
}

impl From<Condition> for &str {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Silent => "silent",
            Condition::Moved => "moved",
            Condition::New => "new",
        }
    }
}

/// One access point that is not as the survey found it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// Its name.
    pub access_point: String,
    /// What is amiss.
    pub condition: Condition,
    /// How many scans should have heard it.
    pub expected: u32,
    /// How many heard it as the survey did.
    pub found: u32,
    /// How many heard it out of place.
    pub stray: u32,
    /// The number of the point where the survey heard it best.
    pub point: Option<u32>,
    /// That point's building.
    pub building: Option<Label>,
    /// That point's floor.
    pub floor: Option<Label>,
    /// That point's place.
    pub place: Option<Label>,
}

/// The health of every access point of a site.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct HealthReport {
    /// How many scans were given.
    pub scans: u64,
    /// How many of them were like enough to the survey to judge by.
    pub scans_used: u64,
    /// How many surveyed access points are heard as they should be.
    pub healthy: usize,
    /// How many too few scans came near. They stay trusted.
    pub unobserved: usize,
    /// What several devices agree on, by condition and then by name.
    pub findings: Vec<Finding>,
    /// What rests on one device's word. These access points stay trusted.
    pub unconfirmed: Vec<Finding>,
}

impl HealthReport {
    /// How many confirmed findings have this condition.
    pub fn count(&self, condition: Condition) -> usize {
        self.findings.iter().filter(|finding| finding.condition == condition).count()
    }
}
