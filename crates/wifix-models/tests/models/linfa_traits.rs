//! The face that linfa's users see.

use linfa::prelude::*;
use ndarray::{Array1, Array2, Axis, Ix1, Ix2, array, stack};
use wifix_models::{
    Bayesian, Boosting, CustomNetwork, Dnn, DnnRegressor, ElasticNet, EnsembleClassifier, Forest,
    Imputer, Knn, Lasso, Mlp, Svm, SvmRegressor,
};

use crate::contract::Logistic;
use crate::{Outcome, uniform};

/// A label of the user's own.
#[derive(
    Debug,
    Clone,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
enum Side {
    #[default]
    Left,
    Middle,
    Right,
}

impl linfa::Label for Side {}

fn sides(seed: u64) -> Dataset<f64, Side, Ix1> {
    let records = uniform(300, 2, seed);
    let side = |x: f64| [Side::Left, Side::Middle, Side::Right][(1.5 * (x + 1.0)) as usize].clone();
    let labels = records.column(0).mapv(side);
    Dataset::new(records, labels)
}

/// Two targets of very different size.
fn planes(seed: u64) -> Dataset<f32, f64, Ix2> {
    let records = uniform(300, 2, seed);
    let (a, b) = (records.column(0), records.column(1));
    let targets = stack![Axis(1), 1e9 + 3.0 * &a - b, 1e-3 * (&a + &b)];
    Dataset::new(records.mapv(|cell| cell as f32), targets)
}

fn first_target(data: &Dataset<f32, f64, Ix2>) -> Dataset<f32, f64, Ix1> {
    Dataset::new(data.records.clone(), data.targets.column(0).to_owned())
}

#[test]
fn every_classifier_learns_labels_and_gives_probabilities() -> Outcome {
    let (train, test) = (sides(1), sides(2));
    macro_rules! check {
        ($($settings:expr),+) => {$(
            let model = $settings.fit(&train)?;
            let labels = model.predict(&test);
            let accuracy = labels.confusion_matrix(&test)?.accuracy();
            assert!(accuracy > 0.9, "{:?}: {accuracy}", $settings);
            for (chances, label) in model.probabilities(test.records())?.rows().into_iter().zip(&labels) {
                let class = model.labels().iter().position(|known| known == label).ok_or("a new label")?;
                assert!((chances.sum() - 1.0).abs() < 1e-5);
                assert!(chances.iter().all(|chance| (0.0..=chances[class]).contains(chance)));
            }
        )+};
    }
    check!(Forest::default(), Boosting::default(), Knn::default(), Svm::default());
    check!(Mlp::default(), Dnn { epochs: 20, ..Dnn::default() });
    check!(CustomNetwork { learning_rate: 0.1, ..CustomNetwork::new(Logistic {}) });
    Ok(())
}

#[test]
fn every_regressor_learns_one_target_or_several() -> Outcome {
    let (train, test) = (planes(1), planes(2));
    macro_rules! check {
        ($($settings:expr),+) => {$(
            let several = $settings.fit(&train)?.predict(&test).r2(&test)?;
            let one = $settings.fit(&first_target(&train))?.predict(&test).r2(&first_target(&test))?;
            assert!(several.iter().all(|&r2| r2 > 0.95) && one > 0.95, "{:?}: {several}, {one}", $settings);
        )+};
    }
    check!(Forest::default(), Boosting::default(), Knn::default(), Svm::default());
    check!(Mlp::default(), Dnn { epochs: 20, ..Dnn::default() }, DnnRegressor::default());
    check!(CustomNetwork { learning_rate: 0.1, ..CustomNetwork::new(Logistic {}) });
    check!(Lasso::default(), ElasticNet::default(), Bayesian::default());
    Ok(())
}

#[test]
fn linfa_cross_validates_classifiers_and_regressors() -> Outcome {
    let mut labelled = sides(1).map_targets(|side| side.clone() as usize);
    let settings = [1, 200].map(|k| Knn { k, ..Knn::default() });
    let accuracies = labelled.cross_validate_single(3, &settings, |found, truth| {
        Ok(found.confusion_matrix(truth)?.accuracy())
    })?;
    assert!(accuracies[0] > 0.9 && accuracies[0] > accuracies[1], "{accuracies}");
    let settings = [1e-4, 10.0].map(|penalty| Lasso { penalty });
    let r2 = first_target(&planes(1))
        .cross_validate_single(3, &settings, |found, truth| found.r2(truth))?;
    assert!(r2[0] > 0.99 && r2[1] < 0.01, "{r2}");
    Ok(())
}

#[test]
fn fitted_models_survive_json_and_a_damaged_one_is_refused() -> Outcome {
    let forest = Forest { trees: 3, ..Forest::default() }.fit(&sides(1))?;
    let text = serde_json::to_string(&forest)?;
    let loaded: EnsembleClassifier<Side> = serde_json::from_str(&text)?;
    assert_eq!(loaded.predict(&sides(2)), forest.predict(&sides(2)));
    let damaged = text.replace("\"inputs\":2", "\"inputs\":1");
    assert!(serde_json::from_str::<EnsembleClassifier<Side>>(&damaged).is_err());

    let svm = Svm::default().fit(&planes(1))?;
    let loaded: SvmRegressor<f64, Ix2> = serde_json::from_str(&serde_json::to_string(&svm)?)?;
    assert_eq!(loaded.predict(&planes(2)), svm.predict(&planes(2)));
    Ok(())
}

#[test]
fn a_seed_fixes_the_draws() -> Outcome {
    let chances = |seed| -> Outcome<Array2<f64>> {
        let forest = Forest { trees: 3, seed, ..Forest::default() }.fit(&sides(1))?;
        Ok(forest.probabilities(sides(2).records())?)
    };
    assert_eq!(chances(Some(1))?, chances(Some(1))?);
    assert_ne!(chances(Some(1))?, chances(Some(2))?);
    Ok(())
}

#[test]
fn the_imputer_fills_each_nan_and_keeps_the_rest() -> Outcome {
    let free = uniform(600, 2, 1);
    let sum = &free.column(0) + &free.column(1);
    let whole = stack![Axis(1), free.column(0), 1e-3 * &free.column(1), 5e3 + 100.0 * sum];
    let mut gapped = whole.clone();
    (0..600).step_by(5).for_each(|row| gapped[(row, 2)] = f64::NAN);
    let filled = Imputer::default().fit(&DatasetBase::from(gapped.view()))?.transform(&gapped);
    let hidden =
        |table: &Array2<f64>| Array1::from_iter(table.column(2).iter().copied().step_by(5));
    assert!(hidden(&filled).r2(&hidden(&whole))? > 0.95);
    assert!(filled.iter().zip(&gapped).all(|(filled, given)| given.is_nan() || filled == given));
    Ok(())
}

#[test]
fn the_imputer_tells_a_missing_value_from_one_at_the_mean() -> Outcome {
    let cell = |(row, column)| ((row % 3) as f64 - 1.0).powi(column as i32 + 1);
    let value_and_square = DatasetBase::from(Array2::from_shape_fn((600, 2), cell));
    let imputer = Imputer::default().fit(&value_and_square)?;
    let filled = imputer.transform(&array![[0.0, f64::NAN], [f64::NAN, f64::NAN]]);
    assert!(filled[(0, 1)].abs() < 0.1 && (filled[(1, 1)] - 2.0 / 3.0).abs() < 0.15, "{filled}");
    Ok(())
}

#[test]
fn bad_input_is_refused_by_name() {
    fn refusal<T>(fitted: Result<T, impl std::error::Error>) -> String {
        fitted.err().map(|cause| cause.to_string()).unwrap_or_default()
    }
    let (forest, rows) = (Forest::default(), || array![[1.0], [2.0]]);
    let cases = [
        (refusal(Knn { k: 0, ..Knn::default() }.fit(&sides(1))), "`k`"),
        (refusal(Lasso { penalty: -1.0 }.fit(&planes(1))), "`penalty`"),
        (refusal(forest.fit(&Dataset::new(rows(), array!["fig", "fig"]))), "the same class"),
        (refusal(forest.fit(&Dataset::new(rows(), array![true]))), "2 rows have 1 targets"),
        (refusal(forest.fit(&Dataset::new(rows(), array![1.0, f64::NAN]))), "target of row 1"),
        (refusal(forest.fit(&Dataset::new(rows() * 1e300, array![true, false]))), "over 1e15"),
        (refusal(forest.fit(&Dataset::new(rows() / 0.0, array![true, false]))), "row 0, column 0"),
        (
            refusal(
                forest.fit(&sides(1).with_weights(uniform(300, 1, 1).column(0).mapv(|w| w as f32))),
            ),
            "weights",
        ),
    ];
    for (refusal, named) in cases {
        assert!(refusal.contains(named), "{refusal:?} lacks {named:?}");
    }
}

#[test]
#[should_panic = "expected 2 columns, found 1"]
fn predict_panics_on_the_wrong_width() {
    if let Ok(model) = Knn::default().fit(&sides(1)) {
        model.predict(&array![[1.0]]);
    }
}
