//! What an operator may choose, and the limits that are fixed.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use subtle::ConstantTimeEq;
use wifix::eval::FloorPlan;
use wifix::live::TrackLimits;

use crate::{Error, Mqtt, Result, guard};

/// The largest request body, in bytes.
pub const MAX_BODY_BYTES: usize = 1 << 20;
/// The most scans in one request.
pub const MAX_SCANS: usize = 1000;
/// The longest name of a device, or of anything that is learnt, in characters.
pub const MAX_DEVICE_CHARS: usize = 128;
/// The most open connections. Further ones wait to be accepted.
pub const MAX_CONNECTIONS: usize = 2048;

/// The most scans in a survey that the service adds to.
pub(crate) const MAX_SURVEY_SCANS: usize = 100_000;
/// The most access points in such a survey.
pub(crate) const MAX_SURVEY_ACCESS_POINTS: usize = 20_000;
/// The largest survey that the service learns, in bytes.
pub(crate) const MAX_SURVEY_BYTES: u64 = 128 << 20;
/// The most readings in a scan that is learnt.
pub(crate) const MAX_READINGS: usize = 1000;
/// The most scans that are learnt in a second. Up to [`MAX_SCANS`] can be saved up.
pub(crate) const LEARNT_A_SECOND: f64 = 50.0;

/// How the service runs.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Where to listen. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// What clients must present. Only a loopback address may go without.
    pub token: Option<Token>,
    /// A second token, with which a scanner can post scans and do nothing else.
    pub scanner_token: Option<Token>,
    /// The JSON Lines survey to add to and learn from. Without one, the service writes nothing.
    pub survey: Option<PathBuf>,
    /// Floor plans to show, besides those that are kept beside the survey.
    pub plans: Vec<FloorPlan>,
    /// The broker to publish devices to.
    pub mqtt: Option<Mqtt>,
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
            scanner_token: None,
            survey: None,
            plans: Vec::new(),
            mqtt: None,
            distrust: true,
            client_timeout: Duration::from_secs(10),
            tracks: TrackLimits::default(),
            title: String::new(),
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        let is_apart = |scanner: &Token| {
            self.token.as_ref().is_some_and(|main| !main.matches_in_any_case(scanner.0.as_bytes()))
        };
        if self.token.is_none() && !guard::is_loopback(self.listen.ip()) {
            Err(Error::NeedsToken(self.listen))
        } else if !self.scanner_token.as_ref().is_none_or(is_apart) {
            Err(Error::BadScannerToken)
        } else {
            Ok(())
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

    pub(crate) fn matches_in_any_case(&self, offered: &[u8]) -> bool {
        self.0.to_ascii_lowercase().as_bytes().ct_eq(&offered.to_ascii_lowercase()).into()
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
