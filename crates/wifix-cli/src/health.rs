//! `wifix health`

use std::path::PathBuf;

use anyhow::Result;
use wifix::eval::{Drift, Table};
use wifix::live::{Condition, Finding, HealthReport};
use wifix::{Label, Locator};

use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `wifix train`
    model: PathBuf,
    /// Recent scans, from several devices; they need no positions
    #[arg(required = true)]
    scans: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    let locator = Locator::load(&args.model)?;
    let notes = &mut output::Notes::default();
    let scans = args.input.read(&args.scans, Some(&locator), notes)?.survey;
    let mut drift = Drift::new(locator.site());
    drift.count_readings(&scans);
    notes.about(&args.scans, drift.warnings());
    let unnamed = scans.labels().iter().filter(|labels| labels.device.is_none()).count();
    if unnamed > 0 {
        output::note(format_args!(
            "{unnamed} scans name no `device`, so each counts as a device of its own"
        ));
    }
    let report = locator.review(&scans)?.report();
    output::print(if args.json { serde_json::to_string_pretty(&report)? } else { text(&report) })
}

fn text(report: &HealthReport) -> String {
    let HealthReport { scans, scans_used, healthy, unobserved, findings, unconfirmed } = report;
    let [silent, moved, new] = Condition::ALL.map(|condition| report.count(condition));
    let mut parts = vec![format!(
        "{scans_used} of {scans} scans were like enough to the survey to judge by.\n\
         Access points: {healthy} healthy, {silent} silent, {moved} moved, {new} new, \
         {unobserved} with too few scans nearby to tell."
    )];
    if !findings.is_empty() {
        parts.push(table(findings).to_string());
    }
    if !unconfirmed.is_empty() {
        parts.push(format!(
            "Unconfirmed, since these rest on one device's word, or on devices that hear little:\n{}",
            table(unconfirmed)
        ));
    }
    parts.join("\n\n")
}

fn table(findings: &[Finding]) -> Table {
    let mut table = Table::new(["access point", "condition", "expected", "found", "stray", "near"]);
    for Finding {
        access_point, condition, expected, found, stray, building, floor, place, ..
    } in findings
    {
        let titled = |title, label: &Option<Label>| Some(format!("{title}{}", label.as_ref()?));
        let near = [titled("building ", building), titled("floor ", floor), titled("", place)];
        let near = Vec::from_iter(near.into_iter().flatten()).join(", ");
        let [expected, found, stray] = [expected, found, stray].map(u32::to_string);
        table.push([access_point.as_str(), (*condition).into(), &expected, &found, &stray, &near]);
    }
    table
}
