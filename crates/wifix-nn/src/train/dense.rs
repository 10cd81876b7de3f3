//! A dense layer as a candle module, and the training of a stack of them.
//!
//! The layer is one custom operation, `y = f(x W + b)`. With `e = ∂L/∂y · f'(x W + b)`, its `bwd`
//! gives `∂L/∂W = xᵀ e`, `∂L/∂b = Σ e` and `∂L/∂x = e Wᵀ`.

use std::sync::OnceLock;

use candle_core::{
    CpuStorage, CustomOp1, CustomOp2, Device, Layout, Module, Result, Shape, Tensor, Var, bail,
};
use wifix_core::{Affine, Error, Features, Rng, Run};
use wifix_math::simd::{self, add_scaled, vectorised};

use super::batch::tensor;
use super::gradients::{accumulate, rows_at_once};
use super::ops::{add_product, add_sparse_product, add_transposed_product, matrix, read, values};
use super::{Batch, Loss, Training};
use crate::{Activation, Layer, Network};

/// Inputs with fewer entries than this share of their cells skip the dense product.
const SPARSE_BELOW: f32 = 0.15;

/// A [`Layer`] in training. It does what `candle_nn::Linear` and an activation do, in less time.
#[derive(Debug, Clone)]
pub struct Dense {
    /// A row of weights for each input, and then the biases.
    parameters: Var,
    activation: Activation,
}

impl Dense {
    /// Starts from a layer's weights.
    pub fn new(layer: &Layer) -> Result<Self> {
        let shape = (layer.inputs() + 1, layer.outputs());
        let parameters = Var::from_vec(layer.map.parameters(), shape, &Device::Cpu)?;
        Ok(Self { parameters, activation: layer.activation })
    }

    /// What an optimiser changes: a row of weights for each input, and then the biases.
    pub fn variable(&self) -> Var {
        self.parameters.clone()
    }

    /// The layer as it stands.
    pub fn layer(&self) -> wifix_core::Result<Layer> {
        let (_, outputs) = self.parameters.dims2().map_err(Error::training)?;
        let map = read(&self.parameters, |parameters| match simd::all_finite(parameters) {
            true => Ok(Affine::new(outputs, parameters)),
            false => Ok(Err(super::training::diverged())),
        });
        Ok(Layer { map: map.map_err(Error::training)??, activation: self.activation })
    }

    /// [`Module::forward`] on a batch, which is not made dense if it has few entries.
    pub fn forward_features(&self, inputs: Features) -> Result<Tensor> {
        if inputs.values().len() as f32 >= SPARSE_BELOW * (inputs.len() * inputs.width()) as f32 {
            return self.forward(&tensor(&inputs)?);
        }
        self.parameters.apply_op1(SparseOp { fused: self.fused(inputs.width())?, inputs })
    }

    fn fused(&self, inputs: usize) -> Result<Fused> {
        let (rows, outputs) = self.parameters.dims2()?;
        if rows != inputs + 1 {
            bail!("a layer of {} inputs was given {inputs}", rows - 1);
        }
        Ok(Fused { inputs, outputs, activation: self.activation, sums: OnceLock::new() })
    }
}

impl Module for Dense {
    fn forward(&self, inputs: &Tensor) -> Result<Tensor> {
        inputs.contiguous()?.apply_op2(&self.parameters, self.fused(inputs.dims2()?.1)?)
    }
}

/// The operation on dense inputs, and what that on sparse ones shares with it.
struct Fused {
    inputs: usize,
    outputs: usize,
    activation: Activation,
    /// Before the activation, for its slope.
    sums: OnceLock<Vec<f32>>,
}

impl Fused {
    /// `multiply` adds the inputs times the weights to the sums.
    fn outputs(
        &self,
        rows: usize,
        parameters: &[f32],
        multiply: impl FnOnce(&mut [f32], &[f32]),
    ) -> (CpuStorage, Shape) {
        let (weights, biases) = parameters.split_at(self.inputs * self.outputs);
        let mut sums = biases.repeat(rows);
        multiply(&mut sums, weights);
        if self.activation != Activation::Linear {
            self.sums.get_or_init(|| sums.clone());
            self.activation.apply(&mut sums);
        }
        (CpuStorage::F32(sums), (rows, self.outputs).into())
    }

    /// The gradient of the sums.
    fn errors(&self, gradient: &Tensor) -> Result<Vec<f32>> {
        let mut errors = read(&gradient.contiguous()?, |gradient| Ok(gradient.to_vec()))?;
        self.activation.chain(&mut errors, self.sums.get().map_or(&[], Vec::as_slice));
        Ok(errors)
    }

    /// The gradient of the parameters. `multiply` adds that of the weights.
    fn gradient(
        &self,
        parameters: &Tensor,
        errors: &[f32],
        multiply: impl Fn(&mut [f32]),
    ) -> Result<Option<Tensor>> {
        accumulate(parameters, |gradient| {
            let (weights, biases) = gradient.split_at_mut(self.inputs * self.outputs);
            multiply(weights);
            vectorised(
                #[inline(always)]
                || errors.chunks(self.outputs).for_each(|row| add_scaled(biases, 1.0, row)),
            );
        })
    }
}

impl CustomOp2 for Fused {
    fn name(&self) -> &'static str {
        "dense"
    }

    fn cpu_fwd(
        &self,
        inputs: &CpuStorage,
        inputs_layout: &Layout,
        parameters: &CpuStorage,
        layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let inputs = matrix(values(inputs, inputs_layout)?, self.inputs);
        Ok(self.outputs(inputs.nrows(), values(parameters, layout)?, |sums, weights| {
            add_product(sums, inputs, matrix(weights, self.outputs));
        }))
    }

    fn bwd(
        &self,
        inputs: &Tensor,
        parameters: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let cells = self.errors(gradient)?;
        let errors = matrix(&cells, self.outputs);
        let of_parameters = read(inputs, |inputs| {
            let inputs = matrix(inputs, self.inputs).transpose();
            self.gradient(parameters, &cells, |weights| add_product(weights, inputs, errors))
        })?;
        let of_inputs = |parameters: &[f32]| {
            let weights = matrix(parameters, self.outputs).subrows(0, self.inputs);
            let mut gradient = vec![0.0; inputs.elem_count()];
            add_product(&mut gradient, errors, weights.transpose());
            Tensor::from_vec(gradient, inputs.shape(), &Device::Cpu)
        };
        let of_inputs = inputs.track_op().then(|| read(parameters, of_inputs)).transpose()?;
        Ok((of_inputs, of_parameters))
    }
}

impl Module for Activation {
    fn forward(&self, sums: &Tensor) -> Result<Tensor> {
        sums.contiguous()?.apply_op1(*self)
    }
}

impl CustomOp1 for Activation {
    fn name(&self) -> &'static str {
        "activation"
    }

    fn cpu_fwd(&self, sums: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let mut outputs = values(sums, layout)?.to_vec();
        self.apply(&mut outputs);
        Ok((CpuStorage::F32(outputs), layout.shape().clone()))
    }

    fn bwd(&self, sums: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let mut errors = read(&gradient.contiguous()?, |gradient| Ok(gradient.to_vec()))?;
        read(sums, |sums| {
            self.chain(&mut errors, sums);
            Ok(())
        })?;
        Tensor::from_vec(errors, sums.shape(), &Device::Cpu).map(Some)
    }
}

/// candle has no sparse tensor, so the operation holds its inputs itself.
struct SparseOp {
    fused: Fused,
    inputs: Features,
}

impl CustomOp1 for SparseOp {
    fn name(&self) -> &'static str {
        "dense-on-sparse"
    }

    fn cpu_fwd(&self, parameters: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok(self.fused.outputs(self.inputs.len(), values(parameters, layout)?, |sums, weights| {
            add_sparse_product(sums, self.inputs.rows(), weights, self.fused.outputs);
        }))
    }

    fn bwd(&self, parameters: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let errors = self.fused.errors(gradient)?;
        self.fused.gradient(parameters, &errors, |weights| {
            add_transposed_product(weights, 1.0, self.inputs.rows(), &errors, self.fused.outputs);
        })
    }
}

impl Training<'_> {
    /// Trains on from `network`. `make` turns example numbers into a batch, and may perturb it.
    pub fn fit_network(
        &self,
        network: &Network,
        loss: Loss,
        run: &Run,
        make: impl Fn(&[usize], &mut Rng) -> Batch + Sync,
    ) -> wifix_core::Result<Network> {
        let layers: Result<Vec<_>> = network.layers().iter().map(Dense::new).collect();
        let layers = layers.map_err(Error::training)?;
        let widest = network.layers().iter().map(Layer::outputs).fold(1, usize::max);
        let loss_of = |examples: &[usize], rng: &mut Rng| {
            let Batch { inputs, targets } = make(examples, rng).checked(examples.len())?;
            let first = layers[0].forward_features(inputs)?;
            let outputs =
                layers[1..].iter().try_fold(first, |inputs, layer| inputs.apply(layer))?;
            loss.sum(&outputs, targets)
        };
        self.minimise(layers.iter().map(Dense::variable).collect(), run, |examples, rng| {
            let (first, rest) = examples.split_at(rows_at_once(examples.len(), widest));
            let sum = loss_of(first, rng)?;
            rest.chunks(first.len()).try_fold(sum, |sum, rows| sum + loss_of(rows, rng)?)
        })?;
        layers.iter().map(Dense::layer).collect::<wifix_core::Result<Vec<_>>>()?.try_into()
    }
}
