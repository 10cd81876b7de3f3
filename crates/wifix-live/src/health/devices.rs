//! Tells devices apart, and weighs what each can testify to, in a bounded amount of memory.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use wifix_core::Label;
use wifix_math::stats::quantile;

use super::evidence::Evidence;
use super::hearing::Hearing;

pub(super) const GROUPS: usize = 16;
/// Past this many devices or senders, the half that were heard from least recently are forgotten.
const MOST_REMEMBERED: usize = 4096;
/// A device's silence on an access point that it never heard counts only if it has this share of
/// the usual breadth of hearing. One that hears a single band has about half.
const LEAST_BREADTH: f32 = 0.75;
/// The usual breadth is that of the best of the groups. Fewer groups than this cannot show that it is
/// under 1, since they may be of one make.
const LEAST_GROUPS: usize = 4;
/// A device is off the survey while over this share of its latest scans are unknown.
const MOST_UNKNOWN: f32 = 0.25;
/// The weight of each scan in that share.
const RECENCY: f32 = 0.1;

/// The hash of a device's name, or of its sender.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity(u64);

/// The group under which a device is tallied. It never changes, so one device never counts as two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct DeviceGroup(pub usize);

#[derive(Debug, Default)]
struct Witness {
    hearing: Hearing,
    /// For a sender, the device that it last named.
    named: Option<Identity>,
    scans: f32,
    /// The share of its latest scans that were unknown.
    unknown: f32,
    turn: u32,
}

#[derive(Debug, Default)]
pub(super) struct Devices {
    /// The first devices get a group each, so that a household's few phones never share one.
    first: Vec<Identity>,
    /// The running breadth of hearing in each group.
    breadths: [Option<f32>; GROUPS],
    witnesses: HashMap<Identity, Witness>,
    turns: u32,
}

impl Devices {
    /// A named device or, for a scan with no name, the one that its sender last named.
    pub fn identify(&mut self, device: Option<&Label>, sender: impl Hash) -> Identity {
        let hasher = FixedState::default();
        let sender = Identity(hasher.hash_one(sender));
        let named = device.map(|name| Identity(hasher.hash_one(name.canonical())));
        let last = &mut self.witness(sender).named;
        *last = named.or(*last);
        last.unwrap_or(sender)
    }

    pub fn group(&mut self, identity: Identity) -> DeviceGroup {
        if self.first.len() < GROUPS && !self.first.contains(&identity) {
            self.first.push(identity);
        }
        let own_group = self.first.iter().position(|&known| known == identity);
        DeviceGroup(own_group.unwrap_or(identity.0 as usize % GROUPS))
    }

    /// Whether a scan is from off the survey. Some from there are located, so the others count too.
    pub fn is_away(&mut self, identity: Identity, is_unknown: bool) -> bool {
        let witness = self.witness(identity);
        witness.scans += 1.0;
        witness.unknown +=
            RECENCY.max(witness.scans.recip()) * (f32::from(is_unknown) - witness.unknown);
        is_unknown || witness.unknown > MOST_UNKNOWN
    }

    /// Learns from a scan what its device can hear, and excuses the silences that it cannot vouch for.
    pub fn excuse_silences(
        &mut self,
        identity: Identity,
        DeviceGroup(group): DeviceGroup,
        scan: &mut [(u32, Evidence)],
    ) {
        let known = self.breadths.iter().flatten().copied();
        let usual =
            if known.clone().count() < LEAST_GROUPS { 1.0 } else { known.fold(0.0, f32::max) };
        let hearing = &mut self.witness(identity).hearing;
        hearing.add(scan);
        let breadth = hearing.breadth();
        if breadth < LEAST_BREADTH * usual {
            for (_, evidence) in scan.iter_mut().filter(|entry| !hearing.has_heard(entry.0)) {
                evidence.excused = std::mem::take(&mut evidence.expected);
            }
        }
        let running = self.breadths[group].get_or_insert(breadth);
        *running += RECENCY * (breadth - *running);
    }

    fn witness(&mut self, identity: Identity) -> &mut Witness {
        let now = self.turns.wrapping_add(1);
        if self.witnesses.len() > MOST_REMEMBERED {
            let age = |witness: &Witness| now.wrapping_sub(witness.turn);
            let median = quantile(self.witnesses.values().map(age), 0.5).unwrap_or(0.0);
            self.witnesses.retain(|_, witness| age(witness) as f32 <= median);
        }
        let witness = self.witnesses.entry(identity).or_default();
        (self.turns, witness.turn) = (now, now);
        witness
    }
}
