use linfa::prelude::*;
use ndarray::{Array1, Array2, Axis, Ix1, array};
use wifix_reduce::{Autoencoder, FittedLda, Lda, Pca};

use crate::Outcome;

/// Four kinds, which the last two columns tell apart. The first is large, and only noise.
fn kinds() -> Dataset<f64, String, Ix1> {
    let cell = |(row, column): (usize, usize)| {
        let noise = ((row * row) as f64 * (1.3 + column as f64)).sin();
        [1e4 * noise, (row % 2) as f64 + 0.1 * noise, (row % 4 / 2) as f64 + 0.1 * noise][column]
    };
    let labels = Array1::from_shape_fn(200, |row| format!("kind {}", row % 4));
    Dataset::new(Array2::from_shape_fn((200, 3), cell), labels)
}

fn largest_gap(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (a - b).fold(0.0, |largest, gap| gap.abs().max(largest))
}

#[test]
fn lda_gives_the_components_that_are_asked_for_and_keeps_the_labels() -> Outcome {
    for (components, width) in [(1, 1), (2, 2), (9, 3)] {
        let reduced = Lda { components, ..Lda::default() }.fit(&kinds())?.transform(kinds());
        assert_eq!((reduced.nfeatures(), &reduced.targets), (width, &kinds().targets));
    }
    Ok(())
}

#[test]
fn lda_does_not_depend_on_the_units_or_the_origin_of_a_column() -> Outcome {
    let settings = Lda { components: 2, ..Lda::default() };
    let mut moved = kinds();
    moved.records = &moved.records * &array![1e3, 1e-5, 1.0] + array![0.0, 0.0, 1.7e9];
    let [usual, moved] = [kinds(), moved].map(|data| -> Outcome<_> {
        Ok(settings.fit(&data)?.transform(data.records()).mapv(f64::abs))
    });
    assert!(largest_gap(&usual?, &moved?) < 1e-2);
    Ok(())
}

#[test]
fn pca_finds_small_axes_beside_a_large_one_in_unlabelled_f32() -> Outcome {
    let records = kinds().records.mapv(|cell| cell as f32);
    let pca = Pca { components: 3 }.fit(&DatasetBase::from(records.view()))?;
    let (axes, reduced) = (pca.axes(), pca.transform(&records).mapv(f64::from));
    assert!(largest_gap(&axes.dot(&axes.t()), &Array2::eye(3)) < 1e-5);
    // Each is 0 or 1, with noise whose variance is 0.005.
    let variances = reduced.var_axis(Axis(0), 0.0);
    assert!(
        (variances[1] - 0.255).abs() < 0.02 && (variances[2] - 0.255).abs() < 0.02,
        "{variances}"
    );
    Ok(())
}

#[test]
fn pca_gives_every_axis_that_is_asked_for() -> Outcome {
    // A time stamp, two small columns, and a constant.
    let mut records = Array2::ones((200, 4));
    records
        .slice_mut(ndarray::s![.., ..3])
        .assign(&(kinds().records * array![3e3, 1.0, 0.5] + array![1.7e9, 0.0, 0.0]));
    let data = Dataset::new(records, kinds().targets);
    let variances =
        Pca { components: 4 }.fit(&data)?.transform(&data).records.var_axis(Axis(0), 0.0);
    assert!(
        (variances[1] - 0.255).abs() < 0.02 && (variances[2] - 0.064).abs() < 0.01,
        "{variances}"
    );
    assert!(variances[3] < 1e-3);
    Ok(())
}

#[test]
fn the_autoencoder_keeps_what_varies() -> Outcome {
    let cell = |(row, column): (usize, usize)| 500.0 + (row * (column + 1)) as f64;
    let records = Array2::from_shape_fn((200, 5), cell);
    let settings = Autoencoder { layers: vec![3], ..Autoencoder::default() };
    let codes = settings.fit(&DatasetBase::from(records.view()))?.transform(&records);
    let gap = |a: usize, b: usize| (&codes.row(a) - &codes.row(b)).mapv(f64::abs).sum();
    assert!(gap(0, 199) > 1.0 && gap(0, 199) > 10.0 * gap(100, 105));
    Ok(())
}

#[test]
fn a_fitted_reducer_survives_json_and_names_what_is_wrong_with_its_input() -> Outcome {
    let (data, lda) = (kinds(), Lda::default().fit(&kinds())?);
    let loaded: FittedLda = serde_json::from_str(&serde_json::to_string(&lda)?)?;
    assert_eq!(loaded.transform(data.records()), lda.transform(data.records()));
    let refusal =
        |records: Array2<f64>| lda.try_transform(&records).map_err(|cause| cause.to_string());
    assert_eq!(refusal(array![[1.0]]), Err("expected 3 columns, found 1".into()));
    assert_eq!(
        refusal(array![[1.0, f64::NAN, 1.0]]),
        Err("row 0, column 1 is not a finite number".into())
    );
    assert_eq!(refusal(Array2::zeros((0, 3))), Ok(Array2::zeros((0, 3))));
    Ok(())
}
