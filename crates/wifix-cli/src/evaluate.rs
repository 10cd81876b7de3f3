//! `wifix evaluate`

use std::path::PathBuf;

use anyhow::Result;
use wifix::Locator;
use wifix::eval::Drift;
use wifix::ingest::names;
use wifix_survey::PlanFolder;

use crate::input::Input;
use crate::locate::Down;
use crate::output::Notes;
use crate::scoring::Scoring;
use crate::tracking::Tracking;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `wifix train`
    model: PathBuf,
    /// Labelled scans that the model was not trained on
    #[arg(required = true)]
    scans: Vec<PathBuf>,
    #[command(flatten)]
    tracking: Tracking,
    #[command(flatten)]
    down: Down,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    input: Input,
}

pub fn run(mut args: Args) -> Result<()> {
    args.scoring.check()?;
    let locator = Locator::load(&args.model)?;
    let (site, down) = (locator.site(), args.down.columns(&locator)?);
    let option = args.tracking.option().map(|option| format!(", with {option}"));
    let (model, files) = (args.model.display(), names(&args.scans));
    let mut notes =
        Notes { lines: vec![format!("{model} on {files}{}", option.as_deref().unwrap_or(""))] };
    let plans = PlanFolder::of_model(&args.model, &locator);
    args.scoring.report.gather_plans([plans], &site.locations(), &mut notes)?;
    let scans = args.input.read(&args.scans, Some(&locator), &mut notes)?.survey;
    let fixes = args.tracking.fixes(&locator, &scans, &down, &mut notes)?;
    notes.about(&args.scans, Drift::of_test(site, &scans));
    args.scoring.finish(&args.scans, &scans, fixes, notes, |page, evaluation| match option {
        Some(_) => page.tracks(evaluation, site),
        None => page.evaluation(evaluation, site),
    })
}
