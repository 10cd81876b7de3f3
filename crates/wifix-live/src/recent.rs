//! Something for each device that was heard from lately, in bounded memory.

use std::collections::HashMap;

use wifix_core::Label;

/// How many devices are remembered, and for how long.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackLimits {
    /// Past this many devices, those heard from least recently are forgotten.
    pub devices: usize,
    /// A device that is silent for longer than this is forgotten, and starts a new track.
    pub idle_seconds: f64,
}

impl Default for TrackLimits {
    fn default() -> Self {
        Self { devices: 200_000, idle_seconds: 600.0 }
    }
}

#[derive(Debug)]
pub(crate) struct Entry<T> {
    pub value: T,
    /// When the device was last heard from, by the map's clock.
    pub seen: f64,
    /// How many times any device had been heard from before that.
    turn: u64,
}

/// A least-recently-used map by device.
#[derive(Debug)]
pub(crate) struct Recent<T> {
    pub limits: TrackLimits,
    pub clock: f64,
    /// By [`Label::canonical`].
    pub entries: HashMap<Box<str>, Entry<T>>,
    /// No device was last heard from before this, so until it is long ago none need be looked at.
    earliest: f64,
    turns: u64,
}

impl<T> Recent<T> {
    pub fn new(limits: TrackLimits) -> Self {
        Self { limits, clock: 0.0, entries: HashMap::new(), earliest: 0.0, turns: 0 }
    }

    /// The value of a device that has just been heard from. Call [`Recent::trim`] afterwards.
    pub fn touch(&mut self, name: &Label, new: impl FnOnce() -> T) -> &mut T {
        let new = || Entry { value: new(), seen: 0.0, turn: 0 };
        let entry = self.entries.entry(name.canonical().into()).or_insert_with(new);
        (entry.seen, entry.turn) = (self.clock, self.turns);
        self.turns += 1;
        &mut entry.value
    }

    /// Forgets the oldest if there are too many, and gives them.
    pub fn trim(&mut self) -> Vec<T> {
        if self.entries.len() <= self.limits.devices {
            return Vec::new();
        }
        // An eighth go at once, so that a full map does not search for the oldest at every scan.
        let first_turn = self.first_turn_of_latest(self.limits.devices - self.limits.devices / 8);
        self.forget(|entry| entry.turn < first_turn)
    }

    /// Sets the clock, forgets the idle devices, and gives them.
    pub fn set_clock(&mut self, seconds: f64) -> Vec<T> {
        self.clock = seconds;
        let idle_seconds = self.limits.idle_seconds;
        if seconds - self.earliest <= idle_seconds {
            return Vec::new();
        }
        let idle = self.forget(|entry| seconds - entry.seen > idle_seconds);
        self.earliest = self.entries.values().map(|entry| entry.seen).fold(seconds, f64::min);
        idle
    }

    /// The `count` that were heard from most recently, in order of name.
    pub fn latest(&self, count: usize) -> impl Iterator<Item = &Entry<T>> {
        let first_turn = self.first_turn_of_latest(count);
        self.first_by_name(count, move |_, entry| entry.turn >= first_turn)
    }

    /// The first `count` by name, of those that `is_wanted` picks.
    pub fn first_by_name(
        &self,
        count: usize,
        is_wanted: impl Fn(&str, &Entry<T>) -> bool,
    ) -> impl Iterator<Item = &Entry<T>> {
        let mut found =
            Vec::from_iter(self.entries.iter().filter(|(name, entry)| is_wanted(name, entry)));
        if count < found.len() {
            found.select_nth_unstable_by_key(count, |found| found.0);
            found.truncate(count);
        }
        found.sort_unstable_by_key(|found| found.0);
        found.into_iter().map(|found| found.1)
    }

    fn forget(&mut self, is_over: impl Fn(&Entry<T>) -> bool) -> Vec<T> {
        self.entries.extract_if(|_, entry| is_over(entry)).map(|gone| gone.1.value).collect()
    }

    fn first_turn_of_latest(&self, count: usize) -> u64 {
        if count >= self.entries.len() {
            return 0;
        }
        let mut turns: Vec<u64> = self.entries.values().map(|entry| entry.turn).collect();
        *turns.select_nth_unstable_by(count, |a, b| b.cmp(a)).1 + 1
    }
}
