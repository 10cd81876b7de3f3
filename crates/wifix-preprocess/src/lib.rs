//! Scaling, access point selection and DBSCAN.
//!
//! Scalers change the readings that were heard and leave the rest absent, so a scan stays as
//! sparse as it came, and "not heard" becomes 0 for the stages after them.
//!
//! ```
//! use wifix_core::{Dataset, Features, Run, TransformLearner};
//! use wifix_preprocess::MinMax;
//!
//! let mut readings = Features::sparse(2);
//! readings.push([(0, -39.0)]);
//! readings.push([(0, -70.0), (1, -100.0)]);
//! let scaler = MinMax {}.fit(&Dataset::with_classes(readings.clone(), vec![0, 1])?, &Run::default())?;
//! assert_eq!(scaler.apply(&readings)?.to_dense()[..3], [1.0, 0.0, 0.5]);
//! # Ok::<(), wifix_core::Error>(())
//! ```

mod dbscan;
mod join;
mod scale;
mod select;
mod strongest;

pub use dbscan::{Clustering, Dbscan, Reading, Role};
pub use join::Join;
pub use scale::{MinMax, Powed, Unscaled, ZScore};
pub use select::Select;
pub use strongest::Strongest;
