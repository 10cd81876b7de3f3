//! Why the service could not start, and why it turns a request away.

use std::net::SocketAddr;

use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;
use wifix::ingest::ErrorKind;

/// A reason may quote the request, which may be long.
const MAX_MESSAGE_CHARS: usize = 400;

/// Why the service could not start, or locate scans.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model could not be loaded or used.
    #[error(transparent)]
    Model(#[from] wifix::Error),
    /// The address is not loopback, and there is no token.
    #[error("{0} is not a loopback address, so it needs a token")]
    NeedsToken(SocketAddr),
    /// The token could not be sent in a header.
    #[error("a token must be one word of printable ASCII")]
    BadToken,
    /// The scanners' token is the main one, or there is no main one.
    #[error(
        "the scanners' token needs a main token beside it, which differs in more than letter case"
    )]
    BadScannerToken,
    /// The survey cannot be learnt into this model file.
    #[error("{0}")]
    Survey(String),
    /// The MQTT broker's address or credentials make no sense.
    #[error("MQTT: {0}")]
    Mqtt(String),
    /// The address could not be bound.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// The operating system refused something else.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<wifix::StageError> for Error {
    fn from(cause: wifix::StageError) -> Self {
        Self::Model(cause.into())
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error response. Every route but FIND3's uses the shape that geolocate clients expect.
#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    status: StatusCode,
    domain: &'static str,
    reason: &'static str,
    message: String,
    /// The scheme by which to sign in.
    challenge: Option<&'static str>,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: &'static str, message: impl ToString) -> Self {
        let message = message.to_string().chars().take(MAX_MESSAGE_CHARS).collect();
        Self { status, domain: "global", reason, message, challenge: None }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "parseError", message)
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, "notFound", message)
    }

    /// The request is well formed, and does not suit the survey.
    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, "conflict", message)
    }

    /// The service's own fault, so it is logged too.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "backendError", cause)
    }

    pub fn in_domain(self, domain: &'static str) -> Self {
        Self { domain, ..self }
    }

    pub fn challenging(self, scheme: &'static str) -> Self {
        Self { challenge: Some(scheme), ..self }
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

impl From<wifix_survey::Error> for Refusal {
    fn from(cause: wifix_survey::Error) -> Self {
        match cause {
            wifix_survey::Error::Refused(reason) => Self::conflict(reason),
            wifix_survey::Error::Read(cause) if !matches!(cause.kind, ErrorKind::Io(_)) => {
                Self::conflict(format!("the survey cannot take that: {}", cause.kind))
            }
            cause => Self::internal(cause),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { status, domain, reason, message, challenge } = &self;
        let errors = [json!({ "domain": domain, "reason": reason, "message": message })];
        let error = json!({ "errors": errors, "code": status.as_u16(), "message": message });
        let challenge =
            challenge.map(|scheme| [(WWW_AUTHENTICATE, format!("{scheme} realm=\"wifix\""))]);
        // The refusal goes along, for routes that give it another shape.
        (*status, challenge, Extension(self), Json(json!({ "error": error }))).into_response()
    }
}
