//! `GET /v1/events`: changes, as server-sent events.

use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{self, Sse};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;
use tokio::sync::broadcast::Receiver;

use super::devices::{Device, Devices};
use crate::Service;
use crate::events::Event;

/// A listener that hears nothing for much longer knows that the connection is lost.
const HEARTBEAT: Duration = Duration::from_secs(3);

pub(super) async fn events(State(service): State<Service>) -> impl IntoResponse {
    let (changes, stopping) = (service.events().subscribe(), service.stopping());
    let first = stream::iter([message("devices", Devices::new(&service, None))]);
    let rest = stream::unfold((service, changes), async |(service, mut changes)| {
        Some((next(&service, &mut changes).await, (service, changes)))
    });
    // nginx would hold the events back in a buffer.
    ([("x-accel-buffering", "no")], Sse::new(first.chain(rest).take_until(stopping)))
}

async fn next(service: &Service, changes: &mut Receiver<Event>) -> Result<sse::Event, axum::Error> {
    let notice = |name| message(name, json!({}));
    match tokio::time::timeout(HEARTBEAT, changes.recv()).await {
        Err(_) => notice("ping"),
        Ok(Ok(Event::Device(seen))) => message("device", Device::new(service, &seen)),
        Ok(Ok(Event::Site)) => notice("site"),
        Ok(Ok(Event::Health)) => notice("health"),
        Ok(Ok(Event::Survey)) => notice("survey"),
        // A listener that has fallen behind starts again from the present.
        Ok(Ok(Event::Reset) | Err(_)) => {
            *changes = changes.resubscribe();
            message("devices", Devices::new(service, None))
        }
    }
}

fn message(name: &str, data: impl Serialize) -> Result<sse::Event, axum::Error> {
    sse::Event::default().event(name).json_data(data)
}
