//! The models, through both of their faces.

mod contract;
mod linfa_traits;
mod ordinary_data;
mod scikit_learn;
mod sparse_records;

use ndarray::Array2;
use rand::RngExt;

/// Any failure fails the test.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A table of numbers from -1 to 1.
fn uniform(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut rng = wifix_models::Run::seeded(seed).rng();
    Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}
