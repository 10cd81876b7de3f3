//! A pipeline as a tree of TOML tables: changing its stages, and taking its transforms out.

use toml::{Table, Value};
use wifix_core::{Features, Form, Run, Shape, Site, Survey, Transform, TransformLearner};

use crate::{Error, Pipeline, Result};

/// A pipeline's transforms, fitted on a survey.
#[derive(Debug)]
pub struct Embedding {
    site: Site,
    transforms: Vec<Box<dyn Transform>>,
    /// What its features mean. Only readings can be absent; any other absent feature is 0.
    pub form: Form,
}

impl Embedding {
    /// One row for each scan.
    pub fn apply(&self, scans: &Survey) -> Result<Features> {
        let readings = self.site.features(scans);
        Ok(self.transforms.iter().try_fold(readings, |features, it| it.apply(&features))?)
    }
}

impl Pipeline {
    /// A copy in which `edit` has been given the type and the table of each stage, the root first.
    pub fn edited(&self, mut edit: impl FnMut(&str, &mut Table)) -> Result<Self> {
        let mut root = Value::Table(self.table()?);
        let mut pending = vec![&mut root];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items.iter_mut().rev()),
                Value::Table(stage) => {
                    if let Some(kind) = stage.get("type").and_then(Value::as_str).map(String::from)
                    {
                        edit(&kind, stage);
                    }
                    pending.extend(stage.iter_mut().map(|entry| entry.1).rev());
                }
                _ => {}
            }
        }
        Self::from_table(&root)
    }

    /// A pipeline from its TOML table, such as one that lies in another file.
    pub fn from_table(table: &impl serde::Serialize) -> Result<Self> {
        Self::from_toml(&toml::to_string(table).map_err(invalid)?).map_err(|cause| {
            // A line of this text would mean nothing to whoever wrote the table.
            let cause = cause.to_string();
            invalid(
                cause
                    .split_once(": ")
                    .filter(|_| cause.starts_with("line "))
                    .map_or(&*cause, |it| it.1),
            )
        })
    }

    /// Fits the transforms alone, from the root down to the model or to the first router.
    ///
    /// To go on through routers, `branches` names the branch of each: `core`, say, or `2` for the
    /// second of a `fuse`. Every transform is fitted on the whole survey.
    pub fn embedding(&self, branches: &[String], survey: &Survey, run: &Run) -> Result<Embedding> {
        let ((site, mut data), mut form) = (Site::learn(survey)?, Form::Readings);
        let mut transforms = Vec::new();
        for (number, learner) in self.transforms_along(branches)?.iter().enumerate() {
            form = learner.check(Shape::of(&data, form))?;
            let transform = learner.fit(&data, &run.part(number))?;
            data = data.with_features(transform.apply(data.features())?)?;
            transforms.push(transform);
        }
        Ok(Embedding { site, transforms, form })
    }

    fn transforms_along(&self, branches: &[String]) -> Result<Vec<Box<dyn TransformLearner>>> {
        let (root, mut names) = (Value::Table(self.table()?), branches.iter());
        let (mut stage, mut transforms) = (&root, Vec::new());
        loop {
            let own = stage.get("transforms").and_then(Value::as_array).into_iter().flatten();
            transforms.extend(own.cloned());
            if let Some(model) = stage.get("model") {
                stage = model;
                continue;
            }
            let choices = branches_of(stage);
            let listed = Vec::from_iter(choices.iter().map(|it| it.0.as_str())).join(", ");
            let advice = if choices.is_empty() {
                String::new()
            } else {
                format!("; --branch takes {listed}")
            };
            stage = match names.next() {
                Some(name) => choices
                    .iter()
                    .find(|it| it.0.eq_ignore_ascii_case(name))
                    .map(|it| it.1)
                    .ok_or_else(|| invalid(format!("it has no branch `{name}` there{advice}")))?,
                None if transforms.is_empty() => {
                    return Err(invalid(format!("it has no transforms there{advice}")));
                }
                None => return Value::Array(transforms).try_into().map_err(invalid),
            };
        }
    }

    fn table(&self) -> Result<Table> {
        self.text().parse().map_err(invalid)
    }
}

/// A router's branches, each by its key or by its number in a list.
fn branches_of(stage: &Value) -> Vec<(String, &Value)> {
    let entries = stage.as_table().into_iter().flatten().flat_map(|(key, value)| match value {
        Value::Array(items) => (1..).map(|number: u32| number.to_string()).zip(items).collect(),
        _ => vec![(key.clone(), value)],
    });
    entries.filter(|(_, branch)| branch.get("model").is_some()).collect()
}

fn invalid(cause: impl ToString) -> Error {
    Error::Pipeline(cause.to_string())
}
