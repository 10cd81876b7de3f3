//! What went wrong, and where.

use std::fmt;

/// Why input could not be read, with its file, line and column as far as they are known.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    /// The file, as the caller named it.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The row, counted from 1, in a workbook, a Parquet file or a `DataFrame`.
    pub row: Option<usize>,
    /// The column, counted from 1, and its name if it has one.
    pub column: Option<String>,
    /// The cause.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file could not be opened, read or written.
    #[error("{0}")]
    Io(std::io::Error),
    /// The input holds no scans: it is empty, or holds something else.
    #[error("there are no scans in it: {0}")]
    Empty(String),
    /// The input is past one of the [`limits`](crate::limits).
    #[error("over the limit of {limit} {what}")]
    Limit {
        /// The most that is accepted.
        limit: u64,
        /// What is counted.
        what: &'static str,
    },
    /// The input is malformed, or ambiguous without an option.
    #[error("{0}")]
    Invalid(String),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn invalid(reason: impl Into<String>) -> Self {
        ErrorKind::Invalid(reason.into()).into()
    }

    pub(crate) fn empty(reason: impl Into<String>) -> Self {
        ErrorKind::Empty(reason.into()).into()
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.kind, ErrorKind::Empty(_))
    }

    /// Names the file, unless the error already lies in another one.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Calls the line a row, unless the error lies in another file.
    pub(crate) fn in_rows(self) -> Self {
        if self.file.is_some() { self } else { Self { row: self.line, line: None, ..self } }
    }

    pub(crate) fn in_column(self, column: impl fmt::Display) -> Self {
        Self { column: Some(column.to_string()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}"));
        let line = line.or(self.row.map(|row| format!("row {row}")));
        let column = self.column.as_ref().map(|column| format!("column {column}"));
        let place: Vec<_> = [self.file.clone(), line, column].into_iter().flatten().collect();
        if !place.is_empty() {
            write!(formatter, "{}: ", place.join(", "))?;
        }
        self.kind.fmt(formatter)
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { file: None, line: None, row: None, column: None, kind }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

/// A piece of a user's file, short and printable enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 60))
}

/// One printable line of at most `limit` characters.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(limit).collect();
    start + if characters.next().is_some() { "..." } else { "" }
}

/// Runs a library's decoder. Some of them panic on a damaged file, which to us is an error.
pub(crate) fn decode<T, E: fmt::Display>(
    format: &str,
    decoder: impl FnOnce() -> Result<T, E>,
) -> Result<T> {
    let cause = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(decoder)) {
        Ok(Ok(decoded)) => return Ok(decoded),
        Ok(Err(cause)) => shortened(&cause.to_string(), 200),
        Err(_) => "it is damaged".into(),
    };
    Err(Error::invalid(format!("it cannot be read as {format}: {cause}")))
}
