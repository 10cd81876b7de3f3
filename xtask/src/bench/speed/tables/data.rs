//! The tables, and how outputs on them are scored.

use std::path::Path;

use anyhow::Result;
use linfa::prelude::*;
use ndarray::{Array1, Array2, Axis, Ix1, Zip, s};
use wifix::models::Knn;

/// A training set, and then a test set.
pub(super) type Parts<T> = [Dataset<f64, T, Ix1>; 2];

pub(super) struct Data {
    pub labels: Parts<usize>,
    pub floats: Parts<f64>,
    /// The records of `labels`, with NaN in some cells.
    pub gapped: Parts<usize>,
    /// All the records of `labels`.
    pub records: Array2<f64>,
}

/// An array that the script wrote.
pub(super) fn read(folder: &Path, name: &str) -> Result<Array2<f64>> {
    Ok(serde_json::from_slice(&std::fs::read(folder.join(format!("{name}.json")))?)?)
}

/// One column of outputs.
pub(super) fn column<T: Clone>(values: Array1<T>, float: impl Fn(T) -> f64) -> Array2<f64> {
    values.mapv(float).insert_axis(Axis(1))
}

fn split<T: Clone>(records: &Array2<f64>, targets: &Array1<T>) -> Parts<T> {
    let cut = targets.len() * 4 / 5;
    [0..cut, cut..targets.len()].map(|rows| {
        Dataset::new(
            records.slice(s![rows.clone(), ..]).to_owned(),
            targets.slice(s![rows]).to_owned(),
        )
    })
}

impl Data {
    pub fn read(folder: &Path) -> Result<Self> {
        let records = read(folder, "records")?;
        let labels = read(folder, "labels")?.column(0).mapv(|label| label as usize);
        let hide = |&cell: &f64, &gap: &f64| if gap > 0.0 { f64::NAN } else { cell };
        let gapped = Zip::from(&records).and(&read(folder, "gaps")?).map_collect(hide);
        Ok(Self {
            floats: split(&read(folder, "causes")?, &read(folder, "floats")?.column(0).to_owned()),
            labels: split(&records, &labels),
            gapped: split(&gapped, &labels),
            records,
        })
    }

    pub fn mean_score(&self, job: &str, by_seed: &[Array2<f64>]) -> Result<f64> {
        let scores = by_seed.iter().map(|outputs| self.score(job, outputs));
        Ok(scores.sum::<Result<f64>>()? / by_seed.len() as f64)
    }

    /// The accuracy on labels, and R² on floats and on filled cells. For a reducer, the accuracy
    /// of k-NN on what it gives.
    fn score(&self, job: &str, outputs: &Array2<f64>) -> Result<f64> {
        let [train, test] = &self.labels;
        let accuracy = |labels: Array1<usize>| {
            labels.iter().zip(test.targets()).filter(|(a, b)| a == b).count() as f64
                / labels.len() as f64
        };
        Ok(match job.rsplit('-').next() {
            Some("labels") => accuracy(outputs.column(0).mapv(|label| label as usize)),
            Some("floats") => outputs.column(0).r2(&self.floats[1])?,
            Some("reduced") => {
                let (known, new) = outputs.view().split_at(Axis(0), train.nsamples());
                let known = DatasetBase::new(known, train.targets().view());
                accuracy(Knn::default().fit(&known)?.predict(&new))
            }
            _ => {
                let hidden = |cells: &Array2<f64>| {
                    let cells = cells.iter().zip(self.gapped[1].records());
                    Array1::from_iter(cells.filter(|cell| cell.1.is_nan()).map(|cell| *cell.0))
                };
                hidden(outputs).r2(&hidden(test.records()))?
            }
        })
    }
}
