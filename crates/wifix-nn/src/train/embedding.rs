//! Layers with sparse gradients, for a network that touches few of its weights in a step.
//!
//! candle's gradients are dense, so a step would cost as much as the whole table. The `bwd` of
//! these operations leaves the table's gradient with the table instead, as the two factors of
//! `Sᵀ D`, where `S` is sparse. [`SparseSgd`] then changes only the rows that `S` names.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::backprop::GradStore;
use candle_core::{
    CpuStorage, CustomOp1, CustomOp2, Device, Layout, Result, Shape, Tensor, Var, bail,
};
use candle_nn::Optimizer;
use wifix_core::Row;
use wifix_math::simd::dots;

use super::ops::{add_sparse_product, add_transposed_product, read, update, values};

/// The score in the columns that a short list leaves over. A softmax gives it 0.
const PADDING: f32 = -1e4;

/// For each example, some rows of a table with a weight each, in any order.
#[derive(Debug, Clone, Default)]
pub struct Lookups {
    ends: Vec<usize>,
    rows: Vec<u32>,
    weights: Vec<f32>,
}

impl Lookups {
    /// With room for this many entries.
    pub fn with_capacity(entries: usize) -> Self {
        Self {
            ends: Vec::new(),
            rows: Vec::with_capacity(entries),
            weights: Vec::with_capacity(entries),
        }
    }

    /// Appends an example. Its weights are 0 if it has none.
    #[inline]
    pub fn push(&mut self, example: Row<'_>) {
        self.rows.extend_from_slice(example.columns);
        self.weights.extend_from_slice(example.values);
        self.weights.resize(self.rows.len(), 0.0);
        self.ends.push(self.rows.len());
    }

    fn examples(&self) -> impl Iterator<Item = Row<'_>> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| Row {
            columns: &self.rows[start..end],
            values: &self.weights[start..end],
        })
    }

    /// The same rows, weighted by a line of `weights` each, without those under `least` in size.
    fn reweighted<'a>(&self, weights: impl Iterator<Item = &'a [f32]>, least: f32) -> Self {
        let (mut kept, mut count) = (self.clone(), 0);
        for ((example, weights), end) in self.examples().zip(weights).zip(&mut kept.ends) {
            // Writing every entry costs less than a branch that cannot be predicted.
            for (&row, &weight) in example.columns.iter().zip(weights) {
                (kept.rows[count], kept.weights[count]) = (row, weight);
                count += usize::from(weight.abs() > least);
            }
            *end = count;
        }
        kept
    }
}

/// `S` and `D`.
type Factors = (Arc<Lookups>, Tensor);

/// A table of vectors in training.
#[derive(Debug, Clone)]
pub struct Embedding {
    table: Var,
    rows: usize,
    width: usize,
    /// The factors of the gradients since the last step.
    gradients: Arc<Mutex<Vec<Factors>>>,
}

impl Embedding {
    /// From the table's values, one row of `width` after another.
    pub fn new(values: Vec<f32>, width: usize) -> Result<Self> {
        let Some(rows) = values.len().checked_div(width) else { bail!("a table needs columns") };
        let table = Var::from_vec(values, (rows, width), &Device::Cpu)?;
        Ok(Self { table, rows, width, gradients: Arc::default() })
    }

    /// The table's values as they stand.
    pub fn values(&self) -> Result<Vec<f32>> {
        self.table.flatten_all()?.to_vec1()
    }

    /// For each example, the weighted sum of its rows.
    pub fn weighted_sums(&self, lookups: Lookups) -> Result<Tensor> {
        self.table.apply_op1(WeightedSums { lookups: self.checked(lookups)?, of: self.clone() })
    }

    /// For each example, the dot product of its vector with each of its rows, in their order.
    ///
    /// The weights are not used. A gradient under `negligible` in size is dropped.
    pub fn scores(&self, vectors: &Tensor, lookups: Lookups, negligible: f32) -> Result<Tensor> {
        if vectors.dims2()? != (lookups.ends.len(), self.width) {
            bail!("there must be a vector of {} for each example", self.width);
        }
        let scores = Scores { lookups: self.checked(lookups)?, of: self.clone(), negligible };
        vectors.contiguous()?.apply_op2(&self.table, scores)
    }

    fn checked(&self, lookups: Lookups) -> Result<Arc<Lookups>> {
        let rows = u32::try_from(self.rows).unwrap_or(u32::MAX);
        if lookups.rows.iter().fold(false, |any, &row| any | (row >= rows)) {
            bail!("a lookup is past the table's {} rows", self.rows);
        }
        Ok(Arc::new(lookups))
    }

    fn gradients(&self) -> MutexGuard<'_, Vec<Factors>> {
        self.gradients.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct WeightedSums {
    of: Embedding,
    lookups: Arc<Lookups>,
}

impl CustomOp1 for WeightedSums {
    fn name(&self) -> &'static str {
        "weighted-sums"
    }

    fn cpu_fwd(&self, table: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (examples, width) = (self.lookups.ends.len(), self.of.width);
        let mut sums = vec![0.0; examples * width];
        add_sparse_product(&mut sums, self.lookups.examples(), values(table, layout)?, width);
        Ok((CpuStorage::F32(sums), (examples, width).into()))
    }

    fn bwd(&self, _: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        self.of.gradients().push((self.lookups.clone(), gradient.contiguous()?));
        Ok(None)
    }
}

struct Scores {
    of: Embedding,
    lookups: Arc<Lookups>,
    negligible: f32,
}

impl CustomOp2 for Scores {
    fn name(&self) -> &'static str {
        "scores"
    }

    fn cpu_fwd(
        &self,
        vectors: &CpuStorage,
        vectors_layout: &Layout,
        table: &CpuStorage,
        layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (vectors, table) = (values(vectors, vectors_layout)?, values(table, layout)?);
        let (examples, width) = (self.lookups.ends.len(), self.of.width);
        let longest = self.lookups.examples().map(|rows| rows.columns.len()).fold(1, usize::max);
        let mut scores = vec![PADDING; examples * longest];
        let lists = vectors.chunks(width).zip(self.lookups.examples());
        for (scores, (vector, rows)) in scores.chunks_mut(longest).zip(lists) {
            dots(vector, table, rows.columns, scores);
        }
        Ok((CpuStorage::F32(scores), (examples, longest).into()))
    }

    fn bwd(
        &self,
        vectors: &Tensor,
        table: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let longest = gradient.dim(1)?;
        let errors = read(&gradient.contiguous()?, |gradient| {
            Ok(self.lookups.reweighted(gradient.chunks(longest), self.negligible))
        })?;
        let mut of_vectors = vec![0.0; vectors.elem_count()];
        read(table, |table| {
            add_sparse_product(&mut of_vectors, errors.examples(), table, self.of.width);
            Ok(())
        })?;
        self.of.gradients().push((Arc::new(errors), vectors.detach()));
        Ok((Some(Tensor::from_vec(of_vectors, vectors.shape(), &Device::Cpu)?), None))
    }
}

/// Gradient descent on [`Embedding`]s. Its configuration has each with a factor for its rate.
///
/// Training repeats exactly only with batches under 128, which are not divided between threads.
#[derive(Debug)]
pub struct SparseSgd {
    tables: Vec<(Embedding, f32)>,
    learning_rate: f64,
}

impl Optimizer for SparseSgd {
    type Config = Vec<(Embedding, f32)>;

    fn new(variables: Vec<Var>, tables: Self::Config) -> Result<Self> {
        if !variables.is_empty() {
            bail!("SparseSgd changes embeddings only");
        }
        Ok(Self { tables, learning_rate: 0.0 })
    }

    fn step(&mut self, _: &GradStore) -> Result<()> {
        for (embedding, factor) in &self.tables {
            let rate = -factor * self.learning_rate as f32;
            for (sparse, dense) in embedding.gradients().drain(..) {
                read(&dense, |dense| {
                    update(&embedding.table, |table| {
                        add_transposed_product(
                            table,
                            rate,
                            sparse.examples(),
                            dense,
                            embedding.width,
                        );
                    })
                })?;
            }
        }
        Ok(())
    }

    fn learning_rate(&self) -> f64 {
        self.learning_rate
    }

    fn set_learning_rate(&mut self, learning_rate: f64) {
        self.learning_rate = learning_rate;
    }
}
