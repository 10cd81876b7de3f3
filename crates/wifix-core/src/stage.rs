//! The traits that stages implement.
//!
//! Each is serialised through `typetag`, so `#[typetag::serde(name = "...")]` on an `impl` is all
//! that a stage in another crate needs to appear in pipeline files and model files.

use std::any::Any;
use std::fmt::Debug;

use rayon::prelude::*;

use crate::{Answer, Dataset, Error, Features, Result, Run};

/// What the numbers in a batch mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One column for each access point, in dBm, and absent when not heard.
    Readings,
    /// One column for each access point, never negative, and 0 when not heard.
    Levels,
    /// Any numbers.
    Numbers,
}

const FORMS: [Form; 3] = [Form::Readings, Form::Levels, Form::Numbers];

/// What a stage would be fitted on. A pipeline is checked against this before any training.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// What the features mean.
    pub form: Form,
    /// Whether the points have coordinates.
    pub coordinates: bool,
    /// How many points there are to tell apart.
    pub points: usize,
}

impl Shape {
    /// The shape of a dataset whose features are in `form`.
    pub fn of(data: &Dataset, form: Form) -> Self {
        Self { form, coordinates: data.points().has_coordinates(), points: data.points().len() }
    }

    /// Runs a stage's `check` from its `fit`, which is not told what form the features are in.
    ///
    /// It fails only if the check fails in every form, as it does for bad settings.
    fn check_any<T>(data: &Dataset, check: impl Fn(Self) -> Result<T>) -> Result<()> {
        if FORMS.iter().any(|&form| check(Self::of(data, form)).is_ok()) {
            return Ok(());
        }
        let features = data.features();
        let likeliest = match features.values().iter().any(|&value| value < 0.0) {
            false => Form::Levels,
            true if features.is_dense() => Form::Numbers,
            true => Form::Readings,
        };
        check(Self::of(data, likeliest)).map(drop)
    }

    /// Refuses `stage` unless it is given raw readings.
    pub fn require_readings(self, stage: &'static str) -> Result<()> {
        Error::require(
            self.form == Form::Readings,
            stage,
            "needs readings in dBm: put it before any scaler or reducer",
        )
    }

    /// Refuses `stage` unless it is given scaled readings.
    pub fn require_levels(self, stage: &'static str) -> Result<()> {
        let reason = "needs a non-negative level for each access point: put it straight after `min-max` or `powed`";
        Error::require(self.form == Form::Levels, stage, reason)
    }

    /// Refuses `stage` if it is given raw readings.
    pub fn require_scaled(self, stage: &'static str) -> Result<()> {
        let reason = "would take \"not heard\" for 0 dBm: put a scaler such as `min-max` or `powed` before it";
        Error::require(self.form != Form::Readings, stage, reason)
    }
}

/// The numbers that a loaded model must agree with.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    /// The width of the batches that it will be given.
    pub inputs: usize,
    /// The number of surveyed points.
    pub points: usize,
}

impl Size {
    /// Refuses a loaded model that takes another width, or names a point that does not exist.
    pub fn admit(self, inputs: usize, points: &[u32]) -> Result<()> {
        Error::intact(inputs == self.inputs, "input width")?;
        Error::intact(points.iter().all(|&point| (point as usize) < self.points), "point numbers")
    }
}

/// The settings of a stage that turns features into other features.
#[typetag::serde(tag = "type")]
pub trait TransformLearner: Debug + Send + Sync {
    /// Refuses bad settings or an input that makes no sense, and says what comes out.
    fn check(&self, input: Shape) -> Result<Form>;

    /// Refuses the settings that `check` would. A `fit` can start with this.
    fn check_for(&self, data: &Dataset) -> Result<()> {
        Shape::check_any(data, |shape| self.check(shape))
    }

    /// Fits the transform, or refuses bad settings.
    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>>;
}

/// A fitted stage that turns features into other features.
#[typetag::serde]
pub trait Transform: Any + Debug + Send + Sync {
    /// Transforms each row, independently of the others.
    fn apply(&self, features: &Features) -> Result<Features>;

    /// Refuses a loaded transform that is unsound for this width, and gives its output width.
    fn validate(&self, inputs: usize) -> Result<usize>;
}

/// Rows to train on, and other scans for the model so trained to answer.
#[derive(Debug, Clone)]
pub struct Trial {
    /// Rows of the dataset.
    pub train: Vec<usize>,
    /// Held-out scans, with their true points. Those need not be points of the dataset.
    pub test: Dataset,
    /// How much each of those scans counts when a model is tuned.
    pub weights: Vec<f32>,
    /// The features of the rows in `train`, if transforms were fitted for this trial alone.
    pub transformed: Option<Features>,
}

impl Trial {
    /// A trial whose scans all have the weight 1.
    pub fn new(train: Vec<usize>, test: Dataset) -> Self {
        Self { train, weights: vec![1.0; test.len()], test, transformed: None }
    }

    /// Whether it leaves rows of the dataset out. If not, the model of every row answers it.
    pub fn holds_out(&self, data: &Dataset) -> bool {
        self.train.len() < data.len()
    }

    /// What this trial trains on, out of the whole dataset.
    pub fn training_set(&self, data: &Dataset) -> Result<Dataset> {
        let rows = data.select(&self.train);
        match &self.transformed {
            Some(features) => rows.with_features(features.clone()),
            None => Ok(rows),
        }
    }
}

/// A model fitted on all the data, and how models like it answered scans that they had not seen.
#[derive(Debug)]
pub struct CrossFit {
    /// Fitted on every row.
    pub model: Box<dyn Model>,
    /// For each trial, the answer to each of its test rows.
    pub answers: Vec<Vec<Answer>>,
}

/// The settings of a model or a router.
#[typetag::serde(tag = "type")]
pub trait Learner: Debug + Send + Sync {
    /// Refuses bad settings or an input that makes no sense.
    fn check(&self, input: Shape) -> Result<()>;

    /// Refuses the settings that `check` would, and data with no two classes. A `fit` can start
    /// with this.
    fn check_for(&self, data: &Dataset) -> Result<()> {
        Shape::check_any(data, |shape| self.check(shape))?;
        data.check_for_fit()
    }

    /// Whether the model is worth its cost on this data. A fusion leaves out those that are not.
    fn suits(&self, _data: &Dataset) -> bool {
        true
    }

    /// Fits the model, or refuses bad settings.
    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>>;

    /// Fits a model that takes over the transform before it and trains on through it.
    ///
    /// `data` is that transform's input. `None` declines, as most models do.
    fn fit_through(
        &self,
        _front: &dyn Transform,
        _data: &Dataset,
        _run: &Run,
    ) -> Option<Result<Box<dyn Model>>> {
        None
    }

    /// Whether `cross_fit` tunes the model on the trials, so that a branch must hand them on.
    fn is_tuned_on_trials(&self) -> bool {
        false
    }

    /// Fits the model and runs the trials.
    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        CrossFit::run(data, trials, run, |data, run| self.fit(data, run))
    }
}

impl CrossFit {
    /// A model, with its own answers to trials that hold no row out.
    pub fn of(model: Box<dyn Model>, trials: &[Trial]) -> Result<Self> {
        let answers = trials.iter().map(|trial| model.predict(trial.test.features()));
        Ok(Self { answers: answers.collect::<Result<_>>()?, model })
    }

    /// Calls `fit` on all the data and on each trial's training rows, in parallel.
    pub fn run(
        data: &Dataset,
        trials: &[Trial],
        run: &Run,
        fit: impl Fn(&Dataset, &Run) -> Result<Box<dyn Model>> + Sync,
    ) -> Result<Self> {
        let answer = |(number, trial): (usize, &Trial)| {
            let fitted = || fit(&trial.training_set(data)?, &run.part(number));
            let answers = || fitted()?.predict(trial.test.features());
            trial.holds_out(data).then(answers).transpose()
        };
        let (model, answers) = rayon::join(
            || fit(data, run),
            || trials.par_iter().enumerate().map(answer).collect::<Result<Vec<_>>>(),
        );
        let model = model?;

        let answers = answers?.into_iter().zip(trials).map(|(answers, trial)| {
            answers.map_or_else(|| model.predict(trial.test.features()), Ok)
        });
        Ok(Self { answers: answers.collect::<Result<_>>()?, model })
    }
}

/// A fitted model or router.
#[typetag::serde]
pub trait Model: Debug + Send + Sync {
    /// Answers each row, independently of the others.
    fn predict(&self, features: &Features) -> Result<Vec<Answer>>;

    /// Refuses a loaded model that is unsound, so that `predict` cannot panic.
    fn validate(&self, size: Size) -> Result<()>;
}

/// Where a segmenter puts a training row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// Among many similar rows.
    Core,
    /// Among few.
    Edge,
    /// An outlier, not to be trained on.
    Noise,
}

/// Divides training rows between the branches of a router.
#[typetag::serde(tag = "type")]
pub trait Segmenter: Debug + Send + Sync {
    /// Refuses bad settings or an input that makes no sense.
    fn check(&self, input: Shape) -> Result<()>;

    /// The region of each row. Refuses bad settings.
    fn segment(&self, features: &Features, run: &Run) -> Result<Vec<Region>>;
}
