//! A pipeline in an experiment, at each combination of its swept settings.

use serde::Deserialize;
use toml::{Table, Value};

use crate::{Error, Pipeline, Result};

const MAX_COMBINATIONS: usize = 1000;

/// Values to try. It is read from TOML such as `knn.k = [1, 3, 5]`: a stage's type, one of its
/// settings, and a list.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Table")]
pub struct Sweep(Vec<Axis>);

#[derive(Debug, Clone)]
struct Axis {
    stage: String,
    setting: String,
    values: Vec<Value>,
}

impl TryFrom<Table> for Sweep {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        // TOML makes a table of `knn.k`, and one key of `"knn.k"`.
        let entries = table.into_iter().flat_map(|(stage, value)| match value {
            Value::Table(inner) => {
                Vec::from_iter(inner.into_iter().map(|(key, it)| (format!("{stage}.{key}"), it)))
            }
            value => vec![(stage, value)],
        });
        let axis = |(key, value): (String, Value)| match (key.split_once('.'), value) {
            (Some((stage, setting)), Value::Array(values)) if !values.is_empty() => {
                Ok(Axis { stage: stage.into(), setting: setting.into(), values })
            }
            _ => Err(Error::Experiment(format!(
                "to sweep `{key}`, give a stage's type, its setting and a list, such as knn.k = [1, 3, 5]"
            ))),
        };
        entries.map(axis).collect::<Result<_>>().map(Self)
    }
}

impl std::str::FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::try_from(text.parse::<Table>().map_err(|cause| Error::Experiment(cause.to_string()))?)
    }
}

/// A named pipeline, to be measured.
#[derive(Debug)]
pub struct Candidate {
    name: String,
    variants: Vec<(String, Pipeline)>,
    is_oracle: bool,
}

impl Candidate {
    /// A pipeline as it is.
    pub fn new(name: impl Into<String>, pipeline: Pipeline) -> Self {
        Self { name: name.into(), variants: vec![(String::new(), pipeline)], is_oracle: false }
    }

    /// Tries every combination of these values. A setting changes in each stage of its type.
    ///
    /// Each training chooses one combination on its own scans, never on those that it is tested on.
    pub fn sweep(self, Sweep(axes): &Sweep) -> Result<Self> {
        let count =
            axes.iter().fold(1, |count: usize, axis| count.saturating_mul(axis.values.len()));
        if count.saturating_mul(self.variants.len()) > MAX_COMBINATIONS {
            return Err(Error::Experiment(format!(
                "a sweep may have {MAX_COMBINATIONS} combinations at most"
            )));
        }
        let mut variants = Vec::new();
        for (earlier, pipeline) in &self.variants {
            for combination in 0..count {
                let mut stride = count;
                let picks = Vec::from_iter(axes.iter().map(|axis| {
                    stride /= axis.values.len();
                    (axis, &axis.values[combination / stride % axis.values.len()])
                }));
                let named = picks.iter().map(|(axis, value)| {
                    let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                    format!("{}.{}={value}", axis.stage, axis.setting)
                });
                let setting =
                    Vec::from_iter(earlier.split_terminator(", ").map(String::from).chain(named))
                        .join(", ");
                let variant = with_values(pipeline, &picks);
                variants.push((
                    setting.clone(),
                    variant.map_err(|cause| Error::Experiment(format!("{setting}: {cause}")))?,
                ));
            }
        }
        Ok(Self { variants, ..self })
    }

    /// Chooses the combination that does best on the test scans, which no real user could. Its name
    /// says so.
    pub fn oracle(self) -> Self {
        Self { name: format!("{} (oracle)", self.name), is_oracle: true, ..self }
    }

    /// What it is called in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each combination of settings, in words, with its pipeline.
    pub fn variants(&self) -> &[(String, Pipeline)] {
        &self.variants
    }

    /// Whether its settings are chosen on the test scans.
    pub fn is_oracle(&self) -> bool {
        self.is_oracle
    }
}

fn with_values(pipeline: &Pipeline, picks: &[(&Axis, &Value)]) -> Result<Pipeline> {
    let mut types = Vec::new();
    let edited = pipeline.edited(|kind, stage| {
        for (axis, value) in picks.iter().filter(|(axis, _)| axis.stage == kind) {
            stage.insert(axis.setting.clone(), Value::clone(value));
        }
        types.push(kind.to_owned());
    })?;
    if let Some((axis, _)) = picks.iter().find(|(axis, _)| !types.contains(&axis.stage)) {
        let (stage, types) = (&axis.stage, types.join(", "));
        return Err(Error::Experiment(format!(
            "no stage has the type `{stage}`; there are {types}"
        )));
    }
    edited.check().map(|()| edited)
}
