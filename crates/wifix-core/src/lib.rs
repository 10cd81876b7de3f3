//! The types and traits at which the wifix crates meet.
//!
//! Settings and fitted stages are different types: a [`Learner`] fits into an immutable [`Model`],
//! and a [`TransformLearner`] into a [`Transform`]. Stages see numbers only. A [`Site`] turns a
//! [`Survey`] into a [`Dataset`] on the way in, and an [`Answer`] into a [`Fix`] on the way out.
//! This crate does no I/O, and leaves its arithmetic to `wifix-math`.
//!
//! ```
//! use wifix_core::{Labels, Scan, Site, Survey};
//!
//! let survey: Survey = [("kitchen", -40.0), ("hall", -75.0)]
//!     .into_iter()
//!     .map(|(place, dbm)| Scan::new([("0C-11-22-33-44-55", dbm)]).with(Labels::place(place)))
//!     .collect();
//! let (site, dataset) = Site::learn(&survey)?;
//! assert_eq!(site.access_points(), ["0c:11:22:33:44:55"]);
//! assert_eq!(dataset.points().len(), 2);
//! # Ok::<(), wifix_core::Error>(())
//! ```

mod affine;
mod answer;
#[cfg(feature = "linfa")]
pub mod arrays;
mod branch;
pub mod contract;
mod dataset;
mod error;
mod features;
mod fix;
mod frame;
mod points;
mod record;
mod run;
mod scan;
mod site;
mod split;
mod stage;
pub mod store;
mod survey;
mod track;
mod zones;

pub use affine::Affine;
pub use answer::{Answer, Certainty, Decision};
pub use branch::Branch;
pub use dataset::{Classes, Dataset, Origin};
pub use error::{Error, Result};
pub use features::Features;
pub use fix::{Alternative, Fix, Location, Status};
pub use points::{Point, Points, Xy};
pub use record::{AlternativeRecord, FixRecord};
pub use run::{Progress, Rng, Run};
pub use scan::{Label, Labels, Position, Scan, access_point_id};
pub use site::Site;
pub use split::{Fold, Split, Walks};
pub use stage::{
    CrossFit, Form, Learner, Model, Region, Segmenter, Shape, Size, Transform, TransformLearner,
    Trial,
};
pub use survey::{Source, Survey};
pub use track::{Step, Track, TrackLearner, TrackModel};
pub use wifix_math::plane::distance;
pub use wifix_math::{Metric, Row};
pub use zones::Zones;
