//! The WebSocket from which FIND3's app shows its progress.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Query, State};
use axum::response::Response;
use serde_json::{Map, Value, json};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use wifix::{Fix, FixRecord, Label};

use super::Named;
use super::record::Record;
use crate::Service;
use crate::device::DeviceRecord;
use crate::events::Echo;
use crate::guard::Role;
use crate::routes::body::Checked;

/// A connection whose client has vanished fails when it is written to.
const PING_INTERVAL: Duration = Duration::from_secs(30);
/// Clients send only a greeting.
const MAX_MESSAGE_BYTES: usize = 4096;

pub(in crate::routes) async fn socket(
    State(service): State<Service>,
    Checked(Query(Named { device })): Checked<Query<Named>>,
    Extension(address): Extension<IpAddr>,
    Extension(role): Extension<Role>,
    Checked(upgrade): Checked<WebSocketUpgrade>,
) -> Response {
    let (echoes, is_for_all) = (service.events().echoes.subscribe(), device == Label::from("all"));
    let message = move |echo: &Echo| match (role, &echo.for_scanner) {
        (Role::Owner, _) if is_for_all || echo.device == device => Some(echo.message.clone()),
        (_, Some((sender, message))) if *sender == address && echo.device == device => {
            Some(message.clone())
        }
        _ => None,
    };
    let upgrade = upgrade.read_buffer_size(MAX_MESSAGE_BYTES).max_message_size(MAX_MESSAGE_BYTES);
    upgrade.max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(async move |socket| {
        tokio::select! {
            _ = relay(socket, echoes, message) => {}
            () = service.stopping() => {}
        }
    })
}

async fn relay(
    mut socket: WebSocket,
    mut echoes: Receiver<Arc<Echo>>,
    message: impl Fn(&Echo) -> Option<String>,
) -> Option<()> {
    let mut pings =
        tokio::time::interval_at(tokio::time::Instant::now() + PING_INTERVAL, PING_INTERVAL);
    loop {
        let outgoing = tokio::select! {
            echo = echoes.recv() => match echo {
                Ok(echo) => message(&echo).map(Message::text),
                Err(RecvError::Lagged(_)) => None,
                Err(RecvError::Closed) => return None,
            },
            incoming = socket.recv() => incoming?.ok().map(|_| None)?,
            _ = pings.tick() => Some(Message::Ping(Default::default())),
        };
        if let Some(outgoing) = outgoing {
            socket.send(outgoing).await.ok()?;
        }
    }
}

/// Tells the sockets of a scan.
pub(super) fn echo(service: &Service, record: &Record, fix: &Fix, sender: IpAddr, role: Role) {
    let echoes = &service.events().echoes;
    if echoes.receiver_count() == 0 {
        return;
    }
    let (device, time) = (record.device(), record.time());
    // The app crashes unless `t`, `s.wifi` and `s.bluetooth` are there.
    let message = |[wifi, bluetooth]: [Map<String, Value>; 2], place: &str, guesses: &[Value]| {
        let family = record.family.as_deref().unwrap_or_default();
        let sensors = json!({ "t": time, "f": family, "d": device, "l": place, "s": { "wifi": wifi, "bluetooth": bluetooth } });
        let location = guesses.first().map_or(json!(""), |best| best["location"].clone());
        json!({ "sensors": sensors, "guesses": guesses, "location": location, "time": time })
            .to_string()
    };
    // Behind a proxy every scanner has one address, so it gets only the counts that the app shows.
    let counted = |heard: Map<String, Value>| {
        (1..=heard.len()).map(|number| (number.to_string(), json!(0))).collect()
    };
    let for_scanner =
        (role == Role::Scanner).then(|| (sender, message(record.readings().map(counted), "", &[])));
    let place = record.place().map(|place| place.to_string()).unwrap_or_default();
    let message = message(record.readings(), &place, &guesses(service, &device, fix));
    _ = echoes.send(Arc::new(Echo { device, message, for_scanner }));
}

/// Where the device is, then the next likeliest places.
fn guesses(service: &Service, device: &Label, fix: &Fix) -> Vec<Value> {
    let guess = |place: &str, chance: f64| json!({ "location": place, "probability": chance });
    let seen = service.roster().get(device).as_ref().map(DeviceRecord::new);
    let best = seen.map(|record| guess(&record.whereabouts(), record.confidence.unwrap_or(0.0)));
    let others = FixRecord::new(1, fix, false).alternatives;
    best.into_iter()
        .chain(others.iter().filter_map(|it| Some(guess(it.place?, it.probability))))
        .collect()
}
