//! The checks that every stage must pass, for the tests of built-in and outside stages alike.
//!
//! A stage must fit repeatably, answer a row alone as it does in a batch, survive saving and
//! loading, accept unavailable columns, and return the matching [`Error`] for empty input, NaN,
//! the wrong width and, for a model, a single class. A model must also beat a blind guess.
//!
//! `fit` must refuse the settings that `check` refuses. To find some, each number in the settings
//! is set to 0 and to -1 in turn, and each list is emptied.

use std::fmt::Debug;

use rand::RngExt;
use rmpv::Value;

use crate::{
    Dataset, Error, Features, Form, Learner, Model, Result, Run, Segmenter, Shape, Size, Transform,
    TransformLearner, Xy, distance, store,
};

const SEED: u64 = 7;
const SIDE: usize = 4;
const ROWS_PER_POINT: usize = 6;

/// The rule that a stage broke.
#[derive(Debug, thiserror::Error)]
#[error("the stage breaks the contract: {0}")]
pub struct Breach(String);

impl From<Error> for Breach {
    fn from(cause: Error) -> Self {
        Self(format!("it failed on good input: {cause}"))
    }
}

fn rule(holds: bool, broken: &str) -> Result<(), Breach> {
    holds.then_some(()).ok_or_else(|| Breach(broken.into()))
}

/// Checks a model or a router.
pub fn check_model(learner: &(dyn Learner + 'static)) -> Result<(), Breach> {
    let (_, shape, data) = accepted_sample(|shape| learner.check(shape))?;
    let size = Size { inputs: data.features().width(), points: data.points().len() };
    let fit = |data: &Dataset| learner.fit(data, &Run::seeded(SEED));
    let reload = |model: &(dyn Model + 'static)| {
        let loaded: Box<dyn Model> = store::from_bytes(&store::to_bytes(model)?)?;
        loaded.validate(size).map(|()| loaded)
    };
    check_fitted(&data, fit, |model, features| model.predict(features), reload)?;
    check_settings(learner, store::from_bytes::<Box<dyn Learner>>, |learner| {
        learner.check(shape).is_ok() || is_refusal(learner.fit(&data, &Run::seeded(SEED)))
    })?;

    let one_class = data.select(&Vec::from_iter(0..ROWS_PER_POINT));
    rule(matches!(fit(&one_class), Err(Error::OneClass)), "one class must give Error::OneClass")?;
    let model = fit(&data)?;
    rule(
        model.validate(Size { inputs: size.inputs + 1, ..size }).is_err(),
        "validate must refuse another width",
    )?;
    let (mut error, mut blind_error) = (0.0, 0.0);
    for (row, answer) in model.predict(data.features())?.iter().enumerate() {
        error += distance(answer.decide(data.points())?.xy, data.point(row).xy);
        blind_error += distance([0.0; 2], data.point(row).xy);
    }
    rule(error < 0.7 * blind_error, "it must place its own training rows better than a blind guess")
}

/// Checks a transform.
pub fn check_transform(learner: &(dyn TransformLearner + 'static)) -> Result<(), Breach> {
    let (form, shape, data) = accepted_sample(|shape| learner.check(shape))?;
    let width = data.features().width();
    let fit = |data: &Dataset| learner.fit(data, &Run::seeded(SEED));
    let rows = |transform: &dyn Transform, features: &Features| {
        let output = transform.apply(features)?;
        output.check(transform.validate(width)?)?;
        Ok(output.rows().map(|row| Vec::from_iter(row.iter())).collect())
    };
    check_fitted(&data, fit, rows, |transform| store::from_bytes(&store::to_bytes(transform)?))?;
    check_settings(learner, store::from_bytes::<Box<dyn TransformLearner>>, |learner| {
        learner.check(shape).is_ok() || is_refusal(learner.fit(&data, &Run::seeded(SEED)))
    })?;

    let transform = fit(&data)?;
    rule(transform.validate(width + 1).is_err(), "validate must refuse another width")?;
    let has_negatives = transform.apply(data.features())?.values().iter().any(|&value| value < 0.0);
    rule(form != Form::Levels || !has_negatives, "levels must not be negative")
}

/// Checks a segmenter.
pub fn check_segmenter(segmenter: &(dyn Segmenter + 'static)) -> Result<(), Breach> {
    let (_, shape, data) = accepted_sample(|shape| segmenter.check(shape))?;
    let segment = |data: &Dataset| segmenter.segment(data.features(), &Run::seeded(SEED));
    let regions = segment(&data)?;
    rule(regions.len() == data.len(), "there must be one region for each row")?;
    rule(regions == segment(&data)?, "the same seed must give the same regions")?;
    check_settings(segmenter, store::from_bytes::<Box<dyn Segmenter>>, |segmenter| {
        segmenter.check(shape).is_ok()
            || is_refusal(segmenter.segment(data.features(), &Run::seeded(SEED)))
    })?;
    check_bad_training_data(&data, segment)
}

fn check_settings<S: serde::Serialize + ?Sized>(
    settings: &S,
    load: impl Fn(&[u8]) -> Result<Box<S>>,
    fit_agrees_with_check: impl Fn(&S) -> bool,
) -> Result<(), Breach> {
    let saved = store::to_bytes(settings)?;
    rule(
        store::to_bytes(&*load(&saved)?)? == saved,
        "its settings must survive saving and loading",
    )?;
    for spoilt in spoilt_copies(&store::to_tree(&saved)?) {
        if let Ok(settings) = load(&store::from_tree(&spoilt)?) {
            let broken = format!(
                "`fit` must refuse what `check` refuses, such as {spoilt}: start it with `self.check_for(data)?`"
            );
            rule(fit_agrees_with_check(&settings), &broken)?;
        }
    }
    Ok(())
}

fn is_refusal<T>(fitted: Result<T>) -> bool {
    matches!(fitted, Err(Error::Setting { .. }))
}

/// Every copy of the settings in which one number is 0 or -1, or one list is empty.
fn spoilt_copies(value: &Value) -> Vec<Value> {
    let mut copies = Vec::new();
    match value {
        Value::Integer(_) | Value::F32(_) | Value::F64(_) | Value::Nil => {
            copies.extend([0, -1].map(Value::from));
        }
        Value::Array(items) => {
            copies.push(Value::Array(Vec::new()));
            for (index, item) in items.iter().enumerate() {
                copies.extend(spoilt_copies(item).into_iter().map(|spoilt| {
                    Value::Array([&items[..index], &[spoilt], &items[index + 1..]].concat())
                }));
            }
        }
        Value::Map(fields) => {
            for (index, (key, field)) in fields.iter().enumerate() {
                copies.extend(spoilt_copies(field).into_iter().map(|spoilt| {
                    let changed = [(key.clone(), spoilt)];
                    Value::Map([&fields[..index], &changed, &fields[index + 1..]].concat())
                }));
            }
        }
        _ => {}
    }
    copies
}

fn check_bad_training_data<T>(
    data: &Dataset,
    fit: impl Fn(&Dataset) -> Result<T>,
) -> Result<(), Breach> {
    rule(
        matches!(fit(&data.select(&[])), Err(Error::Empty(_))),
        "fitting on no rows must give Error::Empty",
    )?;
    let poisoned = data.with_features(with_nan(data.features()))?;
    rule(
        matches!(fit(&poisoned), Err(Error::NotFinite { .. })),
        "fitting on NaN must give Error::NotFinite",
    )
}

fn check_fitted<S: ?Sized, O: PartialEq + Debug>(
    data: &Dataset,
    fit: impl Fn(&Dataset) -> Result<Box<S>>,
    use_on: impl Fn(&S, &Features) -> Result<Vec<O>>,
    reload: impl Fn(&S) -> Result<Box<S>>,
) -> Result<(), Breach> {
    check_bad_training_data(data, &fit)?;
    let (stage, features) = (fit(data)?, data.features());
    let batch = use_on(&stage, features)?;
    rule(batch.len() == data.len(), "there must be one result for each row")?;
    rule(batch == use_on(&*fit(data)?, features)?, "the same seed must give the same results")?;
    rule(
        batch == use_on(&*reload(&stage)?, features)?,
        "it must give the same results after saving and loading",
    )?;
    for row in 0..data.len() {
        rule(
            use_on(&stage, &features.select([row]))? == batch[row..=row],
            "a row alone must equal that row in a batch",
        )?;
    }
    rule(use_on(&stage, &features.select([]))?.is_empty(), "an empty batch must give no results")?;
    use_on(&stage, &features.clone().with_unavailable([0, 3]))?;

    let mut silent = Features::sparse(features.width());
    silent.push([]);
    use_on(&stage, &silent)?;
    let mut wider = Features::sparse(features.width() + 1);
    wider.push([(features.width() as u32, 0.5)]);
    rule(
        matches!(use_on(&stage, &wider), Err(Error::Width { .. })),
        "another width must give Error::Width",
    )?;
    rule(
        matches!(use_on(&stage, &with_nan(features)), Err(Error::NotFinite { .. })),
        "NaN must give Error::NotFinite",
    )
}

fn with_nan(features: &Features) -> Features {
    let mut is_first = true;
    features.map(|_, value| if std::mem::take(&mut is_first) { f32::NAN } else { value })
}

/// The sample in the first form that the stage accepts, with what its check returned.
fn accepted_sample<T>(check: impl Fn(Shape) -> Result<T>) -> Result<(T, Shape, Dataset)> {
    let attempt = |form| {
        let data = sample(form)?;
        let shape = Shape::of(&data, form);
        Ok((check(shape)?, shape, data))
    };
    attempt(Form::Levels).or_else(|_: Error| attempt(Form::Readings))
}

/// A small simulated survey: 16 points, 10 m apart, that hear 12 transmitters.
pub fn sample(form: Form) -> Result<Dataset> {
    let mut rng = Run::seeded(SEED).rng();
    let transmitters: Vec<Xy> =
        (0..12).map(|_| [0; 2].map(|_| rng.random_range(-25.0..25.0))).collect();
    let spot = |point: usize| [point % SIDE, point / SIDE].map(|step| 10.0 * step as f32 - 15.0);
    let positions: Vec<Xy> =
        (0..SIDE * SIDE * ROWS_PER_POINT).map(|row| spot(row / ROWS_PER_POINT)).collect();
    let mut readings = Features::sparse(transmitters.len());
    for &position in &positions {
        let dbm = |&from: &Xy| {
            (-35.0 - 35.0 * (1.0 + distance(from, position)).log10() + rng.random_range(-2.0..2.0))
                .round()
        };
        readings.push((0..).zip(transmitters.iter().map(dbm)).filter(|reading| reading.1 > -90.0));
    }
    let features =
        if form == Form::Readings { readings } else { readings.map(|_, dbm| (dbm + 91.0) / 60.0) };
    Dataset::with_positions(features, &positions)
}
