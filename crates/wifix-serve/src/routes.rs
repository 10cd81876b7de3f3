//! Every path, and what is done for every request.

mod body;
mod devices;
mod events;
mod find3;
mod geolocate;
mod locate;
mod page;
mod plans;
mod survey;
mod views;

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any, get, post, put};
use axum::{Json, Router};
use serde_json::json;

pub(crate) use self::find3::without_double_slash;
use crate::Service;
use crate::error::Refusal;
use crate::guard::{self, Role};

pub(crate) const PAGE: &str = "/";
/// Ichnaea's path, and Google's.
pub(crate) const GEOLOCATE: [&str; 2] = ["/v1/geolocate", "/geolocation/v1/geolocate"];
pub(crate) const FIND3: &str = "/find3";
pub(crate) const FIND3_WITH_TOKEN: &str = "/find3/{token}";

/// The OpenAPI document that the service serves at `/openapi.json`.
pub const OPENAPI: &str = include_str!("openapi.json");

/// A path, who may use it, and what answers it.
type Route = (&'static str, Role, MethodRouter<Service>);

fn routes() -> [Route; 21] {
    use Role::*;
    [
        // A load balancer's probe has no token, and learns nothing.
        ("/healthz", Anyone, get(Json(json!({ "status": "ok" })))),
        ("/v1/locate", Scanner, post(locate::locate)),
        ("/v1/learn", Scanner, post(survey::learn)),
        (GEOLOCATE[0], Scanner, post(geolocate::geolocate)),
        (GEOLOCATE[1], Scanner, post(geolocate::geolocate)),
        ("/v1/devices", Owner, get(devices::list)),
        ("/v1/devices/{name}", Owner, get(devices::one)),
        ("/v1/events", Owner, get(events::events)),
        ("/v1/health", Owner, get(views::health)),
        ("/v1/site", Owner, get(views::site)),
        ("/v1/plans/{image}", Owner, get(plans::image)),
        ("/v1/survey", Owner, get(survey::summary)),
        ("/v1/survey/edits", Owner, post(survey::edit)),
        ("/v1/survey/undo", Owner, post(survey::undo)),
        ("/v1/survey/plan", Owner, put(plans::put).delete(plans::remove)),
        ("/v1/survey/recordings/{name}", Owner, put(survey::start).delete(survey::stop)),
        ("/metrics", Owner, get(views::metrics)),
        ("/openapi.json", Owner, get(([(CONTENT_TYPE, "application/json")], OPENAPI))),
        (PAGE, Owner, page::index()),
        ("/page.css", Owner, page::style()),
        ("/scripts/{name}", Owner, get(page::script)),
    ]
}

/// These follow either of FIND3's base addresses.
fn find3_routes() -> [Route; 7] {
    use Role::*;
    [
        ("/data", Scanner, post(find3::data)),
        ("/passive", Scanner, post(find3::passive)),
        ("/ping", Scanner, get("pong")),
        ("/now", Scanner, get(find3::now)),
        ("/ws", Scanner, get(find3::socket)),
        ("/view/location/{family}/{device}", Scanner, get(find3::view)),
        ("/api/v1/location_basic/{family}/{device}", Owner, get(find3::location)),
    ]
}

pub(crate) fn router(service: &Service) -> Router {
    let wrong_method = async || {
        Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "methodNotAllowed",
            "this path does not take that method",
        )
    };
    let wrong_path = async || Refusal::not_found("there is no such path; /openapi.json lists them");
    let attended = |path: &str, least, route: MethodRouter<Service>| {
        route.layer(middleware::from_fn_with_state((service.clone(), path.into(), least), attend))
    };
    let fallback = attended("other", Role::Owner, any(wrong_path)).with_state(service.clone());
    let mut router = Router::new().fallback_service(fallback);
    for (base, routes) in [
        ("", routes().to_vec()),
        (FIND3, find3_routes().into()),
        (FIND3_WITH_TOKEN, find3_routes().into()),
    ] {
        for (path, least, route) in routes {
            let path = format!("{base}{path}");
            router = router.route(&path, attended(&path, least, route.fallback(wrong_method)));
        }
    }
    router.with_state(service.clone())
}

/// Guards, counts and logs a request. The log gets its route's pattern, and nothing of its own.
async fn attend(
    State((service, route, least)): State<(Service, Arc<str>, Role)>,
    mut request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let mut response = match guard::admit(&request, &route, least, service.settings()) {
        Ok(role) => {
            request.extensions_mut().insert(role);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };
    if route.starts_with(FIND3) {
        find3::reshape_refusal(&mut response);
    }
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    let (status, took) = (response.status().as_u16(), start.elapsed());
    tracing::debug!(route = &*route, status, microseconds = took.as_micros() as u64, "request");
    service.metrics().count_request(route, status, took);
    response
}
