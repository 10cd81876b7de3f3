//! `cargo xtask bench accuracy`: the default pipeline on every public site, beside a tuned k-NN.

mod ablation;
mod faults;
mod peer;
mod seeds;

use std::time::Instant;

use anyhow::{Context, Result};
use wifix::eval::{Evaluation, Table};
use wifix::{Pipeline, Run, Split};

use crate::surveys::{self, Scans};

/// The sites whose ratios to the peer make the headline.
const HEADLINE_SITES: [&str; 6] = ["uji", "cetc331", "hcxy", "syl", "tampere", "murdoch"];

/// What to measure.
#[derive(clap::Args)]
pub struct Args {
    /// Also measure on the mall's walks, which `fetch` cannot download.
    #[arg(long)]
    walks: bool,
}

/// One site, with the results of the default pipeline and of the peer.
struct Measured {
    name: &'static str,
    scans: Scans,
    ours: Evaluation,
    peer: Evaluation,
    peer_setting: peer::Setting,
}

impl Measured {
    fn site(name: &'static str) -> Result<Self> {
        eprintln!("measuring {name}");
        let scans = surveys::load(name)?;
        let (peer_setting, peer) = peer::measure(name, &scans)?;
        Ok(Self { name, ours: evaluate(&fusion()?, &scans)?, scans, peer, peer_setting })
    }

    /// The mean error of a result on this site, over the peer's.
    fn ratio(&self, result: &Evaluation) -> f64 {
        mean_error(result) / mean_error(&self.peer)
    }
}

/// Prints every table of `docs/accuracy.md`.
pub fn run(args: &Args) -> Result<()> {
    let others = ["antwerp"].into_iter().chain(args.walks.then_some("walks"));
    let sites = HEADLINE_SITES.into_iter().chain(others).map(Measured::site);
    let sites = sites.collect::<Result<Vec<_>>>()?;
    let (headline, uji) = (&sites[..HEADLINE_SITES.len()], &sites[0]);
    let ratio = geometric_mean(headline.iter().map(|site| site.ratio(&site.ours)));
    let section = |title: &str, table: Table| println!("## {title}\n\n{}", table.markdown());

    section("Error", errors(&sites));
    println!("The geometric mean of the first six ratios is {ratio:.3}.\n");
    section("Certainty", certainty(&sites));
    section("Seeds", seeds::table(&sites)?);
    section("Faulty access points", faults::access_points(uji)?);
    section("An unsurveyed building", faults::unsurveyed_buildings(&uji.scans)?);
    section("Rooms", rooms()?);
    section("Ablation", ablation::table(headline)?);
    section("Cost", cost(&uji.scans)?);
    Ok(())
}

fn fusion() -> Result<Pipeline> {
    Ok(Pipeline::built_in("fusion")?)
}

fn evaluate(pipeline: &Pipeline, scans: &Scans) -> Result<Evaluation> {
    Ok(pipeline.train(&scans.survey, &Run::default())?.evaluate(&scans.test)?)
}

fn mean_error(result: &Evaluation) -> f64 {
    result.error.map_or(f64::NAN, |error| error.mean)
}

fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map(wifix::eval::format::percent).unwrap_or_default()
}

fn errors(sites: &[Measured]) -> Table {
    let mut table = Table::new([
        "Site",
        "Fusion",
        "Peer",
        "Ratio",
        "Floor right",
        "Peer's floor",
        "Peer's setting",
    ]);
    for site in sites {
        table.push([
            site.name.into(),
            format!("{:.2}", mean_error(&site.ours)),
            format!("{:.2}", mean_error(&site.peer)),
            format!("{:.3}", site.ratio(&site.ours)),
            percent(site.ours.floor_hit_rate),
            percent(site.peer.floor_hit_rate),
            site.peer_setting.to_string(),
        ]);
    }
    table
}

fn certainty(sites: &[Measured]) -> Table {
    let mut table = Table::new([
        "Site",
        "Within radius",
        "Mean radius",
        "Tightest over widest quarter",
        "Unknown",
    ]);
    for Measured { name, ours, .. } in sites {
        let quarters = ours.error_of_tightest_quarter.zip(ours.error_of_widest_quarter);
        table.push([
            name.to_string(),
            percent(ours.radius_coverage),
            format!("{:.1}", ours.mean_radius.unwrap_or(f64::NAN)),
            format!("{:.2}", quarters.map_or(f64::NAN, |(tightest, widest)| tightest / widest)),
            percent(ours.unknown as f64 / ours.scans as f64),
        ]);
    }
    table
}

/// Trains on the first half of each room's scans, and tests on the second.
fn rooms() -> Result<Table> {
    let Scans { survey: mut all, test } = surveys::load("rooms")?;
    all.append(&test);
    let (survey, test) = Split::Point.survey(&all, 0.5, &Run::default())?;
    let scans = Scans { survey, test };
    let plain = |model: &str| {
        let text = format!(
            "type = 'branch'\ntransforms = [{{ type = 'min-max' }}]\nmodel.type = '{model}'"
        );
        Pipeline::from_toml(&text)
    };
    let pipelines = [
        ("`fusion`", fusion()?),
        ("`knn`, the built-in pipeline", Pipeline::built_in("knn")?),
        ("k-NN, Euclidean, k = 5", plain("knn")?),
        ("Random forest", plain("forest")?),
    ];
    let mut table = Table::new(["Pipeline", "Room right"]);
    for (name, pipeline) in pipelines {
        table.push([name.into(), percent(evaluate(&pipeline, &scans)?.place_hit_rate)]);
    }
    Ok(table)
}

/// Training on all cores, and the least of several times for a fix on one.
fn cost(scans: &Scans) -> Result<Table> {
    let start = Instant::now();
    let locator = fusion()?.train(&scans.survey, &Run::default())?;
    let training = start.elapsed();
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let time = |_| {
        let start = Instant::now();
        one_core.install(|| locator.locate(&scans.test)).map(|_| start.elapsed())
    };
    let least = (0..20).map(time).collect::<Result<Vec<_>, _>>()?.into_iter().min();
    let fix = least.context("nothing was timed")?.div_f64(scans.test.len() as f64);
    let mut table = Table::new(["Training", "A fix, on one core", "Model"]);
    table.push([
        format!("{:.1} s", training.as_secs_f64()),
        format!("{:.0} µs", fix.as_secs_f64() * 1e6),
        format!("{:.1} MB", locator.to_bytes()?.len() as f64 / 1e6),
    ]);
    Ok(table)
}
