//! `--report` and `--plan`, which `inspect`, `evaluate`, `score` and `compare` share.

use std::path::PathBuf;

use anyhow::Result;
use wifix::Location;
use wifix::eval::{self, FloorPlan};
use wifix_survey::PlanFolder;

use crate::output::{self, Kind, Notes};
use crate::plan;

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Report {
    /// Also write one self-contained page with maps and charts; only an older report is replaced
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// A floor plan to draw under the maps, with its edges in the survey's coordinates
    #[arg(long = "plan", value_name = plan::SHAPE, requires = "report", value_parser = plan::read)]
    plans: Vec<FloorPlan>,
}

impl Report {
    /// A report with no floor plans.
    pub fn to(path: PathBuf) -> Self {
        Self { report: Some(path), plans: Vec::new() }
    }

    /// Refuses, before any long work, a page that cannot be written or would destroy another file.
    pub fn check(&self) -> Result<()> {
        self.report.as_ref().map_or(Ok(()), |path| Kind::Report.check(path))
    }

    /// Adds the plans in these folders that show the site. Refuses a `--plan` that misses it, and
    /// warns of one that fits it badly.
    pub fn gather_plans(
        &mut self,
        folders: impl IntoIterator<Item = PlanFolder>,
        points: &[Location],
        notes: &mut Notes,
    ) -> Result<()> {
        for plan in &self.plans {
            plan.check(points)?.into_iter().for_each(|warning| notes.say(warning));
        }
        for folder in folders.into_iter().filter(|_| self.report.is_some()) {
            let kept =
                folder.read(|fault| notes.say(format_args!("a floor plan is left out: {fault}")));
            // A floor may have its plan before it has any scans.
            self.plans.splice(..0, kept.into_iter().filter(|plan| plan.check(points).is_ok()));
        }
        Ok(())
    }

    /// Writes the page that `render` makes, if one was asked for.
    pub fn write(
        &self,
        title: &str,
        notes: Vec<String>,
        render: impl FnOnce(eval::Report) -> Result<String>,
    ) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let plans = self.plans.clone();
        let page = render(eval::Report { title: title.into(), notes, plans })?;
        Kind::Report.write(path, page.as_bytes())?;
        output::note(format_args!("wrote {}", path.display()));
        Ok(())
    }
}
