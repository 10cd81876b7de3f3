//! `cargo xtask reproduce`: the tables and figures of both papers, beside what wifix measures.

mod area;
mod document;
mod hybrid;
mod lab;
mod scores;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use document::{Document, Section};
use lab::Lab;

/// The options of `cargo xtask reproduce`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run only these [default: all].
    #[arg(value_parser = PossibleValuesParser::new(experiments().map(|experiment| experiment.0)))]
    pub experiments: Vec<String>,
    /// How many hold-outs to average [default: 3, or 1 with --quick].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Use a fifth of the scans and a few epochs. It tests the code; its figures mean little.
    #[arg(long)]
    pub quick: bool,
    /// The folder for report.html and the cache [default: target/reproduce].
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Use cached runs even if the program has changed since.
    #[arg(long)]
    pub keep_stale: bool,
    /// Also rewrite docs/reproduction.md and its plots.
    #[arg(long, conflicts_with_all = ["quick", "experiments"])]
    pub docs: bool,
}

/// Its name on the command line, and what runs it.
type Experiment = (&'static str, fn(&Lab) -> Result<Section>);

/// One paper's experiments, with the text that introduces them.
struct Paper {
    title: &'static str,
    protocol: &'static [&'static str],
    experiments: &'static [Experiment],
}

const PAPERS: [Paper; 2] = [area::PAPER, hybrid::PAPER];

fn experiments() -> impl Iterator<Item = &'static Experiment> {
    PAPERS.iter().flat_map(|paper| paper.experiments)
}

/// Runs the experiments, prints their tables, and writes the report.
pub fn run(args: &Args) -> Result<()> {
    let out = args.out.clone().unwrap_or_else(|| crate::root().join("target/reproduce"));
    let lab = Lab::new(args, out.join("cache"))?;
    let is_chosen = |experiment: &&Experiment| {
        args.experiments.is_empty() || args.experiments.iter().any(|name| name == experiment.0)
    };
    let mut document = Document::default();
    for paper in &PAPERS {
        let mut sections = Vec::new();
        for (name, experiment) in paper.experiments.iter().filter(is_chosen) {
            let section = experiment(&lab)?.named(name);
            println!("{section}");
            sections.push(section);
        }
        document.add_paper(paper, sections);
    }
    document.method = lab.method();
    println!("{}", document.method);
    document.write_html(&out.join("report.html"))?;
    if args.docs {
        document.write_markdown(&crate::root().join("docs"))?;
    }
    Ok(())
}
