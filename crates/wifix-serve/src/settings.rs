//! What an operator may choose, and the limits that are fixed.

use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use subtle::ConstantTimeEq;
use wifix::live::TrackLimits;

use crate::{Error, Result};

/// The largest request body, in bytes.
pub const MAX_BODY_BYTES: usize = 1 << 20;
/// The most scans in one request.
pub const MAX_SCANS: usize = 1000;
/// The longest name of a device, in characters.
pub const MAX_DEVICE_CHARS: usize = 128;
/// The most open connections. Further ones wait to be accepted.
pub const MAX_CONNECTIONS: usize = 2048;

/// How the service runs.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Where to listen. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// What clients must present. Only a loopback address may go without.
    pub token: Option<Token>,
    /// Whether faulty access points are left out of fixes, as well as reported.
    pub distrust: bool,
    /// How long a client may take to send a request's head, to send its body, or to read a reply.
    pub client_timeout: Duration,
    /// How many devices are tracked, and for how long.
    pub tracks: TrackLimits,
    /// What the page calls the site.
    pub title: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            token: None,
            distrust: true,
            client_timeout: Duration::from_secs(10),
            tracks: TrackLimits::default(),
            title: String::new(),
        }
    }
}

/// A shared secret. It cannot be printed, and is compared in constant time.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub(crate) fn matches(&self, offered: &[u8]) -> bool {
        self.0.as_bytes().ct_eq(offered).into()
    }

    pub(crate) fn is_short(&self) -> bool {
        self.0.len() < 16
    }
}

impl FromStr for Token {
    type Err = Error;

    /// Space around the token, such as a file's last line break, is ignored.
    fn from_str(text: &str) -> Result<Self> {
        let word = text.trim();
        let is_usable = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
        is_usable.then(|| Self(word.into())).ok_or(Error::BadToken)
    }
}

impl std::fmt::Debug for Token {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Token(..)")
    }
}
