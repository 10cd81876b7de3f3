//! A chain of transforms that ends in a model or a router.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, CrossFit, Dataset, Features, Learner, Model, Result, Run, Shape, Size, Transform,
    TransformLearner, Trial,
};

type Transforms = Vec<Box<dyn Transform>>;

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

    /// The first `count` transforms, fitted, and what they make of the data.
    fn fit_transforms<'a>(
        &self,
        count: usize,
        data: &'a Dataset,
        run: &Run,
    ) -> Result<(Transforms, Cow<'a, Dataset>)> {
        let (mut transforms, mut data) = (Vec::new(), Cow::Borrowed(data));
        for (number, learner) in self.transforms.iter().take(count).enumerate() {
            let transform = learner.fit(&data, &run.part(number))?;
            data = Cow::Owned(data.with_features(transform.apply(data.features())?)?);
            transforms.push(transform);
        }
        Ok((transforms, data))
    }

    /// The trial as the model sees it, through transforms that never saw its test rows.
    fn transform_trial(&self, data: &Dataset, trial: &Trial, run: &Run) -> Result<Trial> {
        let training_set = trial.training_set(data)?;
        let (transforms, trained) = self.fit_transforms(usize::MAX, &training_set, run)?;
        let test = apply_all(&transforms, trial.test.features())?.into_owned();
        Ok(Trial {
            train: trial.train.clone(),
            weights: trial.weights.clone(),
            test: trial.test.with_features(test)?,
            transformed: Some(trained.features().clone()),
        })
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
        self.check_for(data)?;
        let last = self.transforms.len().saturating_sub(1);
        let (mut transforms, mut data) = self.fit_transforms(last, data, run)?;
        let model_run = run.part(self.transforms.len());
        if let Some(learner) = self.transforms.last() {
            let transform = learner.fit(&data, &run.part(last))?;
            if let Some(model) = self.model.fit_through(&*transform, &data, &model_run) {
                return Ok(Box::new(FittedBranch { transforms, model: model? }));
            }
            data = Cow::Owned(data.with_features(transform.apply(data.features())?)?);
            transforms.push(transform);
        }
        Ok(Box::new(FittedBranch { transforms, model: self.model.fit(&data, &model_run)? }))
    }

    fn suits(&self, data: &Dataset) -> bool {
        self.model.suits(data)
    }

    fn is_tuned_on_trials(&self) -> bool {
        self.model.is_tuned_on_trials()
    }

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        if self.transforms.is_empty() {
            return self.model.cross_fit(data, trials, run);
        }
        // Transforms learn from the data too, so each trial fits its own.
        if !self.is_tuned_on_trials() {
            return CrossFit::run(data, trials, run, |data, run| self.fit(data, run));
        }
        let (transforms, transformed) = self.fit_transforms(usize::MAX, data, run)?;
        let trials = trials.par_iter().map(|trial| self.transform_trial(data, trial, run));
        let trials: Vec<Trial> = trials.collect::<Result<_>>()?;
        let CrossFit { model, answers } =
            self.model.cross_fit(&transformed, &trials, &run.part(self.transforms.len()))?;
        Ok(CrossFit { model: Box::new(FittedBranch { transforms, model }), answers })
    }
}

fn apply_all<'a>(
    transforms: &[Box<dyn Transform>],
    features: &'a Features,
) -> Result<Cow<'a, Features>> {
    let input = Cow::Borrowed(features);
    transforms.iter().try_fold(input, |input, transform| transform.apply(&input).map(Cow::Owned))
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedBranch {
    transforms: Transforms,
    model: Box<dyn Model>,
}

#[typetag::serde(name = "branch")]
impl Model for FittedBranch {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        self.model.predict(&*apply_all(&self.transforms, features)?)
    }

    fn validate(&self, size: Size) -> Result<()> {
        let inputs = self
            .transforms
            .iter()
            .try_fold(size.inputs, |width, transform| transform.validate(width))?;
        self.model.validate(Size { inputs, ..size })
    }
}
