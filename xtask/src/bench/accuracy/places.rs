//! The sites that have place names and no coordinates.

use anyhow::Result;
use wifix::Pipeline;
use wifix::eval::Table;

use super::{evaluate, percent};
use crate::surveys::{self, Scans};

pub(super) fn sites() -> Result<Vec<(&'static str, Scans)>> {
    Ok(vec![
        ("rooms", surveys::load("rooms")?),
        ("sectors Tx0", surveys::datasets().sectors("Tx0")?),
        ("sectors Tx_4", surveys::datasets().sectors("Tx_4")?),
        ("sectors Tx_8", surveys::datasets().sectors("Tx_8")?),
    ])
}

/// The share of test scans with the right place.
pub(super) fn table(sites: &[(&str, Scans)]) -> Result<Table> {
    let mut table = Table::new(["Site", "`fusion`", "`knn`"]);
    for (name, scans) in sites {
        let right = |pipeline| {
            anyhow::Ok(percent(evaluate(&Pipeline::built_in(pipeline)?, scans)?.place_hit_rate))
        };
        table.push([name.to_string(), right("fusion")?, right("knn")?]);
    }
    Ok(table)
}
