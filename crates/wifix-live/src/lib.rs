//! State over a stream of Wi-Fi scans: steady tracks, and the health of access points.
//!
//! A model is immutable, so whatever depends on earlier scans is kept here, beside it. This crate
//! knows no model. A [`Tracker`] runs a [`BayesFilter`], or a team's own tracker, on any model's
//! answers. A [`Monitor`] compares scans with a [`Baseline`] of the survey.
//! A [`Roster`] says where each device is now. None reads a clock, and the memory of each is bounded.
//!
//! ```
//! use wifix_core::Site;
//! use wifix_live::{Baseline, Monitor};
//!
//! let simulated = wifix_sim::Simulation::demo(1);
//! let (site, data) = Site::learn(&simulated.survey(5))?;
//! let mut scans = simulated.visits(400);
//! scans.retain_readings(|access_point, _| access_point != 3);
//! let monitor = Monitor::review(&site, &Baseline::fit(&data)?, &scans, |_| Ok(Vec::new()))?;
//! assert_eq!(monitor.report().findings[0].access_point, scans.access_points()[3]);
//! # Ok::<(), wifix_core::Error>(())
//! ```

mod filter;
mod gaps;
mod health;
mod recent;
mod recording;
mod roster;
mod steps;
mod tracker;

pub use filter::BayesFilter;
pub use gaps::Gaps;
pub use health::{Baseline, Condition, Finding, HealthReport, Monitor};
pub use recent::TrackLimits;
pub use recording::smooth;
pub use roster::{Roster, Sighting, Whereabouts};
pub use tracker::Tracker;
