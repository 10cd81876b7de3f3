//! The routes that only read: health, the site's map and metrics.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use wifix::{Point, Position};

use crate::Service;
use crate::error::Refusal;
use crate::health::DatedReport;
use crate::model::{Loaded, to_centimetre};
use crate::plans::Shown;

pub(super) async fn health(State(service): State<Service>) -> Result<Json<Value>, Refusal> {
    Ok(Json(report(&service).await?.to_json()))
}

pub(super) async fn metrics(State(service): State<Service>) -> Result<impl IntoResponse, Refusal> {
    let health = report(&service).await?.report;
    let devices = service.roster().device_count();
    let text = service.metrics().render(devices, &health);
    Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}

/// Waits for the monitor away from the threads that serve connections.
async fn report(service: &Service) -> Result<DatedReport, Refusal> {
    let Some(model) = service.model() else { return Ok(DatedReport::default()) };
    tokio::task::spawn_blocking(move || model.health().report()).await.map_err(Refusal::internal)
}

pub(super) async fn site(State(service): State<Service>) -> Json<Value> {
    let model = service.model();
    let model = model.as_deref();
    let site = model.map(|model| model.locator.site());
    let points = model.iter().flat_map(|&model| {
        model.locator.site().points().iter().map(move |&point| whereabouts(model, point))
    });
    let (points, positions): (Vec<_>, Vec<_>) = points.unzip();
    let levels = model.iter().flat_map(|model| &model.levels);
    Json(json!({
        "model": model.map_or(0, |model| model.version),
        "title": service.settings().title,
        "learns": service.learning().is_some(),
        "coordinates": site.is_some_and(|site| site.points().has_coordinates()),
        "degrees": matches!(site.and_then(|site| site.position([0.0; 2])), Some(Position::Degrees { .. })),
        "levels": Vec::from_iter(levels.map(|[building, floor]| json!({ "building": building, "floor": floor }))),
        "places": model.map(places).unwrap_or_default(),
        "points": points,
        "positions": positions,
        "plans": Vec::from_iter(service.plans().all().iter().map(plan)),
    }))
}

/// Each named place, at the middle of its points.
fn places(model: &Loaded) -> Vec<Value> {
    let site = model.locator.site();
    let mut areas: BTreeMap<u32, Vec<Point>> = BTreeMap::new();
    site.points().iter().for_each(|&point| areas.entry(point.area).or_default().push(point));
    let place = |points: Vec<Point>| {
        let mean = |axis: usize| {
            points.iter().map(|point| point.xy[axis]).sum::<f32>() / points.len() as f32
        };
        let (map, position) = whereabouts(model, Point { xy: [0, 1].map(mean), ..points[0] });
        Some(json!({ "name": site.location(points[0]).place?, "map": map, "position": position }))
    };
    areas.into_values().filter_map(place).collect()
}

/// A point's level with its metres from the site's centre, and its coordinates in the survey.
fn whereabouts(model: &Loaded, point: Point) -> (Value, Option<[f64; 2]>) {
    let [east, north] = point.xy.map(f64::from).map(to_centimetre);
    let axes = |(Position::Metres { x, y } | Position::Degrees { lat: y, lon: x })| [x, y];
    (json!([point.level, east, north]), model.locator.site().position(point.xy).map(axes))
}

fn plan(Shown { plan, image_name, is_kept }: &Shown) -> Value {
    let (floor, building) = (&plan.floor, &plan.building);
    json!({ "image": image_name, "edges": plan.edges(), "floor": floor, "building": building, "kept": is_kept })
}
