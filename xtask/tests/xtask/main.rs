//! The development tasks, through their library.
#![allow(clippy::unwrap_used)]

mod health;
mod reproduce;
mod surveys;
