//! `--report` and `--plan`, which `inspect`, `evaluate`, `score` and `compare` share.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Result, bail};
use wifix::eval::{self, FloorPlan};
use wifix::{Label, Location};

use crate::output::{self, Kind, Notes};

const PLAN_SHAPE: &str = "IMAGE@LEFT,BOTTOM,RIGHT,TOP[,FLOOR[,BUILDING]]";

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Report {
    /// Also write one self-contained page with maps and charts; only an older report is replaced
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// A floor plan to draw under the maps, with its edges in the survey's coordinates
    #[arg(long = "plan", value_name = PLAN_SHAPE, requires = "report", value_parser = plan)]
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

    /// Refuses a floor plan that misses the site, and warns of one that fits it badly.
    pub fn check_plans(&self, points: &[Location], notes: &mut Notes) -> Result<()> {
        for plan in &self.plans {
            plan.check(points)?.into_iter().for_each(|warning| notes.say(warning));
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

fn plan(text: &str) -> Result<FloorPlan> {
    let (path, place) = text.rsplit_once('@').unwrap_or_default();
    let parts: Vec<&str> = place.splitn(6, ',').map(str::trim).collect();
    let numbers = parts.iter().take(4).filter_map(|edge| edge.parse().ok());
    let Ok(edges) = Vec::from_iter(numbers).try_into() else {
        bail!(
            "expected an image, `@` and the four numbers of its edges, such as plan.png@0,0,40,25"
        );
    };
    let (path, mut image) = (PathBuf::from(path), Vec::new());
    File::open(&path)?.take(FloorPlan::MAX_BYTES as u64 + 1).read_to_end(&mut image)?;
    let mut plan = FloorPlan::new(&image, edges)?;
    [plan.floor, plan.building] =
        [4, 5].map(|part| parts.get(part).filter(|name| !name.is_empty()).map(Label::from));
    Ok(plan)
}
