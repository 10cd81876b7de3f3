//! Scans from files and `DataFrame`s, read as the model's survey was.

use wifix_ingest::polars::frame::DataFrame;
use wifix_ingest::{Notes, ReadOptions, fixes_to_frame, read_frame};

use crate::{Locator, Result};

impl Locator {
    /// Remembers how the survey's file was read: its marker for "not heard", and its columns.
    pub fn with_notes(self, notes: &Notes) -> Self {
        self.with_unheard(notes.unheard).with_numbered_columns(notes.numbered_columns)
    }

    /// Adds what the model knows to the options for reading scans, for files too small to tell.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        let known_access_points = self.site().access_points().to_vec();
        ReadOptions {
            survey_unheard: self.0.unheard,
            survey_columns: self.0.numbered_columns,
            known_access_points,
            ..options
        }
    }

    /// The fixes of the scans in a polars `DataFrame`, with the columns of `wifix locate`.
    pub fn locate_frame(&self, scans: &DataFrame) -> Result<DataFrame> {
        let scans = read_frame(scans, &self.read_options(ReadOptions::default()))?.survey;
        Ok(fixes_to_frame(&self.locate(&scans)?, false)?)
    }
}
