//! `POST /v1/locate`

use axum::Json;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use wifix::ingest::{Request, read_request};
use wifix::{Answer, Fix, FixRecord, Scan, Survey};

use super::body::{Checked, Posted};
use crate::error::Refusal;
use crate::guard::Role;
use crate::learning::Learning;
use crate::service::Located;
use crate::{MAX_DEVICE_CHARS, MAX_SCANS, Service};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Options {
    #[serde(default)]
    best_guess: bool,
}

pub(super) async fn locate(
    State(service): State<Service>,
    Checked(Query(Options { best_guess })): Checked<Query<Options>>,
    posted: Posted,
) -> Result<Response, Refusal> {
    let shared = service.clone();
    let (response, to_record) =
        posted.answer_with(move |posted| answer(&shared, posted, best_guess)).await?;
    // The client asked for fixes. A failure to record shows in the recording.
    _ = Learning::record(&service, to_record).await;
    Ok(response)
}

fn answer(
    service: &Service,
    posted: &Posted,
    best_guess: bool,
) -> Result<(Response, Vec<Scan>), Refusal> {
    let Request { scans, are_many, .. } =
        read_request(&posted.text()?).map_err(Refusal::malformed)?;
    check_limits(&scans)?;
    let model = service.model();
    let Located { mut fixes, answers } =
        service.locate_with(model.as_deref(), &scans, posted.sender).map_err(Refusal::internal)?;
    // A tracked fix would tell a scanner where the device that it names has been.
    if let Some(model) = model.filter(|_| posted.role == Role::Scanner) {
        let alone = |answer: Option<Answer>| {
            answer.map_or(Ok(Fix::NO_SIGNAL), |it| model.locator.site().fix(&it))
        };
        fixes =
            answers.into_iter().map(alone).collect::<Result<_, _>>().map_err(Refusal::internal)?;
    }
    let records: Vec<_> =
        (1..).zip(&fixes).map(|(scan, fix)| FixRecord::new(scan, fix, best_guess)).collect();
    let response = if are_many {
        Json(records).into_response()
    } else {
        Json(records.first()).into_response()
    };
    Ok((response, Learning::pick(service, &scans)))
}

pub(super) fn check_limits(scans: &Survey) -> Result<(), Refusal> {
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
