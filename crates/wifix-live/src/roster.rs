//! Where each device is now, or that it has left.

use std::collections::BTreeSet;

use wifix_core::{Fix, Label, Location, Status};

use crate::recent::{Entry, Recent, TrackLimits};

/// After one scan from off the survey, a device that is not located for this long has left.
const GRACE_SECONDS: f64 = 30.0;

/// What a device's latest scans say of it.
#[derive(Debug, Clone, PartialEq)]
pub enum Whereabouts {
    /// It is in the surveyed area.
    Located {
        /// Where.
        location: Location,
        /// As in its [`Fix`].
        confidence: Option<f32>,
        /// The 95% radius in metres.
        radius: Option<f32>,
    },
    /// Its scans are from somewhere else.
    Away,
    /// No model of this site has seen a scan of it.
    Waiting,
    /// It has sent nothing for too long, and is no longer remembered.
    Forgotten,
}

/// A device, as a [`Roster`] knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Sighting {
    /// The device.
    pub device: Label,
    /// Where it is.
    pub whereabouts: Whereabouts,
    /// Seconds since its last scan, on the clock given to [`Roster::set_clock`].
    pub age: f64,
}

#[derive(Debug)]
struct Device {
    name: Label,
    whereabouts: Whereabouts,
    /// It is taken to be located, though its last scan was not.
    is_doubtful: bool,
    memo: Option<[u32; 2]>,
}

impl Device {
    fn sighting(&self, age: f64) -> Sighting {
        Sighting { device: self.name.clone(), whereabouts: self.whereabouts.clone(), age }
    }

    fn forgotten(self) -> Sighting {
        Sighting { device: self.name, whereabouts: Whereabouts::Forgotten, age: 0.0 }
    }
}

/// The latest of each device, in the survey's own terms, so that it outlasts a model.
///
/// Whatever changes a device gives the new sighting to `changed`.
#[derive(Debug)]
pub struct Roster {
    devices: Recent<Device>,
    /// Those that may be doubtful, so that the clock need not visit every device.
    suspects: BTreeSet<String>,
}

impl Roster {
    /// A roster that knows no device yet.
    pub fn new(limits: TrackLimits) -> Self {
        Self { devices: Recent::new(limits), suspects: BTreeSet::new() }
    }

    /// Takes a device's latest fix, or `None` if there is no model to make one.
    ///
    /// One stray scan does not make a device away. A tracker allows for that itself, so an
    /// `unknown` fix that `is_tracked` counts at once.
    pub fn observe(
        &mut self,
        name: &Label,
        fix: Option<&Fix>,
        is_tracked: bool,
        mut changed: impl FnMut(Sighting),
    ) {
        let device = self.devices.touch(name, || Device {
            name: name.clone(),
            whereabouts: Whereabouts::Waiting,
            is_doubtful: false,
            memo: None,
        });
        let was_sure = matches!(device.whereabouts, Whereabouts::Located { .. })
            && !std::mem::take(&mut device.is_doubtful);
        match fix.map(|fix| (fix, fix.location().cloned())) {
            None => device.whereabouts = Whereabouts::Waiting,
            Some((&Fix { confidence, radius, .. }, Some(location))) => {
                device.whereabouts = Whereabouts::Located { location, confidence, radius };
            }
            Some((fix, None)) if was_sure && !(is_tracked && fix.status == Status::Unknown) => {
                device.is_doubtful = true;
                self.suspects.insert(name.canonical());
            }
            Some(_) => device.whereabouts = Whereabouts::Away,
        }
        changed(device.sighting(0.0));
        self.devices.trim().into_iter().map(Device::forgotten).for_each(changed);
    }

    /// Sets the roster's own clock, in seconds from any start, and forgets the idle devices.
    pub fn set_clock(&mut self, seconds: f64, mut changed: impl FnMut(Sighting)) {
        self.devices.set_clock(seconds).into_iter().map(Device::forgotten).for_each(&mut changed);
        self.suspects.retain(|name| {
            let Some(Entry { value: device, seen, .. }) = self.devices.entries.get_mut(&**name)
            else {
                return false;
            };
            if device.is_doubtful && seconds - *seen >= GRACE_SECONDS {
                (device.whereabouts, device.is_doubtful) = (Whereabouts::Away, false);
                changed(device.sighting(seconds - *seen));
            }
            device.is_doubtful
        });
    }

    /// Drops every location, since a model of another site has taken over.
    pub fn reset(&mut self) {
        for Entry { value: device, .. } in self.devices.entries.values_mut() {
            (device.whereabouts, device.is_doubtful) = (Whereabouts::Waiting, false);
        }
    }

    /// Two numbers that the caller keeps with a known device, such as a hash of its last scan.
    pub fn memo(&mut self, name: &Label) -> Option<&mut Option<[u32; 2]>> {
        self.devices.entries.get_mut(&*name.canonical()).map(|entry| &mut entry.value.memo)
    }

    /// How many devices are remembered.
    pub fn device_count(&self) -> usize {
        self.devices.entries.len()
    }

    /// One device, if it is remembered.
    pub fn get(&self, name: &Label) -> Option<Sighting> {
        self.devices.entries.get(&*name.canonical()).map(|entry| self.sighting(entry))
    }

    /// The `count` devices that were heard from most recently, in order of name.
    pub fn latest(&self, count: usize) -> Vec<Sighting> {
        self.devices.latest(count).map(|entry| self.sighting(entry)).collect()
    }

    /// The first `count` devices, by name, whose names hold `part`.
    pub fn search(&self, part: &str, count: usize) -> Vec<Sighting> {
        let part = Label::from(part).canonical();
        let found = self.devices.first_by_name(count, |name, _| name.contains(&part));
        found.map(|entry| self.sighting(entry)).collect()
    }

    fn sighting(&self, entry: &Entry<Device>) -> Sighting {
        entry.value.sighting(self.devices.clock - entry.seen)
    }
}
