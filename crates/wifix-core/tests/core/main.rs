//! The shared types, through their public API.

mod batches;
mod fixes;
mod neighbours;
mod sites;
mod splits;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
