//! The routes that only read: health, devices, the site's map and metrics.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use wifix::live::{HealthReport, Sighting};
use wifix::{Fix, FixRecord, Location, Point, Site, Status};

use crate::Service;
use crate::error::Refusal;

/// More would not fit on a map.
const DEVICES_SHOWN: usize = 500;

pub(super) async fn health(State(service): State<Service>) -> Result<Json<HealthReport>, Refusal> {
    report(&service).await.map(Json)
}

pub(super) async fn metrics(State(service): State<Service>) -> Result<impl IntoResponse, Refusal> {
    let health = report(&service).await?;
    let devices = service.model().tracker().device_count();
    let text = service.metrics().render(devices, &health);
    Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}

/// Waits for the monitor away from the threads that serve connections.
async fn report(service: &Service) -> Result<HealthReport, Refusal> {
    let model = service.model();
    tokio::task::spawn_blocking(move || model.health().report()).await.map_err(Refusal::internal)
}

pub(super) async fn devices(State(service): State<Service>) -> Json<Value> {
    let model = service.model();
    let (count, latest) = {
        let tracker = model.tracker();
        (tracker.device_count(), tracker.latest(DEVICES_SHOWN))
    };
    let devices: Vec<_> = latest.iter().map(|seen| device(model.locator.site(), seen)).collect();
    Json(json!({ "model": model.version, "count": count, "devices": devices }))
}

fn device(site: &Site, seen: &Sighting) -> Value {
    let fix = Fix {
        status: Status::Located,
        best_guess: Some(site.location(seen.spot)),
        radius: seen.radius,
        ..Fix::NO_SIGNAL
    };
    let FixRecord { x, y, lat, lon, floor, building, place, radius, .. } =
        FixRecord::new(1, &fix, false);
    json!({
        "device": seen.device, "age": seen.age.round() as u64, "map": on_map(seen.spot),
        "x": x, "y": y, "lat": lat, "lon": lon,
        "floor": floor, "building": building, "place": place, "radius": radius,
    })
}

pub(super) async fn site(State(service): State<Service>) -> Json<Value> {
    let model = service.model();
    let site = model.locator.site();
    let mut levels = vec![json!({ "building": null, "floor": null }); site.points().level_count()];
    let mut areas: BTreeMap<u32, Vec<Point>> = BTreeMap::new();
    site.points().iter().for_each(|&point| areas.entry(point.area).or_default().push(point));
    let mut places = Vec::new();
    for points in areas.values() {
        let Location { building, floor, place, .. } = site.location(points[0]);
        levels[points[0].level as usize] = json!({ "building": building, "floor": floor });
        let xy = [0, 1].map(|axis| {
            points.iter().map(|point| point.xy[axis]).sum::<f32>() / points.len() as f32
        });
        places.extend(
            place.map(|name| json!({ "name": name, "map": on_map(Point { xy, ..points[0] }) })),
        );
    }
    Json(json!({
        "model": model.version,
        "title": service.settings().title,
        "coordinates": site.points().has_coordinates(),
        "levels": levels,
        "places": places,
        "points": site.points().iter().copied().map(on_map).collect::<Vec<_>>(),
    }))
}

/// The level's number, then metres east and north of the site's centre.
fn on_map(point: Point) -> Value {
    let [east, north] = point.xy.map(|metres| (f64::from(metres) * 100.0).round() / 100.0);
    json!([point.level, east, north])
}
