//! The examples of one step.

use candle_core::{Device, Result, Tensor, bail};
use rand::RngExt;
use wifix_core::{Features, Rng};

/// Inputs, and the outputs wanted for them.
#[derive(Debug, Clone)]
pub struct Batch {
    /// As wide as the network's input.
    pub inputs: Features,
    /// As wide as its output.
    pub targets: Features,
}

impl Batch {
    /// These rows of the inputs and the targets.
    pub fn select(inputs: &Features, targets: &Features, rows: &[usize]) -> Self {
        Self {
            inputs: inputs.select(rows.iter().copied()),
            targets: targets.select(rows.iter().copied()),
        }
    }

    /// Drops each input entry with this chance. The rest keep their values.
    pub fn with_input_dropout(self, chance: f32, rng: &mut Rng) -> Self {
        if chance <= 0.0 {
            return self;
        }
        let mut inputs = Features::sparse(self.inputs.width());
        for row in self.inputs.rows() {
            inputs.push(row.iter().filter(|_| rng.random::<f32>() >= chance));
        }
        Self { inputs, ..self }
    }

    pub(super) fn checked(self, examples: usize) -> Result<Self> {
        for rows in [&self.inputs, &self.targets] {
            rows.check(rows.width()).map_err(candle_core::Error::wrap)?;
            if rows.len() != examples {
                bail!("a batch must have one row for each example");
            }
        }
        Ok(self)
    }
}

/// The rows as a dense `[rows, width]` tensor.
pub(super) fn tensor(rows: &Features) -> Result<Tensor> {
    Tensor::from_vec(rows.to_dense(), (rows.len(), rows.width()), &Device::Cpu)
}
