//! A request's body, read within the limits.

use std::net::IpAddr;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::Value;

use crate::error::Refusal;
use crate::{MAX_BODY_BYTES, Service};

/// A body this small is a scan or a few, and is answered sooner than it could change threads.
const QUICK_BYTES: usize = 4096;

/// What a client posted, whatever type it said that was.
pub(super) struct Posted {
    pub bytes: Bytes,
    pub sender: IpAddr,
}

impl FromRequest<Service> for Posted {
    type Rejection = Refusal;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Refusal> {
        let too_large = || {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "tooLarge",
                format!("the body is over the limit of {MAX_BODY_BYTES} bytes"),
            )
        };
        if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
            return Err(too_large());
        }
        let sender = *request.extensions().get().ok_or_else(|| Refusal::internal("no sender"))?;
        let reading = Bytes::from_request(request, service);
        match tokio::time::timeout(service.settings().client_timeout, reading).await {
            Ok(Ok(bytes)) => Ok(Self { bytes, sender }),
            Ok(Err(cause)) if cause.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
            Ok(Err(_)) => Err(Refusal::malformed("the body is cut short or badly framed")),
            Err(_) => Err(Refusal::new(
                StatusCode::REQUEST_TIMEOUT,
                "timeout",
                "the body came too slowly",
            )),
        }
    }
}

impl Posted {
    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    pub fn json(&self) -> Result<Value, Refusal> {
        serde_json::from_slice(&self.bytes)
            .map_err(|cause| Refusal::malformed(format!("the body is not JSON: {cause}")))
    }

    /// Runs `answer`, away from the threads that serve connections if it may take long.
    pub async fn answer_with(
        self,
        answer: impl FnOnce(&Self) -> Result<Response, Refusal> + Send + 'static,
    ) -> Result<Response, Refusal> {
        if self.bytes.len() <= QUICK_BYTES {
            return answer(&self);
        }
        tokio::task::spawn_blocking(move || answer(&self)).await.map_err(Refusal::internal)?
    }
}
