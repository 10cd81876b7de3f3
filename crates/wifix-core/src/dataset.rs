//! Features with their targets.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Error, Features, Point, Points, Result, Xy};

/// Who took a row and when, for splits that keep devices or days apart.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Origin {
    /// The device's number.
    pub device: u32,
    /// Seconds since 1970.
    pub time: Option<f64>,
    /// Metres east and north since that device's last scan.
    pub moved: Option<Xy>,
}

/// What a stage is fitted on: rows of features, and the surveyed point of each.
#[derive(Debug, Clone)]
pub struct Dataset {
    features: Features,
    targets: Vec<u32>,
    origins: Vec<Origin>,
    points: Arc<Points>,
}

/// The points that have rows in a [`Dataset`], numbered without gaps.
#[derive(Debug, Clone)]
pub struct Classes {
    /// The point of each class, ascending.
    pub points: Vec<u32>,
    /// The class of each row.
    pub of_row: Vec<u32>,
}

impl Classes {
    /// The rows of each class.
    pub fn rows(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.points.len()];
        self.of_row.iter().enumerate().for_each(|(row, &class)| rows[class as usize].push(row));
        rows
    }
}

impl Dataset {
    /// Rows, with the number in `points` of each row's point.
    pub fn new(features: Features, targets: Vec<u32>, points: Arc<Points>) -> Result<Self> {
        if targets.len() != features.len() {
            return Err(Error::Data(format!(
                "{} rows have {} targets",
                features.len(),
                targets.len()
            )));
        }
        if let Some(target) = targets.iter().find(|&&target| target as usize >= points.len()) {
            return Err(Error::Data(format!(
                "target {target} is not one of the {} points",
                points.len()
            )));
        }
        Ok(Self { origins: vec![Origin::default(); targets.len()], features, targets, points })
    }

    /// Rows with a class each, numbered from 0. An answer's point is then a class.
    pub fn with_classes(features: Features, classes: Vec<u32>) -> Result<Self> {
        const MAX_CLASS: u32 = 1 << 24;
        let count = classes.iter().max().map_or(0, |&last| last.min(MAX_CLASS) + 1);
        let points = (0..count).map(|area| Point { area, ..Point::default() }).collect();
        Self::new(features, classes, Arc::new(Points::new(points, false)))
    }

    /// Rows with a position each, in a frame whose origin is near them.
    pub fn with_positions(features: Features, positions: &[Xy]) -> Result<Self> {
        if let Some(row) =
            positions.iter().position(|xy| !xy.iter().all(|metres| metres.is_finite()))
        {
            return Err(Error::Data(format!("the position of row {row} is not finite")));
        }
        let (mut numbers, mut points) = (BTreeMap::new(), Vec::new());
        let number = |&xy: &Xy| {
            *numbers.entry(xy.map(f32::to_bits)).or_insert_with(|| {
                points.push(Point { xy, ..Point::default() });
                points.len() as u32 - 1
            })
        };
        let targets = positions.iter().map(number).collect();
        Self::new(features, targets, Arc::new(Points::new(points, true)))
    }

    /// Records who took each row and when.
    pub fn with_origins(mut self, origins: impl IntoIterator<Item = Origin>) -> Self {
        self.origins.iter_mut().zip(origins).for_each(|(slot, origin)| *slot = origin);
        self
    }

    /// The same targets with other features, as a transform makes them.
    pub fn with_features(&self, features: Features) -> Result<Self> {
        Ok(Self::new(features, self.targets.clone(), self.points.clone())?
            .with_origins(self.origins.iter().copied()))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// The rows.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The point number of each row.
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// Who took each row and when.
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }

    /// Every point of the site, including any that has no row here.
    pub fn points(&self) -> &Arc<Points> {
        &self.points
    }

    /// The point of one row. Panics past the last.
    pub fn point(&self, row: usize) -> Point {
        self.points[self.targets[row] as usize]
    }

    /// A dataset of these rows only, with the same points. Panics if one is past the last.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select(rows.iter().copied()),
            targets: rows.iter().map(|&row| self.targets[row]).collect(),
            origins: rows.iter().map(|&row| self.origins[row]).collect(),
            points: self.points.clone(),
        }
    }

    /// The points that have rows.
    pub fn classes(&self) -> Classes {
        let mut points = self.targets.clone();
        points.sort_unstable();
        points.dedup();
        let class = |target: &u32| points.partition_point(|point| point < target) as u32;
        Classes { of_row: self.targets.iter().map(class).collect(), points }
    }

    /// Whether the rows are at two points or more.
    pub fn has_two_classes(&self) -> bool {
        self.targets.windows(2).any(|pair| pair[0] != pair[1])
    }

    /// Refuses data that no model can be fitted on: empty, not finite, or all of one class.
    pub fn check_for_fit(&self) -> Result<()> {
        self.features.check_for_fit()?;
        self.has_two_classes().then_some(()).ok_or(Error::OneClass)
    }
}
