//! A trainer for networks, on candle-nn, and a small kernel that runs the trained ones.
//!
//! There is one training loop, `Training::run`. It takes a loss from any candle modules, gets the
//! gradients from candle, and hands them to any `candle_nn::Optimizer`. Built on it are:
//!
//! - `Training::fit_network`, for a stack of dense layers. That gives a [`Network`]: plain numbers
//!   that need no candle, and answer a row in microseconds, exactly as they would in a batch.
//! - `Training::fit_module`, for an `Architecture` of your own.
//!
//! Without the default feature `train`, only [`Network`] and its parts are left.
//!
//! ```
//! use wifix_core::{Features, Run};
//! use wifix_nn::{Activation, Batch, Loss, Network, Training};
//!
//! let inputs = Features::dense(1, vec![0.0, 0.5, 1.0])?;
//! let doubled = inputs.map(|_, x| 2.0 * x);
//! let run = Run::seeded(1);
//! let network = Network::random(&[1, 1], Activation::Linear, &mut run.rng())?;
//! let network = Training::new("doubling", inputs.len(), 500, 3, 0.05).fit_network(
//!     &network,
//!     Loss::Squared,
//!     &run,
//!     |rows, _| Batch::select(&inputs, &doubled, rows),
//! )?;
//! assert!((network.forward(&inputs)?.values()[2] - 2.0).abs() < 0.01);
//! # Ok::<(), wifix_core::Error>(())
//! ```

mod activation;
mod layer;
mod network;
#[cfg(feature = "train")]
mod train;

pub use activation::Activation;
pub use layer::Layer;
pub use network::Network;
#[cfg(feature = "train")]
pub use {candle_core, candle_nn, train::*};
