//! Edits to a JSON Lines survey that can be undone, and the floor plans that are kept beside it.
//!
//! The survey stays a plain file of one scan a line. An edit replaces it whole, after the lines that
//! it changes have been saved in its history, so no edit loses a scan for good.
//!
//! ```
//! use wifix::ingest::SurveyFile;
//! use wifix::{Labels, Scan};
//! use wifix_survey::{Edit, Selection, Spot};
//!
//! # let folder = tempfile::tempdir()?;
//! let mut survey = SurveyFile::new(folder.path().join("home.jsonl"));
//! survey.append(&[Scan::new([("router", -50.0)]).with(Labels::place("hal"))])?;
//! let at = Spot { place: Some("hal".into()), ..Spot::default() };
//! let rename = Edit::Rename { scans: Selection { at, ..Selection::default() }, to: "hall".into() };
//! assert_eq!(wifix_survey::apply(&mut survey, &rename)?, "renamed 1 scan at hal to hall");
//! wifix_survey::undo(&mut survey)?;
//! assert_eq!(survey.scans().labels(), [Labels::place("hal")]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod edit;
mod error;
mod history;
mod lock;
mod plans;
mod selection;

pub use edit::Edit;
pub use error::{Error, Result};
pub use history::{apply, last_edit, undo};
pub use plans::{PlanFolder, image_name, read_image};
pub use selection::{Selection, Spot};
