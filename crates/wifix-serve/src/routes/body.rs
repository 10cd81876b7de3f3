//! A request's body, read within the limits.

use std::io::Read;
use std::net::IpAddr;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::Response;
use flate2::read::MultiGzDecoder;
use wifix::ingest;

use crate::error::Refusal;
use crate::{MAX_BODY_BYTES, Service};

/// A body this small is a scan or a few, and is answered sooner than it could change threads.
const QUICK_BYTES: usize = 4096;

/// What a client posted, whatever type it said that was.
pub(super) struct Posted {
    bytes: Bytes,
    pub sender: IpAddr,
}

impl FromRequest<Service> for Posted {
    type Rejection = Refusal;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Refusal> {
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

fn too_large() -> Refusal {
    let message = format!("the body is over the limit of {MAX_BODY_BYTES} bytes");
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "tooLarge", message)
}

impl Posted {
    /// The scans in the body, in any JSON shape that a file may have. It may be gzipped.
    pub fn scans(&self) -> Result<ingest::Result<ingest::Request>, Refusal> {
        if !self.is_gzipped() {
            return Ok(ingest::read_request(&self.bytes));
        }
        let (mut text, decoder) = (Vec::new(), MultiGzDecoder::new(&self.bytes[..]));
        let unpacking = decoder.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut text);
        unpacking
            .map_err(|cause| Refusal::malformed(format!("the gzip body is damaged: {cause}")))?;
        if text.len() > MAX_BODY_BYTES { Err(too_large()) } else { Ok(ingest::read_request(&text)) }
    }

    fn is_gzipped(&self) -> bool {
        self.bytes.starts_with(b"\x1f\x8b")
    }

    /// Runs `answer`, away from the threads that serve connections if it may take long.
    pub async fn answer_with(
        self,
        answer: impl FnOnce(&Self) -> Result<Response, Refusal> + Send + 'static,
    ) -> Result<Response, Refusal> {
        if self.bytes.len() <= QUICK_BYTES && !self.is_gzipped() {
            return answer(&self);
        }
        tokio::task::spawn_blocking(move || answer(&self)).await.map_err(Refusal::internal)?
    }
}
