//! `wifix score`

use std::path::PathBuf;

use anyhow::{Context, Result};
use wifix::ingest::{self, Fixes, Role, names};
use wifix::{Fix, Location, Site, Status};
use wifix_survey::PlanFolder;

use crate::input::{Input, role_and_name};
use crate::output::Notes;
use crate::scoring::Scoring;

#[derive(clap::Args)]
pub struct Args {
    /// Any system's fixes, in the columns of `wifix locate`; only a position or a place is required
    #[arg(value_name = "FIXES.csv")]
    fixes: PathBuf,
    /// The labelled scans that they are of
    #[arg(required = true)]
    scans: Vec<PathBuf>,
    /// Say what a column of the fixes holds, by its name or number, such as `x=pred_x`
    #[arg(long = "fix-column", value_name = "ROLE=NAME", value_parser = role_and_name)]
    fix_columns: Vec<(Role, String)>,
    /// Score only the scans that have a row, such as those that a split held out
    #[arg(long)]
    subset: bool,
    /// The survey that the system learnt from, to draw its points in the report
    #[arg(long, value_name = "FILE", requires = "report")]
    survey: Vec<PathBuf>,
    /// A second file with that survey's labels
    #[arg(long, value_name = "FILE", requires = "survey")]
    survey_labels: Vec<PathBuf>,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    input: Input,
}

pub fn run(mut args: Args) -> Result<()> {
    args.scoring.check()?;
    let table = std::slice::from_ref(&args.fixes);
    let mut notes = Notes { lines: vec![format!("{} on {}", names(table), names(&args.scans))] };
    let loaded = args.input.read(&args.scans, None, &mut notes)?;
    let Fixes { fixes, scans, notes: read } =
        ingest::read_fixes(&args.fixes, &args.fix_columns, &loaded.survey, args.subset)?;
    notes.about(table, read);
    let is_withheld = |fix: &Fix| fix.status == Status::Unknown && fix.best_guess.is_none();
    if fixes.iter().any(is_withheld) {
        let advice = "some `unknown` fixes have no location, so the figures differ from those of \
            `evaluate`; `locate --best-guess` gives them one";
        notes.about(table, [advice]);
    }
    let site = if args.survey.is_empty() {
        None
    } else {
        let survey =
            args.input.read_beside(&loaded, &args.survey, &args.survey_labels, &mut notes)?;
        Some(Site::learn(&survey).with_context(|| names(&args.survey))?.0)
    };
    let taken = || scans.labels().iter().map(Location::from).collect();
    let plans = args.survey.iter().map(|survey| PlanFolder::beside(survey));
    args.scoring.report.gather_plans(
        plans,
        &site.as_ref().map_or_else(taken, Site::locations),
        &mut notes,
    )?;
    args.scoring.finish(&args.scans, &scans, fixes, notes, |page, evaluation| {
        page.evaluation(evaluation, &site)
    })
}
