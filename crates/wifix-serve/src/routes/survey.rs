//! Adding to the survey, editing it, and what it covers.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wifix::ingest::{Recorded, Stamp, SurveyFile, read_labelled_request};
use wifix::{Label, Location, Position, Survey};
use wifix_survey::{Edit, Spot};

use super::body::{Checked, Posted};
use super::locate::check_limits;
use crate::Service;
use crate::error::Refusal;
use crate::events::Event;
use crate::learning::{Learning, check_location, check_names};

const MOST_SCANS_A_RECORDING: usize = 100;

type Reply = Result<Json<Value>, Refusal>;

pub(super) async fn learn(State(service): State<Service>, posted: Posted) -> Reply {
    let work = move |service: &Service, learning: &Learning| {
        let scans = read_labelled_request(&posted.text()?).map_err(Refusal::malformed)?.scans;
        check_limits(&scans)?;
        let outcomes = learning.append(service, scans.scans().collect())?;
        let repeats = outcomes.iter().filter(|&&outcome| outcome == Recorded::Repeat).count();
        Ok(Json(json!({ "recorded": outcomes.len() - repeats, "repeats": repeats })))
    };
    Learning::on_disk(&service, work).await
}

pub(super) async fn summary(State(service): State<Service>) -> Reply {
    let work = |service: &Service, learning: &Learning| {
        let (file, progress) = (learning.file()?, learning.progress.lock().clone());
        let stamp = Some(Stamp::of_path(file.path()));
        Ok(Json(json!({
            "scans": file.scans().len(),
            "points": points(file.scans()),
            "model": service.model().map_or(0, |model| model.version),
            "training": progress.learnt != stamp,
            "measuring": progress.measured != stamp,
            "problem": progress.problem,
            "accuracy": progress.accuracy,
            "last_edit": wifix_survey::last_edit(file.path())?,
            "recordings": learning.recordings.all(),
        })))
    };
    Learning::on_disk(&service, work).await
}

#[derive(Serialize)]
struct SurveyedPoint {
    at: Spot,
    scans: usize,
}

/// In the order in which they were first surveyed.
fn points(survey: &Survey) -> Vec<SurveyedPoint> {
    let (mut numbers, mut points) = (BTreeMap::new(), Vec::new());
    for labels in survey.labels() {
        let key = (
            labels.position.map(Position::to_bits),
            &labels.place,
            &labels.floor,
            &labels.building,
        );
        let number = *numbers.entry(key).or_insert_with(|| {
            points.push(SurveyedPoint { at: Location::from(labels).into(), scans: 0 });
            points.len() - 1
        });
        points[number].scans += 1;
    }
    points
}

pub(super) async fn edit(State(service): State<Service>, posted: Posted) -> Reply {
    let edit: Edit = posted.json()?;
    check_names(edit.new_names())?;
    change(&service, move |file| wifix_survey::apply(file, &edit)).await
}

pub(super) async fn undo(State(service): State<Service>) -> Reply {
    change(&service, wifix_survey::undo).await
}

async fn change(
    service: &Service,
    change: impl FnOnce(&mut SurveyFile) -> wifix_survey::Result<String> + Send + 'static,
) -> Reply {
    let work = |service: &Service, learning: &Learning| {
        let edit = change(&mut *learning.file()?)?;
        service.events().send(Event::Survey);
        Ok(Json(json!({ "edit": edit })))
    };
    Learning::on_disk(service, work).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Start {
    at: Spot,
    scans: usize,
}

pub(super) async fn start(
    State(service): State<Service>,
    Checked(Path(device)): Checked<Path<Label>>,
    posted: Posted,
) -> Reply {
    let (learning, Start { at, scans }) = (Learning::of(&service)?, posted.json()?);
    let location = at.location()?;
    check_location(&location)?;
    check_names([device.as_str()])?;
    if !(1..=MOST_SCANS_A_RECORDING).contains(&scans) {
        return Err(Refusal::malformed(format!(
            "`scans` must be from 1 to {MOST_SCANS_A_RECORDING}"
        )));
    }
    let recording = learning.recordings.start(device, location, scans)?;
    service.events().send(Event::Survey);
    Ok(Json(json!(recording)))
}

pub(super) async fn stop(
    State(service): State<Service>,
    Checked(Path(device)): Checked<Path<Label>>,
) -> Result<StatusCode, Refusal> {
    if !Learning::of(&service)?.recordings.stop(&device) {
        return Err(Refusal::not_found("that device is not recording"));
    }
    service.events().send(Event::Survey);
    Ok(StatusCode::NO_CONTENT)
}
