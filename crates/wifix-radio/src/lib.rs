//! All that knows how radio behaves: the models of the default pipeline, and their calibration.
//!
//! Each is a [`Learner`](wifix_core::Learner) on raw readings in dBm. They and access point health
//! share [`Profiles`], a summary of each surveyed point, and [`Fingerprints`], a search for the
//! points that sound like a scan. A fitted model stores every constant that its answers depend on.
//!
//! ```
//! use wifix_core::{Branch, Form, Learner, Run, contract};
//! use wifix_radio::{Calibrate, RadioMap};
//!
//! let survey = contract::sample(Form::Readings)?; // simulated
//! let model = Calibrate::new(Branch::new(RadioMap::default())).fit(&survey, &Run::seeded(1))?;
//! let answer = &model.predict(&survey.features().select([0]))?[0];
//! assert_eq!(answer.likeliest(), Some(survey.targets()[0]));
//! assert!(answer.certainty.is_some_and(|certainty| certainty.radius > Some(0.0)));
//! # Ok::<(), wifix_core::Error>(())
//! ```

mod calibrate;
mod campaigns;
mod disturbance;
mod fingerprints;
mod histograms;
mod levels;
mod local_ridge;
mod network;
mod profiles;
mod radio_map;
mod radios;
mod snap;
mod vote;

pub use calibrate::Calibrate;
pub use campaigns::Campaigns;
pub use fingerprints::Fingerprints;
pub use histograms::Histograms;
pub use levels::{LevelScaler, Normalisation};
pub use local_ridge::LocalRidge;
#[cfg(feature = "networks")]
pub use network::AugmentedNetwork;
pub use profiles::{Heard, Profile, Profiles};
pub use radio_map::RadioMap;
pub use radios::MergeRadios;
pub use snap::Snap;
