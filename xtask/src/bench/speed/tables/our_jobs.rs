//! Our side of each job: default settings, through linfa's traits.

use anyhow::{Result, bail};
use linfa::prelude::*;
use wifix::models::{
    Bayesian, Boosting, Dnn, DnnRegressor, ElasticNet, Forest, Imputer, Knn, Lasso, Mlp, Svm,
};
use wifix::reduce::{Autoencoder, Lda, Pca};

use super::data::{Data, column};
use super::{COMPONENTS, Outcome};

pub(super) fn measure(job: &str, data: &Data) -> Result<Outcome> {
    macro_rules! predict {
        ($settings:expr, $parts:expr, $float:expr) => {
            Outcome::measure(
                || Ok($settings.fit(&$parts[0])?),
                |model| model.predict(&$parts[1]),
                |_, outputs| column(outputs, $float),
            )
        };
    }
    macro_rules! labels {
        ($settings:ty) => {
            predict!(<$settings>::default(), data.labels, |label: usize| label as f64)
        };
    }
    macro_rules! floats {
        ($settings:ty) => {
            predict!(<$settings>::default(), data.floats, |float: f64| float)
        };
    }
    macro_rules! reduced {
        ($settings:expr) => {
            Outcome::measure(
                || Ok($settings.fit(&data.labels[0])?),
                |reducer| reducer.transform(data.labels[1].records()),
                |reducer, _| reducer.transform(&data.records),
            )
        };
    }
    match job {
        "forest-labels" => labels!(Forest),
        "boosting-labels" => labels!(Boosting),
        "knn-labels" => labels!(Knn),
        "svm-labels" => labels!(Svm),
        "mlp-labels" => labels!(Mlp),
        "dnn-labels" => labels!(Dnn),
        "forest-floats" => floats!(Forest),
        "boosting-floats" => floats!(Boosting),
        "knn-floats" => floats!(Knn),
        "svm-floats" => floats!(Svm),
        "mlp-floats" => floats!(Mlp),
        "dnn-regressor-floats" => floats!(DnnRegressor),
        "lasso-floats" => floats!(Lasso),
        "elastic-net-floats" => floats!(ElasticNet),
        "bayesian-floats" => floats!(Bayesian),
        "pca-reduced" => reduced!(Pca { components: COMPONENTS }),
        "lda-reduced" => reduced!(Lda::default()),
        "autoencoder-reduced" => {
            reduced!(Autoencoder { layers: vec![COMPONENTS], ..Autoencoder::default() })
        }
        "imputer-filled" => Outcome::measure(
            || Ok(Imputer::default().fit(&data.gapped[0])?),
            |imputer| imputer.transform(data.gapped[1].records()),
            |_, filled| filled,
        ),
        _ => bail!("there is no job `{job}`"),
    }
}
