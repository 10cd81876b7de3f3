//! `POST /v1/geolocate`, in the format of Google and Ichnaea.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use wifix::{Fix, FixRecord, Position, Site, Survey, ingest};

use super::body::Posted;
use super::fields::{self, Field, STRENGTH, is_strength};
use crate::Service;
use crate::error::Refusal;

const ENTRY: [Field; 4] = [
    ("macAddress", "a string", Value::is_string),
    ("signalStrength", STRENGTH, is_strength),
    ("age", "a number of milliseconds", Value::is_number),
    ("ssid", "a string", Value::is_string),
];

pub(super) async fn geolocate(
    State(service): State<Service>,
    posted: Posted,
) -> Result<Response, Refusal> {
    posted.answer_with(move |posted| answer(&service, posted)).await
}

fn answer(service: &Service, posted: &Posted) -> Result<Response, Refusal> {
    // In this format an empty body is a request with nothing to go on.
    let mut document = if posted.is_blank() { json!({}) } else { posted.json()? };
    let entries = document.get_mut("wifiAccessPoints").and_then(Value::as_array_mut);
    for entry in entries.into_iter().flatten() {
        fields::keep(entry, &ENTRY)
            .map_err(|cause| Refusal::malformed(format!("in `wifiAccessPoints`, {cause}")))?;
    }
    let scan = ingest::scan_from_geolocate(&document).map_err(Refusal::malformed)?;
    let model = service.model();
    if !matches!(model.locator.site().position([0.0; 2]), Some(Position::Degrees { .. })) {
        return Err(not_found("the model's survey had no latitude and longitude; use /v1/locate"));
    }
    let scans = Survey::from_iter([scan]);
    let mut fixes =
        service.locate_with(&model, &scans, posted.sender).map_err(Refusal::internal)?;
    let fix = fixes.pop().unwrap_or(Fix::NO_SIGNAL);
    let FixRecord { lat: Some(lat), lon: Some(lng), radius, .. } = FixRecord::new(1, &fix, false)
    else {
        return Err(not_found("Not found"));
    };
    // Clients need a radius. An uncalibrated model can only vouch for being on the site.
    let accuracy = radius.unwrap_or_else(|| span(model.locator.site()));
    Ok(Json(json!({ "location": { "lat": lat, "lng": lng }, "accuracy": accuracy }))
        .into_response())
}

/// A bound on the metres between any two surveyed points.
fn span(site: &Site) -> f64 {
    let reach =
        site.points().iter().map(|point| point.xy[0].hypot(point.xy[1])).fold(1.0, f32::max);
    (2.0 * reach).ceil().into()
}

fn not_found(message: &str) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, "notFound", message).in_domain("geolocation")
}
