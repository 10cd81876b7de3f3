//! Several transforms of one input, side by side.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};

/// Gives its input to every part, and puts their outputs side by side.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// From left to right.
    pub parts: Vec<Box<dyn TransformLearner>>,
}

#[typetag::serde(name = "join")]
impl TransformLearner for Join {
    fn check(&self, input: Shape) -> Result<Form> {
        Error::require(!self.parts.is_empty(), "join", "needs at least one of `parts`")?;
        for part in &self.parts {
            Shape { form: part.check(input)?, ..input }.require_scaled("join")?;
        }
        Ok(Form::Numbers)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>> {
        self.check_for(data)?;
        let parts =
            self.parts.iter().enumerate().map(|(number, part)| part.fit(data, &run.part(number)));
        Ok(Box::new(Joined { parts: parts.collect::<Result<_>>()? }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Joined {
    parts: Vec<Box<dyn Transform>>,
}

#[typetag::serde(name = "join")]
impl Transform for Joined {
    fn apply(&self, features: &Features) -> Result<Features> {
        let outputs = self.parts.iter().map(|part| part.apply(features));
        outputs
            .reduce(|left, right| Ok(left?.beside(&right?)))
            .unwrap_or(Err(Error::Empty("the join has no parts")))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        self.parts.iter().map(|part| part.validate(inputs)).sum()
    }
}
