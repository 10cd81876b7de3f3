//! Each expected value is what scikit-learn 1.9.1 gives for the call named above it.

use linfa::prelude::{Fit, Predict, Transformer};
use ndarray::{Array1, Array2};
use wifix::linfa::{Estimator, Reducer};
use wifix::models::{Bayesian, ElasticNet, Knn, Lasso, Svm};
use wifix::reduce::{Lda, Pca, Projection};
use wifix::{Dataset, Features, Learner, Model, Run, Transform};

use crate::Outcome;

const ROWS: usize = 30;
const QUERIES: [f32; 12] = [1.0, 1.0, 1.0, 1.0, 0.0, 2.0, 3.0, 0.5, 2.5, 1.0, 0.0, 2.0];

fn cell(row: usize, column: usize) -> f32 {
    let noise = (row * (7 + 4 * column) + row * row * column + 3 * column) % 17;
    noise as f32 / 8.0 + (row % 3 * (column + 1) % 4) as f32 / 2.0
}

fn features() -> Outcome<Features> {
    Ok(Features::dense(4, (0..ROWS * 4).map(|at| cell(at / 4, at % 4)).collect())?)
}

fn classified() -> Outcome<Dataset> {
    Ok(Dataset::with_classes(features()?, (0..ROWS as u32).map(|row| row % 3).collect())?)
}

#[track_caller]
fn assert_close<T: Into<f64>>(found: impl IntoIterator<Item = T>, expected: &[f64], within: f64) {
    let found: Vec<f64> = found.into_iter().map(Into::into).collect();
    let agrees = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < within);
    assert!(agrees, "{found:?} is not {expected:?}");
}

/// An axis may point either way, so each is turned to put the first row on its positive side.
fn first_rows(projection: &Projection) -> Outcome<Vec<f32>> {
    let cells = projection.apply(&features()?.select(0..3))?.to_dense();
    Ok(cells
        .iter()
        .zip(cells[..2].iter().cycle())
        .map(|(cell, first)| cell * first.signum())
        .collect())
}

#[test]
fn lda_agrees() -> Outcome {
    // LinearDiscriminantAnalysis()
    let lda = Lda::default().project(&classified()?)?;
    assert_close(lda.explained_variance_ratio().to_vec(), &[0.80448, 0.19552], 1e-4);
    assert_close(
        first_rows(&lda)?,
        &[3.30838, 1.66588, -1.95412, 1.30472, 0.17536, -1.64146],
        1e-4,
    );
    Ok(())
}

#[test]
fn lda_copes_with_repeated_and_constant_columns() -> Outcome {
    let singular = features()?.beside(&features()?).beside(&Features::dense(1, vec![1.0; ROWS])?);
    let lda = Lda::default().project(&classified()?.with_features(singular)?)?;
    assert_close(lda.explained_variance_ratio().to_vec(), &[0.80448, 0.19552], 1e-4);
    Ok(())
}

#[test]
fn pca_agrees() -> Outcome {
    // PCA(2)
    let pca = Pca { components: 2 }.project(&features()?)?;
    assert_close(pca.explained_variance_ratio().to_vec(), &[0.50636, 0.22357], 1e-4);
    assert_close(
        first_rows(&pca)?,
        &[2.11438, 0.51011, -0.81116, 1.1036, -0.59889, -0.95752],
        1e-4,
    );
    let whole = Pca { components: 9 }.project(&features()?)?;
    assert_close([whole.explained_variance_ratio().iter().sum::<f64>()], &[1.0], 1e-6);
    Ok(())
}

#[test]
fn pca_agrees_on_wide_rows() -> Outcome {
    // PCA(3, svd_solver="full")
    let cell = |at: usize| (at * at % 101) as f32 / (10 + at % 80) as f32;
    let wide = Features::dense(80, (0..50 * 80).map(cell).collect())?;
    let pca = Pca { components: 3 }.project(&wide)?;
    assert_close(pca.explained_variance_ratio().to_vec(), &[0.1545, 0.11569, 0.09254], 1e-4);
    assert_close(pca.apply(&wide)?.row(0).values.to_vec(), &[-8.2131, -2.3823, -0.3363], 0.02);
    Ok(())
}

#[test]
fn the_svm_agrees() -> Outcome {
    // SVC(C=10, gamma="scale", decision_function_shape="ovo")
    let machine = Svm::default().solve(&classified()?, &Run::default())?;
    let queries = Features::dense(4, QUERIES.to_vec())?;
    let expected =
        [1.69167, 0.17188, -1.12739, -0.29725, -0.10148, -0.18042, 0.78707, 0.21914, -0.16707];
    assert_close(machine.decisions(&queries)?.concat(), &expected, 3e-3);
    let classes: Vec<_> =
        machine.predict(&queries)?.iter().flat_map(|answer| answer.likeliest()).collect();
    assert_eq!(classes, [0, 2, 0]);
    Ok(())
}

#[test]
fn the_linear_models_agree() -> Outcome {
    let position = |row| {
        [
            3.0 * cell(row, 0) - cell(row, 1) + (row % 5) as f32,
            cell(row, 2) + 2.0 * cell(row, 3) - (row % 4) as f32,
        ]
    };
    let data = Dataset::with_positions(features()?, &Vec::from_iter((0..ROWS).map(position)))?;
    // Lasso(0.05), ElasticNet(0.05) and BayesianRidge(), on positions of unit mean variance.
    let cases: [(&dyn Learner, _); 3] = [
        (&Lasso { penalty: 0.05 }, [3.53962, 1.63468, -0.5708, 2.46736, 8.83396, 2.76433]),
        (
            &ElasticNet { penalty: 0.05, l1_ratio: 0.5 },
            [3.63034, 1.58178, -0.65246, 2.4951, 8.97828, 2.68746],
        ),
        (&Bayesian {}, [3.729, 1.51789, -1.52731, 2.32608, 10.03216, 2.83822]),
    ];
    for (learner, expected) in cases {
        let answers =
            learner.fit(&data, &Run::default())?.predict(&Features::dense(4, QUERIES.to_vec())?)?;
        assert_close(answers.iter().flat_map(|answer| answer.position).flatten(), &expected, 5e-3);
    }
    Ok(())
}

#[test]
fn stages_work_through_linfas_traits() -> Outcome {
    let records = Array2::from_shape_fn((ROWS, 4), |(row, column)| cell(row, column));
    let classes = Array1::from_iter((0..ROWS).map(|row| row % 3));
    let data = linfa::Dataset::new(records.clone(), classes.clone());
    let reduced = Reducer(Lda::default(), Run::default()).fit(&data)?.transform(&records)?;
    assert_close([reduced[(0, 0)].abs()], &[3.30838], 1e-4);
    let classifier = Estimator(Knn { k: 1, ..Knn::default() }, Run::default()).fit(&data)?;
    let predicted: Result<Array1<usize>, _> = classifier.predict(&records);
    assert_eq!(predicted?, classes);
    Ok(())
}
