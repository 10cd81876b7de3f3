//! Telling listeners of changes, so that none of them can hold up a request.

use std::net::IpAddr;
use std::sync::Arc;

use tokio::sync::broadcast::{Receiver, Sender};
use wifix::Label;
use wifix::live::Sighting;

/// A listener that falls further behind misses events, and must look at the present state.
const BACKLOG: usize = 4096;

/// A change.
#[derive(Clone)]
pub(crate) enum Event {
    Device(Sighting),
    /// Every device has changed.
    Reset,
    /// The model or the plans.
    Site,
    Health,
    /// Its scans, its recordings, or how far it has been learnt.
    Survey,
}

/// What FIND3's WebSocket says of one scan.
pub(crate) struct Echo {
    pub device: Label,
    pub message: String,
    /// If the scanners' token posted it: from where, and the message with nothing of its location.
    pub for_scanner: Option<(IpAddr, String)>,
}

pub(crate) struct Events {
    changes: Sender<Event>,
    pub echoes: Sender<Arc<Echo>>,
}

impl Default for Events {
    fn default() -> Self {
        Self { changes: Sender::new(BACKLOG), echoes: Sender::new(BACKLOG / 16) }
    }
}

impl Events {
    pub fn send(&self, event: Event) {
        // It fails if nobody is listening.
        _ = self.changes.send(event);
    }

    pub fn subscribe(&self) -> Receiver<Event> {
        self.changes.subscribe()
    }
}
