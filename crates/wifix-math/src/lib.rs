//! Vector kernels, linear algebra and neighbour search for the wifix crates.
//!
//! It is not meant for users: `wifix` does not re-export it, and it may change in any release. It
//! knows no other crate of ours, and reads any matrix through [`Rows`].

#[cfg(feature = "linalg")]
pub mod linalg;
mod memo;
mod neighbours;
mod panels;
pub mod plane;
mod rows;
pub mod simd;
pub mod stats;
mod whiten;

pub use memo::Memo;
pub use neighbours::{Metric, Neighbour, NeighbourIndex, Searcher};
pub use panels::Panels;
pub use rows::{Row, Rows};
pub use whiten::whiten;

/// Why a routine gave up.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The matrix has more columns than the routine takes.
    #[error("{found} columns are more than the limit of {limit} for {routine}")]
    TooWide {
        /// What was asked for.
        routine: &'static str,
        /// The most columns that it takes.
        limit: usize,
        /// The columns given.
        found: usize,
    },
    /// A matrix could not be factorised.
    #[error("{0}")]
    Factorisation(String),
}

impl Error {
    fn limit_width(routine: &'static str, limit: usize, found: usize) -> Result<(), Self> {
        if found > limit { Err(Self::TooWide { routine, limit, found }) } else { Ok(()) }
    }
}
