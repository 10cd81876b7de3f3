use serde::{Deserialize, Serialize};
use wifix::contract::{check_model, check_segmenter, check_transform};
use wifix::preprocess::{Dbscan, MinMax};
use wifix::{Dataset, Form, Learner, Run, Shape, StageError, Transform, TransformLearner};

use crate::{MODELS, Outcome, REDUCERS, stage};

const TRANSFORMS: [&str; 8] = [
    r#"{ type = "min-max" }"#,
    r#"{ type = "z-score" }"#,
    r#"{ type = "powed" }"#,
    r#"{ type = "unscaled", unheard = 100 }"#,
    r#"{ type = "select" }"#,
    r#"{ type = "strongest" }"#,
    r#"{ type = "imputer", layers = [16] }"#,
    r#"{ type = "join", parts = [{ type = "lda" }, { type = "strongest" }] }"#,
];

const ROUTERS: [&str; 3] = [
    r#"{ type = "branch", transforms = [{ type = "powed" }], model = { type = "knn", metric = "sorensen" } }"#,
    r#"{ type = "cascade", zones = 4, zone.model.type = "svm", position.model.type = "bayesian" }"#,
    r#"{ type = "core-edge", scaler.type = "pca", segmenter = { type = "dbscan", min_points = 4, core_share = 0.6 }, core.model.type = "knn", edge.model.type = "forest" }"#,
];

#[test]
fn every_transform_keeps_the_contract() -> Outcome {
    for table in TRANSFORMS.iter().chain(&REDUCERS) {
        check_transform(&*stage::<Box<dyn TransformLearner>>(table)?)
            .map_err(|breach| format!("{table}: {breach}"))?;
    }
    Ok(check_segmenter(&Dbscan::default())?)
}

#[test]
fn every_model_and_router_keeps_the_contract() -> Outcome {
    for table in MODELS.iter().chain(&ROUTERS) {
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
