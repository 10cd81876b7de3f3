//! `GET /v1/devices`, and one of them.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use wifix::Label;
use wifix::live::{Sighting, Whereabouts};

use super::body::Checked;
use crate::Service;
use crate::device::DeviceRecord;
use crate::error::Refusal;

/// More would not fit on a map. The rest are found by name.
const DEVICES_LISTED: usize = 500;

#[derive(Serialize)]
pub(super) struct Device {
    #[serde(flatten)]
    record: DeviceRecord,
    age: u64,
    map: Option<(usize, f64, f64)>,
}

impl Device {
    pub fn new(service: &Service, seen: &Sighting) -> Self {
        let map = match &seen.whereabouts {
            Whereabouts::Located { location, .. } => {
                service.model().and_then(|it| it.on_map(location))
            }
            _ => None,
        };
        Self { record: DeviceRecord::new(seen), age: seen.age.round() as u64, map }
    }
}

#[derive(Serialize)]
pub(super) struct Devices {
    model: u64,
    count: usize,
    devices: Vec<Device>,
}

impl Devices {
    /// The latest, or those whose names hold `search`.
    pub fn new(service: &Service, search: Option<&str>) -> Self {
        let (count, found) = {
            let roster = service.roster();
            let found = search.map_or_else(
                || roster.latest(DEVICES_LISTED),
                |part| roster.search(part, DEVICES_LISTED),
            );
            (roster.device_count(), found)
        };
        let devices = found.iter().map(|seen| Device::new(service, seen)).collect();
        Self { model: service.model().map_or(0, |model| model.version), count, devices }
    }
}

#[derive(Deserialize)]
pub(super) struct Search {
    search: Option<String>,
}

pub(super) async fn list(
    State(service): State<Service>,
    Checked(Query(Search { search })): Checked<Query<Search>>,
) -> Json<Devices> {
    Json(Devices::new(&service, search.as_deref()))
}

pub(super) async fn one(
    State(service): State<Service>,
    Checked(Path(name)): Checked<Path<Label>>,
) -> Result<Json<Device>, Refusal> {
    Ok(Json(Device::new(&service, &find(&service, &name)?)))
}

pub(super) fn find(service: &Service, name: &Label) -> Result<Sighting, Refusal> {
    service
        .roster()
        .get(name)
        .ok_or_else(|| Refusal::not_found("no device of that name has sent a scan lately"))
}
