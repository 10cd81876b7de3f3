//! The gradient of a batch.
//!
//! It is written out by hand, because candle's automatic differentiation allocates and adds a
//! zero tensor for every gradient, and has no sparse input.

use candle_core::{Device, Result, Tensor};
use wifix_core::Features;
use wifix_core::simd::{add_scaled, vectorised};

use crate::ops::{product, read, update};
use crate::{Activation, Batch, Layer, Loss};

/// Inputs with fewer entries than this share of their cells skip the dense product.
const SPARSE_BELOW: f32 = 0.15;

/// A layer in training.
pub(crate) struct Trainable {
    pub(crate) weights: Tensor,
    pub(crate) biases: Tensor,
    activation: Activation,
}

/// The gradient of one layer, summed over a batch.
pub(crate) struct Gradient {
    pub(crate) weights: Tensor,
    pub(crate) biases: Tensor,
}

enum Input<'a> {
    Sparse(&'a Features),
    Dense(Tensor),
}

impl Trainable {
    pub(crate) fn new(layer: &Layer) -> Result<Self> {
        let mut weights = layer.parameters();
        let biases = weights.split_off(layer.inputs() * layer.outputs());
        Ok(Self {
            weights: Tensor::from_vec(weights, (layer.inputs(), layer.outputs()), &Device::Cpu)?,
            biases: Tensor::from_vec(biases, layer.outputs(), &Device::Cpu)?,
            activation: layer.activation(),
        })
    }

    pub(crate) fn finish(&self) -> Result<wifix_core::Result<Layer>> {
        let mut parameters: Vec<f32> = self.weights.flatten_all()?.to_vec1()?;
        parameters.extend(self.biases.to_vec1::<f32>()?);
        Ok(Layer::new(self.outputs(), &parameters, self.activation))
    }

    fn outputs(&self) -> usize {
        self.biases.elem_count()
    }

    fn sums(&self, input: &Input<'_>) -> Result<Tensor> {
        let outputs = self.outputs();
        let sums = match input {
            Input::Dense(input) => product(input, &self.weights)?,
            Input::Sparse(input) => {
                let mut sums = vec![0.0; input.len() * outputs];
                read(&self.weights, |weights| {
                    for_each_entry(input, outputs, |row, column, value| {
                        add_scaled(&mut sums[row], value, &weights[column])
                    });
                    Ok(())
                })?;
                Tensor::from_vec(sums, (input.len(), outputs), &Device::Cpu)?
            }
        };
        read(&self.biases, |biases| {
            update(&sums, |sums| {
                vectorised(
                    #[inline(always)]
                    || sums.chunks_mut(outputs).for_each(|row| add_scaled(row, 1.0, biases)),
                )
            })
        })?;
        Ok(sums)
    }

    /// `errors` is the gradient with respect to the weighted sums.
    fn gradient(&self, input: &Input<'_>, errors: &Tensor) -> Result<Gradient> {
        let outputs = self.outputs();
        let mut biases = vec![0.0; outputs];
        read(errors, |errors| {
            vectorised(
                #[inline(always)]
                || errors.chunks(outputs).for_each(|row| add_scaled(&mut biases, 1.0, row)),
            );
            Ok(())
        })?;
        let weights = match input {
            Input::Dense(input) => product(&input.t()?, errors)?,
            Input::Sparse(input) => read(errors, |errors| {
                let mut weights = vec![0.0; self.weights.elem_count()];
                for_each_entry(input, outputs, |row, column, value| {
                    add_scaled(&mut weights[column], value, &errors[row])
                });
                Tensor::from_vec(weights, self.weights.shape(), &Device::Cpu)
            })?,
        };
        Ok(Gradient { weights, biases: Tensor::from_vec(biases, outputs, &Device::Cpu)? })
    }
}

type Span = std::ops::Range<usize>;

/// Gives each entry's value, and the spans of its row and its column in matrices `outputs` wide.
fn for_each_entry(input: &Features, outputs: usize, mut visit: impl FnMut(Span, Span, f32)) {
    let span = |line: usize| line * outputs..(line + 1) * outputs;
    vectorised(
        #[inline(always)]
        || {
            for (row, entries) in input.rows().enumerate() {
                for (column, value) in entries.iter() {
                    visit(span(row), span(column as usize), value);
                }
            }
        },
    );
}

/// The summed loss of a batch, and the gradient of each layer.
pub(crate) fn gradients(
    layers: &[Trainable],
    batch: &Batch,
    loss: Loss,
) -> Result<(f32, Vec<Gradient>)> {
    let cells = (batch.inputs.len(), batch.inputs.width());
    let mut input =
        if (batch.inputs.values().len() as f32) < SPARSE_BELOW * (cells.0 * cells.1) as f32 {
            Input::Sparse(&batch.inputs)
        } else {
            Input::Dense(Tensor::from_vec(batch.inputs.to_dense(), cells, &Device::Cpu)?)
        };
    let mut trace = Vec::with_capacity(layers.len());
    for layer in layers {
        let sums = layer.sums(&input)?;
        // A linear layer's slope does not depend on its sums, so they may be overwritten.
        let outputs =
            if layer.activation == Activation::Linear { sums.clone() } else { sums.copy()? };
        update(&outputs, |values| layer.activation.apply(values))?;
        trace.push((std::mem::replace(&mut input, Input::Dense(outputs)), sums));
    }
    let Input::Dense(mut errors) = input else { candle_core::bail!("a network has layers") };

    let mut total = 0.0;
    update(&errors, |outputs| {
        let rows = outputs.chunks_mut(batch.targets.width()).zip(batch.targets.rows());
        total = rows.map(|(outputs, targets)| loss.differentiate(outputs, targets)).sum();
    })?;

    let mut gradients = Vec::with_capacity(layers.len());
    for (depth, (layer, (input, sums))) in layers.iter().zip(trace).enumerate().rev() {
        if layer.activation != Activation::Linear {
            read(&sums, |sums| update(&errors, |errors| layer.activation.chain(errors, sums)))?;
        }
        gradients.push(layer.gradient(&input, &errors)?);
        if depth > 0 {
            errors = product(&errors, &layer.weights.t()?)?;
        }
    }
    gradients.reverse();
    Ok((total, gradients))
}
