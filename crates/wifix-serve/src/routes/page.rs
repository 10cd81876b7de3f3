//! The files of the live page.

use axum::extract::Path;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};

use super::body::Checked;
use crate::Service;
use crate::error::Refusal;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! scripts {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../page/scripts/", $name)))),*]
    };
}

const SCRIPTS: &[(&str, &str)] = &scripts![
    "api.js",
    "connection.js",
    "choice.js",
    "coverage.js",
    "device-list.js",
    "live-floor.js",
    "dom.js",
    "edits.js",
    "floors.js",
    "health.js",
    "labels.js",
    "main.js",
    "map.js",
    "plan-form.js",
    "recorder.js",
    "state.js",
    "survey.js",
    "text.js",
    "watch.js"
];

fn file(kind: &'static str, text: &'static str) -> impl IntoResponse + Clone + use<> {
    ([(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, POLICY)], text)
}

pub(super) fn index() -> MethodRouter<Service> {
    get(async || file("text/html; charset=utf-8", include_str!("../page/index.html")))
}

pub(super) fn style() -> MethodRouter<Service> {
    get(async || file("text/css; charset=utf-8", include_str!("../page/page.css")))
}

pub(super) async fn script(
    Checked(Path(name)): Checked<Path<String>>,
) -> Result<impl IntoResponse, Refusal> {
    let found = SCRIPTS.iter().find(|script| script.0 == name);
    let (_, text) = found.ok_or_else(|| Refusal::not_found("there is no such script"))?;
    Ok(file("text/javascript; charset=utf-8", text))
}
