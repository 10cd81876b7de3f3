//! Reducers: a stacked autoencoder, LDA and PCA.
//!
//! They know nothing of Wi-Fi. Each is a [`TransformLearner`] over a batch of [`Features`], sparse
//! or dense, so any can stand in for another. The types needed to call them are re-exported.
//!
//! ```
//! use wifix_reduce::{Dataset, Features, Lda, Transform};
//!
//! let features = Features::dense(2, vec![0.0, 1.0, 0.2, 3.0, 4.0, 1.2, 4.1, 2.9])?;
//! let lda = Lda::default().project(&Dataset::with_classes(features.clone(), vec![0, 0, 1, 1])?)?;
//! assert_eq!(lda.explained_variance_ratio(), [1.0]);
//! assert_eq!(lda.apply(&features)?.width(), 1);
//! # Ok::<(), wifix_reduce::Error>(())
//! ```

#[cfg(feature = "networks")]
mod autoencoder;
mod lda;
mod pca;
mod projection;

#[cfg(feature = "networks")]
pub use autoencoder::Autoencoder;
pub use lda::Lda;
pub use pca::Pca;
pub use projection::Projection;
pub use wifix_core::{Dataset, Error, Features, Result, Run, Transform, TransformLearner, linfa};
