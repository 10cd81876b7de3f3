//! Keeping the broker's retained messages in step with the roster.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use rumqttc::{AsyncClient, PublishOptions, QoS};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};
use wifix::Location;
use wifix::live::{Sighting, Whereabouts};

use super::Failure;
use super::topics::{HOME_ASSISTANT_STATUS, Topics, id};
use crate::Service;
use crate::device::DeviceRecord;
use crate::events::Event;

/// A position that has shifted by fewer metres than this is not published again.
const LEAST_MOVE: f64 = 1.0;

/// Each device leaves retained messages behind, and anyone who can post can invent devices.
const MAX_DEVICES: usize = 10_000;

/// A message from the broker.
pub(super) struct Notice {
    pub topic: String,
    pub payload: Vec<u8>,
    pub is_retained: bool,
}

pub(super) struct Publisher {
    service: Service,
    topics: Topics,
    /// What was last published of each device that is remembered, by its id.
    published: BTreeMap<String, Sighting>,
    /// The id of each device that has ever been published.
    admitted: HashSet<String>,
    /// Devices that an earlier run left in a room. They are away unless heard from by `deadline`.
    left_over: BTreeMap<String, Sighting>,
    deadline: Instant,
}

impl Publisher {
    pub fn new(service: Service, topics: Topics) -> Self {
        let deadline = Instant::now()
            + Duration::from_secs_f64(service.settings().tracks.idle_seconds.min(1e9));
        Self {
            service,
            topics,
            published: BTreeMap::new(),
            admitted: HashSet::new(),
            left_over: BTreeMap::new(),
            deadline,
        }
    }

    /// Publishes on a new connection until the service stops.
    pub async fn run(
        &mut self,
        client: &AsyncClient,
        mut notices: UnboundedReceiver<Notice>,
    ) -> Result<(), Failure> {
        let mut events = self.service.events().subscribe();
        self.catch_up(client, true).await?;
        retain(client, self.topics.status(), "online").await?;
        client.subscribe(HOME_ASSISTANT_STATUS, QoS::AtMostOnce).await?;
        client.subscribe(self.topics.device("+"), QoS::AtMostOnce).await?;
        let mut stopping = std::pin::pin!(self.service.stopping());
        loop {
            tokio::select! {
                event = events.recv() => match event {
                    Ok(Event::Device(seen)) => self.publish(client, seen, false).await?,
                    Ok(Event::Reset) | Err(_) => {
                        events = events.resubscribe();
                        self.catch_up(client, false).await?;
                    }
                    Ok(_) => {}
                },
                Some(notice) = notices.recv() => self.take(client, notice).await?,
                () = sleep_until(self.deadline), if !self.left_over.is_empty() => {
                    for seen in std::mem::take(&mut self.left_over).into_values() {
                        self.publish(client, seen, false).await?;
                    }
                }
                () = &mut stopping => break,
            }
        }
        retain(client, self.topics.status(), "offline").await?;
        Ok(client.disconnect().await?)
    }

    async fn take(&mut self, client: &AsyncClient, notice: Notice) -> Result<(), Failure> {
        if notice.topic == HOME_ASSISTANT_STATUS {
            return if notice.payload == b"online" {
                self.catch_up(client, true).await
            } else {
                Ok(())
            };
        }
        let message: Value = serde_json::from_slice(&notice.payload).unwrap_or_default();
        if let Some(device) = message["device"].as_str().map(Into::into)
            && notice.is_retained
            && message["state"] != "away"
            && !self.published.contains_key(&id(&device))
        {
            self.left_over.insert(
                id(&device),
                Sighting { device, whereabouts: Whereabouts::Forgotten, age: 0.0 },
            );
        }
        Ok(())
    }

    fn admit(&mut self, id: &str) -> bool {
        if self.admitted.len() < MAX_DEVICES
            && self.admitted.insert(id.into())
            && self.admitted.len() == MAX_DEVICES
        {
            tracing::warn!(limit = MAX_DEVICES, "no further device is published to MQTT");
        }
        self.admitted.contains(id)
    }

    /// Publishes what has changed unseen, or everything if the other side may have lost it.
    async fn catch_up(&mut self, client: &AsyncClient, is_forced: bool) -> Result<(), Failure> {
        let forgotten =
            |seen: &Sighting| Sighting { whereabouts: Whereabouts::Forgotten, ..seen.clone() };
        let mut now = BTreeMap::from_iter(
            self.published.iter().map(|(id, seen)| (id.clone(), forgotten(seen))),
        );
        let present = self.service.roster().latest(usize::MAX);
        now.extend(present.into_iter().map(|seen| (id(&seen.device), seen)));
        for seen in now.into_values() {
            self.publish(client, seen, is_forced).await?;
        }
        Ok(())
    }

    async fn publish(
        &mut self,
        client: &AsyncClient,
        seen: Sighting,
        is_forced: bool,
    ) -> Result<(), Failure> {
        let id = id(&seen.device);
        if !self.admit(&id) {
            return Ok(());
        }
        let last = self.published.get(&id).filter(|_| !is_forced);
        if last.is_some_and(|last| is_unchanged(&last.whereabouts, &seen.whereabouts)) {
            return Ok(());
        }
        let is_forgotten = seen.whereabouts == Whereabouts::Forgotten;
        let mut record = DeviceRecord::new(&seen);
        record.state = if is_forgotten { "away" } else { record.state };
        let mut message = json!(record);
        message["where"] = record.whereabouts().into();
        // The state goes first, so that a new sensor does not start on an old one.
        retain(client, self.topics.device(&id), message).await?;
        if last.is_none() {
            let (topic, message) = self.topics.discovery(&id, &record.device);
            retain(client, topic, message).await?;
        }
        self.left_over.remove(&id);
        if is_forgotten {
            self.published.remove(&id)
        } else {
            self.published.insert(id, seen)
        };
        Ok(())
    }
}

fn is_unchanged(last: &Whereabouts, now: &Whereabouts) -> bool {
    let (Whereabouts::Located { location: last, .. }, Whereabouts::Located { location: now, .. }) =
        (last, now)
    else {
        return last == now;
    };
    let moved = last.position.zip(now.position).and_then(|(last, now)| last.distance(now));
    let position =
        if moved.is_some_and(|metres| metres < LEAST_MOVE) { now.position } else { last.position };
    Location { position, ..last.clone() } == *now
}

async fn retain(
    client: &AsyncClient,
    topic: String,
    message: impl ToString,
) -> Result<(), Failure> {
    Ok(client
        .publish(topic, message.to_string(), PublishOptions::at_least_once().retained())
        .await?)
}
