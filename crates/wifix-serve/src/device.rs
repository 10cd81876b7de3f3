//! A device as the API, the events and MQTT show it.

use serde::Serialize;
use wifix::live::{Sighting, Whereabouts};
use wifix::{Fix, FixRecord, Status};
use wifix_survey::Spot;

/// Rounded as a fix is. All but the first two are null unless the device is located.
#[derive(Clone, Serialize)]
pub(crate) struct DeviceRecord {
    pub device: String,
    pub state: &'static str,
    #[serde(flatten)]
    pub spot: Spot,
    pub confidence: Option<f64>,
    pub radius: Option<f64>,
}

impl DeviceRecord {
    pub fn new(seen: &Sighting) -> Self {
        let (state, fix) = match seen.whereabouts.clone() {
            Whereabouts::Located { location, confidence, radius } => {
                let best_guess = Some(location);
                let fix = Fix {
                    status: Status::Located,
                    best_guess,
                    confidence,
                    radius,
                    ..Fix::NO_SIGNAL
                };
                ("located", fix.rounded())
            }
            Whereabouts::Away => ("away", Fix::NO_SIGNAL),
            Whereabouts::Waiting => ("waiting", Fix::NO_SIGNAL),
            Whereabouts::Forgotten => ("forgotten", Fix::NO_SIGNAL),
        };
        let FixRecord { confidence, radius, .. } = FixRecord::new(1, &fix, false);
        let spot = fix.best_guess.unwrap_or_default().into();
        Self { device: seen.device.to_string(), state, spot, confidence, radius }
    }

    /// One name for where it is: its place, or else its floor, or else its state.
    pub fn whereabouts(&self) -> String {
        let level = Spot {
            floor: self.spot.floor.clone(),
            building: self.spot.building.clone(),
            ..Spot::default()
        };
        match &self.spot.place {
            Some(place) => place.to_string(),
            None if level != Spot::default() => level.to_string(),
            None => self.state.into(),
        }
    }
}
