//! Publishing devices to an MQTT broker.
//!
//! It only listens to the service's events, so a slow broker or none holds up no fix. Each
//! connection starts from the present state, and no backlog of old ones is replayed.

mod broker;
mod publisher;
mod topics;

use std::convert::Infallible;
use std::time::Duration;

use rumqttc::{AsyncClient, Event, EventLoop, Incoming, LastWill, Outgoing, QoS};
use tokio::sync::mpsc;

pub use self::broker::Mqtt;
use self::publisher::{Notice, Publisher};
use self::topics::Topics;
use crate::Service;

type Failure = Box<dyn std::error::Error + Send + Sync>;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
const QUEUED_MESSAGES: usize = 64;

/// Keeps a connection up until the service stops.
pub(crate) async fn run(service: Service, broker: Mqtt) {
    let topics = Topics::new(broker.site().unwrap_or(&service.settings().title));
    let mut options = broker.options(topics.client());
    options.set_last_will(LastWill::new(topics.status(), "offline", QoS::AtLeastOnce, true));
    let mut publisher = Publisher::new(service.clone(), topics);
    let (mut pause, mut last_cause) = (FIRST_PAUSE, String::new());
    while !service.is_stopping() {
        let (client, mut connection) =
            AsyncClient::builder(options.clone()).capacity(QUEUED_MESSAGES).build();
        let outcome = match tokio::select! { ack = connection.poll() => ack, () = service.stopping() => return }
        {
            Ok(_) => {
                tracing::info!("connected to the MQTT broker");
                (pause, last_cause) = (FIRST_PAUSE, String::new());
                let (notify, notices) = mpsc::unbounded_channel();
                tokio::select! {
                    outcome = drive(&mut connection, notify) => outcome,
                    Err(cause) = publish(&mut publisher, &client, notices) => Err(cause),
                }
            }
            Err(cause) => Err(cause.into()),
        };
        let Err(cause) = outcome.map_err(|cause| cause.to_string()) else { return };
        if cause != last_cause {
            tracing::warn!(cause, "no connection to the MQTT broker; trying again");
        }
        tokio::select! { () = tokio::time::sleep(pause) => {}, () = service.stopping() => {} }
        (pause, last_cause) = ((2 * pause).min(LONGEST_PAUSE), cause);
    }
}

async fn publish(
    publisher: &mut Publisher,
    client: &AsyncClient,
    notices: mpsc::UnboundedReceiver<Notice>,
) -> Result<Infallible, Failure> {
    publisher.run(client, notices).await?;
    // The connection ends once it has sent the farewell.
    std::future::pending().await
}

/// Moves packets until the connection fails, or has been closed on purpose.
async fn drive(
    connection: &mut EventLoop,
    notify: mpsc::UnboundedSender<Notice>,
) -> Result<(), Failure> {
    loop {
        match connection.poll().await? {
            Event::Incoming(Incoming::Publish(message)) => {
                let topic = String::from_utf8_lossy(&message.topic).into_owned();
                _ = notify.send(Notice {
                    topic,
                    payload: message.payload.into(),
                    is_retained: message.retain,
                });
            }
            Event::Outgoing(Outgoing::Disconnect) => return Ok(()),
            _ => {}
        }
    }
}
