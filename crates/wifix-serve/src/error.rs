//! Why the service could not start, and why it turns a request away.

use std::net::SocketAddr;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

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

/// An error response. Every route uses the shape that geolocate clients expect.
#[derive(Debug)]
pub(crate) struct Refusal {
    status: StatusCode,
    domain: &'static str,
    reason: &'static str,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: &'static str, message: impl ToString) -> Self {
        let message = message.to_string().chars().take(MAX_MESSAGE_CHARS).collect();
        Self { status, domain: "global", reason, message }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "parseError", message)
    }

    /// The service's own fault, so it is logged too.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "backendError", cause)
    }

    pub fn in_domain(self, domain: &'static str) -> Self {
        Self { domain, ..self }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { status, domain, reason, message } = self;
        let errors = [json!({ "domain": domain, "reason": reason, "message": message })];
        let error = json!({ "errors": errors, "code": status.as_u16(), "message": message });
        (status, Json(json!({ "error": error }))).into_response()
    }
}
