//! Edits and plans, on real files.
#![allow(clippy::unwrap_used)]

mod edits;
mod plans;
