//! Tells devices apart in a fixed amount of memory.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use wifix_core::Label;

use crate::device_key;

pub(super) const GROUPS: usize = 16;

/// The group under which a device is tallied. It never changes, so one device never counts as two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct DeviceGroup(pub usize);

/// The first devices get a group each, so that a household's few phones never share one.
#[derive(Debug, Default)]
pub(super) struct DeviceGroups {
    first: Vec<u64>,
}

impl DeviceGroups {
    /// The group of a named device or, for a scan with no name, of its sender.
    pub fn of(&mut self, device: Option<&Label>, sender: impl Hash) -> DeviceGroup {
        let hasher = FixedState::default();
        let identity = match device {
            Some(name) => hasher.hash_one(device_key(name)),
            None => hasher.hash_one(sender),
        };
        if self.first.len() < GROUPS && !self.first.contains(&identity) {
            self.first.push(identity);
        }
        let own_group = self.first.iter().position(|&known| known == identity);
        DeviceGroup(own_group.unwrap_or(identity as usize % GROUPS))
    }
}
