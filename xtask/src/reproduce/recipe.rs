//! Pipelines as TOML that an experiment can vary.

use anyhow::{Context, Result};
use toml::{Table, Value};
use wifix::{Learner, Pipeline};

/// A pipeline with every default spelt out, so that its text says all that a result depends on.
#[derive(Clone)]
pub struct Recipe(Value);

impl Recipe {
    /// A branch, from the inline tables of its transforms and its model.
    pub fn branch(transforms: &[&str], model: &str) -> Result<Self> {
        Self::parse(&format!(
            "type = 'branch'\ntransforms = [{}]\nmodel = {model}",
            transforms.join(", ")
        ))
    }

    /// A built-in pipeline without its calibration, which the papers lack and which moves no fix.
    pub fn built_in(name: &str) -> Result<Self> {
        let Self(mut root) = Self::parse(Pipeline::built_in(name)?.text())?;
        while root.get("transforms").and_then(Value::as_array).is_none_or(Vec::is_empty) {
            root = root.get("model").context("the pipeline has no transforms")?.clone();
        }
        let parts = ["transforms", "model"].map(|key| (key.to_owned(), root[key].clone()));
        Self(Table::from_iter(parts).into()).set("type", "branch")
    }

    fn parse(text: &str) -> Result<Self> {
        Ok(Self(Value::try_from(toml::from_str::<Box<dyn Learner>>(text)?)?))
    }

    pub fn pipeline(&self) -> Result<Pipeline> {
        // Going through the stages gives equal settings the same text.
        let root: Box<dyn Learner> = self.0.clone().try_into()?;
        Ok(Pipeline::from_toml(&toml::to_string(&root)?)?)
    }

    /// The same transforms, with the model in this inline table.
    pub fn with_model(self, model: &str) -> Result<Self> {
        let Self(parsed) = Self::branch(&[], model)?;
        self.set("model", parsed["model"].clone())
    }

    /// Drops the transforms of this type.
    pub fn without(self, kind: &str) -> Self {
        self.edited(|stage| {
            if let Some(Value::Array(transforms)) = stage.get_mut("transforms") {
                transforms.retain(|transform| transform["type"].as_str() != Some(kind));
            }
        })
    }

    /// Changes a setting in the stages of this type.
    pub fn set_in(self, kind: &str, key: &str, value: impl Into<Value> + Clone) -> Self {
        self.edited(|stage| {
            if stage.get("type").and_then(Value::as_str) == Some(kind) {
                stage.insert(key.into(), value.clone().into());
            }
        })
    }

    /// Changes a setting in every stage that has it.
    pub fn set_everywhere(self, key: &str, value: impl Into<Value> + Copy) -> Self {
        self.edited(|stage| stage.get_mut(key).into_iter().for_each(|old| *old = value.into()))
    }

    fn set(mut self, key: &str, value: impl Into<Value>) -> Result<Self> {
        self.0.as_table_mut().context("a pipeline is a table")?.insert(key.into(), value.into());
        Ok(self)
    }

    fn edited(mut self, edit: impl Fn(&mut Table)) -> Self {
        let mut pending = vec![&mut self.0];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Table(table) => {
                    edit(table);
                    pending.extend(table.iter_mut().map(|entry| entry.1));
                }
                _ => {}
            }
        }
        self
    }
}
