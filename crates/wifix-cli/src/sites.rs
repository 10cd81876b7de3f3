//! From a site's files to its comparison, which `compare` and `experiment` share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wifix::eval::{Comparison, Figure};
use wifix::experiment::{Candidate, HoldOut, Measured, Runner, Task};
use wifix::ingest::names;

use crate::input::Input;
use crate::output::Notes;

/// The files of one site, and the figure that decides on it.
pub struct Files<'a> {
    pub survey: &'a [PathBuf],
    pub test: &'a [PathBuf],
    pub test_labels: &'a [PathBuf],
    pub input: &'a Input,
    pub figure: Option<Figure>,
}

/// A site's scans, read and divided.
pub struct Divided {
    pub task: Task,
    /// How the files were read.
    pub reading: Notes,
    /// How they were divided, and any warnings.
    pub notes: Notes,
}

impl Files<'_> {
    /// Takes at most `most` scans of the survey, and of the test.
    pub fn divide(
        &self,
        hold_out: HoldOut,
        seeds: impl Iterator<Item = u64>,
        most: usize,
    ) -> Result<Divided> {
        let (mut reading, mut notes) = (Notes::default(), Notes::default());
        let loaded = self.input.read(self.survey, None, &mut reading)?;
        let survey = loaded.survey.sample(most);
        let (task, tested) = if self.test.is_empty() {
            (Task::held_out(survey, hold_out, seeds), self.survey)
        } else {
            let test =
                self.input.read_beside(&loaded, self.test, self.test_labels, &mut reading)?;
            (Task::tested_on(survey, &test.sample(most), hold_out, seeds), self.test)
        };
        let mut task = task.with_context(|| names(self.survey))?;
        task.decided_by = self.figure;
        notes.say(&task);
        notes.about(tested, task.review().with_context(|| names(tested))?);
        Ok(Divided { task, reading, notes })
    }
}

/// The pipelines that work, and why the others fail.
pub fn measure(
    runner: &Runner,
    task: &Task,
    candidates: &[Candidate],
    site: &str,
    each: impl FnMut(&Candidate, &Measured),
) -> (Comparison, Vec<String>) {
    let (comparison, failures) = runner.compare(task, candidates, each);
    let failures = failures.iter().map(|(name, cause)| format!("{name} on {site}: {cause}"));
    (comparison, failures.collect())
}
