//! Who may ask: the token, and the checks that keep other sites' pages out.

use std::net::IpAddr;

use axum::extract::{Query, Request};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::Token;
use crate::error::Refusal;
use crate::routes::{GEOLOCATE, HEALTHZ, PAGE};

/// The response that turns a request away, if it may not pass.
pub(crate) fn refusal(request: &Request, token: Option<&Token>) -> Option<Response> {
    // A load balancer's probe has no token, and learns nothing.
    if request.uri().path() == HEALTHZ {
        return None;
    }
    match token {
        Some(token) if presents(request, token) => return None,
        Some(token) if !has_signed_in(request, token) => {
            return Some(challenge(request.uri().path()));
        }
        // A page whose own name was rebound to 127.0.0.1 still sends that name.
        None if !header(request, HOST).is_none_or(is_loopback_name) => {
            return forbid(
                "without a token, the service answers only to localhost or a loopback address",
            );
        }
        _ => {}
    }
    // A browser would let any page post here, with the user's address and password.
    let origin =
        header(request, ORIGIN).map(|origin| origin.split_once("://").map(|parts| parts.1));
    if origin.is_some_and(|host| host.is_none() || host != header(request, HOST)) {
        return forbid("a page of another origin may not use the service");
    }
    None
}

/// Whether the token is where only a client that knows it could have put it.
fn presents(request: &Request, token: &Token) -> bool {
    let has_key = || {
        let query = Query::<Vec<(String, String)>>::try_from_uri(request.uri());
        query.is_ok_and(|query| {
            query.iter().any(|(name, key)| name == "key" && token.matches(key.as_bytes()))
        })
    };
    credentials(request, "Bearer").is_some_and(|offered| token.matches(offered.as_bytes()))
        || (GEOLOCATE.contains(&request.uri().path()) && has_key())
}

/// Whether the token is the password of a browser's sign-in, under any user name.
fn has_signed_in(request: &Request, token: &Token) -> bool {
    let pair = credentials(request, "Basic").and_then(|text| BASE64_STANDARD.decode(text).ok());
    pair.is_some_and(|pair| {
        pair.splitn(2, |&byte| byte == b':').nth(1).is_some_and(|password| token.matches(password))
    })
}

fn credentials<'a>(request: &'a Request, scheme: &str) -> Option<&'a str> {
    let (offered, credentials) = header(request, AUTHORIZATION)?.split_once(' ')?;
    offered.eq_ignore_ascii_case(scheme).then_some(credentials.trim())
}

/// A value that is not text reads as empty, which no check accepts.
fn header(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

fn is_loopback_name(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(is_loopback)
    })
}

pub(crate) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

fn challenge(path: &str) -> Response {
    if GEOLOCATE.contains(&path) {
        let refusal =
            Refusal::new(StatusCode::BAD_REQUEST, "keyInvalid", "`key` is missing or wrong");
        return refusal.in_domain("usageLimits").into_response();
    }
    // Basic makes a browser ask for the token, and send it with the page's own requests.
    let (scheme, message) = match path {
        PAGE => {
            ("Basic realm=\"wifix\"", "sign in with any user name, and the token as the password")
        }
        _ => ("Bearer realm=\"wifix\"", "send the token as `Authorization: Bearer TOKEN`"),
    };
    ([(WWW_AUTHENTICATE, scheme)], Refusal::new(StatusCode::UNAUTHORIZED, "authError", message))
        .into_response()
}

fn forbid(message: &str) -> Option<Response> {
    Some(Refusal::new(StatusCode::FORBIDDEN, "forbidden", message).into_response())
}
