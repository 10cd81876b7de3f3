//! A scan as FIND3's clients post it.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use wifix::ingest::read_request;
use wifix::{Label, Survey};

use crate::clock;
use crate::error::Refusal;
use crate::model::Loaded;
use crate::routes::locate::check_limits;

/// Its `gps` is a phone's last fix, of any age and taken indoors, so it is not read.
#[derive(Deserialize)]
pub(super) struct Record {
    #[serde(rename = "d")]
    device: String,
    #[serde(rename = "f")]
    pub family: Option<String>,
    #[serde(rename = "l")]
    place: Option<String>,
    #[serde(rename = "t")]
    time: Option<f64>,
    #[serde(rename = "s")]
    sensors: Sensors,
}

#[derive(Deserialize)]
struct Sensors {
    wifi: Option<Map<String, Value>>,
    bluetooth: Option<Map<String, Value>>,
}

impl Record {
    pub fn device(&self) -> Label {
        self.device.trim().into()
    }

    /// The place to learn the scan as, if any.
    pub fn place(&self) -> Option<Label> {
        Some(self.place.as_ref()?.trim()).filter(|name| !name.is_empty()).map(Label::from)
    }

    /// As it was sent, or else now in milliseconds.
    pub fn time(&self) -> u64 {
        self.time.filter(|&time| time >= 1.0).map_or_else(clock::milliseconds, |time| time as u64)
    }

    /// The Wi-Fi readings and the Bluetooth ones, as they were sent.
    pub fn readings(&self) -> [Map<String, Value>; 2] {
        [&self.sensors.wifi, &self.sensors.bluetooth].map(|heard| heard.clone().unwrap_or_default())
    }

    /// Its one scan, with no location.
    pub fn scan(&self, model: Option<&Loaded>) -> Result<Survey, Refusal> {
        // Most Bluetooth devices are passing phones. Only beacons that a survey was given count.
        let [mut readings, bluetooth] = self.readings();
        let is_beacon =
            |name: &str| model.is_some_and(|it| it.locator.site().column(name).is_some());
        readings.extend(bluetooth.into_iter().filter(|(name, _)| is_beacon(name)));

        let ours = json!({ "readings": readings, "device": self.device, "time": self.time() });
        let scans = read_request(ours.to_string().as_bytes())
            .map_err(|it| Refusal::malformed(it.kind))?
            .scans;
        check_limits(&scans)?;
        match scans.labels() {
            [labels] if labels.device.is_some() => Ok(scans),
            _ => {
                Err(Refusal::conflict("`d` is blank or stands for no value, so it names no device"))
            }
        }
    }
}
