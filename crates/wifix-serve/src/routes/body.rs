//! What a request holds, read within the limits.

use std::borrow::Cow;
use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Refusal;
use crate::guard::Role;
use crate::{MAX_BODY_BYTES, Service};

/// A body this small is a scan or a few, and is answered sooner than it could change threads.
const QUICK_BYTES: usize = 4096;

/// A path or a query, which is refused in our own shape if it is malformed.
pub(super) struct Checked<T>(pub T);

impl<T: FromRequestParts<Service, Rejection: std::fmt::Display>> FromRequestParts<Service>
    for Checked<T>
{
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Refusal> {
        T::from_request_parts(parts, service).await.map(Self).map_err(Refusal::malformed)
    }
}

/// What a client posted, whatever type it said that was.
pub(super) struct Posted {
    bytes: Bytes,
    pub sender: IpAddr,
    pub role: Role,
}

impl FromRequest<Service> for Posted {
    type Rejection = Refusal;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Refusal> {
        let known = request.extensions().get().copied().zip(request.extensions().get().copied());
        let (sender, role) = known.ok_or_else(|| Refusal::internal("no sender"))?;
        let bytes = read(request, MAX_BODY_BYTES, service.settings().client_timeout).await?;
        Ok(Self { bytes, sender, role })
    }
}

pub(super) async fn read(
    mut request: Request,
    limit: usize,
    patience: Duration,
) -> Result<Bytes, Refusal> {
    if request.body().size_hint().lower() > limit as u64 {
        return Err(too_large(limit));
    }
    axum::extract::DefaultBodyLimit::max(limit).apply(&mut request);
    match tokio::time::timeout(patience, Bytes::from_request(request, &())).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(cause)) if cause.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large(limit)),
        Ok(Err(_)) => Err(Refusal::malformed("the body is cut short or badly framed")),
        Err(_) => {
            Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body came too slowly"))
        }
    }
}

fn too_large(limit: usize) -> Refusal {
    let message = format!("the body is over the limit of {limit} bytes");
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "tooLarge", message)
}

/// To JSON Schema `8.0` is an integer, and to serde it is not.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(members) => members.values_mut().for_each(make_integers),
        _ => {
            let whole = value.as_f64().filter(|&number| f64::from(number as u32) == number);
            whole.into_iter().for_each(|number| *value = (number as u32).into());
        }
    }
}

impl Posted {
    /// The body, which may have been gzipped.
    pub fn text(&self) -> Result<Cow<'_, [u8]>, Refusal> {
        if !self.is_gzipped() {
            return Ok(Cow::Borrowed(&self.bytes));
        }
        let (mut text, decoder) = (Vec::new(), MultiGzDecoder::new(&self.bytes[..]));
        let unpacking = decoder.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut text);
        unpacking
            .map_err(|cause| Refusal::malformed(format!("the gzip body is damaged: {cause}")))?;
        if text.len() > MAX_BODY_BYTES { Err(too_large(MAX_BODY_BYTES)) } else { Ok(text.into()) }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        let mut value = serde_json::from_slice(&self.text()?).map_err(Refusal::malformed)?;
        make_integers(&mut value);
        serde_json::from_value(value).map_err(Refusal::malformed)
    }

    fn is_gzipped(&self) -> bool {
        self.bytes.starts_with(b"\x1f\x8b")
    }

    /// Runs `answer`, away from the threads that serve connections if it may take long.
    pub async fn answer_with<T: Send + 'static>(
        self,
        answer: impl FnOnce(&Self) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        if self.bytes.len() <= QUICK_BYTES && !self.is_gzipped() {
            return answer(&self);
        }
        tokio::task::spawn_blocking(move || answer(&self)).await.map_err(Refusal::internal)?
    }
}
