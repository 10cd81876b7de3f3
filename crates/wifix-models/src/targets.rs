//! Points as numbers to learn, and regressed numbers as answers.

use serde::{Deserialize, Serialize};
use wifix_core::{Answer, Dataset, Error, Features, Model, Points, Result, Size, Transform, Xy};
use wifix_math::stats::{argmax, mean_and_variance};

/// A level's column holds this, not 1, so that it does not drown the position in a loss.
const LEVEL_MARK: f32 = 0.2;

/// A row for each class, with 1 in its column.
pub(crate) fn one_hot(classes: &[u32], count: usize) -> Features {
    let mut rows = Features::sparse(count);
    classes.iter().for_each(|&class| rows.push([(class, 1.0)]));
    rows
}

/// The model of a pipeline, from any regressor of several targets.
///
/// `fit` is given the features, and for each row its point as numbers: a column for each level and
/// then the standardised x and y or, without coordinates, a column for each point.
pub fn fit_regression<M: Transform>(
    data: &Dataset,
    fit: impl FnOnce(&Features, &Features) -> Result<M>,
) -> Result<Box<dyn Model>> {
    let (targets, wanted) = Targets::of(data)?;
    Ok(Box::new(Regression { map: Box::new(fit(data.features(), &wanted)?), targets }))
}

/// Between points and the numbers that a regressor learns.
#[derive(Debug, Serialize, Deserialize)]
struct Targets {
    points: Points,
    centre: Xy,
    unit: f32,
}

impl Targets {
    /// The coding for a dataset, and its rows so coded.
    fn of(data: &Dataset) -> Result<(Self, Features)> {
        data.check_for_fit()?;
        let moments = [0, 1]
            .map(|axis| mean_and_variance((0..data.len()).map(|row| data.point(row).xy[axis])));
        let targets = Self {
            points: Points::clone(data.points()),
            centre: moments.map(|(mean, _)| mean as f32),
            unit: (moments[0].1.midpoint(moments[1].1).sqrt() as f32).max(1e-6),
        };
        if !targets.points.has_coordinates() {
            return Ok((targets, one_hot(data.targets(), data.points().len())));
        }
        let levels = targets.points.level_count() as u32;
        let mut rows = Features::sparse(targets.width());
        for point in (0..data.len()).map(|row| data.point(row)) {
            let [x, y] = [0, 1].map(|axis| (point.xy[axis] - targets.centre[axis]) / targets.unit);
            rows.push([(point.level, LEVEL_MARK), (levels, x), (levels + 1, y)]);
        }
        Ok((targets, rows))
    }

    fn width(&self) -> usize {
        if self.points.has_coordinates() {
            self.points.level_count() + 2
        } else {
            self.points.len()
        }
    }

    fn answer(&self, outputs: &[f32]) -> Answer {
        let split = outputs.split_last_chunk::<2>().filter(|_| self.points.has_coordinates());
        let Some((levels, scaled)) = split else {
            let best = argmax(outputs) as u32;
            let shares = (0..).zip(outputs.iter().map(|share| share.max(0.0)));
            return Answer::from_weights(
                shares.filter(|&(point, share)| share > 0.0 || point == best),
            );
        };
        let xy = [0, 1].map(|axis| self.centre[axis] + self.unit * scaled[axis]);
        let level = argmax(levels) as u32;
        let nearest = self.points.nearest(xy, |point| point.level == level);
        Answer { position: Some(xy), ..Answer::from_weights(nearest.map(|point| (point, 1.0))) }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Regression {
    map: Box<dyn Transform>,
    targets: Targets,
}

#[typetag::serde(name = "regression")]
impl Model for Regression {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        Ok(self.map.apply(features)?.rows().map(|row| self.targets.answer(row.values)).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.targets.points.validate(size.points)?;
        Error::intact(self.map.validate(size.inputs)? == self.targets.width(), "regression outputs")
    }
}
