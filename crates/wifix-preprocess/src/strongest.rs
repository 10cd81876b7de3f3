//! Which access points are the strongest, as features.

use serde::{Deserialize, Serialize};
use wifix_core::{
    Dataset, Error, Features, Form, Result, Row, Run, Shape, Transform, TransformLearner,
};

/// The identities of a scan's strongest access points.
///
/// An identity is a name and not a quantity, so each access point has a column. The strongest
/// gets 1 there, and each next one `1 / count` less.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Strongest {
    /// How many to mark.
    pub count: usize,
}

impl Default for Strongest {
    fn default() -> Self {
        Self { count: 5 }
    }
}

/// A row's entries, strongest first.
pub(crate) fn ranked(row: Row<'_>) -> Vec<(u32, f32)> {
    let mut entries: Vec<_> = row.iter().collect();
    entries.sort_by(|a, b| b.1.total_cmp(&a.1));
    entries
}

#[typetag::serde(name = "strongest")]
impl TransformLearner for Strongest {
    fn check(&self, input: Shape) -> Result<Form> {
        Error::require(self.count > 0, "strongest", "needs a `count` of at least 1")?;
        let reason = "needs a strength for each access point: put it before any reducer, or beside it in a `join`";
        Error::require(input.form != Form::Numbers, "strongest", reason).map(|()| Form::Levels)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        self.check_for(data)?;
        data.features().check_for_fit()?;
        Ok(Box::new(Ranks { width: data.features().width(), count: self.count }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Ranks {
    width: usize,
    count: usize,
}

#[typetag::serde(name = "strongest")]
impl Transform for Ranks {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.width)?;
        let mut ranks = Features::sparse(self.width);
        for row in features.rows() {
            let strongest = ranked(row).into_iter().zip(0..self.count);
            ranks.push(
                strongest
                    .map(|((column, _), rank)| (column, 1.0 - rank as f32 / self.count as f32)),
            );
        }
        Ok(ranks.with_unavailable(features.unavailable().iter().copied()))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Error::intact(inputs == self.width, "strongest access points").map(|()| inputs)
    }
}
