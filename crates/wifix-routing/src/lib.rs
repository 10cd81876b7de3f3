//! Stages that decide which model answers.
//!
//! A router is itself a [`Learner`](wifix_core::Learner). It holds its branches as trait objects
//! that it can fit on any rows, so it knows no particular model, and routers nest.
//!
//! ```
//! use wifix_core::{Branch, Learner};
//! use wifix_routing::Fuse;
//!
//! fn both(first: impl Learner + 'static, second: impl Learner + 'static) -> Fuse {
//!     Fuse { weights: vec![1.0, 0.5], ..Fuse::new([Branch::new(first), Branch::new(second)]) }
//! }
//! ```

mod cascade;
mod core_edge;
mod fuse;

pub use cascade::Cascade;
pub use core_edge::CoreEdge;
pub use fuse::Fuse;
