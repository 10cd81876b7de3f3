//! `cargo xtask bench speed`: ours and the peers, in one run, on the same data and threads.

pub(super) mod commands;
mod package;
mod peers;
pub(super) mod process;
pub mod stages;
mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use wifix::eval::Table;
use wifix::eval::format::{bytes, duration};
use wifix::ingest::{self, ReadOptions};

use crate::surveys;

const CAMPUS: &str = "campus";

/// A time in seconds or a size in bytes, under its job's key.
type Figures = BTreeMap<String, f64>;

/// Each job's key, what it is, and whom it is measured against.
const JOBS: [[&str; 3]; 19] = [
    ["read", "Read the survey", "pandas"],
    ["read-memory", "Memory to read it", "pandas"],
    ["read-marked", "Read it with 100 for not heard", "pandas"],
    ["read-parquet", "Read that as Parquet", "pandas, pyarrow"],
    ["dbscan", "DBSCAN", "scikit-learn"],
    ["forest-fit", "Fit the forest", "scikit-learn"],
    ["forest-size", "Size of the forest", "scikit-learn"],
    ["forest-one", "Forest, one fix", "scikit-learn"],
    ["dnn-epoch", "DNN, an epoch", "PyTorch"],
    ["dnn-one", "DNN, one fix", "ONNX Runtime"],
    ["dnn-batch", "DNN, a fix in a batch", "ONNX Runtime"],
    ["knn-one", "k-NN, one fix", "FAISS"],
    ["knn-batch", "k-NN, a fix in a batch", "FAISS"],
    ["lda-fit", "Fit LDA", "scikit-learn"],
    ["pca-fit", "Fit PCA", "scikit-learn"],
    ["svm-fit", "Fit the SVM", "scikit-learn"],
    ["svm-batch", "SVM, a fix in a batch", "scikit-learn"],
    ["locate-many", "`wifix locate`, a scan of 50,000", "FAISS, Bray-Curtis"],
    ["locate-one", "`wifix locate`, one scan", ""],
];

/// What to time.
#[derive(clap::Args)]
pub struct Args {
    /// Public sites, `campus` for the simulated one, and `small-table` and `large-table` for dense
    /// data that is not Wi-Fi. With `python-` before a site or a table, the Python package is timed.
    #[arg(default_values = [
        "cetc331", "uji", "walks", CAMPUS, tables::NAMES[0], tables::NAMES[1],
        "python-uji", "python-small-table", "python-large-table",
    ])]
    inputs: Vec<String>,
    /// Time ours only.
    #[arg(long)]
    no_peers: bool,
    /// On the tables, time only the jobs whose name has this in it, such as `forest`.
    #[arg(long, default_value = "")]
    only: String,
    /// Time our library jobs on this folder and print JSON, as a process of their own.
    #[arg(long, hide = true)]
    worker: Option<PathBuf>,
}

/// Prints a table for each input.
pub fn run(args: &Args) -> Result<()> {
    if let Some(folder) = &args.worker {
        println!("{}", serde_json::to_string(&library_figures(folder)?)?);
        return Ok(());
    }
    for input in &args.inputs {
        let folder = tempfile::tempdir()?;
        let table = if let Some(input) = input.strip_prefix("python-") {
            package::side_by_side(input, folder.path(), args)?
        } else if input == CAMPUS {
            commands::Wifix::build()?.scaling(folder.path())?
        } else if tables::NAMES.contains(&input.as_str()) {
            tables::side_by_side(input, folder.path(), args)?
        } else {
            side_by_side(input, &commands::Wifix::build()?, folder.path(), args)?
        };
        println!(
            "### {input}, on {} threads\n\n{}",
            rayon::current_num_threads(),
            table.markdown()
        );
    }
    Ok(())
}

fn side_by_side(site: &str, wifix: &commands::Wifix, folder: &Path, args: &Args) -> Result<Table> {
    let scans = surveys::load(site)?;
    commands::write_table(&folder.join("survey.csv"), &scans.survey)?;
    commands::write_table(&folder.join("test.csv"), &scans.test)?;
    commands::write_marked(folder, &scans.survey)?;
    let mut worker = Command::new(std::env::current_exe()?);
    let mut ours: Figures = serde_json::from_str(&process::output(
        worker.args(["bench", "speed", "--worker"]).arg(folder),
    )?)?;
    ours.extend(wifix.locating(folder, &scans.test)?);
    let theirs = if args.no_peers { Figures::new() } else { peers::figures(folder)? };

    let mut table = Table::new(["Job", "Ours", "Peer", "Its figure", "Peer over ours"]);
    for [key, job, peer] in JOBS {
        let is_size = key.ends_with("-memory") || key.ends_with("-size");
        let text = |figure: &f64| if is_size { bytes(*figure as u64) } else { seconds(*figure) };
        let (ours, theirs) = (ours.get(key).context(key)?, theirs.get(key));
        let ratio = theirs.map(|theirs| format!("{:.1}", theirs / ours));
        table.push([
            job,
            &text(ours),
            peer,
            &theirs.map(text).unwrap_or_default(),
            &ratio.unwrap_or_default(),
        ]);
    }
    Ok(table)
}

fn library_figures(folder: &Path) -> Result<Figures> {
    let read = |file| {
        Ok::<_, anyhow::Error>(ingest::read(&folder.join(file), &ReadOptions::default())?.survey)
    };
    let memory = |field| {
        process::status_bytes(std::process::id(), field).context("memory is read from /proc")
    };
    // First, while the process has used no memory that it could use again.
    let before = memory("VmRSS")?;
    let survey = read("survey.csv")?;
    let mut figures = Figures::from([("read-memory".into(), memory("VmHWM")? - before)]);
    let files =
        [("read", "survey.csv"), ("read-marked", "marked.csv"), ("read-parquet", "marked.parquet")];
    for (key, file) in files {
        figures.insert(key.into(), process::seconds(|| read(file).map(drop))?);
    }

    let inputs = stages::Inputs::new(&survey, &read("test.csv")?)?;
    inputs.write_arrays(folder)?;
    figures.insert("forest-size".into(), inputs.forest_bytes()? as f64);
    for job in inputs.jobs()? {
        figures.insert(job.key.into(), process::seconds(job.call)? / job.units as f64);
    }
    Ok(figures)
}

fn seconds(seconds: f64) -> String {
    duration(std::time::Duration::from_secs_f64(seconds))
}
