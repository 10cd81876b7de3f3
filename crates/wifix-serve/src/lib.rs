//! The HTTP service of wifix.
//!
//! The model is immutable, and each request holds the version that it began with, so a reload or a
//! retraining is the swap of one pointer. Tracks, devices and access point health live beside the
//! model. This crate holds no positioning logic: it reads scans, trains and writes fixes with the
//! command line's own code. It logs through `tracing`, and never a scan, a device's name or a token.
//!
//! ```no_run
//! use wifix_serve::{Server, Settings};
//!
//! Server::bind("site.model", Settings::default())?.run_until_signal(2)?;
//! # Ok::<(), wifix_serve::Error>(())
//! ```

mod allowance;
mod clock;
mod device;
mod error;
mod events;
mod guard;
mod health;
mod learning;
mod metrics;
mod model;
mod mqtt;
mod plans;
mod reload;
mod routes;
mod server;
mod service;
mod settings;
mod socket;
mod upkeep;

pub use error::{Error, Result};
pub use mqtt::Mqtt;
pub use routes::OPENAPI;
pub use server::Server;
pub use service::Service;
pub use settings::{MAX_BODY_BYTES, MAX_CONNECTIONS, MAX_DEVICE_CHARS, MAX_SCANS, Settings, Token};
