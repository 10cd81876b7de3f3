//! Stages that decide which model answers, and how sure the answer is.
//!
//! A router is itself a [`Learner`](wifix_core::Learner). It holds its branches as trait objects
//! that it can fit on any rows, so it knows no particular model, and routers nest.

mod calibrate;
mod cascade;
mod core_edge;
mod fuse;

pub use calibrate::Calibrate;
pub use cascade::Cascade;
pub use core_edge::CoreEdge;
pub use fuse::Fuse;
