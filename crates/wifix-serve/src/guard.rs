//! Who may ask: the tokens, and the checks that keep other sites' pages out.

use std::net::IpAddr;

use axum::extract::{Query, Request};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use crate::error::Refusal;
use crate::routes::{FIND3, FIND3_WITH_TOKEN, GEOLOCATE, PAGE};
use crate::{Settings, Token};

/// What a client has shown itself to be, and the least that a route takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Anyone,
    /// It has the scanners' token.
    Scanner,
    /// It has the main token, or there is none.
    Owner,
}

/// The role of a request to this route, unless that is less than `least`.
pub(crate) fn admit(
    request: &Request,
    route: &str,
    least: Role,
    settings: &Settings,
) -> Result<Role, Refusal> {
    let is_shown =
        |token: &Option<Token>| token.as_ref().is_some_and(|it| presents(request, route, it));
    match &settings.token {
        _ if least == Role::Anyone => return Ok(Role::Anyone),
        _ if is_shown(&settings.token) => return Ok(Role::Owner),
        _ if is_shown(&settings.scanner_token) && least == Role::Scanner => {
            return Ok(Role::Scanner);
        }
        _ if is_shown(&settings.scanner_token) => {
            return forbid("the scanners' token can only post scans");
        }
        Some(token) if !has_signed_in(request, token) => return Err(challenge(route)),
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
    Ok(Role::Owner)
}

/// Whether the token is where only a client that knows it could have put it.
fn presents(request: &Request, route: &str, token: &Token) -> bool {
    let has_key = || {
        let query = Query::<Vec<(String, String)>>::try_from_uri(request.uri());
        query.is_ok_and(|query| {
            query.iter().any(|(name, key)| name == "key" && token.matches(key.as_bytes()))
        })
    };
    // FIND3's Android app puts the whole address in lower case.
    let is_in_path = || {
        let segment = request.uri().path().split('/').nth(2).unwrap_or_default();
        token.matches_in_any_case(&Vec::from_iter(percent_decode_str(segment)))
    };
    credentials(request, "Bearer").is_some_and(|offered| token.matches(offered.as_bytes()))
        || (GEOLOCATE.contains(&route) && has_key())
        || (route.starts_with(FIND3_WITH_TOKEN) && is_in_path())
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

fn challenge(route: &str) -> Refusal {
    if GEOLOCATE.contains(&route) {
        let refusal =
            Refusal::new(StatusCode::BAD_REQUEST, "keyInvalid", "`key` is missing or wrong");
        return refusal.in_domain("usageLimits");
    }
    // Basic makes a browser ask for the token, and send it with the page's own requests.
    let (scheme, message) = match route {
        PAGE => ("Basic", "sign in with any user name, and the token as the password"),
        _ if route.starts_with(FIND3) => {
            ("Bearer", "the server's address must end in /find3/ and the right token")
        }
        _ => ("Bearer", "send the token as `Authorization: Bearer TOKEN`"),
    };
    Refusal::new(StatusCode::UNAUTHORIZED, "authError", message).challenging(scheme)
}

fn forbid(message: &str) -> Result<Role, Refusal> {
    Err(Refusal::new(StatusCode::FORBIDDEN, "forbidden", message))
}
