//! `POST /v1/geolocate`, in the format of Google and Ichnaea.

use axum::Json;
use axum::extract::State;

use axum::response::{IntoResponse, Response};
use serde_json::json;
use wifix::ingest::{ErrorKind, Omission, Request, read_request};
use wifix::{Fix, FixRecord, Labels, Position, Site, Status};

use super::body::Posted;
use crate::Service;
use crate::error::Refusal;

pub(super) async fn geolocate(
    State(service): State<Service>,
    posted: Posted,
) -> Result<Response, Refusal> {
    posted.answer_with(move |posted| answer(&service, posted)).await
}

fn answer(service: &Service, posted: &Posted) -> Result<Response, Refusal> {
    let Request { mut scans, notes, .. } =
        read_request(&posted.text()?).map_err(|cause| match cause.kind {
            // In this format an empty body, or one with cell towers alone, is a normal request.
            ErrorKind::Empty(_) => not_found("the request has no Wi-Fi readings"),
            _ => Refusal::malformed(cause),
        })?;
    let count = scans.len();
    let [labels] = scans.labels_mut() else {
        return Err(Refusal::malformed(format!("it has {count} scans; /v1/locate takes several")));
    };
    // These clients ask about themselves, and are neither tracked nor shown on the page.
    *labels = Labels::default();
    let model = service.model().ok_or_else(|| not_found("there is no model yet"))?;
    if !matches!(model.locator.site().position([0.0; 2]), Some(Position::Degrees { .. })) {
        return Err(not_found("the model's survey had no latitude and longitude; use /v1/locate"));
    }
    let mut fixes =
        service.locate_with(Some(&model), &scans, posted.sender).map_err(Refusal::internal)?.fixes;
    let fix = fixes.pop().unwrap_or(Fix::NO_SIGNAL);
    let FixRecord { lat: Some(lat), lon: Some(lng), radius, .. } = FixRecord::new(1, &fix, false)
    else {
        return Err(not_found(match fix.status {
            Status::NoSignal if !scans.readings(0).is_empty() => {
                "the model knows none of these access points"
            }
            Status::NoSignal if notes.omitted(Omission::NoStrength) > 0 => {
                "no access point has a `signalStrength`, which a fingerprint needs"
            }
            Status::NoSignal => "the request has no Wi-Fi readings",
            _ => "the scan is unlike any in the survey",
        }));
    };
    // Clients need a radius. An uncalibrated model can only vouch for being on the site.
    let accuracy = radius.unwrap_or_else(|| span(model.locator.site()));
    Ok(Json(json!({ "location": { "lat": lat, "lng": lng }, "accuracy": accuracy }))
        .into_response())
}

/// A bound on the metres between any two surveyed points.
fn span(site: &Site) -> f64 {
    (2.0 * site.points().reach().max(1.0)).ceil().into()
}

fn not_found(message: &str) -> Refusal {
    Refusal::not_found(message).in_domain("geolocation")
}
