//! Real test scans, with simulated faults.

use anyhow::Result;
use rand::seq::SliceRandom;
use wifix::eval::Table;
use wifix::{Locator, Run, Survey};

use super::{Measured, fusion, mean_error};

const FAULTY_SHARE: f64 = 0.3;
const DRAWS: u64 = 3;

/// The mean error with some access points silent or moved, of which no model is told.
pub(super) fn access_points(site: &Measured) -> Result<Table> {
    let train = |pipeline: &wifix::Pipeline| pipeline.train(&site.scans.survey, &Run::default());
    let locators = [train(&fusion()?)?, train(&site.peer_pipeline)?];
    let mut table = Table::new(["30% of access points", "Fusion", "Peer"]);
    for (fault, are_moved) in [("Silent", false), ("Moved", true)] {
        let tests =
            Vec::from_iter((0..DRAWS).map(|seed| faulty(&site.scans.test, are_moved, seed)));
        let error = |locator: &Locator| -> Result<String> {
            let errors = tests.iter().map(|test| Ok(mean_error(&locator.evaluate(test)?)));
            Ok(format!("{:.2}", errors.sum::<Result<f64>>()? / DRAWS as f64))
        };
        table.push([fault.into(), error(&locators[0])?, error(&locators[1])?]);
    }
    Ok(table)
}

/// The scans, with a random share of the access points silent, or else in each other's places.
fn faulty(scans: &Survey, are_moved: bool, seed: u64) -> Survey {
    let mut drawn = Vec::from_iter(0..scans.access_points().len() as u32);
    let mut heard_as = Vec::from_iter(drawn.iter().copied().map(Some));
    drawn.shuffle(&mut Run::seeded(seed).rng());
    drawn.truncate((FAULTY_SHARE * drawn.len() as f64) as usize);
    for (&from, &to) in drawn.iter().zip(drawn.iter().cycle().skip(1)) {
        heard_as[from as usize] = are_moved.then_some(to);
    }
    let heard = |&(number, dbm): &(u32, f32)| Some((heard_as[number as usize]?, dbm));
    scans.map_readings(|readings| *readings = readings.iter().filter_map(heard).collect())
}
