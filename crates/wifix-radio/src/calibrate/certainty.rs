//! From what can be known about an answer to how far it can be trusted.

mod adjustment;
mod fitting;

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Answer, Certainty, Decision};

use super::predictors::{Sureness, predictors};
use super::quality::Quality;
use super::regression::{Linear, logistic};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CertaintyModel {
    /// The least radius, and the unit of the others. `None` if the points have no distances.
    unit: Option<f32>,
    #[serde(with = "packed")]
    difficulties: Vec<f32>,
    limits: Limits,
    /// For each [`Group`], in order.
    regressions: [Regressions; 3],
}

/// Scans that have regressions of their own. One set for all would take a poor scan for a strange one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Group {
    Short,
    Weak,
    Full,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Limits {
    /// The most readings of a short scan.
    readings: usize,
    /// A weak scan has a mean height under this.
    mean_height: f32,
    /// A poor scan is unknown if it hears this many other access points for each of the survey's.
    unlisted: f32,
    /// Whether the survey lists all that it heard, and not just its owner's access points. If so,
    /// any short or weak scan is poor. If not, only one with a single reading is.
    lists_all: bool,
}

impl Limits {
    /// The log-odds that a scan is from elsewhere, by its unlisted access points alone.
    fn outnumbered(self, scan: &Quality) -> f32 {
        let is_poor = self.group(scan) != Group::Full && (self.lists_all || scan.readings == 1);
        if is_poor { 3.0 * (scan.unlisted_ratio() / self.unlisted).ln() } else { f32::MIN }
    }

    fn group(self, scan: &Quality) -> Group {
        match scan {
            _ if scan.readings <= self.readings => Group::Short,
            _ if scan.mean_height < self.mean_height => Group::Weak,
            _ => Group::Full,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Regressions {
    /// The log of the radius.
    radius: Linear,
    /// The log-odds that the area is right, if the scan is from a surveyed one.
    area: Linear,
    /// The log-odds that it is not from one.
    elsewhere: Linear,
    /// Above these log-odds, it is unknown.
    unknown_above: f32,
}

impl CertaintyModel {
    pub fn of(&self, answer: &Answer, decision: &Decision, scan: &Quality) -> Certainty {
        let sureness = Sureness::of(answer, decision, self.unit, &self.difficulties);
        let (predictors, lines) = (predictors(sureness, *scan), self.regressions(scan));
        let radius =
            self.unit.map(|unit| unit * lines.radius.at(&predictors).clamp(0.0, 20.0).exp());
        let elsewhere = lines.elsewhere.at(&predictors).max(self.limits.outnumbered(scan));
        let (here, right) = (logistic(-elsewhere), logistic(lines.area.at(&predictors)));
        Certainty {
            confidence: here * right * radius.map_or(1.0, |_| Certainty::COVERAGE),
            other_areas: here * (1.0 - right),
            radius,
            unknown: elsewhere > lines.unknown_above,
        }
    }

    fn regressions(&self, scan: &Quality) -> &Regressions {
        &self.regressions[self.limits.group(scan) as usize]
    }

    pub fn is_sound(&self, points: usize) -> bool {
        let lines = self.regressions.each_ref().map(|it| [&it.radius, &it.area, &it.elsewhere]);
        lines.as_flattened().iter().all(|line| line.is_sound())
            && self.unit.is_none_or(|unit| unit.is_finite() && unit > 0.0)
            && self.difficulties.len() == points
            && self.difficulties.iter().all(|difficulty| difficulty.is_finite())
    }
}
