//! Reads Wi-Fi surveys and scanner output into scans, with notes on what was read.
//!
//! A file's format is told from its content, never from its name. Whatever was worked out or left
//! out on the way is in the [`Notes`]. Where a file could mean two things, the error names the
//! option that settles it.
//!
//! ```
//! use wifix_ingest::{ReadOptions, read_from};
//!
//! let table = "Room;AP 1;AP 2\nkitchen;-48,5;100\nhall;100;-71\n";
//! let loaded = read_from("home.csv", table.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(loaded.survey.readings(0), [(0, -48.5)]);
//! assert_eq!(loaded.notes.unheard, Some(100.0));
//! # Ok::<(), wifix_ingest::Error>(())
//! ```

mod cell;
mod error;
mod input;
mod json;
mod labels;
pub mod limits;
mod notes;
mod options;
mod raw;
mod record;
mod review;
mod role;
mod scanner;
mod table;
mod text;
mod time;
mod walk;
mod write;

pub use error::{Error, ErrorKind, Result};
pub use input::{Loaded, read, read_from, stream};
pub use json::{scan_from_geolocate, scan_from_json};
pub use notes::{Format, Notes, Omission};
pub use options::{ReadOptions, Scale};
pub use record::{Recorded, record};
pub use role::Role;
pub use write::{spreadsheet_text, write_json_lines, write_table};
