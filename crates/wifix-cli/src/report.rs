//! `--report` and `--plan`, which `inspect`, `evaluate` and `compare` share.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wifix::Label;
use wifix::eval::{self, FloorPlan};

use crate::output;

const PLAN_SHAPE: &str = "IMAGE@LEFT,BOTTOM,RIGHT,TOP[,FLOOR[,BUILDING]]";

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Report {
    /// Also write one self-contained page with maps and charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// A floor plan to draw under the maps, with its edges in the survey's coordinates
    #[arg(long = "plan", value_name = PLAN_SHAPE, requires = "report", value_parser = plan)]
    plans: Vec<(PathBuf, FloorPlan)>,
}

impl Report {
    /// A report with no floor plans.
    pub fn to(path: PathBuf) -> Self {
        Self { report: Some(path), plans: Vec::new() }
    }

    /// Refuses, before any long work, a page that cannot be written or would destroy an input.
    pub fn check<'a>(&'a self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let inputs = inputs.into_iter().chain(self.plans.iter().map(|plan| &plan.0));
        self.report.as_ref().map_or(Ok(()), |path| output::check_target(path, inputs))
    }

    /// Writes the page that `render` makes, if one was asked for.
    pub fn write(
        &self,
        title: &str,
        notes: Vec<String>,
        render: impl FnOnce(eval::Report) -> Result<String>,
    ) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let plans = self.plans.iter().map(|plan| plan.1.clone()).collect();
        let page = render(eval::Report { title: title.into(), notes, plans })?;
        std::fs::write(path, page).with_context(|| path.display().to_string())?;
        output::note(format_args!("wrote {}", path.display()));
        Ok(())
    }
}

fn plan(text: &str) -> Result<(PathBuf, FloorPlan)> {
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
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut plan = FloorPlan::new(&image, &extension, edges)?;
    [plan.floor, plan.building] =
        [4, 5].map(|part| parts.get(part).filter(|name| !name.is_empty()).map(Label::from));
    Ok((path, plan))
}
