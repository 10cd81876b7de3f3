//! Metrics, plots and reports for Wi-Fi positioning.
//!
//! Nothing here knows how a fix was made: an [`Evaluation`] sets true labels beside fixes, so any
//! positioning system can be scored. An [`Inspection`] needs no model at all. Every result is a
//! value that serialises, prints as text and goes into a self-contained HTML [`Report`]. This crate
//! does no I/O.
//!
//! ```
//! use wifix_core::{Fix, Labels, Location, Status};
//! use wifix_eval::Evaluation;
//!
//! let guess = Location { position: Labels::at(3.0, 4.0).position, ..Location::default() };
//! let fix = Fix { status: Status::Located, best_guess: Some(guess), ..Fix::NO_SIGNAL };
//! let evaluation = Evaluation::new(&[Labels::at(0.0, 0.0)], &[fix])?;
//! assert_eq!(evaluation.error.map(|error| error.mean), Some(5.0));
//! # Ok::<(), wifix_eval::Error>(())
//! ```

mod comparison;
mod drift;
mod error;
mod estimate;
mod evaluation;
mod figure;
pub mod format;
mod inspection;
mod names;
mod outcome;
mod page;
pub mod plot;
mod report;
mod summary;
mod table;

pub use comparison::{Comparison, ComparisonRow, Cost, Difference, Measurement};
pub use drift::Drift;
pub use error::{Error, Result};
pub use estimate::{Estimate, LEAST_CLUSTERS, Verdict};
pub use evaluation::{ErrorStats, Evaluation};
pub use figure::Figure;
pub use inspection::{Count, Fault, FaultKind, Inspection, Mark};
pub use outcome::Outcome;
pub use page::Page;
pub use report::{FloorPlan, Report};
pub use summary::{SiteResults, Summary};
pub use table::Table;
