//! The experiment file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use wifix::eval::Figure;
use wifix::experiment::{Candidate, HoldOut, Sweep};
use wifix::{Pipeline, Split};

use crate::input::{Input, parsed, paths};
use crate::pipeline;
use crate::sites::Files;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The file, checked, with its pipelines opened and its paths resolved.
pub struct Experiment {
    pub text: String,
    pub title: String,
    pub seed: u64,
    pub seeds: usize,
    pub figure: Option<Figure>,
    pub baseline: String,
    pub sites: Vec<Site>,
    pub candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    title: Option<String>,
    #[serde(default)]
    seed: u64,
    seeds: Option<usize>,
    #[serde(default, deserialize_with = "parsed")]
    figure: Option<Figure>,
    baseline: Option<String>,
    sites: Vec<Site>,
    pipelines: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub name: String,
    #[serde(deserialize_with = "paths")]
    survey: Vec<PathBuf>,
    #[serde(default, deserialize_with = "paths")]
    labels: Vec<PathBuf>,
    #[serde(default, deserialize_with = "paths")]
    test: Vec<PathBuf>,
    #[serde(default, deserialize_with = "paths")]
    test_labels: Vec<PathBuf>,
    #[serde(default, deserialize_with = "parsed")]
    split: Option<Split>,
    hold_out: Option<f64>,
    folds: Option<usize>,
    #[serde(default)]
    read: Input,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Option<String>,
    /// A built-in pipeline's name, a file, or the pipeline's own table.
    pipeline: toml::Value,
    sweep: Option<Sweep>,
    #[serde(default)]
    oracle: bool,
}

impl Experiment {
    pub fn open(path: &Path, data: Option<&Path>) -> Result<Self> {
        let mut file = File::open(path)?.take(MAX_FILE_BYTES);
        let text = std::io::read_to_string(&mut file)?;
        ensure!(file.limit() > 0, "an experiment file must be under 1 MB");
        let Contents { title, seed, seeds, figure, baseline, mut sites, pipelines } =
            toml::from_str(&text)?;
        let folder = path.parent().unwrap_or(path);
        for site in &mut sites {
            site.resolve(data.unwrap_or(folder)).with_context(|| format!("site {}", site.name))?;
        }
        check_names("sites", sites.iter().map(|site| site.name.as_str()))?;
        let names = pipelines.iter().map(Entry::name).collect::<Result<Vec<_>>>()?;
        let open = |(entry, name): (&Entry, &&str)| {
            entry.open(name, folder).with_context(|| format!("pipeline {name}"))
        };
        let candidates = pipelines.iter().zip(&names).map(open).collect::<Result<Vec<_>>>()?;
        check_names("pipelines", candidates.iter().map(Candidate::name))?;
        let baseline = baseline.as_deref().unwrap_or(candidates[0].name());
        let exact = candidates.iter().position(|candidate| candidate.name() == baseline);
        let Some(baseline) = exact.or(names.iter().position(|name| *name == baseline)) else {
            bail!("the baseline `{baseline}` is none of the pipelines: {}", names.join(", "));
        };
        let baseline = candidates[baseline].name().to_owned();
        let title =
            title.unwrap_or_else(|| path.file_stem().unwrap_or_default().display().to_string());
        Ok(Self {
            text,
            title,
            seed,
            seeds: seeds.unwrap_or(1),
            figure,
            baseline,
            sites,
            candidates,
        })
    }
}

fn check_names<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        ensure!(seen.insert(name), "two {kind} are called `{name}`; give each its own `name`");
    }
    ensure!(!seen.is_empty(), "it has no {kind}");
    Ok(())
}

impl Site {
    fn resolve(&mut self, folder: &Path) -> Result<()> {
        ensure!(!self.survey.is_empty(), "its `survey` names no file");
        ensure!(
            self.folds.is_none() || self.hold_out.is_none(),
            "give `folds` or `hold_out`, not both"
        );
        ensure!(
            self.test_labels.is_empty() || !self.test.is_empty(),
            "`test_labels` needs a `test`"
        );
        let files = [&mut self.survey, &mut self.labels, &mut self.test, &mut self.test_labels];
        files.into_iter().flatten().for_each(|path| *path = folder.join(&path));
        self.read.labels = std::mem::take(&mut self.labels);
        Ok(())
    }

    pub fn files(&self, figure: Option<Figure>) -> Files<'_> {
        Files {
            survey: &self.survey,
            test: &self.test,
            test_labels: &self.test_labels,
            input: &self.read,
            figure,
        }
    }

    pub fn hold_out(&self) -> HoldOut {
        HoldOut { split: self.split.unwrap_or_default(), share: self.hold_out, folds: self.folds }
    }
}

impl Entry {
    fn name(&self) -> Result<&str> {
        self.name
            .as_deref()
            .or(self.pipeline.as_str())
            .context("a pipeline that is written out needs a `name`")
    }

    fn open(&self, name: &str, folder: &Path) -> Result<Candidate> {
        let pipeline = match &self.pipeline {
            toml::Value::Table(stages) => {
                Pipeline::from_table(stages).and_then(|it| it.check().map(|()| it))?
            }
            toml::Value::String(name) => match Pipeline::built_in(name) {
                Err(_) if name.contains(['.', '/']) || folder.join(name).exists() => {
                    pipeline::open(&folder.join(name))?
                }
                built_in => built_in?,
            },
            _ => bail!("`pipeline` must be a name, a file or a table of stages"),
        };
        let candidate =
            Candidate::new(name, pipeline).sweep(&self.sweep.clone().unwrap_or_default())?;
        ensure!(!self.oracle || self.sweep.is_some(), "an oracle needs a `sweep` to choose from");
        Ok(if self.oracle { candidate.oracle() } else { candidate })
    }
}
