//! Each expected value is what scikit-learn 1.9.1 gives for the call named above it.

use wifix_models::{Bayesian, Dataset, ElasticNet, Features, Lasso, Learner, Model, Run, Svm};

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
