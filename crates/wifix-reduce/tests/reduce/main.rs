//! The reducers, through both of their faces.

mod linfa_traits;
mod scikit_learn;

use wifix_core::contract::check_transform;
use wifix_reduce::{Autoencoder, Lda, Pca};

/// Any failure fails the test.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[test]
fn every_reducer_keeps_the_contract() -> Outcome {
    check_transform(&Lda::default())?;
    check_transform(&Pca { components: 6 })?;
    Ok(check_transform(&Autoencoder { layers: vec![16, 8], ..Autoencoder::default() })?)
}
