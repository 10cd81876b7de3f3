//! What a file cannot tell about itself.

use std::path::PathBuf;

use crate::Role;

/// Settings for reading. The default works everything out from the file.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The number that a table has for "not heard".
    pub unheard: Option<f32>,
    /// That number in the model's survey, for a table too small to tell its own.
    pub survey_unheard: Option<f32>,
    /// The first row of a table is data.
    pub no_header: bool,
    /// What columns hold, each by its name or by its number from 1.
    pub columns: Vec<(Role, String)>,
    /// Tables with the labels of the scans, joined by id or else by row.
    pub labels: Vec<PathBuf>,
    /// Metres from one floor to the next, to turn a height into a floor.
    pub floor_height: Option<f64>,
    /// Access points or network names to leave out. A final `*` matches any ending.
    pub exclude: Vec<String>,
    /// The model's access points. Columns with these names are signals.
    pub known_access_points: Vec<String>,
}
