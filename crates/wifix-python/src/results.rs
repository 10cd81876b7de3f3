//! Comparisons, and results in every form that a notebook shows.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Deserialize;
use wifix::eval::{Report, Table};
use wifix::experiment::{self, Candidate, HoldOut, Runner, Task};
use wifix_cli::FileKind;

use crate::error::{Failure, Result, json, settings};
use crate::model::Pipeline;
use crate::scans::Scans;
use crate::threads::long;

/// It becomes a dict.
#[derive(IntoPyObject)]
pub struct Rendered {
    /// As the command prints it.
    pub text: String,
    /// As the command prints it with `--json`.
    pub json: String,
    /// In HTML.
    pub tables: Vec<String>,
    /// What stands below the tables.
    pub remarks: Vec<String>,
    /// A whole page.
    pub report: String,
    pub warnings: Vec<String>,
}

/// The options of `wifix compare` that say what is tested.
#[derive(Deserialize)]
struct Protocol {
    split: String,
    hold_out: Option<f64>,
    folds: Option<usize>,
    seed: u64,
    seeds: usize,
    figure: Option<String>,
}

/// `notes` head the report.
#[pyfunction]
pub fn compare(
    py: Python<'_>,
    survey: &Scans,
    test: Option<&Scans>,
    pipelines: Vec<(String, PyRef<'_, Pipeline>)>,
    protocol: &str,
    notes: Vec<String>,
) -> Result<Rendered> {
    let Protocol { split, hold_out, folds, seed, seeds, figure } = settings(protocol)?;
    let hold_out = HoldOut { split: split.parse()?, share: hold_out, folds };
    let figure = figure.map(|key| key.parse()).transpose().map_err(Failure::new)?;
    let candidates =
        Vec::from_iter(pipelines.iter().map(|(name, it)| Candidate::new(name, it.0.clone())));
    let (survey, test) = (survey.0.clone(), test.map(|scans| scans.0.clone()));
    long(py, move |run| {
        let (survey, seeds) = (survey.survey.clone(), experiment::seeds(seed, seeds));
        let mut task = match &test {
            Some(test) => Task::tested_on(survey, &test.survey, hold_out, seeds),
            None => Task::held_out(survey, hold_out, seeds),
        }?;
        task.decided_by = figure;
        let (mut warnings, tested) = (task.review()?, task.to_string());
        let runner = Runner { run: run.clone(), ..Runner::default() };
        let (comparison, failures) = runner.compare(&task, &candidates, |_, _| ());
        let failures =
            Vec::from_iter(failures.iter().map(|(name, it)| format!("{name} failed: {it}")));
        if comparison.rows.is_empty() {
            return Err(Failure::new(failures.join("\n")));
        }
        warnings.extend(failures.iter().cloned());
        let notes = [notes, vec![tested.clone()], warnings.clone()].concat();
        let page = Report { title: "Comparison".into(), notes, ..Report::default() };
        let tables = [Some(comparison.table()), comparison.pairs()];
        let verdict = Vec::from_iter(comparison.verdict());
        Ok(Rendered {
            text: [vec![tested.clone(), comparison.to_string()], failures.clone()]
                .concat()
                .join("\n\n"),
            json: json(&comparison)?,
            tables: tables.iter().flatten().map(Table::html).collect(),
            remarks: [verdict, vec![tested], comparison.notes(), failures].concat(),
            report: page.comparison(&comparison, &task.site()?).map_err(Failure::new)?,
            warnings,
        })
    })
}

/// Writes a page whole, and replaces only an older report.
#[pyfunction]
pub fn save_report(path: PathBuf, page: &str) -> Result<()> {
    FileKind::Report.write(&path, page.as_bytes()).map_err(Failure::new)
}
