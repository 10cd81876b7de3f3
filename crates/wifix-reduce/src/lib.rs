//! PCA, LDA and a stacked autoencoder, for any table of numbers.
//!
//! They have linfa's `Fit` and `Transformer`, for `f32` and `f64`, and fit into types with serde.
//!
//! ```
//! use linfa::prelude::*;
//! use ndarray::array;
//! use wifix_reduce::Lda;
//!
//! let records = array![[0.0, 1.0], [0.2, 3.0], [4.0, 1.2], [4.1, 2.9]];
//! let fruit = Dataset::new(records, array!["lime", "lime", "plum", "plum"]);
//! let lda = Lda::default().fit(&fruit)?;
//! assert_eq!(lda.explained_variance_ratio(), [1.0]);
//! assert!(lda.transform(fruit).records[(0, 0)] < 0.0);
//! # Ok::<(), wifix_reduce::Error>(())
//! ```
//!
//! Each is also a [`TransformLearner`] on sparse or dense [`Features`], for wifix pipelines. That
//! trait has a `fit` too, so import one of the two.

#[cfg(feature = "networks")]
mod autoencoder;
mod fitted;
mod lda;
mod pca;
mod projection;

#[cfg(feature = "networks")]
pub use autoencoder::Autoencoder;
pub use fitted::{Fitted, FittedAutoencoder, FittedLda, FittedPca};
pub use lda::Lda;
pub use pca::Pca;
pub use projection::Projection;
pub use wifix_core::arrays::{Csr, Records};
pub use wifix_core::{Dataset, Error, Features, Result, Run, Transform, TransformLearner};
pub use wifix_nn::Activation;
