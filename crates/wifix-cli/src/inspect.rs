//! `wifix inspect`

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use wifix::eval::Inspection;
use wifix::{Locator, ingest};
use wifix_survey::PlanFolder;

use crate::input::Input;
use crate::output::{self, Notes};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    /// A file of scans, or a model from `wifix train`
    #[arg(value_name = "SURVEY|MODEL")]
    file: PathBuf,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    input: Input,
}

#[derive(serde::Serialize)]
struct Findings {
    /// How the file was read.
    notes: Vec<String>,
    #[serde(flatten)]
    inspection: Inspection,
    /// A model's pipeline, as TOML.
    pipeline: Option<String>,
}

impl Findings {
    /// With where the site's floor plans would be kept.
    fn of(args: &Args) -> Result<(Self, PlanFolder)> {
        if Locator::is_model_file(&args.file) {
            let locator = Locator::load(&args.file)?;
            let findings = Self {
                notes: vec![format!("a model of {} bytes", args.file.metadata()?.len())],
                inspection: Inspection::of_site(locator.site()),
                pipeline: Some(locator.pipeline_text().into()),
            };
            return Ok((findings, PlanFolder::of_model(&args.file, &locator)));
        }
        let loaded = ingest::read(&args.file, &args.input.options(None))?;
        let inspection = Inspection::of_survey(&loaded.survey);
        Ok((
            Self { notes: loaded.notes.lines(), inspection, pipeline: None },
            PlanFolder::beside(&args.file),
        ))
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n\n{}", self.notes.join("\n"), self.inspection)?;
        self.pipeline.iter().try_for_each(|text| write!(formatter, "\n\nPipeline:\n{text}"))
    }
}

pub fn run(mut args: Args) -> Result<()> {
    args.report.check()?;
    let (findings, plans) = Findings::of(&args)?;
    let name = args.file.file_name().unwrap_or_default();
    let title = format!("Inspection of {}", name.display());
    let mut notes = Notes { lines: findings.notes.clone() };
    args.report.gather_plans([plans], &findings.inspection.locations(), &mut notes)?;
    args.report.write(&title, notes.lines, |page| Ok(page.inspection(&findings.inspection)?))?;
    output::print_as(&findings, args.json)
}
