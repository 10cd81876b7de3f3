//! Training, storing and running a `candle_nn::Module` from another crate.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::sync::Arc;

use candle_core::{DType, Device, Module, Tensor, Var};
use candle_nn::VarBuilder;
use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Error, Features, Result, Rng, Run, Transform};
use wifix_math::simd::all_finite;

use super::batch::tensor;
use super::training::diverged;
use super::variables::SeededVariables;
use super::{Batch, Loss, Training};

/// Rows are always run this many at a time, since candle rounds differently for other sizes.
const ROWS_AT_ONCE: usize = 16;

/// A module that threads can share.
pub type BoxedModule = Box<dyn Module + Send + Sync>;

/// The settings from which a network of your own is built, to train it and again to load it.
///
/// Put `#[typetag::serde(name = "...")]` on the `impl`.
#[typetag::serde(tag = "type")]
pub trait Architecture: Debug + Send + Sync {
    /// A module from `[rows, inputs]` to `[rows, outputs]` in `f32`, with no softmax at its end.
    ///
    /// It must take every weight from `weights`, and treat each row alone.
    fn build(
        &self,
        inputs: usize,
        outputs: usize,
        weights: VarBuilder<'_>,
    ) -> candle_core::Result<BoxedModule>;
}

/// An [`Architecture`] with its trained weights. Unlike a `Network`, it needs candle to run.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct TrainedModule {
    stored: Stored,
    module: Arc<BoxedModule>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Stored {
    architecture: Arc<dyn Architecture>,
    inputs: usize,
    outputs: usize,
    weights: BTreeMap<String, Weights>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Weights {
    shape: Vec<usize>,
    #[serde(with = "packed")]
    values: Vec<f32>,
}

impl From<TrainedModule> for Stored {
    fn from(trained: TrainedModule) -> Self {
        trained.stored
    }
}

impl TryFrom<Stored> for TrainedModule {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        let mut tensors = HashMap::new();
        for (name, Weights { shape, values }) in &stored.weights {
            let cells = shape.iter().try_fold(1_usize, |cells, &side| cells.checked_mul(side));
            Error::intact(cells == Some(values.len()) && all_finite(values), "network weights")?;
            let tensor = Tensor::from_slice(values, shape.as_slice(), &Device::Cpu);
            tensors.insert(name.clone(), tensor.map_err(Error::training)?);
        }
        let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let module = stored.architecture.build(stored.inputs, stored.outputs, weights);
        let module = module.map_err(|cause| Error::Corrupt(cause.to_string()))?;
        Ok(Self { stored, module: Arc::new(module) })
    }
}

impl Debug for TrainedModule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.stored.fmt(formatter)
    }
}

impl TrainedModule {
    fn forward(&self, rows: &Features) -> candle_core::Result<Vec<f32>> {
        let padded = tensor(rows)?.pad_with_zeros(0, 0, ROWS_AT_ONCE - rows.len())?;
        let outputs = self.module.forward(&padded)?.reshape((ROWS_AT_ONCE, self.stored.outputs))?;
        outputs.narrow(0, 0, rows.len())?.flatten_all()?.to_vec1()
    }
}

#[typetag::serde(name = "module")]
impl Transform for TrainedModule {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.stored.inputs)?;
        let mut outputs = Vec::new();
        for first in (0..features.len()).step_by(ROWS_AT_ONCE) {
            let rows = features.select(first..features.len().min(first + ROWS_AT_ONCE));
            outputs.extend(self.forward(&rows).map_err(|cause| Error::Data(cause.to_string()))?);
        }
        Features::dense(self.stored.outputs, outputs)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(inputs == self.stored.inputs, "network width").map(|()| self.stored.outputs)
    }
}

impl Training<'_> {
    /// Builds a module of these widths, seeded by `run`, and trains it on the batches of `make`.
    pub fn fit_module(
        &self,
        architecture: Arc<dyn Architecture>,
        [inputs, outputs]: [usize; 2],
        loss: Loss,
        run: &Run,
        make: impl Fn(&[usize], &mut Rng) -> Batch + Sync,
    ) -> Result<TrainedModule> {
        let source = SeededVariables::new(run.rng());
        let weights = VarBuilder::from_backend(Box::new(&source), DType::F32, Device::Cpu);
        let module = architecture.build(inputs, outputs, weights).map_err(Error::training)?;
        let variables = source.into_variables();
        if variables.is_empty() {
            return Err(Error::training("the module took no weights from its `VarBuilder`"));
        }
        let loss = |examples: &[usize], rng: &mut Rng| {
            let batch = make(examples, rng).checked(examples.len())?;
            let found = module.forward(&tensor(&batch.inputs)?)?;
            if found.dims() != [examples.len(), outputs] {
                candle_core::bail!("the module gave {:?}, not [rows, {outputs}]", found.dims());
            }
            loss.sum(&found, batch.targets)
        };
        let first = Vec::from_iter(0..self.examples.min(self.batch));
        check_trainable(&variables, || loss(&first, &mut run.rng())).map_err(Error::training)?;
        self.minimise(variables.values().cloned().collect(), run, loss)?;
        let mut weights = BTreeMap::new();
        for (name, variable) in variables {
            let values = variable.flatten_all().and_then(|flat| flat.to_vec1());
            let values: Vec<f32> = values.map_err(Error::training)?;
            if !all_finite(&values) {
                return Err(diverged());
            }
            weights.insert(name, Weights { shape: variable.dims().to_vec(), values });
        }
        Stored { architecture, inputs, outputs, weights }.try_into()
    }
}

/// Refuses a module that would train badly in silence.
fn check_trainable(
    variables: &BTreeMap<String, Var>,
    loss: impl Fn() -> candle_core::Result<Tensor>,
) -> candle_core::Result<()> {
    let (once, again) = (loss()?, loss()?);
    if once.to_scalar::<f32>()?.to_bits() != again.to_scalar::<f32>()?.to_bits() {
        candle_core::bail!("the module answers the same rows differently, as dropout does");
    }
    let gradients = once.backward()?;
    match variables.iter().find(|(_, variable)| gradients.get(variable).is_none()) {
        Some((name, _)) => candle_core::bail!(
            "no gradient reaches `{name}`; candle's fused operations pass none, so use `ops::layer_norm_slow` for `LayerNorm`, and `ops::softmax` for `softmax_last_dim`"
        ),
        None => Ok(()),
    }
}
