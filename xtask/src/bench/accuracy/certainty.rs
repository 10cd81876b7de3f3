//! How true the radius, the confidence and `unknown` are.

use std::collections::BTreeSet;

use anyhow::Result;
use rand::seq::index;
use wifix::eval::{Evaluation, Table};
use wifix::{Label, Labels, Run, Split, Status, Survey};

use super::{Measured, decimals, fusion, geometric_mean, mean_error, percent};
use crate::surveys::Scans;

/// Each column's name, how many readings its scans keep, and the dB that are added to those.
const CONDITIONS: [(&str, usize, f32); 4] = [
    ("As taken", usize::MAX, 0.0),
    ("1 reading", 1, 0.0),
    ("3 readings", 3, 0.0),
    ("15 dB low", usize::MAX, -15.0),
];
const CALIBRATION_SCANS: usize = 100;

fn unknown(result: &Evaluation) -> String {
    percent(result.unknown as f64 / result.scans as f64)
}

/// The geometric mean of the pinball losses, for a table's last row.
fn mean_loss<'a>(results: impl Iterator<Item = &'a Evaluation>) -> String {
    let losses = Vec::from_iter(results.filter_map(Evaluation::relative_pinball_loss));
    decimals(2, geometric_mean(losses.into_iter()))
}

pub(super) fn radius(sites: &[Measured]) -> Table {
    let mut table = Table::new([
        "Site",
        "Pinball loss",
        "Within radius",
        "Mean radius",
        "Tightest over widest quarter",
    ]);
    for Measured { name, ours, .. } in sites {
        let quarters = ours.error_of_tightest_quarter.zip(ours.error_of_widest_quarter);
        table.push([
            name.to_string(),
            decimals(2, ours.relative_pinball_loss()),
            percent(ours.radius_coverage),
            decimals(1, ours.mean_radius),
            decimals(2, quarters.map(|(tightest, widest)| tightest / widest)),
        ]);
    }
    table.push(["Geometric mean", &mean_loss(sites.iter().map(|site| &site.ours)), "", "", ""]);
    table
}

/// The mean confidence and the share that is wholly right, with the test scans made poorer.
pub(super) fn confidence(sites: &[(&str, &Scans)]) -> Result<Table> {
    let names = CONDITIONS.map(|condition| condition.0);
    let mut table = Table::new(["Site"].into_iter().chain(names).chain(["Unknown, as taken"]));
    for (name, Scans { survey, test }) in sites {
        let locator = fusion()?.train(survey, &Run::default())?;
        let results =
            CONDITIONS.map(|(_, kept, offset)| locator.evaluate(&poorer(test, kept, offset)));
        let results = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        let pair = |it: &Evaluation| {
            format!("{} / {}", decimals(2, it.mean_confidence), decimals(2, it.wholly_right))
        };
        table.push(
            [name.to_string()]
                .into_iter()
                .chain(results.iter().map(pair))
                .chain([unknown(&results[0])]),
        );
    }
    Ok(table)
}

fn poorer(scans: &Survey, kept: usize, offset: f32) -> Survey {
    scans.map_readings(|readings| {
        readings.sort_by(|a, b| b.1.total_cmp(&a.1));
        readings.truncate(kept);
        readings.iter_mut().for_each(|reading| reading.1 += offset);
    })
}

/// The share of a building's, floor's or place's test scans that are not `located` when it is left
/// out of the survey, as the mean over all of that kind.
pub(super) fn left_out(sites: &[(&str, &Scans)]) -> Result<Table> {
    type Key = fn(&Labels) -> [Option<&Label>; 2];
    let kinds: [(&str, Key); 3] = [
        ("buildings", |labels| [labels.building.as_ref(), None]),
        ("floors", |labels| [labels.building.as_ref(), labels.floor.as_ref()]),
        ("places", |labels| [labels.place.as_ref(), None]),
    ];
    let mut table = Table::new(["Site", "Each of its", "Not `located`"]);
    for (name, Scans { survey, test }) in sites {
        for (kind, key) in kinds {
            let parts = BTreeSet::from_iter(test.labels().iter().map(key));
            if parts.len() < 2 {
                continue;
            }
            let mut total = 0.0;
            for &part in &parts {
                let side = |scans: &Survey, inside: bool| {
                    scans.select(
                        (0..scans.len())
                            .filter(|&scan| (key(&scans.labels()[scan]) == part) == inside),
                    )
                };
                let locator = fusion()?.train(&side(survey, false), &Run::default())?;
                let fixes = locator.locate(&side(test, true))?;
                let refused = fixes.iter().filter(|fix| fix.status != Status::Located).count();
                total += refused as f64 / fixes.len() as f64;
            }
            table.push([
                name.to_string(),
                format!("{} {kind}", parts.len()),
                percent(total / parts.len() as f64),
            ]);
        }
    }
    Ok(table)
}

/// Each half of the test points is located by a model that was calibrated on scans of the other.
pub(super) fn calibrated(sites: &[Measured]) -> Result<Table> {
    let mut table = Table::new(["Site", "Pinball loss", "Within radius", "Error", "Unknown"]);
    let mut results = Vec::new();
    for Measured { name, scans, .. } in sites {
        let (run, mut truth, mut fixes) = (Run::default(), Vec::new(), Vec::new());
        let (first, second) = Split::Point.survey(&scans.test, 0.5, &run)?;
        for (given, test) in [(&first, &second), (&second, &first)] {
            let drawn =
                index::sample(&mut run.rng(), given.len(), CALIBRATION_SCANS.min(given.len()));
            let locator =
                fusion()?.train_calibrated_on(&scans.survey, &given.select(drawn), &run)?;
            fixes.extend(locator.locate(test)?);
            truth.extend_from_slice(test.labels());
        }
        let result = Evaluation::new(&truth, &fixes)?;
        table.push([
            name.to_string(),
            decimals(2, result.relative_pinball_loss()),
            percent(result.radius_coverage),
            decimals(2, mean_error(&result)),
            unknown(&result),
        ]);
        results.push(result);
    }
    table.push(["Geometric mean", &mean_loss(results.iter()), "", "", ""]);
    Ok(table)
}
