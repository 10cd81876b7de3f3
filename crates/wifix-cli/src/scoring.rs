//! The outputs that `evaluate` and `score` share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wifix::eval::{self, Evaluation};
use wifix::ingest::{coordinate_cells, names};
use wifix::{Fix, FixRecord, Label, Labels, Survey};

use crate::output::{self, Kind, Notes, csv_text};
use crate::report::Report;

/// The columns of `locate` come first, so that `score` can read the file.
const HEADER: &str = "scan,status,x,y,lat,lon,floor,building,place,confidence,radius,error,id,\
    true_x,true_y,true_lat,true_lon,true_floor,true_building,true_place,device,time";
const ERRORS: Kind = Kind::Table(HEADER);

#[derive(clap::Args)]
pub struct Scoring {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Also write each scan's fix, error, own id and truth; only an older such table is replaced
    #[arg(long, value_name = "FILE.csv")]
    errors: Option<PathBuf>,
    #[command(flatten)]
    pub report: Report,
}

impl Scoring {
    /// Refuses, before any long work, an output that cannot be written.
    pub fn check(&self) -> Result<()> {
        self.errors.iter().try_for_each(|path| ERRORS.check(path))?;
        self.report.check()
    }

    /// Scores the fixes of the scans in these files, and writes all that was asked for.
    pub fn finish(
        &self,
        paths: &[PathBuf],
        scans: &Survey,
        fixes: Vec<Fix>,
        notes: Notes,
        render: impl FnOnce(eval::Report, &Evaluation) -> eval::Result<String>,
    ) -> Result<()> {
        let evaluation =
            wifix::experiment::score(scans, fixes.iter().cloned()).with_context(|| names(paths))?;
        self.report.write("Evaluation", notes.lines, |page| Ok(render(page, &evaluation)?))?;
        if let Some(path) = &self.errors {
            ERRORS.write(path, errors(scans, &fixes, &evaluation)?.as_bytes())?;
            output::note(format_args!("wrote {}", path.display()));
        }
        output::print_as(&evaluation, self.json)
    }
}

fn errors(scans: &Survey, fixes: &[Fix], evaluation: &Evaluation) -> Result<String> {
    let each = scans.labels().iter().zip(fixes).zip(evaluation.outcomes());
    let rows = each.map(|((labels, fix), outcome)| {
        let it = FixRecord::new(outcome.scan, fix, true);
        let mut row = vec![it.scan.to_string(), it.status.into()];
        row.extend([it.x, it.y, it.lat, it.lon].map(cell));
        row.extend([it.floor, it.building, it.place].map(cell));
        let error = outcome.error.map(|metres| format!("{metres:.3}"));
        row.extend([cell(it.confidence), cell(it.radius), cell(error)]);
        row.extend(label_cells(labels));
        row
    });
    csv_text([HEADER.split(',').map(String::from).collect()].into_iter().chain(rows))
}

/// A scan's id, x, y, lat, lon, floor, building, place, device and time.
pub fn label_cells(labels: &Labels) -> Vec<String> {
    let name = |label: &Option<Label>| cell(label.as_ref());
    let names = [&labels.floor, &labels.building, &labels.place, &labels.device].map(name);
    [name(&labels.id)]
        .into_iter()
        .chain(coordinate_cells(labels).map(cell))
        .chain(names)
        .chain([cell(labels.time)])
        .collect()
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
