use serde::{Deserialize, Serialize};
use wifix::contract::{check_model, check_segmenter, check_transform};
use wifix::preprocess::{Dbscan, MinMax};
use wifix::{Dataset, Form, Learner, Run, Shape, StageError, Transform, TransformLearner};

use crate::{Outcome, stage};

const TRANSFORMS: [&str; 7] = [
    r#"{ type = "min-max" }"#,
    r#"{ type = "z-score" }"#,
    r#"{ type = "powed" }"#,
    r#"{ type = "unscaled", unheard = 100 }"#,
    r#"{ type = "select" }"#,
    r#"{ type = "strongest" }"#,
    r#"{ type = "join", parts = [{ type = "lda" }, { type = "strongest" }] }"#,
];

const ROUTERS: [&str; 5] = [
    r#"{ type = "branch", transforms = [{ type = "powed" }], model = { type = "knn", metric = "sorensen" } }"#,
    r#"{ type = "cascade", zones = 4, zone.model.type = "svm", position.model.type = "bayesian" }"#,
    r#"{ type = "core-edge", scaler.type = "pca", segmenter = { type = "dbscan", min_points = 4, core_share = 0.6 }, core.model.type = "knn", edge.model.type = "forest" }"#,
    r#"{ type = "fuse", branches = [{ model.type = "radio-map" }, { model.type = "local-ridge" }] }"#,
    r#"{ type = "calibrate", transforms = [{ type = "powed" }], model.type = "knn" }"#,
];

#[test]
fn every_transform_keeps_the_contract() -> Outcome {
    for table in TRANSFORMS {
        check_transform(&*stage::<Box<dyn TransformLearner>>(table)?)
            .map_err(|breach| format!("{table}: {breach}"))?;
    }
    Ok(check_segmenter(&Dbscan::default())?)
}

#[test]
fn routers_around_real_models_keep_the_contract() -> Outcome {
    for table in ROUTERS {
        check_model(&*stage::<Box<dyn Learner>>(table)?)
            .map_err(|breach| format!("{table}: {breach}"))?;
    }
    Ok(())
}

/// Fits on the sample whatever it is given, so it accepts an empty batch.
#[derive(Debug, Serialize, Deserialize)]
struct Careless {}

#[typetag::serde(name = "careless")]
impl TransformLearner for Careless {
    fn check(&self, input: Shape) -> Result<Form, StageError> {
        MinMax {}.check(input)
    }

    fn fit(&self, _: &Dataset, run: &Run) -> Result<Box<dyn Transform>, StageError> {
        MinMax {}.fit(&wifix::contract::sample(Form::Readings)?, run)
    }
}

#[test]
fn the_contract_catches_a_careless_stage() {
    assert!(
        check_transform(&Careless {})
            .is_err_and(|breach| breach.to_string().contains("Error::Empty"))
    );
}

/// Checks its setting in `check` alone.
#[derive(Debug, Serialize, Deserialize)]
struct Trusting {
    size: usize,
}

#[typetag::serde(name = "trusting")]
impl TransformLearner for Trusting {
    fn check(&self, input: Shape) -> Result<Form, StageError> {
        StageError::require(self.size > 0, "trusting", "needs a `size`")?;
        MinMax {}.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Transform>, StageError> {
        MinMax {}.fit(data, run)
    }
}

#[test]
fn the_contract_catches_a_fit_that_does_not_validate() {
    let breach = check_transform(&Trusting { size: 3 }).map_err(|breach| breach.to_string());
    assert!(breach.is_err_and(|text| text.contains("`fit` must refuse")));
}
