//! A dense network and its trainer.
//!
//! Training and prediction are separate code. Training works on candle tensors, with custom
//! operations for the products, the sparse first layer, the loss and the optimiser. A trained
//! [`Network`] is plain numbers with a small kernel of its own, so one row takes microseconds and
//! gives exactly what it would in a batch.
//!
//! ```
//! use wifix_core::{Features, Run};
//! use wifix_nn::{Activation, Batch, Loss, Network, Training};
//!
//! let inputs = Features::dense(1, vec![0.0, 0.5, 1.0])?;
//! let doubled = inputs.map(|_, x| 2.0 * x);
//! let run = Run::seeded(1);
//! let network = Network::random(&[1, 1], Activation::Linear, &mut run.rng());
//! let training = Training::new("doubling", Loss::Squared, inputs.len(), 500, 3, 0.05);
//! let network = training.run(&network, &run, |rows, _| Batch::select(&inputs, &doubled, rows))?;
//! assert!((network.forward(&inputs)?.values()[2] - 2.0).abs() < 0.01);
//! # Ok::<(), wifix_core::Error>(())
//! ```

mod activation;
mod backprop;
mod kernel;
mod layer;
mod loss;
mod network;
mod ops;
mod optimiser;
mod training;

pub use activation::Activation;
pub use layer::Layer;
pub use loss::Loss;
pub use network::Network;
pub use optimiser::Optimiser;
pub use training::{Batch, Training, check_settings};
