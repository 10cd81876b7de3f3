//! The Python package: beside the command on a site, and beside scikit-learn on a table.

use std::path::Path;

use anyhow::Result;
use wifix::eval::Table;

use super::commands::{Wifix, write_table};
use super::{Args, peers, process, seconds, tables};
use crate::surveys;

pub fn side_by_side(input: &str, folder: &Path, args: &Args) -> Result<Table> {
    let mut script = peers::script_in("python", &[".", "polars"], "package.py")?;
    if tables::NAMES.contains(&input) {
        script.args([input, &rayon::current_num_threads().to_string(), &args.only]);
        let jobs: Vec<(String, [[f64; 2]; 2])> =
            serde_json::from_str(&process::output(&mut script)?)?;
        let ratio = "scikit-learn over ours";
        let mut table = Table::new(["Job", "Fit", ratio, "Answer", ratio]);
        for (job, [ours, theirs]) in jobs {
            let cells =
                |step: usize| [seconds(ours[step]), format!("{:.1}", theirs[step] / ours[step])];
            table.push([job].into_iter().chain(cells(0)).chain(cells(1)));
        }
        return Ok(table);
    }

    let (wifix, scans) = (Wifix::build()?, surveys::load(input)?);
    write_table(&folder.join("survey.csv"), &scans.survey)?;
    write_table(&folder.join("test.csv"), &scans.test)?;
    let time = |arguments| process::seconds(|| wifix.run(folder, arguments).map(drop));
    let (train, locate) = (time("train survey.csv -o model")?, time("locate model test.csv")?);
    let jobs: Vec<(String, f64)> = serde_json::from_str(&process::output(script.arg(folder))?)?;
    let mut table = Table::new(["Job", "Python", "The command", "Python over the command"]);
    for (job, ours) in jobs {
        let kinds = [("Train", train), ("Locate", locate)];
        let theirs = kinds.into_iter().find(|(start, _)| job.starts_with(start));
        let beside = theirs.map(|(_, theirs)| [seconds(theirs), format!("{:.2}", ours / theirs)]);
        table.push([job, seconds(ours)].into_iter().chain(beside.unwrap_or_default()));
    }
    Ok(table)
}
