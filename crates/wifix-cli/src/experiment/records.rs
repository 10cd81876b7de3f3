//! What an experiment writes for programs: each training, each split, and what made them.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use wifix::Split;
use wifix::eval::{Figure, Measurement};
use wifix::experiment::{Cache, Candidate, Measured, Task};

use super::file::Experiment;
use crate::output::csv_text;

pub const RESULTS_OPENING: &str = "site,pipeline,setting,role,seed,fold,split,";
pub const SPLITS_OPENING: &str = "site,seed,fold,scan,id";
pub const RECORD_OPENING: &str = "{\n  \"wifix_version\":";
const COUNTS: &str = "trained_on,scans,located,unknown,no_signal";
const COSTS: &str = "training_seconds,seconds_per_fix,model_bytes,version";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Records {
    results: Vec<Vec<String>>,
    splits: Vec<Vec<String>>,
    record: Record,
}

#[derive(Serialize)]
struct Record {
    wifix_version: &'static str,
    program_sha256: String,
    platform: String,
    threads: usize,
    quick: bool,
    keep_stale: bool,
    experiment: String,
    sites: Vec<Value>,
    pipelines: Vec<Value>,
}

impl Records {
    pub fn new(experiment: &Experiment, cache: &Cache, quick: bool) -> Result<Self> {
        let mut pipelines = Vec::new();
        for candidate in &experiment.candidates {
            for (setting, pipeline) in candidate.variants() {
                pipelines.push(json!({ "pipeline": candidate.name(), "setting": setting, "stages": pipeline.settings()? }));
            }
        }
        let record = Record {
            wifix_version: VERSION,
            program_sha256: cache.program().into(),
            platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            threads: rayon::current_num_threads(),
            quick,
            keep_stale: cache.keeps_stale,
            experiment: experiment.text.clone(),
            sites: Vec::new(),
            pipelines,
        };
        let figures = Figure::ALL.map(|figure| figure.key).join(",");
        let header = |names: &str| vec![names.split(',').map(String::from).collect()];
        let results = header(&format!("{RESULTS_OPENING}{COUNTS},{figures},{COSTS}"));
        Ok(Self { results, splits: header(SPLITS_OPENING), record })
    }

    pub fn add_site(&mut self, site: &str, task: &Task) {
        let mut seeds = Vec::from_iter(task.divisions().iter().map(|division| division.seed));
        seeds.dedup();
        self.record.sites.push(json!({
            "site": site,
            "scans": task.scans().len(),
            "scans_sha256": task.checksum(),
            "split": split_name(task.split()),
            "description": task.to_string(),
            "seeds": seeds,
        }));
        for division in task.divisions().iter().filter(|_| task.split().is_some()) {
            for &scan in &division.rows.test {
                let (number, id) =
                    (task.scans().source(scan).number, &task.scans().labels()[scan].id);
                let id = id.as_ref().map(ToString::to_string).unwrap_or_default();
                let (seed, fold) = (division.seed.to_string(), division.fold.to_string());
                self.splits.push(vec![site.into(), seed, fold, number.to_string(), id]);
            }
        }
    }

    pub fn add_results(
        &mut self,
        site: &str,
        task: &Task,
        candidate: &Candidate,
        measured: &Measured,
    ) {
        let role = if candidate.is_oracle() { "oracle" } else { "validation" };
        let tried = measured
            .choices
            .iter()
            .flat_map(|choice| choice.tried.iter().map(|it| (it, role, split_name(choice.split))));
        let tested =
            measured.row.measurements().iter().map(|it| (it, "test", split_name(task.split())));
        for (
            Measurement { seed, fold, setting, trained_on, evaluation: it, cost, .. },
            role,
            split,
        ) in tried.chain(tested)
        {
            let names = [
                site,
                &measured.row.pipeline,
                setting,
                role,
                &seed.to_string(),
                &fold.to_string(),
                split,
            ];
            let counts = [*trained_on, it.scans, it.located, it.unknown, it.no_signal];
            let figures = Figure::ALL.map(|figure| it.figure(figure));
            let costs = [cost.training_seconds, cost.seconds_per_fix, cost.model_bytes as f64];
            let numbers = counts
                .map(|count| Some(count as f64))
                .into_iter()
                .chain(figures)
                .chain(costs.map(Some));
            let numbers = numbers.map(|number| number.map(|it| it.to_string()).unwrap_or_default());
            self.results.push(
                names
                    .map(String::from)
                    .into_iter()
                    .chain(numbers)
                    .chain([VERSION.into()])
                    .collect(),
            );
        }
    }

    /// The text of the results, the splits and the record.
    pub fn finish(self) -> Result<[String; 3]> {
        Ok([
            csv_text(self.results)?,
            csv_text(self.splits)?,
            serde_json::to_string_pretty(&self.record)? + "\n",
        ])
    }
}

fn split_name(split: Option<Split>) -> &'static str {
    split.map_or("given", Split::name)
}
