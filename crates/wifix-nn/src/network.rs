//! Layers in sequence.

use serde::{Deserialize, Serialize};
use wifix_core::{Error, Features, Result, Rng, Transform};

use crate::{Activation, Layer};

/// Rows go through all the layers this many at a time, which keeps them in the cache.
const ROWS_AT_ONCE: usize = 64;

/// One layer or more, each feeding the next.
///
/// It is also a [`Transform`]. That is how an autoencoder hands its layers to a classifier.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Vec<Layer>", into = "Vec<Layer>")]
pub struct Network {
    layers: Vec<Layer>,
}

impl TryFrom<Vec<Layer>> for Network {
    type Error = Error;

    fn try_from(layers: Vec<Layer>) -> Result<Self> {
        let chained = layers.windows(2).all(|pair| pair[0].outputs() == pair[1].inputs());
        Error::intact(chained && !layers.is_empty(), "network layers")?;
        Ok(Self { layers })
    }
}

impl From<Network> for Vec<Layer> {
    fn from(network: Network) -> Self {
        network.layers
    }
}

impl Network {
    /// An untrained network with these widths, inputs first. The last layer is linear.
    pub fn random(widths: &[usize], hidden: Activation, rng: &mut Rng) -> Result<Self> {
        if widths.len() < 2 || widths.contains(&0) {
            return Err(Error::Empty("a network needs inputs and outputs"));
        }
        let layer = |(number, pair): (usize, &[usize])| {
            let activation = if number + 2 == widths.len() { Activation::Linear } else { hidden };
            Layer::random(pair[0], pair[1], activation, rng)
        };
        Ok(Self { layers: widths.windows(2).enumerate().map(layer).collect::<Result<_>>()? })
    }

    /// The layers, first to last.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The width that it takes.
    pub fn inputs(&self) -> usize {
        self.layers[0].inputs()
    }

    /// The width that it gives.
    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].outputs()
    }

    /// Calls `each` with every row's number and outputs, in order, without holding them all.
    pub fn for_each_output(
        &self,
        inputs: &Features,
        mut each: impl FnMut(usize, &mut [f32]),
    ) -> Result<()> {
        inputs.check(self.inputs())?;
        for first in (0..inputs.len()).step_by(ROWS_AT_ONCE) {
            let mut values = self.layers[0]
                .forward(&inputs.select(first..inputs.len().min(first + ROWS_AT_ONCE)));
            for (before, layer) in self.layers.iter().zip(&self.layers[1..]) {
                // Most outputs of a ReLU are 0, and skipping them changes no sum.
                values = layer.forward(&match before.activation {
                    Activation::Relu => Features::non_zero(layer.inputs(), &values),
                    _ => Features::dense(layer.inputs(), values)?,
                });
            }
            (first..)
                .zip(values.chunks_mut(self.outputs()))
                .for_each(|(row, outputs)| each(row, outputs));
        }
        Ok(())
    }

    /// The outputs for every row.
    pub fn forward(&self, inputs: &Features) -> Result<Features> {
        if let [layer] = self.layers.as_slice() {
            inputs.check(self.inputs())?;
            return Features::dense(self.outputs(), layer.forward(inputs));
        }
        let mut values = Vec::with_capacity(inputs.len() * self.outputs());
        self.for_each_output(inputs, |_, outputs| values.extend_from_slice(outputs))?;
        Features::dense(self.outputs(), values)
    }
}

#[typetag::serde(name = "network")]
impl Transform for Network {
    fn apply(&self, features: &Features) -> Result<Features> {
        self.forward(features)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(inputs == self.inputs(), "network width").map(|()| self.outputs())
    }
}
