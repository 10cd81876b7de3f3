//! The general models and reducers beside scikit-learn and linfa, on dense data that is not Wi-Fi.
//!
//! `benches/peers/tables.py` makes the data. All three sides' outputs are scored here, alike.

mod data;
mod linfa_jobs;
mod our_jobs;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use ndarray::Array2;
use wifix::eval::Table;

use super::{Args, peers, process, seconds};
use data::Data;

/// The inputs of `bench speed` that are measured here.
pub const NAMES: [&str; 2] = ["small-table", "large-table"];

/// Each job's name ends in what it gives, which says how it is scored.
const JOBS: [&str; 19] = [
    "forest-labels",
    "boosting-labels",
    "knn-labels",
    "svm-labels",
    "mlp-labels",
    "dnn-labels",
    "forest-floats",
    "boosting-floats",
    "knn-floats",
    "svm-floats",
    "mlp-floats",
    "dnn-regressor-floats",
    "lasso-floats",
    "elastic-net-floats",
    "bayesian-floats",
    "pca-reduced",
    "lda-reduced",
    "autoencoder-reduced",
    "imputer-filled",
];
/// The width that PCA and the autoencoder reduce to.
const COMPONENTS: usize = 16;

/// What one side did on one job.
struct Outcome {
    /// The seconds to fit, and to answer the test rows.
    times: [f64; 2],
    /// For each seed: for the test rows or, from a reducer, for all.
    outputs: Vec<Array2<f64>>,
}

impl Outcome {
    fn measure<M, O>(
        seeds: u64,
        fit: impl Fn(u64) -> Result<M>,
        answer: impl Fn(&M) -> O,
        outputs: impl Fn(&M, O) -> Array2<f64>,
    ) -> Result<Self> {
        let (mut fitted, mut answered) = (None, None);
        let fitting = process::seconds(|| fit(0).map(|model| fitted = Some(model)))?;
        let model = fitted.map_or_else(|| fit(0), Ok)?;
        let answering = process::seconds(|| {
            answered = Some(black_box(answer(&model)));
            Ok(())
        })?;
        let answers = answered.unwrap_or_else(|| answer(&model));
        let mut all = vec![outputs(&model, answers)];
        for seed in 1..seeds {
            let model = fit(seed)?;
            all.push(outputs(&model, answer(&model)));
        }
        Ok(Self { times: [fitting, answering], outputs: all })
    }
}

pub fn side_by_side(name: &str, folder: &Path, args: &Args) -> Result<Table> {
    let jobs = Vec::from_iter(JOBS.into_iter().filter(|job| job.contains(&args.only)));
    let mut script = peers::script("tables.py")?;
    script.arg(folder).arg(name).arg(rayon::current_num_threads().to_string());
    // On few test rows, a score moves by points from one seed to the next.
    let seeds = if name == NAMES[0] { 10 } else { 1 };
    script.arg(seeds.to_string()).args(jobs.iter().filter(|_| !args.no_peers));
    let times: BTreeMap<String, [f64; 2]> = serde_json::from_str(&process::output(&mut script)?)?;
    let data = Data::read(folder)?;

    let mut table = Table::new([
        "Job",
        "Fit",
        "scikit-learn over ours",
        "linfa over ours",
        "Answer",
        "scikit-learn over ours",
        "linfa over ours",
        "Score",
        "scikit-learn's",
        "linfa's",
    ]);
    for job in jobs {
        let ours = our_jobs::measure(job, &data, seeds)?;
        let outputs = || {
            (0..seeds)
                .map(|seed| data::read(folder, &format!("{job}-{seed}")))
                .collect::<Result<_>>()
        };
        let read = |&times| anyhow::Ok(Outcome { times, outputs: outputs()? });
        let linfa = if args.no_peers { None } else { linfa_jobs::measure(job, &data)? };
        let peers = [times.get(job).map(read).transpose()?, linfa];
        let mut cells = vec![job.to_owned()];
        for step in 0..2 {
            let ratio = |peer: &Outcome| format!("{:.1}", peer.times[step] / ours.times[step]);
            cells.push(seconds(ours.times[step]));
            cells.extend(peers.iter().map(|peer| peer.as_ref().map(ratio).unwrap_or_default()));
        }
        for side in [Some(&ours), peers[0].as_ref(), peers[1].as_ref()] {
            let score = side.map(|side| data.mean_score(job, &side.outputs)).transpose()?;
            cells.push(score.map(|share| format!("{:.1}", 100.0 * share)).unwrap_or_default());
        }
        table.push(cells);
    }
    Ok(table)
}
