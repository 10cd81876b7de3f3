//! Faults put into UJIIndoorLoc's validation scans, and how many of them health finds.

use std::collections::BTreeSet;

use anyhow::Result;
use rand::seq::SliceRandom;
use wifix::eval::Table;
use wifix::{Locator, Pipeline, Run, Survey};

use super::{mean_error, percent};
use crate::surveys::{self, Scans};

const DRAWS: u64 = 5;
const FAULTY_SHARE: f64 = 0.3;
/// An access point is busy if this many of the unchanged scans hear it.
const BUSY: usize = 20;

/// What health makes of some scans.
struct Review {
    flagged: BTreeSet<String>,
    /// The mean error with every access point trusted, and then without the distrusted.
    errors: [f64; 2],
}

fn review(locator: &Locator, scans: &Survey) -> Result<Review> {
    let monitor = locator.review(scans)?;
    let error = |down| mean_error(scans.labels(), &locator.locate_without(scans, down)?);
    Ok(Review {
        flagged: monitor.report().findings.into_iter().map(|found| found.access_point).collect(),
        errors: [error(&[])?, error(monitor.distrusted())?],
    })
}

/// A row for the unchanged scans, one for silenced access points and one for moved ones.
pub fn measure(pipeline: &Pipeline, seed: u64) -> Result<Table> {
    let Scans { survey, test } = surveys::load("uji")?;
    let locator = pipeline.train(&survey, &Run::default())?;
    let names = test.access_points();
    let mut hearers = vec![0; names.len()];
    (0..test.len())
        .flat_map(|scan| test.readings(scan))
        .for_each(|reading| hearers[reading.0 as usize] += 1);

    let mut table = Table::new([
        "Scans",
        "Flagged",
        "Busy faulty ones found",
        "New flags wrong",
        "Error, trusting all",
        "Error, distrusting",
    ]);
    let unchanged = review(&locator, &test)?;
    let [before, after] = unchanged.errors.map(|error| format!("{error:.2}"));
    table.push(["unchanged", &unchanged.flagged.len().to_string(), "", "", &before, &after]);
    for (name, is_moved) in [("30% silenced", false), ("30% moved", true)] {
        let (mut flagged, mut found, mut busy, mut wrong, mut new, mut errors) =
            (0, 0, 0, 0, 0, [0.0; 2]);
        for draw in seed..seed + DRAWS {
            let mut faulty = Vec::from_iter(0..names.len() as u32);
            faulty.shuffle(&mut Run::seeded(draw).rng());
            faulty.truncate((FAULTY_SHARE * names.len() as f64).round() as usize);
            let outcome = review(&locator, &with_faults(&test, &faulty, is_moved))?;
            for (number, name) in (0..).zip(names) {
                let (is_faulty, is_flagged) =
                    (faulty.contains(&number), outcome.flagged.contains(name));
                let is_due = is_faulty && hearers[number as usize] >= BUSY;
                let is_new = is_flagged && !unchanged.flagged.contains(name);
                (busy, found) =
                    (busy + usize::from(is_due), found + usize::from(is_due && is_flagged));
                (new, wrong) =
                    (new + usize::from(is_new), wrong + usize::from(is_new && !is_faulty));
            }
            flagged += outcome.flagged.len() as u64;
            errors = [0, 1].map(|which| errors[which] + outcome.errors[which] / DRAWS as f64);
        }
        let [before, after] = errors.map(|error| format!("{error:.2}"));
        table.push([
            name.into(),
            (flagged / DRAWS).to_string(),
            percent(found, busy),
            percent(wrong, new),
            before,
            after,
        ]);
    }
    Ok(table)
}

/// The scans without the faulty access points, or with each in the place of the one before it.
fn with_faults(scans: &Survey, faulty: &[u32], is_moved: bool) -> Survey {
    let reading = |&(number, dbm): &(u32, f32)| match faulty.iter().position(|&it| it == number) {
        Some(rank) => is_moved.then_some((faulty[(rank + 1) % faulty.len()], dbm)),
        None => Some((number, dbm)),
    };
    scans.map_readings(|readings| *readings = readings.iter().filter_map(reading).collect())
}
