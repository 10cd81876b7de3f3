//! Which broker, and how to sign in to it.

use std::str::FromStr;

use axum::http::Uri;
use percent_encoding::percent_decode_str;
use rumqttc::{MqttOptions, TlsConfiguration, Transport};

use crate::{Error, Result};

const KEEP_ALIVE_SECONDS: u16 = 20;
/// Room for names of the greatest length, escaped.
const MAX_PACKET_BYTES: usize = 256 << 10;

/// An MQTT broker, from an address such as `mqtts://user@host:8883/site`. It prints no password.
#[derive(Clone)]
pub struct Mqtt {
    host: String,
    port: u16,
    user: Option<String>,
    password: Option<String>,
    tls: Option<TlsConfiguration>,
    site: Option<String>,
}

impl Mqtt {
    /// Reads an address. `authority` is the PEM certificate to trust, in place of the system's.
    pub fn new(
        address: &str,
        password: Option<String>,
        authority: Option<Vec<u8>>,
    ) -> Result<Self> {
        let refuse = |reason: &str| Error::Mqtt(reason.into());
        let shape =
            || refuse("the address must be like mqtt://host, or mqtts://user@host:8883 with TLS");
        let uri = Uri::from_str(address).map_err(|_| shape())?;
        let (scheme, server) = uri.scheme_str().zip(uri.authority()).ok_or_else(shape)?;
        let (user, end) = server.as_str().rsplit_once('@').unwrap_or(("", server.as_str()));
        let has_port = server.port_u16().is_some() || end == server.host();
        if user.contains(':') {
            return Err(refuse("other users can read the address, so give the password in a file"));
        } else if server.host().is_empty() || !has_port || uri.query().is_some() {
            return Err(shape());
        } else if password.is_some() && user.is_empty() {
            return Err(refuse("a password needs a user, as in mqtt://user@host"));
        }
        let tls = match (&*scheme.to_ascii_lowercase(), authority) {
            ("mqtt", None) => None,
            ("mqtt", Some(_)) => {
                return Err(refuse(
                    "a certificate is for TLS, so the address must start with mqtts://",
                ));
            }
            ("mqtts", Some(ca)) => {
                Some(TlsConfiguration::Simple { ca, alpn: None, client_auth: None })
            }
            ("mqtts", None) => {
                Some(TlsConfiguration::try_default_rustls().map_err(|it| refuse(&it.to_string()))?)
            }
            _ => return Err(shape()),
        };
        let decoded = |text: &str| {
            (!text.is_empty()).then(|| percent_decode_str(text).decode_utf8_lossy().into())
        };
        Ok(Self {
            host: server.host().trim_matches(['[', ']']).into(),
            port: server.port_u16().unwrap_or(if tls.is_some() { 8883 } else { 1883 }),
            user: decoded(user),
            site: decoded(uri.path().trim_matches('/')),
            password,
            tls,
        })
    }

    /// The site's name in topics, if the address gives one.
    pub(super) fn site(&self) -> Option<&str> {
        self.site.as_deref()
    }

    pub(super) fn options(&self, client: String) -> MqttOptions {
        let mut options = MqttOptions::new(client, (self.host.clone(), self.port));
        options
            .set_keep_alive(KEEP_ALIVE_SECONDS)
            .set_max_packet_size(MAX_PACKET_BYTES, MAX_PACKET_BYTES);
        if let Some(tls) = &self.tls {
            options.set_transport(Transport::tls_with_config(tls.clone()));
        }
        match (self.user.clone(), self.password.clone()) {
            (Some(user), Some(password)) => options.set_credentials(user, password),
            (Some(user), None) => options.set_username(user),
            (None, _) => &mut options,
        };
        options
    }
}

impl std::fmt::Debug for Mqtt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Mqtt({}:{})", self.host, self.port)
    }
}
