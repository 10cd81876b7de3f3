//! `wifix evaluate`

use std::path::PathBuf;

use anyhow::{Context, Result};
use wifix::Locator;
use wifix::eval::{Drift, Evaluation};
use wifix::ingest::names;

use crate::input::{Input, print_notes};
use crate::locate::Down;
use crate::output;
use crate::report::Report;
use crate::tracking::Tracking;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `wifix train`
    model: PathBuf,
    /// Labelled scans that the model was not trained on
    #[arg(required = true)]
    scans: Vec<PathBuf>,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracking: Tracking,
    #[command(flatten)]
    down: Down,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    args.report.check()?;
    let locator = Locator::load(&args.model)?;
    let down = args.down.columns(&locator)?;
    let scans = args.input.read(&args.scans, Some(&locator))?.survey;
    let fixes = args.tracking.fixes(&locator, &scans, &down)?;
    let drift = Drift::of_test(locator.site(), &scans);
    print_notes(&args.scans, &drift);
    let evaluation = Evaluation::of_survey(&scans, &fixes).with_context(|| names(&args.scans))?;
    let option = args.tracking.option().map(|option| format!(", with {option}"));
    let about = format!(
        "{} on {}{}",
        args.model.display(),
        names(&args.scans),
        option.as_deref().unwrap_or("")
    );
    args.report.write("Evaluation", [vec![about], drift].concat(), |page| {
        Ok(match option {
            Some(_) => page.tracks(&evaluation, locator.site())?,
            None => page.evaluation(&evaluation, locator.site())?,
        })
    })?;
    output::print_as(&evaluation, args.json)
}
