//! Large offsets, mixed units and many rows.

use linfa::prelude::*;
use ndarray::{Array1, Array2, array};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wifix_models::{Bayesian, Forest, Knn, Lasso, Mlp, Svm};

use crate::{Outcome, uniform};

#[test]
fn rows_that_are_close_together_and_far_from_zero_are_told_apart() -> Outcome {
    for (offset, step) in [(1e4, 2.0), (1.7e9, 0.01)] {
        let records = Array2::from_shape_fn((20, 1), |(row, _)| offset + step * (row % 2) as f64);
        let data = Dataset::new(records, Array1::from_shape_fn(20, |row| row % 2));
        assert_eq!(Knn { k: 1, ..Knn::default() }.fit(&data)?.predict(&data), data.targets);
        assert_eq!(Svm::default().fit(&data)?.predict(&data), data.targets);
        assert_eq!(Forest::default().fit(&data)?.predict(&data), data.targets);
        assert_eq!(Mlp::default().fit(&data)?.predict(&data), data.targets);
    }
    Ok(())
}

#[test]
fn linear_models_find_the_weights_of_columns_in_any_units() -> Outcome {
    let records = uniform(200, 3, 1) * array![1e8, 0.1, 1.0] + array![0.0, 0.0, 2e3];
    let weights = array![1e-8, 10.0, -2.0];
    let data = Dataset::new(records.clone(), records.dot(&weights) + 7.0);
    for model in [Lasso { penalty: 1e-7 }.fit(&data)?, Bayesian {}.fit(&data)?] {
        let ratios = &model.coefficients().row(0) / &weights;
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-3), "{ratios}");
        assert!((model.intercepts()[0] - 7.0).abs() < 0.1);
    }
    Ok(())
}

#[test]
fn the_svm_learns_from_every_row() -> Outcome {
    // Ten islands, of one row each, among 12,000. A sample would miss some.
    let mut records = uniform(12_000, 1, 1);
    let mut labels = records.column(0).mapv(|x| x > 0.0);
    records.column_mut(0).mapv_inplace(|x| x + x.signum());
    for island in 0..10 {
        (records[(island, 0)], labels[island]) = (10.0 + 3.0 * island as f64, island % 2 == 0);
    }
    let data = Dataset::new(records, labels);
    let svm = Svm { gamma: Some(1.0), ..Svm::default() }.fit(&data)?;
    assert_eq!(svm.predict(&data), data.targets);
    Ok(())
}

#[test]
fn the_forest_finds_the_few_columns_that_matter_among_many() -> Outcome {
    let [train, test] = [1, 2].map(|seed| {
        let records = uniform(400, 200, seed);
        let labels = records.column(150).mapv(|x| x > 0.2);
        Dataset::new(records, labels)
    });
    assert!(
        Forest::default().fit(&train)?.predict(&test).confusion_matrix(&test)?.accuracy() > 0.93
    );
    Ok(())
}

#[test]
fn the_svm_regresses_on_more_rows_than_it_may_have_support_rows() -> Outcome {
    let records = uniform(26_000, 1, 1);
    let data = Dataset::new(records.clone(), records.column(0).mapv(|x| (2.0 * x).sin()));
    assert!(Svm::default().fit(&data)?.predict(&data).r2(&data)? > 0.98);
    Ok(())
}

#[test]
fn rare_categories_and_a_year_beside_them_are_learnt() -> Outcome {
    let cell = |(row, column)| {
        if column == 60 { 2000.0 + (row % 7) as f64 } else { f64::from(row % 60 == column) }
    };
    let records = Array2::from_shape_fn((420, 61), cell);
    let by_category = Dataset::new(records.clone(), Array1::from_shape_fn(420, |row| row % 3));
    assert_eq!(
        wifix_models::Boosting::default().fit(&by_category)?.predict(&records),
        by_category.targets
    );
    let by_year = Dataset::new(records.clone(), records.column(60).to_owned());
    assert!(Mlp::default().fit(&by_year)?.predict(&records).r2(&by_year)? > 0.99);
    Ok(())
}

#[test]
fn a_constant_target_is_predicted() -> Outcome {
    let data = Dataset::new(uniform(50, 2, 1), Array1::from_elem(50, 3.5));
    assert_eq!(Svm::default().fit(&data)?.predict(&data), data.targets);
    assert_eq!(Forest::default().fit(&data)?.predict(&data), data.targets);
    assert_eq!(Lasso::default().fit(&data)?.predict(&data), data.targets);
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The SVM gives linfa-svm only some rows at a time.
    #[test]
    fn the_svm_regresses_as_linfa_svm_does_on_all_rows(seed: u64, rows in 20..150_usize) {
        let records = uniform(rows, 3, seed);
        let targets = records.column(0).mapv(|x| (3.0 * x).sin()) + records.column(1);
        let data = Dataset::new(records, (&targets - targets.sum() / rows as f64) / targets.std(0.0));
        let theirs = linfa_svm::Svm::<f64, f64>::params().c_svr(10.0, Some(0.1)).gaussian_kernel(2.0).fit(&data)?;
        let ours = Svm { gamma: Some(0.5), ..Svm::default() }.fit(&data)?;
        prop_assert!(ours.predict(&data).max_error(&theirs.predict(&data))? < 0.02);
    }

    #[test]
    fn a_deep_tree_gives_back_its_training_targets(seed: u64, rows in 2..400_usize, width in 1..40_usize) {
        let data = Dataset::new(uniform(rows, width, seed), uniform(rows, 2, !seed));
        let one_tree = wifix_models::Boosting { trees: 1, max_depth: 1000, learning_rate: 1.0, subsample: 1.0, min_leaf: Some(1), ..Default::default() };
        prop_assert!(one_tree.fit(&data)?.predict(&data).max_error(&data)?.iter().all(|&error| error < 1e-4));
    }
}
