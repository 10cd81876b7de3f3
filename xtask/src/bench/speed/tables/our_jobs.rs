//! Our side of each job: default settings, through linfa's traits.

use anyhow::{Result, bail};
use linfa::prelude::*;
use wifix::models::{
    Bayesian, Boosting, Dnn, DnnRegressor, ElasticNet, Forest, Imputer, Knn, Lasso, Mlp, Svm,
};
use wifix::reduce::{Autoencoder, Lda, Pca};

use super::data::{Data, column};
use super::{COMPONENTS, Outcome};

pub(super) fn measure(job: &str, data: &Data, seeds: u64) -> Result<Outcome> {
    // Each is given a function from a seed to settings.
    macro_rules! labels {
        ($settings:expr) => {
            Outcome::measure(
                seeds,
                |seed| Ok($settings(Some(seed)).fit(&data.labels[0])?),
                |model| model.predict(&data.labels[1]),
                |_, labels| column(labels, |label| label as f64),
            )
        };
    }
    macro_rules! floats {
        ($settings:expr) => {
            Outcome::measure(
                seeds,
                |seed| Ok($settings(Some(seed)).fit(&data.floats[0])?),
                |model| model.predict(&data.floats[1]),
                |_, floats| column(floats, f64::from),
            )
        };
    }
    macro_rules! reduced {
        ($settings:expr) => {
            Outcome::measure(
                seeds,
                |seed| Ok($settings(Some(seed)).fit(&data.labels[0])?),
                |reducer| reducer.transform(data.labels[1].records()),
                |reducer, _| reducer.transform(&data.records),
            )
        };
    }
    let forest = |seed| Forest { seed, ..Forest::default() };
    let boosting = |seed| Boosting { seed, ..Boosting::default() };
    let mlp = |seed| Mlp { seed, ..Mlp::default() };
    match job {
        "forest-labels" => labels!(forest),
        "boosting-labels" => labels!(boosting),
        "knn-labels" => labels!(|_| Knn::default()),
        "svm-labels" => labels!(|_| Svm::default()),
        "mlp-labels" => labels!(mlp),
        "dnn-labels" => labels!(|seed| Dnn { seed, ..Dnn::default() }),
        "forest-floats" => floats!(forest),
        "boosting-floats" => floats!(boosting),
        "knn-floats" => floats!(|_| Knn::default()),
        "svm-floats" => floats!(|_| Svm::default()),
        "mlp-floats" => floats!(mlp),
        "dnn-regressor-floats" => floats!(|seed| DnnRegressor { seed, ..DnnRegressor::default() }),
        "lasso-floats" => floats!(|_| Lasso::default()),
        "elastic-net-floats" => floats!(|_| ElasticNet::default()),
        "bayesian-floats" => floats!(|_| Bayesian::default()),
        "pca-reduced" => reduced!(|_| Pca { components: COMPONENTS }),
        "lda-reduced" => reduced!(|_| Lda::default()),
        "autoencoder-reduced" => {
            reduced!(|seed| Autoencoder {
                layers: vec![COMPONENTS],
                seed,
                ..Autoencoder::default()
            })
        }
        "imputer-filled" => Outcome::measure(
            seeds,
            |seed| Ok(Imputer { seed: Some(seed), ..Imputer::default() }.fit(&data.gapped[0])?),
            |imputer| imputer.transform(data.gapped[1].records()),
            |_, filled| filled,
        ),
        _ => bail!("there is no job `{job}`"),
    }
}
