//! The router of the area-segmentation paper.

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, Dataset, Error, Features, Learner, Metric, Model, Region, Result, Run,
    Segmenter, Shape, Size, Transform, TransformLearner,
};
use wifix_math::NeighbourIndex;

/// Trains one branch on the core rows and another on the edge rows, and drops the noise.
///
/// A new row goes to the region of the nearest training row. A region with fewer than two points
/// cannot be trained on, so the other branch then takes every row.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoreEdge {
    /// Makes the features in which rows are segmented and routed.
    pub scaler: Box<dyn TransformLearner>,
    /// Gives each training row its region.
    pub segmenter: Box<dyn Segmenter>,
    /// For rows among many similar ones.
    pub core: Branch,
    /// For rows among few.
    pub edge: Branch,
}

#[typetag::serde(name = "core-edge")]
impl Learner for CoreEdge {
    fn check(&self, input: Shape) -> Result<()> {
        self.segmenter.check(Shape { form: self.scaler.check(input)?, ..input })?;
        self.core.check(input)?;
        self.edge.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        let scaler = self.scaler.fit(data, &run.part(0))?;
        let scaled = scaler.apply(data.features())?;
        let regions = self.segmenter.segment(&scaled, &run.part(1))?;
        let [core_rows, edge_rows] = [Region::Core, Region::Edge].map(|region| {
            Vec::from_iter((0..data.len()).filter(|&row| regions.get(row) == Some(&region)))
        });
        let (core, edge) = (data.select(&core_rows), data.select(&edge_rows));
        match (core.has_two_classes(), edge.has_two_classes()) {
            (true, true) => {}
            (_, false) => return self.core.fit(data, &run.part(2)),
            (false, true) => return self.edge.fit(data, &run.part(3)),
        }
        Ok(Box::new(Routed {
            scaler,
            index: NeighbourIndex::new(
                scaled.select(core_rows.into_iter().chain(edge_rows)),
                Metric::Euclidean,
            )?,
            core_rows: core.len(),
            core: self.core.fit(&core, &run.part(2))?,
            edge: self.edge.fit(&edge, &run.part(3))?,
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Routed {
    scaler: Box<dyn Transform>,
    /// The core rows, and then the edge rows.
    index: NeighbourIndex<Features>,
    core_rows: usize,
    core: Box<dyn Model>,
    edge: Box<dyn Model>,
}

#[typetag::serde(name = "core-edge")]
impl Model for Routed {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let scaled = self.scaler.apply(features)?;
        let mut searcher = self.index.searcher(scaled.unavailable());
        let (core_rows, edge_rows): (Vec<usize>, _) = (0..features.len()).partition(|&row| {
            searcher
                .nearest(scaled.row(row), 1)
                .iter()
                .all(|near| (near.row as usize) < self.core_rows)
        });
        let mut answers = vec![Answer::default(); features.len()];
        for (model, rows) in [(&self.core, core_rows), (&self.edge, edge_rows)] {
            let given = model.predict(&features.select(rows.iter().copied()))?;
            rows.into_iter().zip(given).for_each(|(row, answer)| answers[row] = answer);
        }
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        Error::intact(
            self.scaler.validate(size.inputs)? == self.index.rows().width(),
            "router width",
        )?;
        self.core.validate(size)?;
        self.edge.validate(size)
    }
}
