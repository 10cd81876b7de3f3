//! A Python estimator as a stage of a pipeline. `wifix._estimator` is the other half.
//!
//! Pipelines and models are serialised, and Python objects must not be: loading one would run its
//! code. So an object is written as a number, in a list that travels beside the bytes.

use std::cell::RefCell;

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use wifix::models::fit_regression;
use wifix::{
    Answer, Dataset, Features, Form, Learner, Model, Run, Shape, Size, StageError, Transform,
    TransformLearner,
};

use crate::records::of_features;
use crate::threads::python_turn;

type Result<T> = std::result::Result<T, StageError>;

pub type Objects = Vec<Py<PyAny>>;

thread_local! {
    static OBJECTS: RefCell<Option<Objects>> = const { RefCell::new(None) };
}

/// Runs `work`, whose serialising adds objects to this list, and whose deserialising finds them there.
pub fn with_objects<T>(objects: Objects, work: impl FnOnce() -> T) -> (T, Objects) {
    OBJECTS.set(Some(objects));
    (work(), OBJECTS.take().unwrap_or_default())
}

#[derive(Debug)]
struct Object(Py<PyAny>);

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let number = OBJECTS.with_borrow_mut(|objects| {
            let objects = objects.as_mut()?;
            objects.push(Python::attach(|py| self.0.clone_ref(py)));
            Some(objects.len() as u64 - 1)
        });
        if let Some(number) = number {
            return serializer.serialize_u64(number);
        }
        // With no list, a comparison is taking the model's size. Nothing reads these bytes back.
        let _turn = python_turn().ok_or_else(|| ser::Error::custom("Python is exiting"))?;
        let pickled: PyResult<Vec<u8>> = Python::attach(|py| {
            py.import("cloudpickle")?.call_method1("dumps", (&self.0,))?.extract()
        });
        serializer.serialize_bytes(&pickled.map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let number = usize::deserialize(deserializer)?;
        let object = OBJECTS.with_borrow(|objects| {
            objects.as_ref()?.get(number).map(|it| Python::attach(|py| it.clone_ref(py)))
        });
        object.map(Self).ok_or_else(|| de::Error::custom("a file cannot hold a Python estimator"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Classifier,
    Regressor,
    Transformer,
}

/// The stage `python`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Estimator {
    name: String,
    role: Role,
    estimator: Object,
}

impl Estimator {
    fn check_as(&self, is_transform: bool, input: Shape) -> Result<()> {
        let (name, place) = (&self.name, if is_transform { "a transform" } else { "a model" });
        let reason = format!("cannot take {name} as {place}");
        StageError::require(is_transform == (self.role == Role::Transformer), "python", &reason)?;
        input.require_scaled("python")
    }

    /// Fits a copy of the estimator, on targets that are made under the GIL.
    fn fit_on(
        &self,
        features: &Features,
        targets: impl FnOnce(Python<'_>) -> PyResult<Py<PyAny>>,
        run: &Run,
    ) -> Result<Fitted> {
        run.report(&self.name, 0, 0, None)?;
        let (function, outputs) = call(&self.name, |py| {
            let given = (of_features(py, features)?, targets(py)?, run.rng().random::<u32>());
            self.estimator.0.bind(py).call_method1("fit", given)?.extract()
        })?;
        let (name, inputs) = (self.name.clone(), features.width());
        Ok(Fitted { name, function: Object(function), inputs, outputs })
    }

    fn fit_on_classes(&self, data: &Dataset, run: &Run) -> Result<Fitted> {
        let classes = Vec::from_iter(data.classes().of_row.into_iter().map(i64::from));
        self.fit_on(
            data.features(),
            |py| Ok(PyArray1::from_vec(py, classes).into_any().unbind()),
            run,
        )
    }
}

#[typetag::serde(name = "python")]
impl Learner for Estimator {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_as(false, input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        data.check_for_fit()?;
        if self.role == Role::Regressor {
            return fit_regression(data, |features, targets| {
                self.fit_on(features, |py| of_features(py, targets), run)
            });
        }
        let scores = self.fit_on_classes(data, run)?;
        Ok(Box::new(Classifier { scores, points: data.classes().points }))
    }
}

#[typetag::serde(name = "python")]
impl TransformLearner for Estimator {
    fn check(&self, input: Shape) -> Result<Form> {
        self.check_as(true, input).map(|()| Form::Numbers)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>> {
        Ok(Box::new(self.fit_on_classes(data, run)?))
    }
}

/// A fitted estimator, as a function from rows to rows.
#[derive(Debug, Serialize, Deserialize)]
struct Fitted {
    name: String,
    function: Object,
    inputs: usize,
    outputs: usize,
}

#[typetag::serde(name = "python")]
impl Transform for Fitted {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.inputs)?;
        if features.is_empty() {
            return Features::dense(self.outputs, Vec::new());
        }
        let (shape, cells) = call(&self.name, |py| {
            let rows = self.function.0.bind(py).call1((of_features(py, features)?,))?;
            let rows = rows.extract::<PyReadonlyArray2<'_, f32>>()?;
            Ok((rows.as_array().dim(), Vec::from_iter(rows.as_array().iter().copied())))
        })?;
        let (name, wanted) = (&self.name, (features.len(), self.outputs));
        if shape != wanted {
            return Err(StageError::Data(format!(
                "{name} gave the shape {shape:?}, not {wanted:?}"
            )));
        } else if !cells.iter().all(|cell| cell.is_finite()) {
            return Err(StageError::Data(format!("{name} gave NaN or infinity")));
        }
        Features::dense(self.outputs, cells)
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        StageError::intact(inputs == self.inputs, "input width").map(|()| self.outputs)
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Classifier {
    scores: Fitted,
    /// The point of each class.
    points: Vec<u32>,
}

#[typetag::serde(name = "python")]
impl Model for Classifier {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let scores = self.scores.apply(features)?;
        Ok(scores.rows().map(|row| Answer::from_dense(&self.points, row.values)).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.scores.inputs, &self.points)
    }
}

/// An exception becomes a stage's error, with its traceback, since it must pass through Rust.
fn call<T>(name: &str, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
    let _turn = python_turn().ok_or(StageError::Cancelled)?;
    Python::attach(|py| {
        work(py).map_err(|error| {
            let trace = error.traceback(py).and_then(|it| it.format().ok()).unwrap_or_default();
            StageError::Data(format!("{name} raised {error}\n{trace}").trim_end().into())
        })
    })
}
