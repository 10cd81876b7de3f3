//! linfa's side of the jobs that it has a method for, with settings like ours.

use anyhow::Result;
use linfa::composing::MultiClassModel;
use linfa::prelude::*;
use linfa_ensemble::RandomForestParams;
use linfa_nn::distance::L2Dist;
use linfa_nn::{LinearSearch, NearestNeighbour};
use linfa_svm::Svm;
use linfa_trees::DecisionTree;
use ndarray::{Array1, Array2, ArrayView1};
use wifix_math::stats::{heaviest, totals};

use super::data::{Data, Parts, column};
use super::{COMPONENTS, Outcome};

pub(super) fn measure(job: &str, data: &Data) -> Result<Option<Outcome>> {
    let (Data { labels, floats, .. }, of_label) = (data, |label: usize| label as f64);
    let elastic_net = |l1_ratio| {
        let settings = linfa_elasticnet::ElasticNet::params().penalty(1e-4).l1_ratio(l1_ratio);
        Outcome::measure(
            1,
            |_| Ok(settings.fit(&floats[0])?),
            |model| model.predict(&floats[1]),
            |_, outputs| column(outputs, f64::from),
        )
    };
    let outcome = match job {
        // It draws columns for each tree, not for each split, so it is given more of them.
        "forest-labels" => Outcome::measure(
            1,
            |_| {
                let forest = RandomForestParams::new(DecisionTree::params()).ensemble_size(100);
                Ok(forest.bootstrap_proportion(1.0).feature_proportion(0.3).fit(&labels[0])?)
            },
            |forest| forest.predict(&labels[1]),
            |_, outputs| column(outputs, of_label),
        ),
        "knn-labels" => knn(labels, |near| {
            let votes = totals(near.iter().map(|&(label, weight)| (label as u32, weight as f32)));
            heaviest(&votes).map_or(0.0, |winner| winner.0.into())
        }),
        "knn-floats" => knn(floats, |near| {
            near.iter().map(|(target, weight)| target * weight).sum::<f64>()
                / near.iter().map(|entry| entry.1).sum::<f64>()
        }),
        "svm-labels" => Outcome::measure(
            1,
            |_| {
                let settings = Svm::<f64, Pr>::params().pos_neg_weights(10.0, 10.0).eps(1e-3);
                let settings = settings.gaussian_kernel(kernel_width(labels[0].records()));
                let fit = |(label, data)| Ok((label, settings.fit(&data)?));
                labels[0]
                    .one_vs_all()?
                    .into_iter()
                    .map(fit)
                    .collect::<Result<MultiClassModel<_, _>>>()
            },
            |model| model.predict(&labels[1]),
            |_, outputs| column(outputs, of_label),
        ),
        "svm-floats" => Outcome::measure(
            1,
            |_| {
                let settings = Svm::<f64, f64>::params().c_svr(10.0, Some(0.1)).eps(1e-3);
                Ok(settings.gaussian_kernel(kernel_width(floats[0].records())).fit(&floats[0])?)
            },
            |model| model.predict(&floats[1]),
            |_, outputs| column(outputs, f64::from),
        ),
        "lasso-floats" => elastic_net(1.0),
        "elastic-net-floats" => elastic_net(0.5),
        "pca-reduced" => Outcome::measure(
            1,
            |_| Ok(linfa_reduction::Pca::params(COMPONENTS).fit(&labels[0])?),
            |pca| -> Array2<f64> { pca.predict(&labels[1]) },
            |pca, _| pca.predict(&data.records),
        ),
        _ => return Ok(None),
    };
    outcome.map(Some)
}

/// One over scikit-learn's `gamma="scale"`.
fn kernel_width(records: &Array2<f64>) -> f64 {
    records.ncols() as f64 * records.var(0.0)
}

/// linfa has the search only. `combine` is given each neighbour's target and weight.
fn knn<T: Copy>([train, test]: &Parts<T>, combine: impl Fn(&[(T, f64)]) -> f64) -> Result<Outcome> {
    Outcome::measure(
        1,
        |_| Ok(LinearSearch::new().from_batch(train.records(), L2Dist)?),
        |index| {
            let answer = |query: ArrayView1<'_, f64>| {
                let weighted = |(near, row): (ArrayView1<'_, f64>, usize)| {
                    let gap = &near - &query;
                    (train.targets()[row], gap.dot(&gap).sqrt().max(1e-12).recip())
                };
                combine(&Vec::from_iter(
                    index.k_nearest(query, 5).into_iter().flatten().map(weighted),
                ))
            };
            Array1::from_iter(test.records().rows().into_iter().map(answer))
        },
        |_, outputs| column(outputs, f64::from),
    )
}
