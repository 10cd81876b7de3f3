//! Giving floor plans, and keeping new ones beside the survey.

use axum::body::Bytes;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use wifix::eval::FloorPlan;
use wifix::{Label, Location};
use wifix_survey::{PlanFolder, Spot};

use super::body::{self, Checked};
use crate::Service;
use crate::error::Refusal;
use crate::events::Event;
use crate::learning::{Learning, check_names};

/// An image may take this many client timeouts to arrive.
const UPLOAD_TIMEOUTS: u32 = 6;
/// An SVG image that is opened on its own may run no script.
const IMAGE_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

#[derive(Deserialize)]
pub(super) struct Level {
    floor: Option<Label>,
    building: Option<Label>,
}

impl Level {
    fn location(self) -> Result<Location, Refusal> {
        check_names([&self.floor, &self.building].into_iter().flatten().map(Label::as_str))?;
        Ok(Spot { floor: self.floor, building: self.building, ..Spot::default() }.location()?)
    }
}

#[derive(Deserialize)]
pub(super) struct Edges {
    left: f64,
    bottom: f64,
    right: f64,
    top: f64,
}

pub(super) async fn image(
    State(service): State<Service>,
    Checked(Path(name)): Checked<Path<String>>,
) -> Result<impl IntoResponse, Refusal> {
    let plans = service.plans().all();
    let shown = plans.iter().find(|shown| shown.image_name == name);
    let plan = &shown.ok_or_else(|| Refusal::not_found("there is no such plan"))?.plan;
    // Its name goes by its bytes.
    let headers = [
        (CONTENT_TYPE, plan.media_type()),
        (CONTENT_SECURITY_POLICY, IMAGE_POLICY),
        (CACHE_CONTROL, "private, max-age=86400, immutable"),
    ];
    Ok((headers, Bytes::from_owner(plan.image().clone())))
}

pub(super) async fn put(
    State(service): State<Service>,
    Checked(Query(level)): Checked<Query<Level>>,
    Checked(Query(Edges { left, bottom, right, top })): Checked<Query<Edges>>,
    request: Request,
) -> Result<StatusCode, Refusal> {
    Learning::of(&service)?;
    let (level, patience) =
        (level.location()?, service.settings().client_timeout * UPLOAD_TIMEOUTS);
    let image = body::read(request, FloorPlan::MAX_BYTES, patience).await?;
    let put = move |folder: &PlanFolder| {
        let mut plan =
            FloorPlan::new(&image, [left, bottom, right, top]).map_err(Refusal::conflict)?;
        (plan.floor, plan.building) = (level.floor, level.building);
        Ok(folder.put(&plan)?)
    };
    change(&service, put).await
}

pub(super) async fn remove(
    State(service): State<Service>,
    Checked(Query(level)): Checked<Query<Level>>,
) -> Result<StatusCode, Refusal> {
    let Location { floor, building, .. } = level.location()?;
    change(&service, move |folder| Ok(folder.remove(&floor, &building)?)).await
}

async fn change(
    service: &Service,
    change: impl FnOnce(&PlanFolder) -> Result<(), Refusal> + Send + 'static,
) -> Result<StatusCode, Refusal> {
    let work = |service: &Service, _: &Learning| {
        change(&service.plans().folder)?;
        service.plans().refresh();
        service.events().send(Event::Site);
        Ok(StatusCode::NO_CONTENT)
    };
    Learning::on_disk(service, work).await
}
