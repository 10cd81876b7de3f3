//! Tracks and access point health over a stream of Wi-Fi scans.

mod baseline;

pub use baseline::Baseline;
