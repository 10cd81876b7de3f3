//! What the experiments share: the surveys, the seeds, and the cache of finished runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use rayon::current_num_threads;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wifix::{Pipeline, Survey};

use super::Args;
use super::recipe::Recipe;
use crate::fetch::{sha256, write_whole};
use crate::surveys::{self, Scans};

/// The share of a survey that is held out.
pub const HELD_OUT: f64 = 0.2;
const DEFAULT_RUNS: u64 = 3;
const QUICK_STEP: usize = 5;
const QUICK_EPOCHS: i64 = 4;

pub struct Lab {
    pub is_quick: bool,
    runs: u64,
    cache: PathBuf,
    /// The library's checksum and the number of threads, which a cached run must match.
    code: String,
    keep_stale: bool,
    sites: RefCell<BTreeMap<&'static str, Rc<Scans>>>,
    /// What each run that was used took, whether it was cached or not.
    cpu_seconds: RefCell<BTreeMap<PathBuf, Option<f64>>>,
}

#[derive(Serialize, Deserialize)]
struct Finished<T> {
    code: String,
    cpu_seconds: Option<f64>,
    result: T,
}

impl Lab {
    pub fn new(args: &Args, cache: PathBuf) -> Result<Self> {
        Ok(Self {
            is_quick: args.quick,
            runs: args.runs.unwrap_or(if args.quick { 1 } else { DEFAULT_RUNS }),
            cache,
            code: format!("{} {}", checksum(&crate::root().join("crates"))?, current_num_threads()),
            keep_stale: args.keep_stale,
            sites: RefCell::default(),
            cpu_seconds: RefCell::default(),
        })
    }

    /// Calls `run` with the seed of each run.
    pub fn each_run<T>(&self, run: impl Fn(u64) -> Result<T>) -> Result<Vec<T>> {
        (0..self.runs).map(run).collect()
    }

    pub fn site(&self, name: &'static str) -> Result<Rc<Scans>> {
        if let Some(scans) = self.sites.borrow().get(name) {
            return Ok(scans.clone());
        }
        let mut scans = surveys::load(name)?;
        if self.is_quick {
            scans.survey = scans.survey.select((0..scans.survey.len()).step_by(QUICK_STEP));
        }
        Ok(self.sites.borrow_mut().entry(name).or_insert(scans.into()).clone())
    }

    /// The result of `job` with this recipe's pipeline, which is cached under both.
    pub fn trained<T: Serialize + DeserializeOwned>(
        &self,
        job: &str,
        recipe: &Recipe,
        work: impl FnOnce(&Pipeline) -> Result<T>,
    ) -> Result<T> {
        let shortened =
            self.is_quick.then(|| recipe.clone().set_everywhere("epochs", QUICK_EPOCHS));
        let pipeline = shortened.as_ref().unwrap_or(recipe).pipeline()?;
        self.cached(&format!("{job}\n{}", pipeline.text()), || work(&pipeline))
    }

    /// The result of `work`, which `job` must describe in full. Its first line is shown.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        job: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let path = self.cache.join(sha256(format!("{} {job}", self.is_quick).as_bytes()) + ".json");
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let is_current = |stored: &Finished<T>| self.keep_stale || stored.code == self.code;
        let finished = match stored.filter(is_current) {
            Some(finished) => finished,
            None => {
                let title = job.lines().next().unwrap_or_default();
                eprintln!("running {title}");
                let start = cpu_seconds();
                let result = work().with_context(|| title.to_owned())?;
                let cpu_seconds = cpu_seconds().zip(start).map(|(end, start)| end - start);
                let finished = Finished { code: self.code.clone(), cpu_seconds, result };
                write_whole(&path, &serde_json::to_vec(&finished)?)?;
                finished
            }
        };
        self.cpu_seconds.borrow_mut().insert(path, finished.cpu_seconds);
        Ok(finished.result)
    }

    /// How the figures were made, and what they cost.
    pub fn method(&self) -> String {
        let size = match self.is_quick {
            true => {
                "This is a quick run on a fifth of the scans: its figures mean little, and the \
                remarks describe a full run. "
            }
            false => "",
        };
        let seconds: Option<f64> = self.cpu_seconds.borrow().values().copied().sum();
        let cost = seconds.zip(processor()).map(|(seconds, processor)| {
            format!(" CPU time: {:.1} minutes. Processor: {processor}.", seconds / 60.0)
        });
        format!(
            "{size}Runs: {}, each with its own seed and hold-out. The variance is the population \
             variance over runs, in the square of the row's unit. Threads: {}.{}",
            self.runs,
            current_num_threads(),
            cost.unwrap_or_default()
        )
    }
}

/// At most `most` of the scans, evenly spread.
pub fn sample(scans: &Survey, most: usize) -> Survey {
    scans.select((0..scans.len()).step_by(scans.len().div_ceil(most).max(1)))
}

/// A checksum of the Rust sources at or under a path.
fn checksum(path: &Path) -> Result<String> {
    if !path.is_dir() {
        let is_source = path.extension().is_some_and(|extension| extension == "rs");
        return Ok(if is_source { sha256(&fs::read(path)?) } else { String::new() });
    }
    let sums = path.read_dir()?.map(|entry| checksum(&entry?.path()));
    let mut sums = sums.collect::<Result<Vec<_>>>()?;
    sums.sort();
    Ok(sha256(sums.concat().as_bytes()))
}

/// The user and system time of this process, where Linux tells it.
fn cpu_seconds() -> Option<f64> {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    times.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_A_SECOND)).sum()
}

fn processor() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    Some(info.lines().find(|line| line.starts_with("model name"))?.split_once(": ")?.1.into())
}
