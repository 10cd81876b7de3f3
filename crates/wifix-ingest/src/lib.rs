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

// Reading runs one way, and each layer imports only those before it: bytes, format, table, roles,
// scans. A test holds that order.
mod bytes;
mod error;
mod fixes;
mod folder;
mod format;
mod frame;
mod input;
pub mod limits;
mod memory;
mod notes;
mod options;
mod record;
mod request;
mod role;
mod roles;
mod scans;
mod stamp;
mod table;
mod value;
mod write;

pub use error::{Error, ErrorKind, Result};
pub use fixes::{Fixes, read_fixes};
pub use frame::{fixes_to_frame, labels_to_frame};
pub use input::{Loaded, names, read, read_all, read_frame, read_from, stream};
pub use memory::read_readings;
pub use notes::{Format, Notes, Omission};
pub use options::{ReadOptions, Scale};
/// The polars that [`read_frame`] and [`fixes_to_frame`] are built with.
pub use polars;
pub use record::{Recorded, SurveyFile, record};
pub use request::{Request, read_labelled_request, read_request, scan_from_line};
pub use role::Role;
pub use stamp::Stamp;
pub use write::{coordinate_cells, json_line, spreadsheet_text, write_json_lines, write_table};
