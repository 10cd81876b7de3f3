//! The face that pipelines see.

use serde::{Deserialize, Serialize};
use wifix_core::contract::{check_model, check_transform, sample};
use wifix_core::{Form, Learner, Run, TransformLearner};
use wifix_models::nn::candle_nn::{self, VarBuilder};
use wifix_models::nn::{Activation, Architecture, BoxedModule, Network, candle_core};
use wifix_models::*;

use crate::Outcome;

/// One linear layer, from candle-nn.
#[derive(Debug, Serialize, Deserialize)]
pub struct Logistic {}

#[typetag::serde(name = "logistic")]
impl Architecture for Logistic {
    fn build(
        &self,
        inputs: usize,
        outputs: usize,
        weights: VarBuilder<'_>,
    ) -> candle_core::Result<BoxedModule> {
        Ok(Box::new(candle_nn::linear(inputs, outputs, weights)?))
    }
}

/// The same, and then one of candle's fused operations or a root of negative numbers.
#[derive(Debug, Serialize, Deserialize)]
enum Faulty {
    Fused,
    Root,
}

#[typetag::serde(name = "faulty")]
impl Architecture for Faulty {
    fn build(
        &self,
        inputs: usize,
        outputs: usize,
        weights: VarBuilder<'_>,
    ) -> candle_core::Result<BoxedModule> {
        let linear = candle_nn::linear(inputs, outputs, weights.pp("first"))?;
        let last = match self {
            Self::Fused => candle_nn::ops::softmax_last_dim,
            Self::Root => candle_core::Tensor::sqrt,
        };
        Ok(Box::new(move |rows: &candle_core::Tensor| last(&rows.apply(&linear)?)))
    }
}

#[test]
fn a_module_that_cannot_learn_is_refused() -> Outcome {
    for (faulty, named) in [(Faulty::Fused, "`first.bias`"), (Faulty::Root, "finite")] {
        let refusal = CustomNetwork::new(faulty).fit(&sample(Form::Levels)?, &Run::default());
        assert!(refusal.is_err_and(|cause| cause.to_string().contains(named)));
    }
    Ok(())
}

fn small_dnn() -> Dnn {
    Dnn {
        layers: vec![32],
        epochs: 60,
        learning_rate: 0.02,
        input_dropout: Some(0.1),
        ..Dnn::default()
    }
}

#[test]
fn every_model_keeps_the_contract() -> Outcome {
    let models: [Box<dyn Learner>; 14] = [
        Box::new(Knn::default()),
        Box::new(Knn { metric: Metric::Manhattan, ..Knn::default() }),
        Box::new(Forest { trees: 10, ..Forest::default() }),
        Box::new(Boosting { trees: 20, learning_rate: 0.2, ..Boosting::default() }),
        Box::new(Boosting { trees: 20, classify: true, ..Boosting::default() }),
        Box::new(Svm::default()),
        Box::new(small_dnn()),
        Box::new(Dnn { output: Output::Sigmoid, epochs: 150, ..small_dnn() }),
        Box::new(DnnRegressor {
            layers: vec![32, 32],
            learning_rate: 0.01,
            ..DnnRegressor::default()
        }),
        Box::new(Mlp { layers: vec![32], ..Mlp::default() }),
        Box::new(CustomNetwork { learning_rate: 0.2, ..CustomNetwork::new(Logistic {}) }),
        Box::new(Lasso::default()),
        Box::new(ElasticNet::default()),
        Box::new(Bayesian {}),
    ];
    for model in models {
        check_model(&*model).map_err(|breach| format!("{model:?}: {breach}"))?;
    }
    Ok(check_transform(&Imputer { layers: vec![16], ..Imputer::default() })?)
}

#[test]
fn the_imputer_fills_an_unavailable_column_and_changes_no_other() -> Outcome {
    let data = sample(Form::Readings)?;
    let imputer = Imputer { epochs: 300, ..Imputer::default() }.fit(&data, &Run::seeded(1))?;
    let filled = imputer.apply(&data.features().clone().with_unavailable([0]))?;
    let (mut errors, mut present) = (Vec::new(), 0);
    for (given, filled) in data.features().rows().zip(filled.rows()) {
        assert!(
            given.iter().all(|(column, value)| column == 0 || filled.get(column) == Some(value))
        );
        present += usize::from(given.get(0).is_some());
        errors.extend(given.get(0).zip(filled.get(0)).map(|(a, b)| (a - b).abs()));
    }
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    assert!(
        errors.len() * 10 >= present * 9 && mean < 2.0,
        "{} of {present}, off by {mean}",
        errors.len()
    );
    Ok(())
}

#[test]
fn a_dnn_takes_over_the_network_before_it_and_trains_it() -> Outcome {
    let (data, run) = (sample(Form::Levels)?, Run::seeded(1));
    // One random output loses most of what tells 16 points apart, unless it is trained too.
    let front = Network::random(&[data.features().width(), 1], Activation::Linear, &mut run.rng())?;
    let narrowed = data.with_features(front.forward(data.features())?)?;
    let dnn = Dnn { input_dropout: Some(0.0), ..small_dnn() };
    let through = dnn.fit_through(&front, &data, &run).ok_or("the DNN declined")??;
    let hits = |answers: Vec<Answer>| {
        answers
            .iter()
            .zip(data.targets())
            .filter(|(answer, point)| answer.likeliest() == Some(**point))
            .count()
    };
    let frozen = hits(dnn.fit(&narrowed, &run)?.predict(narrowed.features())?);
    let trained = hits(through.predict(data.features())?);
    assert!(trained > frozen + 10, "{trained} against {frozen}");
    assert!(Mlp::default().fit_through(&front, &data, &run).is_none());
    Ok(())
}

#[test]
fn a_listener_can_cancel_training() -> Outcome {
    let models: [&dyn Learner; 4] =
        [&Forest::default(), &Boosting::default(), &Svm::default(), &small_dnn()];
    for model in models {
        let run = Run::default().on_progress(|progress| progress.cancel());
        assert!(
            matches!(model.fit(&sample(Form::Levels)?, &run), Err(Error::Cancelled)),
            "{model:?}"
        );
    }
    Ok(())
}
