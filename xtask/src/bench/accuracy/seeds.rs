//! How far the figures move from one seed to the next.

use anyhow::Result;
use wifix::eval::{Evaluation, Table};

use super::{Measured, fusion, mean_error, measure};

const SEEDS: u64 = 5;

/// The least and the greatest of each figure.
pub(super) fn table(sites: &[Measured]) -> Result<Table> {
    let mut table = Table::new([
        "Site",
        "Error",
        "Floor right, %",
        "Within radius, %",
        "Mean radius",
        "Tightest over widest quarter",
    ]);
    for Measured { name, scans, .. } in sites {
        let row = measure(&fusion()?, scans, SEEDS)?;
        let results = Vec::from_iter(row.measurements().iter().map(|it| &it.evaluation));
        let range = |digits: usize, figure: fn(&Evaluation) -> Option<f64>| {
            let ends = [f64::min, f64::max]
                .map(|end| results.iter().copied().filter_map(figure).reduce(end));
            let text = |(low, high)| format!("{low:.digits$} to {high:.digits$}");
            ends[0].zip(ends[1]).map(text).unwrap_or_default()
        };
        table.push([
            name.to_string(),
            range(2, |result| Some(mean_error(result))),
            range(1, |result| Some(100.0 * result.floor_hit_rate?)),
            range(1, |result| Some(100.0 * result.radius_coverage?)),
            range(1, |result| result.mean_radius),
            range(2, |result| {
                Some(result.error_of_tightest_quarter? / result.error_of_widest_quarter?)
            }),
        ]);
    }
    Ok(table)
}
