//! A source of weights for `candle_nn::VarBuilder` that is seeded, as candle's own is not.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use candle_core::{DType, Device, Result, Shape, Tensor, Var, bail};
use candle_nn::Init;
use candle_nn::init::NormalOrUniform;
use candle_nn::var_builder::SimpleBackend;
use rand::RngExt;
use rand_distr::StandardNormal;
use wifix_core::Rng;

/// Makes each variable when a module first asks for it.
pub(super) struct SeededVariables(Mutex<(Rng, BTreeMap<String, Var>)>);

impl SeededVariables {
    pub fn new(rng: Rng) -> Self {
        Self(Mutex::new((rng, BTreeMap::new())))
    }

    pub fn into_variables(self) -> BTreeMap<String, Var> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}

impl SimpleBackend for &SeededVariables {
    fn get(&self, shape: Shape, name: &str, init: Init, _: DType, cpu: &Device) -> Result<Tensor> {
        let (rng, variables) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !variables.contains_key(name) {
            let values = (0..shape.elem_count()).map(|_| draw(init, &shape, rng) as f32).collect();
            variables.insert(name.into(), Var::from_vec(values, &shape, cpu)?);
        }
        if *variables[name].shape() != shape {
            bail!(
                "two weights of different shapes are named `{name}`: give each layer its own `pp`"
            );
        }
        Ok(variables[name].as_tensor().clone())
    }

    fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> Result<Tensor> {
        bail!("`{name}` is new, so it needs a shape")
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1.contains_key(name)
    }
}

fn draw(init: Init, shape: &Shape, rng: &mut Rng) -> f64 {
    match init {
        Init::Const(value) => value,
        Init::Randn { mean, stdev } => mean + stdev * rng.sample::<f64, _>(StandardNormal),
        Init::Uniform { lo, up } => lo + (up - lo) * rng.random::<f64>(),
        Init::Kaiming { dist, fan, non_linearity } => {
            let stdev = non_linearity.gain() / (fan.for_shape(shape) as f64).sqrt();
            let up = 3_f64.sqrt() * stdev;
            match dist {
                NormalOrUniform::Normal => draw(Init::Randn { mean: 0.0, stdev }, shape, rng),
                NormalOrUniform::Uniform => draw(Init::Uniform { lo: -up, up }, shape, rng),
            }
        }
    }
}
