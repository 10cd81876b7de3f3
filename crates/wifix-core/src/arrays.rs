//! Between linfa's arrays of `f32` or `f64` and the [`Features`] that stages work on.
//!
//! Stages compute in `f32`. So that `f64` data loses nothing that matters, a column that lies far
//! from 0, such as a time stamp, is centred first.

mod records;

use std::borrow::Cow;
use std::time::{Duration, Instant};

pub use linfa::Float;
use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_math::simd::{LANES, vectorised};
use wifix_math::stats::mean_and_variance;

pub use records::{Csr, Records};

use crate::{Error, Features, Result, Transform};

/// A column is centred if its middle is this many times its range away from 0.
const FAR: f64 = 8.0;
/// A column that is nearly constant is scaled to span this at most, or its rare values would
/// drown the other columns.
const WIDEST: f64 = 6.0;
/// The squares of larger values would overflow.
const LARGEST: f32 = 1e15;
/// The least and the most rows that are answered at a time.
const BLOCK: std::ops::RangeInclusive<usize> = 64..=1024;
/// Work that takes less time than this, or has fewer cells, does not repay another thread.
const LEAST_SHARED: (Duration, usize) = (Duration::from_micros(60), 1 << 16);

impl From<linfa::Error> for Error {
    fn from(cause: linfa::Error) -> Self {
        Self::Data(cause.to_string())
    }
}

/// What is done to each column before a stage sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scaling {
    /// Nothing.
    Keep,
    /// It is centred if it lies far from 0. That changes no distance and no order.
    Recentre,
    /// It gets mean 0, unless the table is mostly 0. One unit for all columns makes their mean
    /// variance 1, so their sizes keep their proportions.
    Together,
    /// It gets mean 0 and variance 1.
    Standardise,
    /// About the same or, in a table that is mostly 0, it is divided by its largest size.
    StandardiseUnlessSparse,
    /// It is about standardised, and NaN becomes an absent entry.
    StandardiseWithGaps,
}

/// How a table becomes features: `(x - offset) / unit` in each column.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Encoding {
    offsets: Vec<f64>,
    units: Vec<f64>,
    absent: Absent,
}

/// Which cells get no entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Absent {
    Nothing,
    Zero,
    Nan,
}

#[inline(always)]
fn wide<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

impl Encoding {
    /// The encoding of a training table, and the table so encoded.
    pub fn fit<F: Float>(table: Records<'_, F>, scaling: Scaling) -> Result<(Self, Features)> {
        let (rows, width) = table.dim();
        if rows == 0 || width == 0 {
            return Err(Error::Empty("the table has no rows, or no columns"));
        }
        let (ranges, is_sparse) = table.ranges();
        let absent = match scaling {
            Scaling::StandardiseWithGaps => Absent::Nan,
            Scaling::Standardise => Absent::Nothing,
            _ if is_sparse => Absent::Zero,
            _ => Absent::Nothing,
        };
        let is_far = |low: f64, high: f64| low.midpoint(high).abs() > FAR * (high - low);
        let fit_column = |(column, [low, high]): (usize, [f64; 2])| match scaling {
            // The error for infinity comes from encoding, which names its cell.
            _ if !(high - low).is_finite() => (0.0, 0.0),
            Scaling::Recentre if is_far(low, high) => (low.midpoint(high), 1.0),
            Scaling::Keep | Scaling::Recentre => (0.0, 1.0),
            Scaling::StandardiseUnlessSparse | Scaling::Together
                if is_sparse && !is_far(low, high) =>
            {
                (0.0, high.max(-low))
            }
            _ => {
                let cells = (0..rows).map(|row| wide(table.get(row, column)));
                let (mean, variance) = mean_and_variance(cells.filter(|cell| !cell.is_nan()));
                let is_exact = matches!(scaling, Scaling::Standardise | Scaling::Together);
                let least = if is_exact { 0.0 } else { (high - low) / WIDEST };
                (mean, variance.sqrt().max(least))
            }
        };
        let (offsets, mut units): (_, Vec<f64>) =
            ranges.into_iter().enumerate().map(fit_column).unzip();
        if scaling == Scaling::Together {
            let squares: f64 = units.iter().map(|unit| unit * unit).sum();
            units.fill((squares / width as f64).sqrt());
        }
        let units =
            units.into_iter().map(|unit| if unit.is_normal() { unit } else { 1.0 }).collect();
        let encoding = Self { offsets, units, absent };
        let features = encoding.encode(table, 0)?;
        Ok((encoding, features))
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.offsets.len()
    }

    /// The offset and the unit of each column.
    pub fn columns(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.offsets.iter().copied().zip(self.units.iter().copied())
    }

    /// What `stage` makes of each row of a table, on all cores.
    fn apply<F: Float>(
        &self,
        stage: &impl Transform,
        table: Records<'_, F>,
    ) -> Result<Array2<f32>> {
        let rows = table.dim().0;
        let apply = |first: usize, count: usize| {
            stage.apply(&self.encode(table.rows(first..rows.min(first + count)), first)?)
        };
        // The time of the first few rows says whether the rest are worth sharing out.
        let (start, few) = (Instant::now(), *BLOCK.start() / 4);
        let mut parts = vec![apply(0, few)];
        let rest = rows.saturating_sub(few);
        let is_slow = start.elapsed().mul_f64(rest as f64 / few as f64) > LEAST_SHARED.0;
        let threads = if is_slow { rayon::current_num_threads() } else { 1 };
        let block = rest.div_ceil(threads).clamp(*BLOCK.start(), *BLOCK.end());
        let firsts = (few..rows).into_par_iter().step_by(block);
        parts.par_extend(
            firsts
                .with_min_len(if is_slow { 1 } else { usize::MAX })
                .map(|first| apply(first, block)),
        );
        // Collected in order, so that the error is that of the first bad row.
        let (mut cells, mut width) = (Vec::new(), 0);
        for part in parts {
            let part = part?;
            width = part.width();
            cells.extend_from_slice(&if part.is_dense() {
                part.values().into()
            } else {
                Cow::from(part.to_dense())
            });
        }
        Array2::from_shape_vec((rows, width), cells).map_err(|cause| Error::Data(cause.to_string()))
    }

    /// The table that these encoded cells stand for.
    pub fn decode<F: Float>(&self, cells: &Array2<f32>) -> Array2<F> {
        Array2::from_shape_fn(cells.dim(), |(row, column)| {
            F::cast(f64::from(cells[(row, column)]) * self.units[column] + self.offsets[column])
        })
    }

    /// Refuses a loaded encoding that is unsound, and gives its width.
    pub fn validate(&self) -> Result<usize> {
        let is_sound = self.width() > 0 && self.units.len() == self.width();
        Error::intact(is_sound, "column encoding").map(|()| self.width())
    }

    /// `first` is the number of the table's first row, for errors.
    fn encode<F: Float>(&self, table: Records<'_, F>, first: usize) -> Result<Features> {
        let (rows, found) = table.dim();
        match table {
            _ if found != self.width() => Err(Error::Width { expected: self.width(), found }),
            Records::Sparse(table) if self.absent == Absent::Zero => {
                self.encode_sparse(table, rows, first)
            }
            _ => self.encode_dense(table.dense().view(), first),
        }
    }

    fn encode_sparse<F: Float>(
        &self,
        table: Csr<'_, F>,
        rows: usize,
        first: usize,
    ) -> Result<Features> {
        // A centred column has a value even in the rows that have no entry for it.
        let is_centred = |column: u32| self.offsets[column as usize] != 0.0;
        let centred = Vec::from_iter((0..self.width() as u32).filter(|&it| is_centred(it)));
        let (mut features, mut cells) = (Features::sparse(self.width()), Vec::new());
        for row in 0..rows {
            let always = centred.iter().map(|&column| (column, table.get(row, column as usize)));
            for (column, value) in table.row(row).filter(|it| !is_centred(it.0)).chain(always) {
                let at = column as usize;
                let cell = ((wide(value) - self.offsets[at]) * self.units[at].recip()) as f32;
                if cell.is_nan() || cell.abs() > LARGEST {
                    return Err(out_of_range(value, first + row, at));
                }
                cells.push((column, cell));
            }
            features.push(cells.drain(..).filter(|cell| cell.1 != 0.0));
        }
        Ok(features)
    }

    fn encode_dense<F: Float>(&self, table: ArrayView2<'_, F>, first: usize) -> Result<Features> {
        let (width, table) = (self.width(), table.as_standard_layout());
        let source = table.as_slice().unwrap_or_default();
        // Several rows at a time are a whole number of vectors.
        let repeats = LANES.min(table.nrows()).max(1);
        let offsets = self.offsets.repeat(repeats);
        let factors = Vec::from_iter(self.units.iter().map(|unit| unit.recip())).repeat(repeats);
        let mut cells = vec![0.0; source.len()];
        let tiles = cells.par_chunks_mut(offsets.len()).zip(source.par_chunks(offsets.len()));
        let encode = |(cells, source): (&mut [f32], &[F])| {
            vectorised(
                #[inline(always)]
                || {
                    let columns = offsets.iter().zip(&factors);
                    for ((cell, &value), (offset, factor)) in
                        cells.iter_mut().zip(source).zip(columns)
                    {
                        *cell = ((wide(value) - offset) * factor) as f32;
                    }
                    cells.iter().fold(true, |all, cell| all & (cell.abs() <= LARGEST))
                },
            )
        };
        let tiles = tiles.with_min_len(LEAST_SHARED.1.div_ceil(offsets.len()));
        let all_fit = tiles.map(encode).reduce(|| true, |a, b| a & b);
        let is_bad = |cell: &f32| {
            if cell.is_nan() { self.absent != Absent::Nan } else { cell.abs() > LARGEST }
        };
        if !all_fit && let Some(at) = cells.iter().position(is_bad) {
            return Err(out_of_range(source[at], first + at / width, at % width));
        }
        match self.absent {
            Absent::Nothing => Features::dense(width, cells),
            Absent::Zero => Ok(Features::non_zero(width, &cells)),
            Absent::Nan => {
                let mut features = Features::sparse(width);
                for row in cells.chunks(width) {
                    features.push((0..).zip(row.iter().copied()).filter(|cell| !cell.1.is_nan()));
                }
                Ok(features)
            }
        }
    }
}

fn out_of_range<F: Float>(value: F, row: usize, column: usize) -> Error {
    match value.is_finite() {
        true => Error::Data(format!(
            "row {row}, column {column} is over 1e15, or that much larger than in training"
        )),
        false => Error::NotFinite { row, column },
    }
}

/// A fitted stage, with the encoding of the tables that it takes. Loading one validates it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored<S>")]
pub struct Encoded<S: Transform> {
    encoding: Encoding,
    stage: S,
    #[serde(skip)]
    outputs: usize,
}

#[derive(Deserialize)]
struct Stored<S> {
    encoding: Encoding,
    stage: S,
}

impl<S: Transform> TryFrom<Stored<S>> for Encoded<S> {
    type Error = Error;

    fn try_from(Stored { encoding, stage }: Stored<S>) -> Result<Self> {
        Ok(Self { outputs: stage.validate(encoding.validate()?)?, encoding, stage })
    }
}

impl<S: Transform> Encoded<S> {
    /// Fits a stage on the records.
    pub fn fit<F: Float>(
        records: Records<'_, F>,
        scaling: Scaling,
        fit: impl FnOnce(Features) -> Result<S>,
    ) -> Result<Self> {
        let (encoding, features) = Encoding::fit(records, scaling)?;
        Stored { encoding, stage: fit(features)? }.try_into()
    }

    /// The width that the stage gives.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// How tables are encoded.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The stage, which takes encoded rows.
    pub fn stage(&self) -> &S {
        &self.stage
    }

    /// What the stage makes of each row of a table, on all cores.
    pub fn apply<F: Float>(&self, table: Records<'_, F>) -> Result<Array2<f32>> {
        self.encoding().apply(self.stage(), table)
    }
}

/// The distinct labels, ascending, and the index of each row's among them.
pub fn classes<L: linfa::Label>(labels: ArrayView1<'_, L>) -> (Vec<L>, Vec<u32>) {
    let mut sorted = std::collections::BTreeSet::new();
    sorted.extend(labels.iter());
    let sorted = Vec::from_iter(sorted);
    let class = |label| sorted.partition_point(|&other| other < label) as u32;
    (sorted.iter().copied().cloned().collect(), labels.iter().map(class).collect())
}

/// The value, for linfa's traits that cannot return an error.
#[track_caller]
pub fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(cause) => panic!("{cause}"),
    }
}
