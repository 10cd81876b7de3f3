//! Devices, and the noise that they add to what is in the air.

use wifix_core::{Label, Labels, Rng, Survey};

use crate::radio::{AccessPoint, HEARING_THRESHOLD, gaussian};

pub(crate) const SECONDS_A_SCAN: f64 = 2.0;
const FADING_DB: f64 = 2.5;
const DEVICE_SPREAD_DB: f64 = 3.0;
/// Receivers saturate here.
const STRONGEST_READING: f64 = -20.0;
/// 09:00 UTC on 3 March 2025.
const SURVEY_START: f64 = 1_740_992_400.0;
const SECONDS_TO_LATER_DAY: f64 = 30.0 * 86_400.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Day {
    Survey,
    Later,
}

pub(crate) struct Device {
    name: Label,
    offset: f64,
}

impl Device {
    pub fn new(name: &str, rng: &mut Rng) -> Self {
        Self { name: name.into(), offset: gaussian(rng, DEVICE_SPREAD_DB) }
    }
}

/// What a spot is called, and the mean level there of each access point in reach.
pub(crate) struct Air {
    pub labels: Labels,
    pub levels: Vec<(u32, f64)>,
}

/// Takes scans one after another on one day.
pub(crate) struct Scanner<'a> {
    access_points: &'a [AccessPoint],
    day: Day,
    rng: Rng,
    scans: Survey,
}

impl<'a> Scanner<'a> {
    pub fn new(access_points: &'a [AccessPoint], day: Day, rng: Rng) -> Self {
        let mut scans = Survey::default();
        for number in 0..access_points.len() as u32 {
            // The prefix 02 marks a locally administered address, which no maker ships. Counting
            // from 1 avoids 02:00:00:00:00:00, which Android gives in place of a hidden one.
            let [a, b, c, d] = (number + 1).to_be_bytes();
            scans.access_point(&format!("02:00:{a:02x}:{b:02x}:{c:02x}:{d:02x}"));
        }
        Self { access_points, day, rng, scans }
    }

    pub fn scan(&mut self, air: &Air, device: &Device) {
        let later = f64::from(self.day == Day::Later);
        let start = SURVEY_START + later * SECONDS_TO_LATER_DAY;
        let labels = Labels {
            device: Some(device.name.clone()),
            time: Some(start + self.scans.len() as f64 * SECONDS_A_SCAN),
            ..air.labels.clone()
        };
        let heard = air.levels.iter().filter_map(|&(number, level)| {
            let drift = later * self.access_points[number as usize].drift;
            let dbm = (level + drift + device.offset + gaussian(&mut self.rng, FADING_DB)).round();
            (dbm >= HEARING_THRESHOLD).then_some((number, dbm.min(STRONGEST_READING) as f32))
        });
        self.scans.push_numbered(heard, labels);
    }

    pub fn finish(self) -> Survey {
        self.scans
    }
}
