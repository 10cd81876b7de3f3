//! Health and tracks, through the public API.
#![allow(clippy::unwrap_used)]

mod health;
mod roster;
mod tracks;
