//! Keeping the access points that are worth their columns.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};
use wifix_math::stats::quantile;

/// Drops the access points that are never strong, unless a scan would be left with too few.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Select {
    /// The dBm that an access point must reach somewhere. The survey's median if that is weaker.
    pub threshold: f32,
    /// Each scan's strongest access points, up to this many, are kept whatever their strength.
    pub keep_strongest: usize,
}

impl Default for Select {
    fn default() -> Self {
        Self { threshold: -85.0, keep_strongest: 3 }
    }
}

#[typetag::serde(name = "select")]
impl TransformLearner for Select {
    fn check(&self, input: Shape) -> Result<Form> {
        Error::require(self.threshold.is_finite(), "select", "needs a finite `threshold`")?;
        input.require_readings("select").map(|()| Form::Readings)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        self.check_for(data)?;
        let features = data.features();
        features.check_for_fit()?;
        let threshold = self
            .threshold
            .min(quantile(features.values().iter().copied(), 0.5).unwrap_or(f32::MIN));
        let mut is_kept = vec![false; features.width()];
        for row in features.rows() {
            for (rank, (column, dbm)) in crate::strongest::ranked(row).into_iter().enumerate() {
                is_kept[column as usize] |= rank < self.keep_strongest || dbm >= threshold;
            }
        }
        let mut next = 0..;
        Ok(Box::new(Selection {
            columns: is_kept.iter().map(|&kept| kept.then(|| next.next())?).collect(),
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Selection {
    /// The new column of each old one.
    columns: Vec<Option<u32>>,
}

#[typetag::serde(name = "select")]
impl Transform for Selection {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.columns.len())?;
        let moved = |column: u32| self.columns[column as usize];
        let mut selected = Features::sparse(self.columns.iter().flatten().count());
        for row in features.rows() {
            selected.push(row.iter().filter_map(|(column, dbm)| Some((moved(column)?, dbm))));
        }
        Ok(selected
            .with_unavailable(features.unavailable().iter().filter_map(|&column| moved(column))))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        let kept = self.columns.iter().flatten().count();
        let in_order = self.columns.iter().flatten().copied().eq(0..kept as u32);
        Error::intact(inputs == self.columns.len() && in_order, "selection").map(|()| kept)
    }
}
