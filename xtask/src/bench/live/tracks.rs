//! Fixes with and without tracking, for phones that lie still, change rooms and walk.

use anyhow::{Context, Result};
use wifix::eval::Table;
use wifix::live::{TrackLimits, Tracker};
use wifix::sim::Simulation;
use wifix::{Fix, Label, Labels, Locator, Pipeline, Run, Survey};

use super::{mean_error, percent};
use crate::surveys;

const SITES: u64 = 20;
const STILL_SCANS: usize = 300;
const MOVES: usize = 6;
const SCANS_A_STAY: usize = 10;
const WALKERS: usize = 6;
const STEPS: usize = 60;
/// In metres a second.
const JUMP_SPEED: f64 = 3.0;

/// The fixes of the scans alone, and then tracked.
fn both_ways(locator: &Locator, scans: &Survey) -> Result<[Vec<Fix>; 2]> {
    let mut tracker = Tracker::new(locator.site(), TrackLimits::default());
    let tracked = tracker.fixes(scans.labels(), &locator.answers_without(scans, &[])?)?;
    Ok([locator.locate(scans)?, tracked])
}

fn place(fix: &Fix) -> Option<&Label> {
    fix.best_guess.as_ref()?.place.as_ref()
}

#[derive(Default, Clone, Copy)]
struct Counts {
    changes: usize,
    moves_followed: usize,
    walkers_placed: usize,
}

pub fn simulated(pipeline: &Pipeline, seed: u64) -> Result<Table> {
    let mut table = Table::new([
        "Site",
        "Fixes",
        "Changes of room, lying still",
        "Moves followed by the third scan",
        "Right room, walking",
    ]);
    let home = ("home", Simulation::home as fn(u64) -> _, 30, ["kitchen", "living room"]);
    for (name, build, scans_a_point, rooms) in
        [home, ("demo", Simulation::demo, 5, ["foyer", "cafe"])]
    {
        let mut totals = [Counts::default(); 2];
        for site in (seed..seed + SITES).map(build) {
            let locator = pipeline.train(&site.survey(scans_a_point), &Run::default())?;
            count(&site, &locator, rooms, &mut totals)?;
        }
        for (way, counts) in ["alone", "tracked"].into_iter().zip(totals) {
            let followed = percent(counts.moves_followed, SITES as usize * MOVES);
            let placed = percent(counts.walkers_placed, SITES as usize * WALKERS * STEPS);
            table.push([name, way, &counts.changes.to_string(), &followed, &placed]);
        }
    }
    Ok(table)
}

fn count(
    site: &Simulation,
    locator: &Locator,
    rooms: [&str; 2],
    totals: &mut [Counts; 2],
) -> Result<()> {
    let still = both_ways(locator, &site.scans_at([site.by_a_wall(); STILL_SCANS]))?;
    let middles = rooms
        .iter()
        .map(|room| site.middle_of(room))
        .collect::<Option<Vec<_>>>()
        .context("no such room")?;
    let stays = site.scans_at((0..=MOVES).flat_map(|stay| [middles[stay % 2]; SCANS_A_STAY]));
    let mut walks = Survey::default();
    (0..WALKERS).for_each(|walker| walks.append(&site.walk(walker, STEPS)));
    let (moving, walking) = (both_ways(locator, &stays)?, both_ways(locator, &walks)?);

    let is_right = |(fix, truth): &(&Fix, &Labels)| place(fix) == truth.place.as_ref();
    for (way, counts) in totals.iter_mut().enumerate() {
        counts.changes +=
            still[way].windows(2).filter(|pair| place(&pair[0]) != place(&pair[1])).count();
        let third_scans =
            moving[way].iter().zip(stays.labels()).skip(SCANS_A_STAY + 2).step_by(SCANS_A_STAY);
        counts.moves_followed += third_scans.filter(is_right).count();
        counts.walkers_placed += walking[way].iter().zip(walks.labels()).filter(is_right).count();
    }
    Ok(())
}

pub fn walks(pipeline: &Pipeline) -> Result<Table> {
    let (survey, walks) = surveys::walks()?;
    let locator = pipeline.train(&survey, &Run::default())?;
    let (mut truth, mut fixes, mut jumps) = (Vec::new(), [Vec::new(), Vec::new()], [0; 2]);
    for mut walk in walks {
        walk.labels_mut().iter_mut().for_each(|labels| labels.device = Some("walker".into()));
        for (way, found) in both_ways(&locator, &walk)?.into_iter().enumerate() {
            let steps = found.windows(2).zip(walk.labels().windows(2));
            jumps[way] +=
                steps.filter(|(fixes, labels)| speed(fixes, labels) > Some(JUMP_SPEED)).count();
            fixes[way].extend(found);
        }
        truth.extend_from_slice(walk.labels());
    }
    let mut table = Table::new(["Fixes", "Scans", "Jumps faster than 3 m/s", "Mean error"]);
    for (way, name) in ["alone", "tracked"].into_iter().enumerate() {
        let error = format!("{:.3} m", mean_error(&truth, &fixes[way])?);
        table.push([name.into(), truth.len().to_string(), jumps[way].to_string(), error]);
    }
    Ok(table)
}

/// From the first of two fixes to the second.
fn speed(fixes: &[Fix], labels: &[Labels]) -> Option<f64> {
    let position = |fix: &Fix| fix.best_guess.as_ref()?.position;
    Some(position(&fixes[0])?.distance(position(&fixes[1])?)? / (labels[1].time? - labels[0].time?))
}
