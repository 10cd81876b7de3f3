//! What a file cannot tell about itself.

use std::path::PathBuf;

use crate::error::Error;
use crate::role::Role;

/// In place of a column, these stand for the name of each file, and for that of its folder.
pub(crate) const FILE_NAME: &str = "@file";
pub(crate) const FOLDER_NAME: &str = "@folder";

/// Settings for reading. The default works everything out from the file.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The number that a table has for "not heard". NaN says that it has none.
    pub unheard: Option<f32>,
    /// That number in the model's survey, for a table too small to tell its own.
    pub survey_unheard: Option<f32>,
    /// The number of access point columns in the model's survey, if that had no header.
    pub survey_columns: Option<usize>,
    /// What the numbers in a table's signal columns are.
    pub scale: Scale,
    /// The first row of a table is data.
    pub no_header: bool,
    /// The sheet of a workbook, by its name or by its number from 1.
    pub sheet: Option<String>,
    /// What columns or JSON fields hold, each by its name or by its number from 1. `@file` and
    /// `@folder` stand for the name of each file and of its folder.
    pub columns: Vec<(Role, String)>,
    /// Tables with the labels of the scans, joined by id or else by row.
    pub labels: Vec<PathBuf>,
    /// Metres from one floor to the next, to turn a height into a floor.
    pub floor_height: Option<f64>,
    /// Access points or network names to leave out. A final `*` matches any ending.
    pub exclude: Vec<String>,
    /// Leave out the scans that have neither a position nor a place.
    pub skip_unlabelled: bool,
    /// The model's access points. Columns with these names are signals.
    pub known_access_points: Vec<String>,
}

impl ReadOptions {
    /// Whether the scans are for a model to locate, and not a survey to learn from.
    pub(crate) fn has_model(&self) -> bool {
        !self.known_access_points.is_empty()
    }

    /// The roles that are given to columns, and not to the names of files.
    pub(crate) fn given_columns(&self) -> impl Iterator<Item = &(Role, String)> + Clone {
        self.columns.iter().filter(|(_, name)| name != FILE_NAME && name != FOLDER_NAME)
    }

    /// The role that the options give to a name.
    pub(crate) fn role_of(&self, name: &str) -> Option<Role> {
        let is_it = |given: &str| given.trim().to_lowercase() == name.to_lowercase();
        self.columns.iter().find(|(_, given)| is_it(given)).map(|(role, _)| *role)
    }

    /// Whether the options say which column has this role.
    pub(crate) fn gives(&self, role: Role) -> bool {
        self.columns.iter().any(|(given, _)| *given == role)
    }
}

/// How a table writes strengths.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    /// In dBm, such as -58.
    #[default]
    Dbm,
    /// In dBm without the minus sign, such as 58.
    Unsigned,
    /// As Windows' signal quality, from 0 at -100 dBm to 100 at -50 dBm.
    Percent,
}

impl Scale {
    pub(crate) fn dbm(self, value: f32) -> f32 {
        match self {
            Self::Unsigned => -value.abs(),
            Self::Percent if (0.0..=100.0).contains(&value) => value / 2.0 - 100.0,
            Self::Percent | Self::Dbm => value,
        }
    }
}

impl std::str::FromStr for Scale {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "dbm" => Ok(Self::Dbm),
            "unsigned" => Ok(Self::Unsigned),
            "percent" => Ok(Self::Percent),
            _ => Err(Error::invalid("expected dbm, unsigned or percent")),
        }
    }
}
