//! The sizes past which input is refused. Each is far above any real survey.

use crate::error::{ErrorKind, Result};

/// Bytes in a file, and in its text once decompressed.
pub const FILE_BYTES: u64 = 4 << 30;
/// Bytes in a workbook once unpacked, and in a Parquet file that is piped or gzipped.
pub const HELD_BYTES: usize = 1 << 30;
/// How many times its own size a compressed file may grow to, beyond [`LINE_BYTES`].
pub const EXPANSION: u64 = 300;
/// Bytes in a line, in a row of a table, or in one JSON document.
pub const LINE_BYTES: usize = 32 << 20;
/// Columns in a table.
pub const COLUMNS: usize = 50_000;
/// Levels of JSON arrays and objects inside one another.
pub const NESTING: usize = 64;
/// Access points in a survey.
pub const ACCESS_POINTS: usize = 500_000;
/// Scans held in memory at once.
pub const SCANS: usize = 2_000_000;
/// Scans in a long table, where each needs more memory until its rows are all found.
pub const LONG_TABLE_SCANS: usize = 500_000;
/// Readings held in memory at once.
pub const READINGS: usize = 60_000_000;

/// Refuses a `count` of `what` that is over `limit`.
pub(crate) fn check(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count > limit { Err(ErrorKind::Limit { limit: limit as u64, what }.into()) } else { Ok(()) }
}

/// Refuses a file that is too large, or that unpacks to far more than its size.
pub(crate) fn check_file(stored: u64, unpacked: u64) -> Result<()> {
    if stored.max(unpacked) > FILE_BYTES {
        Err(ErrorKind::Limit { limit: FILE_BYTES, what: "bytes in a file" }.into())
    } else if unpacked > LINE_BYTES as u64 + EXPANSION * stored {
        Err(ErrorKind::Limit { limit: EXPANSION, what: "times its size once decompressed" }.into())
    } else {
        Ok(())
    }
}

/// Refuses a survey that is too large to hold.
pub(crate) fn check_held(scans: usize, readings: usize, access_points: usize) -> Result<()> {
    check(scans, SCANS, "scans")?;
    check(readings, READINGS, "readings")?;
    check(access_points, ACCESS_POINTS, "access points")
}
