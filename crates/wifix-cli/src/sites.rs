//! From a site's files to its comparison, which `compare` and `experiment` share.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wifix::eval::{Comparison, Drift, Figure};
use wifix::experiment::{self, Candidate, HoldOut, Measured, Runner, Task};
use wifix::ingest::names;
use wifix::{Fix, Site, Survey};

use crate::input::Input;
use crate::output::Notes;

pub fn seeds(first: u64, count: usize) -> impl Iterator<Item = u64> {
    (0..count as u64).map(move |step| first.wrapping_add(step))
}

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
    /// The points to draw.
    pub site: Site,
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
        let [train, test] = task.sides(&task.divisions()[0]);
        let site = Site::learn(&train).with_context(|| names(self.survey))?.0;
        notes.about(
            tested,
            Drift::of_test(&site, &test).into_iter().chain(Drift::of_copies(&train, &test)),
        );
        check_labels(&site, &test, self.figure).with_context(|| names(tested))?;
        // Each fold trains on other points.
        let is_folded = task.divisions().iter().any(|division| division.fold > 1);
        let site = if is_folded { Site::learn(task.scans())?.0 } else { site };
        Ok(Divided { task, site, reading, notes })
    }
}

/// Refuses, before any training, test scans on which no model of the site could be scored.
fn check_labels(site: &Site, test: &Survey, figure: Option<Figure>) -> Result<()> {
    let guess = |at| Fix { best_guess: Some(at), ..Fix::NO_SIGNAL };
    let fixes = site.locations().into_iter().map(guess).cycle().take(test.len());
    let evaluation = experiment::score(test, fixes)?;
    if let Some(figure) = figure.filter(|&figure| evaluation.figure(figure).is_none()) {
        bail!("their labels give no `{}`; name another figure, or none", figure.key);
    }
    Ok(())
}

/// The pipelines that work, and why the others fail. One does not cost the results of the rest.
pub fn measure(
    runner: &Runner,
    task: &Task,
    candidates: &[Candidate],
    site: &str,
    mut each: impl FnMut(&Candidate, &Measured),
) -> (Comparison, Vec<String>) {
    let mut comparison = Comparison { rows: Vec::new(), decided_by: task.decided_by };
    let mut failures = Vec::new();
    for candidate in candidates {
        match runner.measure(task, candidate).inspect(|measured| each(candidate, measured)) {
            Ok(measured) => comparison.rows.push(measured.row),
            Err(cause) => failures.push(format!("{} on {site}: {cause}", candidate.name())),
        }
    }
    (comparison, failures)
}
