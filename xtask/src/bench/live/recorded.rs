//! Tracks of real test scans, against the same scans located alone.

use anyhow::{Context, Result};
use wifix::eval::format::percent;
use wifix::eval::{Evaluation, Table};
use wifix::{Pipeline, Run, Survey};

use super::three_ways;
use crate::surveys::{self, Scans, development};

type Edit = fn([f32; 2]) -> Option<[f32; 2]>;

/// What is done to each scan's `moved`.
const MOTIONS: [(&str, Edit); 6] = [
    ("steps", Some),
    ("none", |_| None),
    ("always 0", |_| Some([0.0; 2])),
    ("stuck", |_| Some([1.5, 1.2])),
    ("turned 90°", |[east, north]| Some([-north, east])),
    ("reversed", |[east, north]| Some([-east, -north])),
];

/// With `is_split`, the scans are held out of each survey, and no test scan is used.
pub fn table(pipeline: &Pipeline, is_split: bool) -> Result<Table> {
    let mut table = Table::new([
        "Site",
        "Motion",
        "Error alone",
        "Tracked",
        "Smoothed",
        "Floor right, %",
        "Within radius, %",
    ]);
    for (name, motions) in
        [("mall", &MOTIONS[..]), ("walks", &MOTIONS[1..2]), ("uji", &MOTIONS[1..2])]
    {
        let scans = surveys::load(name)?;
        let Scans { survey, test } =
            if is_split { development::divide(name, &scans.survey)? } else { scans };
        let locator = pipeline.train(&survey, &Run::default())?;
        for (motion, edit) in motions {
            let mut test = in_order_of_time(&test);
            test.labels_mut()
                .iter_mut()
                .for_each(|labels| labels.moved = labels.moved.and_then(edit));
            let results = three_ways(&locator, &test)?;
            let error = |way: usize| {
                Ok::<_, anyhow::Error>(results[way].error.context("no positions")?.mean)
            };
            let shares = |share: fn(&Evaluation) -> Option<f64>| {
                Vec::from_iter(results.iter().filter_map(share).map(percent))
                    .join(" / ")
                    .replace('%', "")
            };
            table.push([
                name.into(),
                (*motion).into(),
                format!("{:.2}", error(0)?),
                format!("{:.3}", error(1)? / error(0)?),
                format!("{:.3}", error(2)? / error(0)?),
                shares(|result| result.floor_hit_rate),
                shares(|result| result.radius_coverage),
            ]);
        }
    }
    Ok(table)
}

fn in_order_of_time(scans: &Survey) -> Survey {
    let mut order = Vec::from_iter(0..scans.len());
    let time = |scan: usize| scans.labels()[scan].time.unwrap_or(0.0);
    order.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
    scans.select(order)
}
