//! Each expected value is what scikit-learn 1.9.1 gives for the call named above it.

use wifix_reduce::{Dataset, Features, Lda, Pca, Projection, Transform};

use crate::Outcome;

const ROWS: usize = 30;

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
