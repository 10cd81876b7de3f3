//! All that needs candle.

mod batch;
mod dense;
mod embedding;
mod gradients;
mod loss;
mod module;
mod ops;
mod optimiser;
mod training;
mod variables;

pub use batch::Batch;
pub use dense::Dense;
pub use embedding::{Embedding, Lookups, SparseSgd};
pub use loss::Loss;
pub use module::{Architecture, BoxedModule, TrainedModule};
pub use optimiser::{Adam, Optimiser};
pub use training::{Training, check_settings};
