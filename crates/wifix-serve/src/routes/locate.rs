//! `POST /v1/locate`

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use wifix::ingest::Request;
use wifix::{FixRecord, Survey};

use super::body::Posted;
use crate::error::Refusal;
use crate::{MAX_DEVICE_CHARS, MAX_SCANS, Service};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Options {
    #[serde(default)]
    best_guess: bool,
}

pub(super) async fn locate(
    State(service): State<Service>,
    options: Result<Query<Options>, QueryRejection>,
    posted: Posted,
) -> Result<Response, Refusal> {
    let best_guess = options.map_err(|cause| Refusal::malformed(cause.body_text()))?.best_guess;
    posted.answer_with(move |posted| answer(&service, posted, best_guess)).await
}

fn answer(service: &Service, posted: &Posted, best_guess: bool) -> Result<Response, Refusal> {
    let Request { scans, are_many, .. } = posted.scans()?.map_err(Refusal::malformed)?;
    check_limits(&scans)?;
    let fixes = service.locate(&scans, posted.sender).map_err(Refusal::internal)?;
    let records: Vec<_> =
        (1..).zip(&fixes).map(|(scan, fix)| FixRecord::new(scan, fix, best_guess)).collect();
    Ok(if are_many { Json(records).into_response() } else { Json(records.first()).into_response() })
}

fn check_limits(scans: &Survey) -> Result<(), Refusal> {
    let mut devices = scans.labels().iter().filter_map(|labels| labels.device.as_ref());
    let reason = if scans.len() > MAX_SCANS {
        format!("{} scans are over the limit of {MAX_SCANS}", scans.len())
    } else if devices.any(|name| name.as_str().chars().count() > MAX_DEVICE_CHARS) {
        format!("`device` is longer than {MAX_DEVICE_CHARS} characters")
    } else {
        return Ok(());
    };
    Err(Refusal::malformed(reason))
}
