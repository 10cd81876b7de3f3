//! The development tasks, through their library.
#![allow(clippy::unwrap_used)]

mod fetch;
mod reproduce;
mod surveys;
