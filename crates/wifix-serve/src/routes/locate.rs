//! `POST /v1/locate`

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::Value;
use wifix::{FixRecord, Scan, Survey, ingest};

use super::body::Posted;
use super::fields::{self, Field, STRENGTH, is_strength};
use crate::error::Refusal;
use crate::{MAX_DEVICE_CHARS, MAX_SCANS, Service};

const SHAPE: &str = r#"a scan is {"readings":{"<access point>":-58}}"#;
const TIME: &str = "seconds since 1970, or like 2025-03-03T09:00:00Z";
const FIELDS: [Field; 3] = [
    ("readings", "an object", Value::is_object),
    ("device", "a name", |name| name.is_string() || name.is_number()),
    ("time", TIME, |time| time.is_string() || time.is_number()),
];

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
    if posted.is_blank() {
        return Err(Refusal::malformed(format!("the body is empty; {SHAPE}")));
    }
    let document = posted.json()?;
    let is_batch = document.is_array();
    let fixes = service.locate(&scans(document)?, posted.sender).map_err(Refusal::internal)?;
    let records: Vec<_> =
        (1..).zip(&fixes).map(|(scan, fix)| FixRecord::new(scan, fix, best_guess)).collect();
    Ok(if is_batch { Json(records).into_response() } else { Json(records.first()).into_response() })
}

fn scans(document: Value) -> Result<Survey, Refusal> {
    let items = if let Value::Array(items) = document { items } else { vec![document] };
    if items.is_empty() {
        return Err(Refusal::malformed("the array holds no scans"));
    }
    if items.len() > MAX_SCANS {
        return Err(Refusal::malformed(format!(
            "{} scans are over the limit of {MAX_SCANS}",
            items.len()
        )));
    }
    let numbered = |(number, item)| {
        scan(item).map_err(|cause| Refusal::malformed(format!("scan {number}: {cause}")))
    };
    (1..).zip(items).map(numbered).collect()
}

fn scan(mut item: Value) -> Result<Scan, String> {
    let readings = item["readings"].as_object().ok_or(SHAPE)?;
    if let Some((name, _)) = readings.iter().find(|(_, value)| !is_strength(value)) {
        return Err(format!("the reading of {name:?} must be {STRENGTH}"));
    }
    fields::keep(&mut item, &FIELDS)?;
    let scan = ingest::scan_from_json(&item).map_err(|cause| cause.to_string())?;
    if scan.labels.time.is_none() && !item["time"].is_null() {
        return Err(format!("`time` must be {TIME}"));
    }
    if item["device"].as_str().is_some_and(|name| name.chars().count() > MAX_DEVICE_CHARS) {
        return Err(format!("`device` is longer than {MAX_DEVICE_CHARS} characters"));
    }
    Ok(scan)
}
