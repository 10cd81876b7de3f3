//! How the routines read a matrix.

/// The entries of one row, in ascending order of column.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    /// The columns that have an entry.
    pub columns: &'a [u32],
    /// Their values.
    pub values: &'a [f32],
}

impl<'a> Row<'a> {
    /// Each column with its value.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (u32, f32)> + Clone + 'a {
        self.columns.iter().copied().zip(self.values.iter().copied())
    }

    /// The value in a column, if the row has one.
    #[inline]
    pub fn get(self, column: u32) -> Option<f32> {
        self.columns.binary_search(&column).ok().map(|entry| self.values[entry])
    }

    /// Overwrites `dense` with this row, with 0 where it has no entry.
    #[inline]
    pub fn write_dense(self, dense: &mut [f32]) {
        if dense.len() == self.values.len() {
            return dense.copy_from_slice(self.values);
        }
        dense.fill(0.0);
        self.iter().for_each(|(column, value)| dense[column as usize] = value);
    }
}

/// A matrix, sparse or dense, that is read by rows.
pub trait Rows: Sync {
    /// What the owner of the matrix reports errors with.
    type Error: From<crate::Error> + std::fmt::Display;

    /// The number of rows.
    fn height(&self) -> usize;

    /// The number of columns.
    fn width(&self) -> usize;

    /// The number of stored entries.
    fn entries(&self) -> usize;

    /// One row. Panics past the last.
    fn row(&self, row: usize) -> Row<'_>;

    /// Refuses a matrix that is empty, malformed or not finite.
    fn validate(&self) -> Result<(), Self::Error>;

    /// Whether every row stores every column.
    fn is_dense(&self) -> bool {
        self.entries() == self.height().saturating_mul(self.width())
    }

    /// Whether so many cells are stored that dense arithmetic is the faster.
    fn is_mostly_full(&self) -> bool {
        4 * self.entries() >= self.height().saturating_mul(self.width())
    }
}
