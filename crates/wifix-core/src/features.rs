//! Batches of numbers, as stages exchange them.

use serde::{Deserialize, Serialize};
use wifix_math::{Row, Rows, simd};

use crate::store::{indices, packed};
use crate::{Error, Result};

/// Rows of numbers, sparse or dense, behind one way of reading them.
///
/// An absent entry means 0, except in raw readings, where it means that there was none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Features {
    width: usize,
    /// Dense rows all share the columns `0..width`, which are then stored once.
    dense: bool,
    #[serde(with = "packed")]
    starts: Vec<u64>,
    #[serde(with = "indices")]
    columns: Vec<u32>,
    #[serde(with = "packed")]
    values: Vec<f32>,
    #[serde(skip)]
    unavailable: Vec<u32>,
    /// Empty if it is 0 for every row.
    #[serde(skip)]
    unlisted: Vec<u32>,
}

impl Features {
    /// A sparse batch with no rows yet.
    pub fn sparse(width: usize) -> Self {
        let (columns, values, unavailable, unlisted) = Default::default();
        Self { width, dense: false, starts: vec![0], columns, values, unavailable, unlisted }
    }

    /// A dense batch from its values, one row after another.
    pub fn dense(width: usize, values: Vec<f32>) -> Result<Self> {
        if width == 0 || !values.len().is_multiple_of(width) {
            return Err(Error::Data(format!(
                "{} values do not make rows of {width}",
                values.len()
            )));
        }
        let starts = (0..=values.len() as u64).step_by(width).collect();
        Ok(Self {
            dense: true,
            starts,
            columns: (0..width as u32).collect(),
            values,
            ..Self::sparse(width)
        })
    }

    /// A sparse batch of the cells that are not 0, from all the cells, one row after another.
    pub fn non_zero(width: usize, cells: &[f32]) -> Self {
        let (mut columns, mut values) = (vec![0; cells.len()], vec![0.0; cells.len()]);
        let (mut starts, mut kept) = (vec![0], 0);
        for row in cells.chunks_exact(width.max(1)) {
            // Writing every cell costs less than a branch that cannot be predicted.
            for (column, &value) in (0..).zip(row) {
                (columns[kept], values[kept]) = (column, value);
                kept += usize::from(value != 0.0);
            }
            starts.push(kept as u64);
        }
        columns.truncate(kept);
        values.truncate(kept);
        Self { starts, columns, values, ..Self::sparse(width) }
    }

    /// Appends a row. Its columns may come in any order; [`Features::check`] refuses repeats.
    pub fn push(&mut self, entries: impl IntoIterator<Item = (u32, f32)>) {
        if std::mem::take(&mut self.dense) {
            self.columns = self.columns.repeat(self.len());
        }
        let start = self.values.len();
        for (column, value) in entries {
            self.columns.push(column);
            self.values.push(value);
        }
        if !self.columns[start..].is_sorted() {
            let mut row: Vec<_> =
                self.columns.drain(start..).zip(self.values.drain(start..)).collect();
            row.sort_unstable_by_key(|entry| entry.0);
            self.columns.extend(row.iter().map(|entry| entry.0));
            self.values.extend(row.iter().map(|entry| entry.1));
        }
        self.starts.push(self.values.len() as u64);
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every stored value, one row after another.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Whether every row stores every column.
    #[inline]
    pub fn is_dense(&self) -> bool {
        self.dense
    }

    /// One row. Panics past the last.
    #[inline]
    pub fn row(&self, row: usize) -> Row<'_> {
        let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
        let columns = if self.dense { &self.columns } else { &self.columns[entries.clone()] };
        Row { columns, values: &self.values[entries] }
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|row| self.row(row))
    }

    /// The columns, ascending, that are down or distrusted. Their absence is no evidence.
    pub fn unavailable(&self) -> &[u32] {
        &self.unavailable
    }

    /// Marks columns as unavailable, and removes whatever the rows hold in them.
    pub fn with_unavailable(self, columns: impl IntoIterator<Item = u32>) -> Self {
        let mut columns: Vec<u32> = columns.into_iter().collect();
        if columns.is_empty() {
            return self;
        }
        columns.extend(&self.unavailable);
        columns.sort_unstable();
        columns.dedup();
        let kept = self.filter_columns(|column| columns.binary_search(&column).is_err());
        Self { unavailable: columns, ..kept }
    }

    /// A sparse batch of the same width, with only the entries whose columns are to be kept.
    pub fn filter_columns(&self, keep: impl Fn(u32) -> bool) -> Self {
        let mut kept = Self::sparse(self.width);
        self.rows().for_each(|row| kept.push(row.iter().filter(|entry| keep(entry.0))));
        Self { unavailable: self.unavailable.clone(), unlisted: self.unlisted.clone(), ..kept }
    }

    /// Whether each column has an entry in any of `rows`.
    pub fn used_columns(&self, rows: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut used = vec![false; self.width];
        let columns = rows.into_iter().flat_map(|row| self.row(row).columns);
        columns.for_each(|&column| used[column as usize] = true);
        used
    }

    /// How many more values a row had, for which there is no column.
    pub fn unlisted(&self, row: usize) -> u32 {
        self.unlisted.get(row).copied().unwrap_or(0)
    }

    /// Records [`Features::unlisted`] for each row.
    pub fn with_unlisted(self, counts: Vec<u32>) -> Self {
        Self {
            unlisted: if counts.iter().all(|&count| count == 0) { Vec::new() } else { counts },
            ..self
        }
    }

    /// A batch of these rows only. Panics if one is past the last.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self {
            dense: self.dense,
            unavailable: self.unavailable.clone(),
            ..Self::sparse(self.width)
        };
        if self.dense {
            selected.columns.clone_from(&self.columns);
        }
        for number in rows {
            let row = self.row(number);
            if !self.unlisted.is_empty() {
                selected.unlisted.push(self.unlisted(number));
            }
            if !self.dense {
                selected.columns.extend(row.columns);
            }
            selected.values.extend(row.values);
            selected.starts.push(selected.values.len() as u64);
        }
        selected
    }

    /// The same entries, each replaced by `map(column, value)`.
    pub fn map(&self, mut map: impl FnMut(u32, f32) -> f32) -> Self {
        let mut mapped = self.clone();
        let columns = self.columns.iter().cycle();
        mapped
            .values
            .iter_mut()
            .zip(columns)
            .for_each(|(value, &column)| *value = map(column, *value));
        mapped
    }

    /// The same entries, after `change` has been given the columns and the values of each row.
    pub fn map_rows(&self, mut change: impl FnMut(&[u32], &mut [f32])) -> Self {
        let mut mapped = self.clone();
        for (row, ends) in self.rows().zip(self.starts.windows(2)) {
            change(row.columns, &mut mapped.values[ends[0] as usize..ends[1] as usize]);
        }
        mapped
    }

    /// This batch with the columns of another, of as many rows, to its right.
    pub fn beside(&self, right: &Self) -> Self {
        let width = self.width + right.width;
        if self.dense && right.dense {
            let rows = self.rows().zip(right.rows()).flat_map(|(a, b)| [a.values, b.values]);
            if let Ok(joined) = Self::dense(width, Vec::from_iter(rows).concat()) {
                return joined;
            }
        }
        let mut joined = Self::sparse(width);
        for (left, right) in self.rows().zip(right.rows()) {
            joined
                .push(left.iter().chain(
                    right.iter().map(|(column, value)| (column + self.width as u32, value)),
                ));
        }
        joined
    }

    /// A sparse batch with a row for each column of this one.
    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.width + 1];
        self.rows()
            .flat_map(|row| row.columns)
            .for_each(|&column| starts[column as usize + 1] += 1);
        (0..self.width).for_each(|column| starts[column + 1] += starts[column]);
        let mut ends = starts.clone();
        let (mut columns, mut values) = (vec![0; self.values.len()], vec![0.0; self.values.len()]);
        for (number, row) in (0..).zip(self.rows()) {
            for (column, value) in row.iter() {
                let end = &mut ends[column as usize];
                (columns[*end as usize], values[*end as usize]) = (number, value);
                *end += 1;
            }
        }
        Self { starts, columns, values, ..Self::sparse(self.len()) }
    }

    /// Every cell, one row after another, with 0 where there is no entry.
    pub fn to_dense(&self) -> Vec<f32> {
        if self.dense {
            return self.values.clone();
        }
        let mut cells = vec![0.0; self.len() * self.width];
        self.rows()
            .zip(cells.chunks_mut(self.width.max(1)))
            .for_each(|(row, dense)| row.write_dense(dense));
        cells
    }

    /// Refuses a batch that is not `width` wide, is malformed, or holds NaN or infinity.
    pub fn check(&self, width: usize) -> Result<()> {
        if self.width != width {
            return Err(Error::Width { expected: width, found: self.width });
        }
        let laid_out = if self.dense {
            self.columns.iter().copied().eq(0..width as u32)
                && self
                    .starts
                    .windows(2)
                    .all(|row| row[1].checked_sub(row[0]) == Some(width as u64))
        } else {
            self.columns.len() == self.values.len() && self.starts.is_sorted()
        };
        let spans_values = self.starts.first() == Some(&0)
            && self.starts.last() == Some(&(self.values.len() as u64));
        Error::intact(laid_out && spans_values, "feature batch")?;
        let fits = |columns: &[u32]| {
            columns.is_sorted_by(|a, b| a < b)
                && columns.last().is_none_or(|&last| (last as usize) < width)
        };
        if !fits(&self.unavailable) {
            return Err(Error::Data(format!("an unavailable column is past the last of {width}")));
        }
        let are_finite = simd::all_finite(&self.values);
        if self.dense && are_finite {
            return Ok(());
        }
        for (index, row) in self.rows().enumerate() {
            if !self.dense && !fits(row.columns) {
                return Err(Error::Data(format!(
                    "row {index} repeats a column or has one past the last of {width}"
                )));
            }
            if !are_finite
                && let Some((column, _)) = row.iter().find(|(_, value)| !value.is_finite())
            {
                return Err(Error::NotFinite { row: index, column: column as usize });
            }
        }
        Ok(())
    }

    /// Refuses a batch that nothing can be fitted on.
    pub fn check_for_fit(&self) -> Result<()> {
        if self.is_empty() || self.values.is_empty() {
            return Err(Error::Empty("there are no rows, or every value is 0"));
        }
        self.check(self.width)
    }
}

impl Rows for Features {
    type Error = Error;

    #[inline]
    fn height(&self) -> usize {
        self.len()
    }

    #[inline]
    fn width(&self) -> usize {
        self.width
    }

    fn entries(&self) -> usize {
        self.values.len()
    }

    #[inline]
    fn row(&self, row: usize) -> Row<'_> {
        self.row(row)
    }

    fn validate(&self) -> Result<()> {
        self.check_for_fit()
    }
}
