//! What FIND3's app and scanners ask of a server. There is one site, so the family is ignored.

mod record;
mod socket;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use wifix::Label;
use wifix::ingest::Recorded;

use self::record::Record;
pub(super) use self::socket::socket;
use super::body::{Checked, Posted};
use super::{FIND3, devices};
use crate::device::DeviceRecord;
use crate::error::Refusal;
use crate::learning::Learning;
use crate::{Service, clock};

#[derive(Deserialize)]
pub(super) struct Named {
    device: Label,
}

pub(super) async fn data(
    State(service): State<Service>,
    posted: Posted,
) -> Result<Json<Value>, Refusal> {
    let (shared, sender, role) = (service.clone(), posted.sender, posted.role);
    let locate = move |posted: &Posted| {
        let (record, model) = (posted.json::<Record>()?, shared.model());
        let scans = record.scan(model.as_deref())?;
        let located =
            shared.locate_with(model.as_deref(), &scans, sender).map_err(Refusal::internal)?;
        Ok((record, scans, located.fixes))
    };
    let (record, scans, fixes) = posted.answer_with(locate).await?;

    let place = match service.learning() {
        Some(learning) => learning.recordings.unless_overridden(&record.device(), record.place()),
        None => record.place(),
    };
    let message = match (place, scans.scans().next()) {
        (Some(place), Some(mut scan)) => {
            scan.labels.place = Some(place);
            let append =
                |service: &Service, learning: &Learning| learning.append_if_fresh(service, scan);
            match Learning::on_disk(&service, append).await? {
                Recorded::Added { .. } => "recorded",
                Recorded::Repeat => "not recorded, as it is a cached repeat",
            }
        }
        _ => Learning::record(&service, Learning::pick(&service, &scans)).await.map(|()| "ok")?,
    };
    socket::echo(&service, &record, &fixes[0], sender, role);
    Ok(Json(json!({ "success": true, "message": message })))
}

pub(super) async fn passive() -> Refusal {
    Refusal::not_found("wifix locates only devices that scan for themselves; leave out --passive")
}

pub(super) async fn now() -> String {
    clock::milliseconds().to_string()
}

/// The app shows a link to this.
pub(super) async fn view(Checked(Path(Named { device })): Checked<Path<Named>>) -> Redirect {
    Redirect::to(&format!("/#device={}", utf8_percent_encode(device.as_str(), NON_ALPHANUMERIC)))
}

pub(super) async fn location(
    State(service): State<Service>,
    Checked(Path(Named { device })): Checked<Path<Named>>,
) -> Result<Json<Value>, Refusal> {
    let seen = devices::find(&service, &device)?;
    let record = DeviceRecord::new(&seen);
    let gps = record
        .spot
        .lat
        .zip(record.spot.lon)
        .map_or(json!({}), |(lat, lon)| json!({ "lat": lat, "lon": lon }));
    let (place, chance) = (record.whereabouts(), record.confidence.unwrap_or(0.0));
    let data = json!({ "loc": place, "prob": chance, "seen": seen.age.round() as u64, "gps": gps });
    Ok(Json(json!({ "success": true, "message": "ok", "data": data })))
}

/// FIND3's clients look for `success` and `message`.
pub(super) fn reshape_refusal(response: &mut Response) {
    if let Some(refusal) = response.extensions_mut().remove::<Refusal>() {
        let body = Json(json!({ "success": false, "message": refusal.message() }));
        *response.body_mut() = body.into_response().into_body();
        response.headers_mut().remove(axum::http::header::CONTENT_LENGTH);
    }
}

/// The app appends `/data` to its address even if that was typed with a final slash.
pub(crate) fn without_double_slash(uri: &Uri) -> Option<Uri> {
    let is_doubled = uri.path().starts_with(FIND3) && uri.path().contains("//");
    is_doubled.then(|| uri.path_and_query()?.as_str().replacen("//", "/", 1).parse().ok())?
}
