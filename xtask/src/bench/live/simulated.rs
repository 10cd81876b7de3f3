//! Tracks of simulated phones that walk, ride a lift and lie still.

use anyhow::{Context, Result};
use wifix::eval::{Evaluation, Outcome, Table};
use wifix::sim::Simulation;
use wifix::{Locator, Pipeline, Run, Survey};

use super::three_ways;

const SITES: u64 = 20;
const STILL_SCANS: usize = 300;
const WALKERS: usize = 6;
const STEPS: usize = 40;
const RIDES: usize = 6;
/// A walker's scans are 2 seconds apart, and every so many of them are kept.
const STRIDES: [(&str, usize); 4] = [("2 s", 1), ("30 s", 15), ("2 min", 60), ("9 min", 270)];

/// The outcomes of some scans on every site: alone, tracked and smoothed.
type Ways = [Vec<Outcome>; 3];

/// A table of the phones that move, and one of those that lie by a wall.
pub fn tables(pipeline: &Pipeline, seed: u64) -> Result<[Table; 2]> {
    let mut moving = Table::new(["Site", "Scans", "Room right, %", "Floor right, %", "Error, m"]);
    let mut still = Table::new(["Site", "Changes of room alone", "Tracked", "Smoothed"]);
    let home = ("home", Simulation::home as fn(u64) -> _, 30);
    for (name, build, scans_a_point) in [home, ("demo", Simulation::demo, 5)] {
        let train = |site: Simulation| {
            Ok((pipeline.train(&site.survey(scans_a_point), &Run::default())?, site))
        };
        let sites: Vec<(Locator, Simulation)> =
            (seed..seed + SITES).map(build).map(train).collect::<Result<_>>()?;
        for (gap, stride) in STRIDES {
            let ways = outcomes(&sites, |site| Some(walks(site, stride)))?;
            moving.push([name.into(), format!("{gap} apart")].into_iter().chain(figures(&ways)));
        }
        if sites[0].0.site().points().level_count() > 1 {
            let ways = outcomes(&sites, |site| site.lift_rides(RIDES))?;
            moving.push([name.into(), "with a lift".into()].into_iter().chain(figures(&ways)));
        }
        let ways = outcomes(&sites, |site| Some(site.scans_at([site.by_a_wall(); STILL_SCANS])))?;
        still.push([name.into()].into_iter().chain(ways.map(|scans| changes(&scans).to_string())));
    }
    Ok([moving, still])
}

fn walks(site: &Simulation, stride: usize) -> Survey {
    let mut all = Survey::default();
    for walk in (0..WALKERS).map(|walker| site.walk(walker, STEPS * stride)) {
        all.append(&walk.select((0..walk.len()).step_by(stride)));
    }
    all
}

fn outcomes(
    sites: &[(Locator, Simulation)],
    scans: impl Fn(&Simulation) -> Option<Survey>,
) -> Result<Ways> {
    let mut ways = Ways::default();
    for (locator, site) in sites {
        let results = three_ways(locator, &scans(site).context("the site has no such scans")?)?;
        ways.iter_mut()
            .zip(results.iter().map(Evaluation::outcomes))
            .for_each(|(all, new)| all.extend_from_slice(new));
    }
    Ok(ways)
}

fn figures(ways: &Ways) -> [String; 3] {
    let means = |decimals: usize, value: fn(&Outcome) -> Option<f64>| {
        let mean = |scans: &Vec<Outcome>| {
            let values = Vec::from_iter(scans.iter().filter_map(value));
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            mean.is_finite().then(|| format!("{mean:.decimals$}"))
        };
        Vec::from_iter(ways.iter().filter_map(mean)).join(" / ")
    };
    [
        means(1, |scan| Some(100.0 * f64::from(scan.place_hit?))),
        means(1, |scan| Some(100.0 * f64::from(scan.floor_hit?))),
        means(3, |scan| scan.error),
    ]
}

fn changes(scans: &[Outcome]) -> usize {
    let place = |scan: &Outcome| scan.guess.as_ref().map(|guess| guess.place.clone());
    let pairs = scans.chunks(STILL_SCANS).flat_map(<[_]>::array_windows);
    pairs.filter(|[a, b]| place(a) != place(b)).count()
}
