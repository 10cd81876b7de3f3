//! Every path, and what is done for every request.

mod body;
mod geolocate;
mod locate;
mod views;

use std::time::Instant;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde_json::json;

use crate::error::Refusal;
use crate::{MAX_BODY_BYTES, Service, guard};

pub(crate) const PAGE: &str = "/";
pub(crate) const HEALTHZ: &str = "/healthz";
/// Ichnaea's path, and Google's.
pub(crate) const GEOLOCATE: [&str; 2] = ["/v1/geolocate", "/geolocation/v1/geolocate"];

/// The OpenAPI document that the service serves at `/openapi.json`.
pub const OPENAPI: &str = include_str!("openapi.json");
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

fn routes() -> [(&'static str, MethodRouter<Service>); 12] {
    [
        ("/v1/locate", post(locate::locate)),
        (GEOLOCATE[0], post(geolocate::geolocate)),
        (GEOLOCATE[1], post(geolocate::geolocate)),
        ("/v1/health", get(views::health)),
        ("/v1/devices", get(views::devices)),
        ("/v1/site", get(views::site)),
        ("/metrics", get(views::metrics)),
        (HEALTHZ, get(Json(json!({ "status": "ok" })))),
        ("/openapi.json", file("application/json", OPENAPI)),
        (PAGE, file("text/html; charset=utf-8", include_str!("page/index.html"))),
        ("/page.css", file("text/css; charset=utf-8", include_str!("page/page.css"))),
        ("/page.js", file("text/javascript; charset=utf-8", include_str!("page/page.js"))),
    ]
}

fn file(kind: &'static str, text: &'static str) -> MethodRouter<Service> {
    get(([(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, PAGE_POLICY)], text))
}

pub(crate) fn router(service: &Service) -> Router {
    let wrong_method = async || {
        Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "methodNotAllowed",
            "this path does not take that method",
        )
    };
    let wrong_path = async || {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "notFound",
            "there is no such path; /openapi.json lists them",
        )
    };
    let attended = |name, route: MethodRouter<Service>| {
        route.layer(middleware::from_fn_with_state((service.clone(), name), attend))
    };
    let mut router = Router::new().fallback_service(
        attended("other", axum::routing::any(wrong_path)).with_state(service.clone()),
    );
    for (path, route) in routes() {
        router = router.route(path, attended(path, route.fallback(wrong_method)));
    }
    router.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).with_state(service.clone())
}

/// Guards, counts and logs a request. The log gets its route, never its query, headers or body.
async fn attend(
    State((service, route)): State<(Service, &'static str)>,
    request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let mut response = match guard::refusal(&request, service.settings().token.as_ref()) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    let (status, took) = (response.status().as_u16(), start.elapsed());
    service.metrics().count_request(route, status, took);
    tracing::debug!(route, status, microseconds = took.as_micros() as u64, "request");
    response
}
