//! Access points that the survey never heard.

use foldhash::HashMap;
use wifix_math::stats::quantile;

use super::devices::DeviceGroup;

const MAX_KEPT: usize = 4096;
const MAX_NAME_BYTES: usize = 128;
/// Fewer scans than this may have met a passing hotspot.
const SCANS_NEEDED: u32 = 10;

#[derive(Debug, Clone, Copy)]
pub(super) struct Newcomer {
    /// A lower bound, once there have been too many names to keep.
    pub scans: u32,
    /// Whether two devices have heard it.
    pub is_confirmed: bool,
    first: DeviceGroup,
}

/// The most often heard of any number of names, in bounded memory (the Misra-Gries summary).
#[derive(Debug, Default)]
pub(super) struct Newcomers(HashMap<String, Newcomer>);

impl Newcomers {
    pub fn hear(&mut self, name: &str, group: DeviceGroup) {
        if let Some(known) = self.0.get_mut(name) {
            known.scans = known.scans.saturating_add(1);
            known.is_confirmed |= known.first != group;
        } else if name.len() <= MAX_NAME_BYTES {
            if self.0.len() == MAX_KEPT {
                self.drop_the_rarer_half();
            }
            self.0.insert(name.into(), Newcomer { scans: 1, is_confirmed: false, first: group });
        }
    }

    /// Those heard often enough to report.
    pub fn regulars(&self) -> impl Iterator<Item = (&String, &Newcomer)> {
        self.0.iter().filter(|(_, newcomer)| newcomer.scans >= SCANS_NEEDED)
    }

    fn drop_the_rarer_half(&mut self) {
        let median = quantile(self.0.values().map(|newcomer| newcomer.scans), 0.5);
        self.0.retain(|_, newcomer| {
            newcomer.scans = newcomer.scans.saturating_sub(median.unwrap_or(0.0).ceil() as u32);
            newcomer.scans > 0
        });
    }
}
