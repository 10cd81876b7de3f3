//! A chain of transforms that ends in a model or a router.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{
    Answer, CrossFit, Dataset, Features, Learner, Model, Result, Run, Shape, Size, Transform,
    TransformLearner, Trial,
};

/// One branch of a pipeline's tree. A router holds branches of its own.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    /// Applied in order.
    #[serde(default)]
    pub transforms: Vec<Box<dyn TransformLearner>>,
    /// Given what the last transform makes.
    pub model: Box<dyn Learner>,
}

impl Branch {
    /// A branch with no transforms.
    pub fn new(model: impl Learner + 'static) -> Self {
        Self { transforms: Vec::new(), model: Box::new(model) }
    }

    /// Puts a transform in front of the others.
    pub fn after(mut self, transform: impl TransformLearner + 'static) -> Self {
        self.transforms.insert(0, Box::new(transform));
        self
    }
}

#[typetag::serde(name = "branch")]
impl Learner for Branch {
    fn check(&self, mut input: Shape) -> Result<()> {
        for transform in &self.transforms {
            input.form = transform.check(input)?;
        }
        self.model.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        let mut data = Cow::Borrowed(data);
        let mut transforms = Vec::new();
        let model_run = run.part(self.transforms.len());
        for (number, learner) in self.transforms.iter().enumerate() {
            let transform = learner.fit(&data, &run.part(number))?;
            let is_last = number + 1 == self.transforms.len();
            if is_last && let Some(model) = self.model.fit_through(&*transform, &data, &model_run) {
                return Ok(Box::new(FittedBranch { transforms, model: model? }));
            }
            data = Cow::Owned(data.with_features(transform.apply(data.features())?)?);
            transforms.push(transform);
        }
        Ok(Box::new(FittedBranch { transforms, model: self.model.fit(&data, &model_run)? }))
    }

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        if self.transforms.is_empty() {
            return self.model.cross_fit(data, trials, run);
        }
        // Transforms learn from the data too, so each trial fits its own.
        CrossFit::run(data, trials, run, |data, run| self.fit(data, run))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedBranch {
    transforms: Vec<Box<dyn Transform>>,
    model: Box<dyn Model>,
}

#[typetag::serde(name = "branch")]
impl Model for FittedBranch {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let mut features = Cow::Borrowed(features);
        for transform in &self.transforms {
            features = Cow::Owned(transform.apply(&features)?);
        }
        self.model.predict(&features)
    }

    fn validate(&self, size: Size) -> Result<()> {
        let inputs = self
            .transforms
            .iter()
            .try_fold(size.inputs, |width, transform| transform.validate(width))?;
        self.model.validate(Size { inputs, ..size })
    }
}
