//! Simulated Wi-Fi sites, for demos, tests and benchmarks.
//!
//! A site is a function of its seed. Shadowing is computed from the position and never stored, so
//! a scan can be taken anywhere, and every method gives the same scans whatever was called before.
//! A reading is the access point's power, less path loss, walls and floors, plus shadowing, the
//! device's offset and fast fading. It is rounded to whole dBm, and is absent below -92 dBm.
//!
//! Accuracy on simulated scans says nothing about accuracy on a real site.
//!
//! ```
//! use wifix_sim::Simulation;
//!
//! let site = Simulation::demo(7);
//! assert_eq!(site.survey(5).len(), 1500);
//! assert!(site.visits(10).labels().iter().all(|labels| labels.position.is_some()));
//! ```

mod layout;
mod radio;
mod scanner;
mod simulation;
mod sites;

pub use layout::Spot;
pub use simulation::Simulation;
