//! `cargo xtask bench accuracy`: the default pipeline on every public site, beside a tuned k-NN.

mod ablation;
mod certainty;
mod faults;
mod peer;
mod places;
mod seeds;
pub mod splits;

use std::sync::LazyLock;
use std::time::Instant;

use anyhow::Result;
use wifix::eval::{ComparisonRow, Evaluation, Table};
use wifix::experiment::{Cache, Candidate, Division, HoldOut, Runner, Task};
use wifix::{Locator, Pipeline};

use crate::surveys::{self, Scans};

/// The sites whose ratios to the peer make the headline.
const HEADLINE_SITES: [&str; 6] = ["uji", "cetc331", "hcxy", "syl", "tampere", "murdoch"];
/// The other sites with coordinates, and those of them that `fetch` cannot download.
const OTHER_SITES: [&str; 3] = ["antwerp", "minho", "ncepu"];
const WALKED_SITES: [&str; 2] = ["walks", "mall"];

/// What to measure.
#[derive(clap::Args)]
pub struct Args {
    /// Also measure on `walks` and `mall`, which `fetch` cannot download.
    #[arg(long)]
    walks: bool,
    /// Print only the tables whose titles have one of these words.
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    only: Vec<String>,
}

/// One site, with the results of the default pipeline and of the peer.
struct Measured {
    name: &'static str,
    scans: Scans,
    ours: Evaluation,
    peer: Evaluation,
    peer_setting: String,
    peer_pipeline: Pipeline,
}

impl Measured {
    fn site(name: &'static str) -> Result<Self> {
        eprintln!("measuring {name}");
        let scans = surveys::load(name)?;
        let (peer_setting, peer_pipeline) = peer::choose(name, &scans)?;
        let [ours, peer] = [&fusion()?, &peer_pipeline].map(|it| evaluate(it, &scans));
        Ok(Self { name, ours: ours?, peer: peer?, scans, peer_setting, peer_pipeline })
    }

    /// The mean error of a result on this site, over the peer's.
    fn ratio(&self, result: &Evaluation) -> f64 {
        mean_error(result) / mean_error(&self.peer)
    }
}

/// Prints every table of `docs/accuracy.md`.
pub fn run(args: &Args) -> Result<()> {
    let sites = site_names(args.walks).map(Measured::site).collect::<Result<Vec<_>>>()?;
    let (headline, uji) = (&sites[..HEADLINE_SITES.len()], &sites[0]);
    let places = places::sites()?;
    let named = sites.iter().map(|site| (site.name, &site.scans));
    let all = Vec::from_iter(named.chain(places.iter().map(|(name, scans)| (*name, scans))));
    let tables: [(&str, &dyn Fn() -> Result<Table>); 10] = [
        ("Error", &|| Ok(errors(&sites))),
        ("Places", &|| places::table(&places)),
        ("Radius", &|| Ok(certainty::radius(&sites))),
        ("Confidence", &|| certainty::confidence(&all)),
        ("Left out", &|| certainty::left_out(&all)),
        ("Calibrated on new scans", &|| certainty::calibrated(&sites)),
        ("Seeds", &|| seeds::table(&sites)),
        ("Faulty access points", &|| faults::access_points(uji)),
        ("Ablation", &|| ablation::table(headline)),
        ("Cost", &|| cost(&sites)),
    ];
    for (title, table) in tables {
        let is_asked_for = |word: &String| title.to_lowercase().contains(&word.to_lowercase());
        if args.only.is_empty() || args.only.iter().any(is_asked_for) {
            println!("## {title}\n\n{}", table()?.markdown());
        }
    }
    let ratio = geometric_mean(headline.iter().map(|site| site.ratio(&site.ours)));
    println!("The geometric mean of the first six sites' errors over the peer's is {ratio:.3}.");
    Ok(())
}

/// The sites with coordinates, the headline ones first.
fn site_names(walked: bool) -> impl Iterator<Item = &'static str> {
    HEADLINE_SITES
        .into_iter()
        .chain(OTHER_SITES)
        .chain(WALKED_SITES.into_iter().filter(move |_| walked))
}

fn fusion() -> Result<Pipeline> {
    Ok(Pipeline::built_in("fusion")?)
}

fn evaluate(pipeline: &Pipeline, scans: &Scans) -> Result<Evaluation> {
    Ok(measure(pipeline, scans, 1)?.evaluation)
}

fn measure(pipeline: &Pipeline, scans: &Scans, seeds: u64) -> Result<ComparisonRow> {
    let candidate = Candidate::new("", pipeline.clone());
    Ok(runner()?.measure(&task(scans, seeds)?, &candidate)?.row)
}

fn task(scans: &Scans, seeds: u64) -> Result<Task> {
    Ok(Task::tested_on(scans.survey.clone(), &scans.test, HoldOut::default(), 0..seeds)?)
}

/// The engine, with a cache that lasts until this program changes.
fn runner() -> Result<Runner> {
    // Opening it reads the whole program, so that is done once.
    static CACHE: LazyLock<wifix::Result<Cache>> =
        LazyLock::new(|| Cache::new(crate::root().join("target/accuracy")));
    Ok(Runner { cache: Some(CACHE.as_ref()?.clone()), ..Runner::default() })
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

fn decimals(digits: usize, value: impl Into<Option<f64>>) -> String {
    value.into().map(|value| format!("{value:.digits$}")).unwrap_or_default()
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
            site.peer_setting.clone(),
        ]);
    }
    table
}

/// Training on all cores, and the least of several times for a fix on one.
fn cost(sites: &[Measured]) -> Result<Table> {
    let mut table = Table::new(["Site", "Training", "A fix, on one core", "Model"]);
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for Measured { name, scans, .. } in sites {
        let probe = |locator: &Locator, _: &Division| {
            let time = |least: f64, _| {
                let start = Instant::now();
                one_core
                    .install(|| locator.locate(&scans.test))
                    .map(|_| least.min(start.elapsed().as_secs_f64()))
            };
            (0..10).try_fold(f64::MAX, time)
        };
        let (task, fusion) = (task(scans, 1)?, Candidate::new("", fusion()?));
        let measured = Runner::default().measure_with(&task, &fusion, ("", &probe))?;
        table.push([
            name.to_string(),
            format!("{:.1} s", measured.row.cost.training_seconds),
            format!("{:.0} µs", measured.probed[0] * 1e6 / scans.test.len() as f64),
            format!("{:.1} MB", measured.row.cost.model_bytes as f64 / 1e6),
        ]);
    }
    Ok(table)
}
